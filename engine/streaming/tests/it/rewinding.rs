//! Going back across loads, unloads and commits.

use std::sync::atomic::Ordering;

use retick::WorldError;
use retick::prelude::*;
use retick_rewind::{Game, History, HistoryError, Input, Verifier};
use retick_streaming::{ChunkState, Memory, StreamError};

use crate::meadow::{Flaky, Host, Meadow, Move, Pos, inputs, settings};

/// The moves of a shepherd who leaves home and comes back, again and again, among restless sheep.
fn tour(tick: u64) -> [Move; 2] {
    [Move::Walk(0, [[8.0, 8.0], [-40.0, 8.0], [8.0, -40.0]][tick as usize / 10 % 3]), Move::Stir(0)]
}

/// Plays the tour, and returns each tick's inputs.
fn play(host: &mut Host, history: &mut History, ticks: u64) -> Vec<Vec<Input<Move>>> {
    history.record(host.world()).unwrap();
    let step = |_| {
        let inputs = host.step(tour(host.game.world.tick().0));
        history.record(host.world()).unwrap();
        inputs
    };
    (0..ticks).map(step).collect()
}

#[test]
fn a_rewind_to_any_tick_neither_doubles_nor_loses_and_leads_to_the_same_end() {
    let (mut host, mut history) = (Host::over(Memory::new()), History::new(100));
    play(&mut host, &mut history, 45);
    assert!(host.entered(ChunkState::Unloaded).len() >= 3);
    let end = host.world().checksum();
    for tick in (0..45).rev() {
        history.restore(host.world(), Tick(tick)).unwrap();
        host.check_census();
        play(&mut host, &mut history, 45 - tick);
        assert_eq!(host.world().checksum(), end);
    }
}

#[test]
fn a_rollback_that_changes_an_unload_ignores_the_arrival_from_the_other_future() {
    let (mut host, mut history) = (Host::over(Memory::new()), History::new(100));
    let recorded = play(&mut host, &mut history, 35);
    assert_eq!(host.state(0, 0), ChunkState::Loaded);

    // In the corrected past, a sheep followed the shepherd before its chunk unloaded.
    history.restore(host.world(), Tick(10)).unwrap();
    let sheep = host.find(211).unwrap();
    host.world().insert(sheep, Pos { x: -40.0, y: 8.0 }).unwrap();
    recorded[10..].iter().for_each(|inputs| host.game.step(inputs).unwrap());
    assert_eq!(host.state(0, 0), ChunkState::Loading);
    host.check_census();
    host.idle(3);
    assert_eq!(host.state(0, 0), ChunkState::Loaded);
    host.check_census();
}

#[test]
fn a_copy_of_the_world_can_look_ahead_without_disturbing_it() {
    let mut host = Host::over(Memory::new());
    host.visit(0, 0);
    let mut scout = Meadow { world: host.world().clone(), schedule: Schedule::new() };
    (10..20).for_each(|tick| scout.step(&inputs(tour(tick))).unwrap());
    host.visit(9, 9);
    host.commit();
    host.check_census();
    assert_eq!(host.streamer.journal_bytes(), 0);
}

#[test]
fn a_restore_to_before_a_commit_is_refused_even_after_a_restart() {
    let store = Memory::new();
    let (mut host, mut history) = (Host::over(store.clone()), History::new(100));
    play(&mut host, &mut history, 40);
    let end = host.world().checksum();
    host.streamer.commit_through(&mut host.game.world, &mut history, Tick(25)).unwrap();

    let committed = WorldError::Committed { tick: Tick(24), committed: Tick(25) };
    let refused = Err(HistoryError::World(committed));
    assert_eq!(history.restore(host.world(), Tick(24)), refused);
    for tick in [24, 41] {
        assert!(
            host.streamer.commit_through(&mut host.game.world, &mut history, Tick(tick)).is_err()
        );
    }
    assert_eq!(host.world().checksum(), end);
    history.restore(host.world(), Tick(25)).unwrap();
    let moment = host.world().checksum();
    host.check_census();
    drop(host);

    let mut host = Host::over(store);
    assert_eq!(host.world().checksum(), moment);
    assert_eq!(history.restore(host.world(), Tick(24)), refused);
    play(&mut host, &mut history, 15);
    assert_eq!(host.world().checksum(), end);
}

#[test]
fn a_save_names_its_revision_and_is_refused_against_another() {
    let store = Memory::new();
    let mut host = Host::over(store.clone());
    host.visit(0, 0);
    host.visit(-3, -3);
    host.commit();
    let committed = host.world().save().unwrap();
    host.visit(2, 2);
    let uncommitted = host.world().save().unwrap();
    for save in [&committed, &uncommitted] {
        host.streamer.load(&mut host.game.world, save).unwrap();
        host.check_census();
    }
    drop(host);

    // After a restart the journal is gone, and with it the revision of the later save.
    let mut host = Host::over(store);
    let refuse = |host: &mut Host, save: &[u8]| {
        let before = host.world().checksum();
        let refusal = host.streamer.load(&mut host.game.world, save).unwrap_err();
        assert!(matches!(refusal, StreamError::Revision { .. }), "{refusal}");
        assert_eq!(host.world().checksum(), before);
    };
    refuse(&mut host, &uncommitted);
    refuse(&mut Host::over(Memory::new()), &committed);
    host.streamer.load(&mut host.game.world, &committed).unwrap();

    // A load behind the streamer's back is caught before the next step or commit.
    host.world().load(&uncommitted).unwrap();
    assert!(matches!(host.streamer.arrivals(&host.game.world), Err(StreamError::Revision { .. })));
    assert!(host.streamer.commit(&mut host.game.world).is_err());
    host.streamer.load(&mut host.game.world, &committed).unwrap();

    host.visit(0, 0);
    host.commit();
    refuse(&mut host, &committed);
    assert!(host.world().load(&committed).is_err());
}

#[test]
fn verifying_passes_and_writes_nothing() {
    let store = Flaky::new();
    let (mut host, mut verifier) =
        (Host::over(store.clone()), Verifier::new(8).with_cache_drops(1));
    for tick in 0..70 {
        let inputs = host.inputs(tour(tick));
        verifier.step(&mut host.game, &inputs).unwrap();
    }
    host.check_census();
    drop(host);
    assert_eq!(store.writes.load(Ordering::SeqCst), 0);
}

#[test]
fn recorded_inputs_replay_with_no_provider_failures_and_all() {
    let store = Flaky::new();
    let (mut host, mut history) = (Host::over(store.clone()), History::new(1));
    let mut recorded = play(&mut host, &mut history, 20);
    host.commit();
    crate::meadow::set(&store.fails_reads, true);
    recorded.extend(play(&mut host, &mut history, 40));
    assert!(!host.streamer.take_problems().is_empty());

    let file = serde_json::to_vec(&recorded).unwrap();
    let mut replayed = Meadow::new(settings());
    for inputs in serde_json::from_slice::<Vec<Vec<Input<Move>>>>(&file).unwrap() {
        replayed.step(&inputs).unwrap();
    }
    assert_eq!(replayed.world.checksum(), host.world().checksum());
}
