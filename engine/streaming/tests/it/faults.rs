//! Providers that fail, and chunks that are damaged.

use std::sync::atomic::Ordering;

use retick::{Component, Entity, digest};
use retick_rewind::Game;
use retick_streaming::ChunkState::{Failed, Loaded, Unloaded, Unloading};
use retick_streaming::{
    Coord, Fault, Generator, Key, Layered, Memory, Provider, StreamError, Streamer, Streaming,
};

use crate::meadow::{Flaky, Friend, Host, Meadow, Move, Pos, generated, generator, set, settings};

const HOME: Key = Key::Chunk(Coord::new(0, 0));

/// A store in which chunk (0, 0) is kept, and the shepherd stands far from it.
fn store_with_home() -> Memory {
    let store = Memory::new();
    let mut host = Host::over(store.clone());
    host.visit(0, 0);
    host.visit(-3, -3);
    host.commit();
    store
}

#[test]
fn what_is_felled_stays_felled_even_if_nothing_is_left() {
    let store = Memory::new();
    let mut host = Host::over(store.clone());
    host.visit(0, 0);
    for tag in generated(Coord::new(0, 0)).take(3) {
        let sheep = host.find(tag).unwrap();
        host.world().despawn(sheep).unwrap();
    }
    host.visit(9, 9);
    host.commit();

    let mut host = Host::over(store.clone());
    host.visit(0, 0);
    assert_eq!((host.state(0, 0), host.world().len()), (Loaded, 1));
    host.commit();
    assert_eq!(store.read(Key::Chunk(Coord::new(9, 9))).unwrap(), None);
}

#[test]
fn a_generator_follows_its_seed_and_the_coordinate() {
    let make = |seed, x| {
        let scatter = Generator::new(&settings(), seed, |world, _| {
            let x = world.random().for_key(0, "x").unit();
            world.spawn(Pos { x, y: 0.0 });
        });
        let mut host = Host::open(Meadow::new(settings()), scatter);
        host.export(x, 0)["entities"].clone()
    };
    assert_eq!(make(1, -5), make(1, -5));
    assert_ne!(make(1, -5), make(2, -5));
    assert_ne!(make(1, -5), make(1, 5));
}

#[test]
fn a_commit_that_fails_keeps_its_chunks_in_memory_is_reported_and_is_tried_again() {
    let store = Flaky::new();
    let mut host = Host::over(store.clone());
    set(&store.fails_writes, true);
    host.visit(0, 0);
    host.visit(-3, -3);
    host.streamer.commit(&mut host.game.world).unwrap();
    let committed = host.world().tick();
    let refusal = host.streamer.flush().unwrap_err().to_string();
    assert_eq!(refusal, "the commit of tick 18 failed: the disk is full");
    assert!(host.streamer.journal_bytes() > 0);
    host.visit(0, 0);
    host.check_census();

    let mut until = |is_done: &dyn Fn(&mut Streamer) -> bool| {
        let step = |_| {
            std::thread::sleep(std::time::Duration::from_micros(200));
            host.idle(1);
            is_done(&mut host.streamer)
        };
        assert!((0..500_000).any(step));
    };
    until(&|streamer| matches!(streamer.take_problems()[..], [StreamError::Commit { .. }]));
    set(&store.fails_writes, false);
    until(&|streamer| streamer.durable_tick() == Some(committed));
    assert!(store.writes.load(Ordering::SeqCst) >= 4);

    let mut host = Host::over(store.memory.clone());
    assert_eq!(host.world().tick(), committed);
    host.check_census();
}

#[test]
fn a_chunk_that_cannot_be_read_is_not_generated_anew_and_is_asked_for_again() {
    let store = Flaky::new();
    let mut host = Host::over(store.clone());
    set(&store.fails_reads, true);
    host.visit(0, 0);
    assert_eq!((host.state(0, 0), host.world().len()), (Failed(Fault::Unreadable), 1));
    let problems: Vec<_> = host.streamer.take_problems().iter().map(ToString::to_string).collect();
    assert_eq!(problems, ["chunk (0, 0) failed to load: the disk is asleep"]);
    set(&store.fails_reads, false);
    host.idle(60);
    assert_eq!(host.state(0, 0), Loaded);
    host.check_census();
}

#[test]
fn a_generator_that_panics_fails_its_chunk_and_no_more() {
    let fussy = Generator::new(&settings(), 0, |_, chunk| assert!(chunk.x != 0, "not here"));
    let mut host = Host::open(Meadow::new(settings()), fussy);
    host.visit(0, 0);
    host.visit(1, 0);
    assert_eq!((host.state(0, 0), host.state(1, 0)), (Failed(Fault::Unreadable), Loaded));
    assert!(host.streamer.take_problems()[0].to_string().contains("not here"));
}

fn rehashed(mut bytes: Vec<u8>) -> Vec<u8> {
    let end = bytes.len() - 8;
    let hash = digest(&bytes[..end]);
    bytes[end..].copy_from_slice(&hash.to_le_bytes());
    bytes
}

#[test]
fn a_corrupt_or_newer_chunk_is_marked_failed_and_never_overwritten_or_regenerated() {
    let good = store_with_home().read(HOME).unwrap().unwrap();
    let with = |at: usize, byte: u8| {
        let mut bytes = good.clone();
        bytes[at] = byte;
        bytes
    };
    let cases = [
        (with(60, !good[60]), Fault::Corrupt),
        (good[..good.len() - 1].to_vec(), Fault::Corrupt),
        (Vec::new(), Fault::Corrupt),
        (rehashed(with(8, 2)), Fault::Newer),
        (rehashed(with(12, 2)), Fault::Newer),
        (rehashed(with(16, 32)), Fault::Incompatible),
        (rehashed(with(20, 1)), Fault::Corrupt),
        (rehashed(with(31, 127)), Fault::Corrupt),
    ];
    for (bad, fault) in cases {
        let store = store_with_home();
        store.write(&[(HOME, &bad)]).unwrap();
        let mut host = Host::over(store.clone());
        let visitor = host.find(1).unwrap();
        host.world().insert(visitor, Pos { x: 3.0, y: 3.0 }).unwrap();
        host.visit(0, 0);
        assert_eq!((host.state(0, 0), host.find(210)), (Failed(fault), None));
        host.visit(-3, -3);
        host.idle(100);
        host.commit();
        assert_eq!(store.read(HOME).unwrap(), Some(bad));
        assert_eq!((host.state(0, 0), host.find(1)), (Failed(fault), Some(visitor)));

        // Once the visitor has left and the chunk is mended, all are there.
        host.world().insert(visitor, Pos { x: -40.0, y: -40.0 }).unwrap();
        host.idle(40);
        assert_eq!(host.state(0, 0), Unloaded);
        store.write(&[(HOME, &good)]).unwrap();
        host.visit(0, 0);
        host.check_census();
    }
}

#[test]
fn no_damage_to_a_chunk_passes_for_a_whole_one() {
    let store = store_with_home();
    let good = store.read(HOME).unwrap().unwrap();
    let mut host = Host::over(store.clone());
    let whole = host.export(0, 0).to_string();
    for at in 0..good.len() - 8 {
        let mut bad = good.clone();
        bad[at] ^= 1 << (at % 8);
        // With its hash mended, the damage reaches the decompressor and the save's reader.
        store.write(&[(HOME, &rehashed(bad))]).unwrap();
        if let Ok(text) = host.streamer.export(&host.game.world, Coord::new(0, 0)) {
            assert_eq!(
                serde_json::from_str::<serde_json::Value>(&text).unwrap().to_string(),
                whole
            );
        }
    }
}

#[test]
fn an_import_mends_a_failed_chunk() {
    let store = store_with_home();
    let mut host = Host::over(store.clone());
    let backup = host.export(0, 0).to_string();
    store.write(&[(HOME, b"rubble")]).unwrap();
    host.visit(0, 0);
    host.streamer.import(&mut host.game.world, &backup).unwrap();
    host.idle(5);
    assert_eq!(host.state(0, 0), Loaded);
    host.check_census();
}

#[test]
fn a_stored_world_that_is_damaged_newer_or_of_another_size_is_refused_and_left_alone() {
    let refusal = |store: &Memory, settings: Streaming| {
        let provider = Layered::new(store.clone(), generator(&settings));
        let mut game = Meadow::new(settings);
        let before = (game.world.checksum(), store.read(Key::Resident).unwrap());
        let refusal = Streamer::open(&mut game.world, provider).unwrap_err();
        assert_eq!((game.world.checksum(), store.read(Key::Resident).unwrap()), before);
        refusal.to_string()
    };
    let store = store_with_home();
    assert!(refusal(&store, settings().chunk_size(8)).contains("chunk size is 16"));
    Host::open(Meadow::new(settings().version(2)), store.clone()).commit();
    assert!(refusal(&store, settings()).contains("data version is 2"));
    store.write(&[(Key::Resident, b"rubble")]).unwrap();
    assert!(refusal(&store, settings()).contains("cannot be opened"));
}

#[test]
fn a_world_has_one_streamer_and_a_streamer_one_world() {
    let (mut host, other) = (Host::over(Memory::new()), Meadow::new(settings()));
    assert!(matches!(Streamer::open(host.world(), Memory::new()), Err(StreamError::OtherStreamer)));
    assert!(matches!(host.streamer.arrivals(&other.world), Err(StreamError::OtherStreamer)));
    assert!(matches!(
        host.streamer.arrivals(&retick::World::new()),
        Err(StreamError::NotInstalled)
    ));

    host.visit(0, 0);
    host.visit(9, 9);
    let Host { mut game, streamer, .. } = host;
    drop(streamer);
    let without_its_chunks = Streamer::open(&mut game.world, Memory::new());
    assert!(matches!(without_its_chunks, Err(StreamError::Revision { .. })));
}

#[test]
fn a_key_has_a_text_that_a_provider_can_store_it_under() {
    let keys = [Key::Resident, Key::Chunk(Coord::new(-1, 3))];
    assert_eq!(keys.map(|key| key.to_string()), ["resident", "chunk_-1_3"]);
}

#[test]
fn a_chunk_that_no_save_can_hold_stays_in_the_world_until_one_can() {
    // The limit on the length of a name is the cheapest of a save's limits to pass.
    #[derive(Component)]
    struct Burden<T: retick::State>(Vec<T>);
    type Six<T> = (T, T, T, T, T, T);
    type Heavy = Burden<Six<Six<Six<Six<u64>>>>>;

    let meadow = || {
        let mut game = Meadow::new(settings().filter(|name| name != "Friend"));
        let burden: Heavy = Burden(Vec::new());
        let mule = game.world.spawn((Pos { x: 1.0, y: 1.0 }, burden));
        game.world.insert(mule, Friend { handle: mule, tag: 0 }).unwrap();
        game.world.spawn(Friend { handle: mule, tag: 0 });
        (game, mule)
    };
    let ((game, mule), (mut unserved, _)) = (meadow(), meadow());
    let mut host = Host::open(game, Memory::new());
    for tick in 0..100 {
        let inputs = host.step((tick == 8).then_some(Move::Walk(0, [100.0, 100.0])));
        unserved.step(&inputs).unwrap();
    }
    assert_eq!(unserved.world.checksum(), host.world().checksum());
    assert_eq!(host.state(0, 0), Unloading);
    let friends: Vec<Entity> = host.world().query::<&Friend>().iter().map(|it| it.handle).collect();
    assert_eq!(friends, [mule, mule]);
    let problems = host.streamer.take_problems();
    assert!(matches!(problems[..], [StreamError::Unload { .. }]), "{problems:?}");

    host.world().remove::<Heavy>(mule).unwrap();
    host.idle(60);
    assert_eq!((host.state(0, 0), host.world().contains(mule)), (Unloaded, false));
    host.visit(0, 0);
    let mule = host.world().query::<&Friend>().single().unwrap().handle;
    assert_eq!(host.world().get::<Pos>(mule), Some(&Pos { x: 1.0, y: 1.0 }));
}
