//! Clients that predict only what is near their views.

use retick_battle::{Command, Loader, Setup, Target};
use retick_net::ClientState;
use retick_rewind::{Game, PlayerId};

use crate::arena::Arena;

const VIEW: [f32; 2] = [64.0, 36.0];

#[test]
fn clients_with_different_views_and_one_with_none_agree_on_every_confirmed_checksum() {
    let mut arena = Arena::new(|| Loader::new().load("brawl").unwrap(), 4, 1800);
    (0..4).for_each(|seat| arena.connect(seat));
    let map = arena.client(0).game().battle.map();
    let (width, height) = (map.width() as f32, map.height() as f32);
    for turn in 0..170 {
        // One view stays, one sweeps the map, and one jumps about.
        let along = |steps: u64| (steps % 17) as f32 / 17.0;
        arena.look(0, [0.0, 0.0], [4.0, 4.0]);
        arena.look(1, [width * along(turn), height / 2.0], [8.0, 6.0]);
        arena.look(2, [width * along(turn * 7), height * along(turn * 5)], [12.0, 8.0]);
        arena.run_to(10 * turn + 10);
        // The script keys its own commands. These name a raw id, which the client must key.
        if turn % 20 == 19 {
            for seat in 0..4 {
                let battle = &arena.client(seat).game().battle;
                let rival = battle.hero(PlayerId((seat + 1) % 4)).unwrap().id();
                arena.send(seat, Command::Attack(Target::Unit(rival)));
            }
        }
    }
    arena.finish();
    for seat in 0..4 {
        assert_eq!(arena.client(seat).worlds().is_near(), seat != 3);
        assert_eq!(
            (arena.desyncs_told_to(seat), arena.client(seat).stats().snapshots),
            (vec![], 0)
        );
    }
    arena.check_against_replay(|_| {});
}

fn fifty_thousand() -> Setup {
    Loader::new().units(50_000).load("stress").unwrap()
}

#[test]
fn two_clients_and_a_late_joiner_play_fifty_thousand_units_to_one_checksum() {
    // By then the relay no longer offers the snapshot of the start, which it took for its replay.
    const COMES_AT: u64 = 510;
    let mut arena = Arena::new(fifty_thousand, 2, 2730);
    let side = fifty_thousand().map.width() as f32;
    for seat in 0..2 {
        arena.connect(seat);
        arena.look(seat, [side * (0.3 + 0.4 * seat as f32), side / 2.0], VIEW);
    }
    arena.run_to(COMES_AT);
    let census = arena.client(0).game().battle.census();
    assert!(census.alive > 45_000 && census.engaged > 15_000, "{census:?}");

    arena.admit(2);
    arena.look(2, [side / 2.0, side / 4.0], VIEW);
    let mut furthest_behind = 0;
    while arena.client(2).state() != ClientState::Playing {
        arena.run_to(arena.tick() + 1);
        let behind = [0, 1].map(|seat| arena.client(seat).stats().ticks_behind);
        furthest_behind = behind.into_iter().fold(furthest_behind, u64::max);
    }
    let received = arena.client(2).stats().bytes_received;
    println!("joined in {} ticks, with a snapshot in {received} bytes", arena.tick() - COMES_AT);
    assert!(arena.client(2).settled().0 > COMES_AT, "the snapshot is of the fight under way");
    assert!(furthest_behind <= 8, "a player fell {furthest_behind} ticks behind");

    arena.finish();
    for seat in 0..3 {
        let (client, snapshots) = (arena.client(seat), u64::from(seat == 2));
        assert_eq!((arena.desyncs_told_to(seat), client.stats().snapshots), (vec![], snapshots));
        assert!(client.game().battle.player(PlayerId(2)).is_some());
        let predicted = client.worlds().predicted().world().len();
        assert!((200..2000).contains(&predicted), "seat {seat} predicts {predicted} entities");
    }
}
