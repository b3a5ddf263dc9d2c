//! Whole matches of the fight world, through a bad network, in seeded virtual time.
//!
//! They simulate close to a million ticks, so `cargo test` leaves them out. Run them with
//! `cargo test --release --test matches`.

mod arena;
mod fighter;
mod long;
mod near;

use std::process::Command;

use retick::Tick;
use retick_battle::Loader;
use retick_net::ClientEvent;
use retick_rewind::PlayerId;

use arena::Arena;

#[test]
fn a_planted_fault_is_caught_its_field_is_named_and_its_client_recovers() {
    let mut arena = Arena::new(|| Loader::new().load("brawl").unwrap(), 4, 900);
    // Being the longest connected does not help against a majority.
    arena.connect_with(0, Some(Tick(300)));
    (1..4).for_each(|seat| arena.connect(seat));
    arena.finish();
    let alarm = ClientEvent::Desync { tick: Tick(315), player: PlayerId(0) };
    for seat in 0..4 {
        assert_eq!(arena.desyncs_told_to(seat), std::slice::from_ref(&alarm));
        assert_eq!(arena.client(seat).stats().snapshots, u64::from(seat == 0));
    }
    arena.check_against_replay(|_| {});

    let saves = arena.saves();
    assert!(saves.len() == 2 && saves[1].to_string_lossy().ends_with("-player0.save"), "{saves:?}");
    let diff = Command::new(env!("CARGO_BIN_EXE_retick")).arg("diff").args(saves).output().unwrap();
    let report = String::from_utf8(diff.stdout).unwrap();
    println!("{report}");
    assert_eq!(diff.status.code(), Some(1));
    assert!(report.contains("Inventory") && report.contains("gold"), "{report}");
    assert!(!report.contains("Position"), "only what differs is named: {report}");
}

#[test]
fn a_player_joins_ten_thousand_fighting_units_and_nobodys_frames_wait() {
    let mut arena = Arena::new(|| Loader::new().load("stress").unwrap(), 2, 1200);
    (0..2).for_each(|seat| arena.connect(seat));
    arena.run_to(480);
    let census = arena.client(0).game().battle.census();
    assert!(census.alive > 9000 && census.engaged > 2000, "{census:?}");

    let before = arena.client(0).stats();
    arena.admit(2);
    let mut furthest_behind = 0;
    while arena.client(0).game().battle.player(PlayerId(2)).is_none() {
        arena.run_to(arena.tick() + 1);
        let behind = [0, 1].map(|seat| arena.client(seat).stats().ticks_behind);
        furthest_behind = behind.into_iter().fold(furthest_behind, u64::max);
    }
    let sent = arena.client(0).stats().bytes_sent - before.bytes_sent;
    println!("joined in {} ticks, for which the donor sent {sent} bytes", arena.tick() - 480);
    assert!(sent > 200_000 && furthest_behind <= 4, "{sent} bytes, {furthest_behind} ticks");
    arena.finish();
    assert_eq!(arena.client(2).stats().snapshots, 1);
    assert_eq!(arena.desyncs_told_to(0), []);
    arena.check_against_replay(|_| {});
}
