//! A client's own replay of its match.

use std::path::Path;

use retick::Tick;
use retick_net::{MatchRecorder, relay::RelayConfig};
use retick_rewind::{Player, Replay};

use crate::{
    game::Ledger,
    table::{Table, bad_network, pass},
};

fn record(table: &mut Table, seat: u32, path: &Path) {
    let recorder = MatchRecorder::new(path).unwrap().metadata("mine");
    table.client(seat).record(recorder.keyframes(Some(std::time::Duration::from_millis(250))));
}

/// Plays a replay through, which checks its checksums, then loads each of its keyframes. It must
/// end in the match's last state. Returns its start.
#[track_caller]
fn check(table: &Table, path: &Path) -> Tick {
    let replay = Replay::open(path).unwrap();
    assert_eq!((replay.warnings(), replay.header().metadata()), (&[][..], "mine"));
    let (start, end) = (replay.start(), replay.end());
    let mut player = Player::new(replay, Ledger::new(1)).unwrap();
    let mut checksums = vec![player.world().checksum()];
    while player.step_forward().unwrap() {
        checksums.push(player.world().checksum());
    }
    assert_eq!(player.world().checksum(), table.clients[&1].world().checksum());
    let mut player = Player::new(Replay::open(path).unwrap(), Ledger::new(1)).unwrap();
    for tick in (start.0..end.0).step_by(15) {
        player.seek(Tick(tick)).unwrap();
        assert_eq!(player.world().checksum(), checksums[(tick - start.0) as usize], "{tick}");
    }
    start
}

#[test]
fn a_recording_is_the_agreed_match_across_a_desync_an_outage_and_a_late_join() {
    record_a_troubled_match(1);
}

#[test]
fn a_world_that_is_hashed_saved_and_loaded_on_threads_is_recorded_and_mended_alike() {
    record_a_troubled_match(16_000);
}

fn record_a_troubled_match(units: u64) {
    let folder = tempfile::tempdir().unwrap();
    let path = |seat: u32| folder.path().join(format!("{seat}.replay"));
    let mut table = Table::new(3, bad_network(), 1200);
    table.units = units;
    table.connect_faulty(0, 100..101);
    table.connect(1..3);
    (0..3).for_each(|seat| record(&mut table, seat, &path(seat)));
    table.run(5.0);
    table.admit(3);
    record(&mut table, 3, &path(3));
    table.network.set_cut(pass(2), true);
    table.run(7.0);
    table.network.set_cut(pass(2), false);
    table.run(4.0);
    table.finish(&[0, 1, 2, 3]);
    for (seat, snapshots) in (0..).zip([1, 0, 1, 1]) {
        assert_eq!(table.clients[&seat].stats().snapshots, snapshots, "seat {seat}");
        table.client(seat).finish_recording().unwrap();
        assert_eq!(check(&table, &path(seat)) == Tick(0), seat < 3, "seat {seat}");
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 4);
}

#[test]
fn a_recording_that_began_in_a_wrong_state_begins_again_at_the_snapshot() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.replay");
    let mut table = Table::new(3, bad_network(), 300);
    table.connect_with(0, Ledger::new(5), table.network.transport(pass(0)));
    table.connect(1..3);
    record(&mut table, 0, &path);
    table.finish(&[0, 1, 2]);
    table.client(0).finish_recording().unwrap();
    assert!(check(&table, &path) > Tick(0));
}

#[test]
fn when_the_frames_of_an_outage_are_gone_the_recording_goes_on_in_a_second_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.replay");
    let mut config = RelayConfig::default();
    config.history = std::time::Duration::from_secs(4);
    let mut table = Table::with(2, bad_network(), 900, config);
    table.connect(0..2);
    record(&mut table, 0, &path);
    table.run(3.0);
    table.network.set_cut(pass(0), true);
    table.run(7.0);
    table.network.set_cut(pass(0), false);
    table.finish(&[0, 1]);
    table.client(0).finish_recording().unwrap();
    assert!(Replay::open(&path).unwrap().end() > Tick(100));
    let files = std::fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().path());
    let [second] = &files.filter(|file| *file != path).collect::<Vec<_>>()[..] else { panic!() };
    assert!(second.ends_with(format!("match-{}.replay", check(&table, second))));
}
