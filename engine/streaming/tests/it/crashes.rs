//! A real process, killed at random points.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use retick::prelude::*;
use retick_streaming::{Chunks, Database};

use crate::meadow::{Host, Move};

const TEST: &str =
    "crashes::a_process_killed_between_the_saves_of_neighbours_loses_and_doubles_nothing";
/// Set for the copy of the test program that plays until it is killed.
const VICTIM: &str = "RETICK_TEST_VICTIM";

/// Sheep cross borders at every tick, neighbours unload in turn, and a commit is nearly always
/// being written.
fn play(path: &Path) {
    println!("\nwritten 0");
    let mut host = Host::over(Database::open(path).unwrap());
    let mut known = None;
    for _ in 0..100_000 {
        let x = [-40.0, -24.0, 8.0, 24.0][host.world().tick().0 as usize / 4 % 4];
        host.step([Move::Walk(0, [x, 8.0]), Move::Stir(0)]);
        host.streamer.commit(&mut host.game.world).unwrap();
        if host.world().tick().0.is_multiple_of(3) {
            host.streamer.flush().unwrap();
        }
        if let Some(tick) =
            host.streamer.durable_tick().filter(|it| known.replace(*it) != Some(*it))
        {
            println!("written {tick}");
        }
    }
}

#[test]
fn a_process_killed_between_the_saves_of_neighbours_loses_and_doubles_nothing() {
    if let Some(path) = std::env::var_os(VICTIM) {
        return play(path.as_ref());
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("meadow.redb");
    let (mut dice, mut unloads) = (World::new().random().for_key(0, "kill"), 0);
    for round in 0..24 {
        let mut victim = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", TEST, "--nocapture"])
            .env(VICTIM, &path)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        // The first rounds end while the file is being created, and later ones may in its recovery.
        let wanted = if round < 4 { 1 } else { 1 + dice.below(10) as usize };
        let mut lines = BufReader::new(victim.stdout.take().unwrap()).lines().map(Result::unwrap);
        let ticks = lines.by_ref().filter_map(|line| line.strip_prefix("written ")?.parse().ok());
        let written: Vec<u64> = ticks.take(wanted).collect();
        std::thread::sleep(Duration::from_micros(dice.below(5000).into()));
        victim.kill().unwrap();
        assert!(!victim.wait().unwrap().success());
        assert_eq!(written.len(), wanted, "the victim ended by itself");

        let Some(bytes) = std::fs::read(&path).ok().filter(|bytes| !bytes.is_empty()) else {
            assert_eq!(written, [0]);
            continue;
        };
        let mut host = Host::over(Database::open_read_only(&path).unwrap());
        assert!(host.world().tick().0 >= written[wanted - 1]);
        host.check_census();
        unloads = host.world().resource::<Chunks>().unwrap().revision().count();
        drop(host);
        assert!(std::fs::read(&path).unwrap() == bytes, "looking changed the file");
    }
    assert!(unloads >= 20, "only {unloads} chunks were ever stored");
}
