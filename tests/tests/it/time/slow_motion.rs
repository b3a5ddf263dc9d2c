//! The time scale, live and in replays.

use retick_rewind::{Pace, Player, Recorder, Recording, Replay};

use super::bout::*;

#[test]
fn at_a_tenth_of_the_scale_a_hero_walks_a_tenth_as_far_each_tick_and_cools_down_a_tenth_as_fast() {
    let [(far, cooled), (near, barely)] = [1.0, 0.1].map(|scale| {
        let mut battle = fight("dungeon");
        let cast = Command::Cast { slot: 1, target: Target::Ahead };
        battle.step(&play(cast)).unwrap();
        while battle.hero(ONE).unwrap().is_busy() {
            battle.step(&[]).unwrap();
        }
        (0..30).for_each(|_| battle.step(&play(Command::Move(EAST))).unwrap());
        battle.world_mut().resource_mut::<Time>().unwrap().set_scale(scale).unwrap();
        let look = |battle: &Battle| battle.hero(ONE).map(|it| (it.position(), it.cooldown(1)));
        let before = look(&battle).unwrap();
        battle.step(&[]).unwrap();
        let after = look(&battle).unwrap();
        (after.0.distance(before.0), before.1 - after.1)
    });
    assert!((far / near - 10.0).abs() < 0.05, "{far} and {near}");
    assert!((cooled / barely - 10.0).abs() < 0.05, "{cooled} and {barely}");
}

#[test]
fn in_game_time_a_standstill_plays_ten_idle_ticks_a_frame_and_loses_no_shot() {
    const TICKS: u64 = 900;
    let shots = |world: &World| {
        let events = world.events::<BattleEvent>().iter().copied();
        events.filter(|event| matches!(event, BattleEvent::Shot { .. })).collect::<Vec<_>>()
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("standstill.replay");
    let state = Recording::state().component::<Position>().event::<BattleEvent>();
    for recording in [Recording::inputs(), state] {
        let mut battle = fight("standstill");
        let mut recorder = Recorder::create(&path, &battle, recording).unwrap();
        let (mut fired, mut fired_while_idle) = (Vec::new(), 0);
        for tick in 0..TICKS {
            let inputs = match tick {
                0 => play(Command::Move(EAST)),
                10 => play(Command::Stop),
                _ => Vec::new(),
            };
            recorder.step(&mut battle, &inputs).unwrap();
            fired.extend(shots(battle.world()));
            if battle.world().time().delta() < Ticks::ONE {
                fired_while_idle += shots(battle.world()).len();
            }
        }
        recorder.finish(&battle).unwrap();
        assert!(fired_while_idle > 0);

        let mut player = Player::new(Replay::open(&path).unwrap(), fight("standstill")).unwrap();
        player.set_pace(Pace::GameTime);
        let (mut heard, mut strides) = (Vec::new(), Vec::new());
        while player.tick() < Tick(TICKS) {
            let before = player.tick().0;
            player.advance(FRAME, |world| heard.extend(shots(world))).unwrap();
            strides.push(player.tick().0 - before);
        }
        assert_eq!(heard, fired);
        assert_eq!(strides[2..8], [1; 6]);
        assert_eq!(strides[20..50], [10; 30]);
    }
}
