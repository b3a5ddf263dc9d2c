//! A chunk database that a released version wrote still opens, whole.
//!
//! The file is never regenerated, and these types are never edited.

use retick::prelude::*;
use retick_streaming::{Anchor, ChunkState, Chunks, Coord, Database, Name, Streamer, Streaming};

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Place {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Cargo(u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct BoundFor(Entity);

#[derive(Resource)]
struct Flagship(Entity);

fn sea() -> World {
    let mut world = World::new();
    let streaming = Streaming::new::<Place>().chunk_size(10).radii(0, 1).unload_delay(0);
    streaming.install(&mut world).unwrap();
    world.register::<Cargo>().unwrap();
    world.register::<BoundFor>().unwrap();
    world.register_resource::<Flagship>().unwrap();
    world
}

fn sail(world: &mut World, streamer: &mut Streamer) {
    let mut schedule = Schedule::new();
    for _ in 0..60 {
        let arrivals = streamer.arrivals(world).unwrap();
        retick_streaming::advance(world, &arrivals);
        schedule.step(world).unwrap();
    }
}

fn named(world: &World, name: &str) -> Entity {
    let names = world.query::<(Entity, &Name)>();
    names.iter().find(|it| it.1.0 == name).unwrap_or_else(|| panic!("there is no {name}")).0
}

#[test]
fn a_chunk_database_of_format_1_opens_whole() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/formats/chunks-1.redb");
    let mut world = sea();
    let mut streamer = Streamer::open(&mut world, Database::open_read_only(path).unwrap()).unwrap();
    let chunks = world.resource::<Chunks>().unwrap();
    assert_eq!(chunks.iter().collect::<Vec<_>>(), [(Coord::new(0, 0), ChunkState::Loaded)]);
    assert_eq!((world.tick(), world.len(), chunks.revision().count()), (Tick(60), 2, 2));
    assert!(!world.contains(world.resource::<Flagship>().unwrap().0));

    let places = [Place { x: -1e-9, y: 35.5 }, Place { x: 41.25, y: -27.0 }];
    for place in places {
        world.spawn((place, Anchor::default()));
    }
    sail(&mut world, &mut streamer);
    assert!(streamer.take_problems().is_empty());
    assert_eq!(world.query::<&Name>().count(), 5);

    let [ship, hold, port, buoy] = ["ship", "hold", "port", "buoy"].map(|it| named(&world, it));
    assert_eq!([ship, port].map(|it| *world.get::<Place>(it).unwrap()), places);
    assert_eq!(world.get::<Children>(ship).unwrap()[..], [hold]);
    assert_eq!(world.get(hold), Some(&Cargo(70_000)));
    assert_eq!(world.resource::<Flagship>().unwrap().0, ship);
    for (from, to) in [(ship, port), (port, buoy), (buoy, ship)] {
        assert_eq!(world.get(from), Some(&BoundFor(to)));
    }
}
