//! Eight players and 10,000 ticks, with all that can happen to a match but a fault.

use retick_battle::math::Vec2;
use retick_battle::{Battle, Command, Loader, Order, Setup};
use retick_rewind::{Action, PlayerId};

use crate::arena::Arena;

/// The player whose seat comes with an army.
const GENERAL: u32 = 8;
const ARMY: usize = 2000;

fn scenario() -> Setup {
    let mut text = "map = { width = 128, height = 72 }
        [[team]]
        name = 'all'
        free_for_all = true"
        .to_owned();
    for seat in 0..10 {
        let (x, y) = (100.5 + 6.0 * f64::from(seat % 3), 26.5 + 6.0 * f64::from(seat / 3));
        text += "\n[[players.seat]]\n";
        text += &format!("hero = {{ character = 'brawler', team = 'all', at = [{x}, {y}] }}\n");
        if seat == GENERAL {
            let spawn = format!("character = 'soldier', team = 'all', count = {ARMY}");
            text += &format!("army = [{{ {spawn}, at = [50.5, 36.5] }}]");
        }
    }
    Loader::new().parse("melee.toml", &text).unwrap()
}

fn army(battle: &Battle) -> impl Iterator<Item = retick_battle::UnitView<'_>> {
    battle.units().owned_by(PlayerId(GENERAL)).filter(|unit| unit.row().id == "soldier")
}

#[test]
fn eight_players_on_a_bad_network_agree_with_an_offline_replay_after_ten_thousand_ticks() {
    let mut arena = Arena::new(scenario, 8, 10_000);
    (0..8).for_each(|seat| arena.connect(seat));
    arena.run_to(1000);
    arena.cut_off(3, 240);
    arena.run_to(2000);
    arena.leave(5);

    arena.admit(GENERAL);
    while army(&arena.client(GENERAL).game().battle).next().is_none() {
        arena.run_to(arena.tick() + 1);
    }
    let units: Vec<_> = army(&arena.client(GENERAL).game().battle).map(|unit| unit.id()).collect();
    assert_eq!(units.len(), ARMY);
    arena.send(GENERAL, Command::Order { units, order: Order::AttackMove(Vec2::new(105.5, 36.5)) });
    arena.cut_off(4, 240);
    arena.run_to(3000);
    arena.leave(GENERAL);
    arena.admit(9);

    arena.run_to(5000);
    arena.cut_off(6, 1200);
    arena.run_to(7000);
    // What a crashed process had not yet sent is gone with it.
    arena.resting = Some(1);
    arena.run_to(7060);
    arena.connect(1);
    arena.resting = None;
    arena.run_to(8000);
    arena.admit_spectator(99);
    arena.finish();

    for seat in [0, 1, 2, 3, 4, 6, 7, 9] {
        let stats = arena.client(seat).stats();
        println!("seat {seat}: {stats:?}");
        assert!(stats.rollback.rollbacks > 500 && stats.rollback.deepest >= 6, "seat {seat}");
        assert_eq!(stats.reconnects, u64::from([3, 4, 6].contains(&seat)), "seat {seat}");
        assert_eq!(stats.snapshots, u64::from([1, 3, 4, 6, 9].contains(&seat)), "seat {seat}");
        assert_eq!(arena.desyncs_told_to(seat), []);
    }
    assert!(arena.client(0).game().battle.statistics().kills > 50);

    let (mut story, mut plays, mut advance) = (Vec::new(), 0, Vec::new());
    arena.check_against_replay(|fighter| {
        for input in &fighter.last_inputs {
            match &input.action {
                Action::Enter { name, .. } => story.push(format!("{name} enters")),
                Action::Join { name, .. } => story.push(format!("{name} joins")),
                Action::Leave => story.push(format!("Seat {} leaves", input.player)),
                Action::Play(_) => plays += 1,
                _ => unreachable!("the relay sends no other action"),
            }
        }
        let sum: f32 = army(&fighter.battle).map(|unit| unit.position().x).sum();
        advance.extend((sum > 0.0).then_some(sum / ARMY as f32));
    });
    assert_eq!(story[..8], (0..8).map(|seat| format!("Seat {seat} enters")).collect::<Vec<_>>());
    assert_eq!(story[8..], ["Seat 5 leaves", "Seat 8 joins", "Seat 8 leaves", "Seat 9 joins"]);
    let marched = advance[advance.len() - 1] - advance[0];
    println!("{plays} inputs; the army marched {marched} cells");
    assert!(plays > 2000 && marched > 15.0);
}
