//! Stored chunks, the resident world beside them, and chunks as JSON.

use retick::prelude::*;
use retick::{Rng, digest};
use retick_streaming::{
    Anchor, ChunkState, Chunks, Coord, Key, Memory, Name, Provider, StreamError, Streamer,
    Streaming,
};

use super::{Bench, Case, saves};
use crate::mutate;

const HOME: Coord = Coord::new(0, 0);
/// The bytes of a chunk's header, which ends with the length of its save.
const HEADER: usize = 32;

#[derive(Component)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Component)]
struct Friends(Vec<Option<Entity>>, String);

struct Host {
    world: World,
    streamer: Streamer,
}

impl Host {
    fn open(provider: Memory) -> Result<Self, StreamError> {
        let mut world = World::new();
        Streaming::new::<Position>().install(&mut world)?;
        world.register::<Friends>().unwrap();
        Ok(Self { streamer: Streamer::open(&mut world, provider)?, world })
    }

    /// Runs until the home chunk is no longer as it was, with an anchor at this `x`.
    fn visit(&mut self, x: f32) -> Result<ChunkState, StreamError> {
        let anchor = self.world.spawn((Position { x, y: 0.0 }, Anchor::default()));
        let state = |world: &World| world.resource().map(|chunks: &Chunks| chunks.state(HOME));
        let (mut schedule, before) = (Schedule::new(), state(&self.world));
        schedule.set_threads(1).unwrap();
        for _ in 0..400 {
            let arrivals = self.streamer.arrivals(&self.world)?;
            retick_streaming::advance(&mut self.world, &arrivals);
            schedule.step(&mut self.world).unwrap();
            let now = state(&self.world);
            if now != before && !matches!(now, Some(ChunkState::Loading | ChunkState::Unloading)) {
                break;
            }
        }
        _ = self.world.despawn(anchor);
        Ok(state(&self.world).unwrap_or(ChunkState::Unloaded))
    }
}

fn damage(dice: &mut Rng, chunk: &[u8]) -> Vec<u8> {
    let mut body = chunk[..chunk.len() - 8].to_vec();
    if dice.chance(0.2) {
        body = mutate::binary(dice, &body);
    } else {
        let len = u32::from_le_bytes(*body[HEADER - 4..].first_chunk().unwrap());
        let save = lz4_flex::block::decompress(&body[HEADER..], len as usize).unwrap();
        let save = saves::damage(dice, &save);
        body.truncate(HEADER - 4);
        body.extend((save.len() as u32).to_le_bytes());
        body.extend(lz4_flex::block::compress(&save));
    }
    [&body[..], &digest(&body).to_le_bytes()].concat()
}

pub(super) fn chunks(_: Bench) -> Case {
    let stored = Memory::new();
    let mut host = Host::open(stored.clone()).unwrap();
    let ewe = host.world.spawn((Position { x: 3.0, y: 4.0 }, Name("ewe".into())));
    let dog = host.world.spawn(Friends(vec![Some(ewe)], "resident".into()));
    let lamb = host.world.spawn(Friends(vec![Some(dog), None, Some(ewe)], "child".into()));
    host.world.set_parent(lamb, ewe).unwrap();
    assert_eq!(host.visit(0.0).unwrap(), ChunkState::Loaded);
    assert_eq!(host.visit(1e5).unwrap(), ChunkState::Unloaded);
    let json = host.streamer.export(&host.world, HOME).unwrap();
    host.streamer.commit(&mut host.world).and_then(|()| host.streamer.flush()).unwrap();
    let keys = [Key::Resident, Key::Chunk(HOME)];
    let seeds = keys.map(|key| stored.read(key).unwrap().unwrap());

    let run = move |dice: &mut Rng| -> Result<bool, StreamError> {
        let ([mut resident, mut chunk], provider) = (seeds.clone(), Memory::new());
        let part = dice.below(5);
        match part {
            0 => resident = saves::damage(dice, &resident),
            1 | 2 => chunk = damage(dice, &chunk),
            _ => {}
        }
        provider.write(&[(keys[0], &resident), (keys[1], &chunk)]).unwrap();
        let mut host = Host::open(provider)?;
        if part > 2 {
            let json = mutate::text(dice, json.as_bytes());
            host.streamer.import(&mut host.world, &String::from_utf8_lossy(&json))?;
        }
        let loaded = host.visit(0.0)? == ChunkState::Loaded;
        host.streamer.export(&host.world, HOME).map(|_| loaded)
    };
    Box::new(move |dice| run(dice).map_err(|error| error.to_string()) == Ok(true))
}
