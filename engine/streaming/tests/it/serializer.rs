//! What a chunk keeps, and how old chunks open.

use retick::prelude::*;
use retick_streaming::{ChunkState, Fault, Memory, StreamError, Streamer, Streaming};

use crate::meadow::{Host, Meadow, Pos, Tag, settings};

fn there_and_back(host: &mut Host, x: i32, y: i32) {
    host.visit(x, y);
    host.visit(20, 20);
    assert_eq!(host.world().query::<&Tag>().count(), 0);
    host.visit(x, y);
}

#[test]
fn positions_are_stored_local_and_come_back_to_the_bit() {
    let mut host = Host::bare(settings());
    let places = [-1e-30, -1e-7, -0.1, -7.3, -15.999_999, -16.0].map(|x| Pos { x, y: 35.7 });
    for (tag, at) in (0..).zip(places) {
        host.world().spawn((Tag(tag), at));
    }
    there_and_back(&mut host, -1, 2);
    for (tag, at) in (0..).zip(places) {
        assert_eq!(host.game.world.get(host.find(tag).unwrap()), Some(&at));
    }
    let stored = host.export(-1, 2);
    for entity in stored["entities"].as_array().unwrap() {
        assert!((0.0..=16.0).contains(&entity["components"]["Pos"]["x"].as_f64().unwrap()));
    }
}

#[test]
fn the_fields_x_and_y_are_found_at_any_depth_and_of_any_width() {
    #[derive(State, Clone, Copy, Debug, PartialEq)]
    struct Cell {
        y: i16,
        x: i64,
    }

    #[derive(Component, Clone, Debug, PartialEq)]
    struct Piece {
        scale: f32,
        cell: Cell,
        label: String,
    }

    let mut host = Host::bare(Streaming::new::<Piece>().chunk_size(10));
    let piece = Piece { scale: 500.0, cell: Cell { y: -3, x: 47 }, label: "rook".into() };
    host.world().spawn(piece.clone());
    host.idle(10);
    assert_eq!(host.world().query::<&Piece>().count(), 0);
    let cell = &host.export(4, -1)["entities"][0]["components"]["Piece"]["cell"];
    assert_eq!(*cell, serde_json::json!({ "x": 7, "y": 7 }));
}

#[test]
#[should_panic(expected = "`Tag` does not start with two coordinates")]
fn a_component_that_is_no_position_is_refused() {
    _ = Streaming::new::<Tag>();
}

#[test]
fn a_game_can_say_how_its_position_is_read_and_set() {
    #[derive(Component, Clone, Copy, Debug, PartialEq)]
    struct Spot([f32; 3]);

    let mut host = Host::bare(Streaming::with_position(
        |spot: &Spot| [spot.0[0].into(), spot.0[2].into()],
        |spot, [x, z]| spot.0 = [x as f32, spot.0[1], z as f32],
    ));
    let spot = Spot([600.0, 9000.0, -12.0]);
    host.world().spawn((spot, Tag(1)));
    host.idle(10);
    let stored = &host.export(1, -1)["entities"][0]["components"]["Spot"]["0"];
    assert_eq!(*stored, serde_json::json!([88.0, 9000.0, 500.0]));
    host.world().spawn((spot, retick_streaming::Anchor::default()));
    host.idle(10);
    assert_eq!(host.game.world.get(host.find(1).unwrap()), Some(&spot));
}

#[derive(Component, Debug, PartialEq)]
struct Wool(Vec<u8>);

#[test]
fn a_filter_drops_components_but_never_the_position() {
    let mut host = Host::bare(settings().filter(|name| name == "Tag"));
    host.world().spawn((Tag(1), Wool(vec![1]), Pos { x: 1.0, y: 2.0 }));
    there_and_back(&mut host, 0, 0);
    let (sheep, world) = (host.find(1).unwrap(), &host.game.world);
    assert_eq!((world.get(sheep), world.get::<Wool>(sheep)), (Some(&Pos { x: 1.0, y: 2.0 }), None));
}

#[test]
fn a_component_can_be_stored_as_another() {
    #[derive(Component)]
    struct Bale(u32);

    let pack = |wool: &Wool| Bale(wool.0.len() as u32);
    let mut host = Host::bare(settings().store_as(pack, |bale| Wool(vec![7; bale.0 as usize])));
    host.world().spawn((Tag(1), Wool(vec![7; 300]), Pos { x: 1.0, y: 2.0 }));
    there_and_back(&mut host, 0, 0);
    let stored = &host.export(0, 0)["entities"][0]["components"];
    assert_eq!((&stored["Bale"]["0"], stored.get("Wool")), (&300.into(), None));
    let (sheep, world) = (host.find(1).unwrap(), &host.game.world);
    assert_eq!(world.get(sheep), Some(&Wool(vec![7; 300])));
    assert!(world.get::<Bale>(sheep).is_none());
}

#[derive(Component)]
struct Hearts(u8);

#[derive(Component, Debug, PartialEq)]
struct Health {
    points: u32,
}

/// A store of data version 1, with an entity in chunk (0, 0) and another in the resident world.
fn version_1() -> Memory {
    let store = Memory::new();
    let mut host = Host::open(Meadow::new(settings()), store.clone());
    host.world().spawn((Tag(1), Hearts(3), Pos { x: 1.0, y: 2.0 }));
    host.world().spawn((Tag(2), Hearts(4)));
    host.visit(0, 0);
    host.visit(9, 9);
    host.commit();
    store
}

#[test]
fn a_version_1_chunk_with_an_old_component_opens_as_version_2_with_the_new_one() {
    let heal = |world: &mut World| {
        world.query_mut::<&mut Health>().iter_mut().for_each(|health| health.points += 1);
    };
    let store = version_1();
    // The second time, both have been stored as version 2, and must not be upgraded again.
    for _ in 0..2 {
        let mut game = Meadow::new(settings().version(2).upgrade(1, heal));
        game.world.register::<Health>().unwrap();
        game.world.register_migration(|old: Hearts| Health { points: 20 * u32::from(old.0) });
        let mut host = Host::open(game, store.clone());
        host.visit(0, 0);
        for (tag, points) in [(1, 61), (2, 81)] {
            assert_eq!(host.game.world.get(host.find(tag).unwrap()), Some(&Health { points }));
        }
        assert_eq!(host.export(0, 0)["version"], 2);
        host.visit(9, 9);
        host.commit();
    }
}

#[test]
fn a_chunk_with_a_component_that_the_game_lacks_fails_and_names_it_until_the_game_has_it() {
    let store = Memory::new();
    let mut host = Host::open(Meadow::new(settings()), store.clone());
    host.world().spawn((Wool(vec![]), Pos { x: 1.0, y: 2.0 }));
    host.visit(0, 0);
    host.visit(9, 9);
    host.commit();

    let mut host = Host::open(Meadow::new(settings()), store.clone());
    host.visit(0, 0);
    assert_eq!(host.state(0, 0), ChunkState::Failed(Fault::Incompatible));
    let problems = host.streamer.take_problems();
    assert!(matches!(&problems[..], [only] if only.to_string().contains("`Wool`")), "{problems:?}");
    host.commit();

    let mut mended = Meadow::new(settings());
    mended.world.register::<Wool>().unwrap();
    let mut host = Host::open(mended, store);
    host.idle(8);
    assert_eq!((host.state(0, 0), host.world().query::<&Wool>().count()), (ChunkState::Loaded, 1));
}

#[test]
fn a_world_of_another_version_or_size_is_never_stored_as_this_one() {
    let old = Meadow::new(settings()).world.save().unwrap();
    let mut host = Host::bare(settings().version(2));
    host.world().load(&old).unwrap();
    let refusal = host.streamer.commit(&mut host.game.world).unwrap_err().to_string();
    assert!(refusal.contains("data version is 1, and the game's is 2"), "{refusal}");
    host.streamer.load(&mut host.game.world, &old).unwrap();
    host.commit();

    let mut game = Meadow::new(settings());
    settings().chunk_size(8).install(&mut game.world).unwrap();
    let refusal = Streamer::open(&mut game.world, Memory::new());
    assert!(matches!(refusal, Err(StreamError::OtherSettings { world: 16, game: 8, .. })));
}
