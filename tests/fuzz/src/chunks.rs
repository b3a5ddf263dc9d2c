//! A stored chunk, the resident world beside it, or a chunk as JSON. The first byte says which.

use std::sync::LazyLock;

use retick::digest;
use retick::prelude::*;
use retick_streaming::{
    Anchor, ChunkState, Chunks, Coord, Key, Memory, Name, Provider, StreamError, Streamer,
    Streaming,
};

use crate::{Outcome, Refusal, choose, chosen, saves};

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

/// What the input stands for. The rest of the world is sound.
#[derive(Clone, Copy)]
enum Part {
    /// The body of the resident world's save.
    Resident,
    /// A chunk as it is stored, without its hash.
    Chunk,
    /// The body of the save inside a chunk.
    ChunkSave,
    Json,
}

const PARTS: [Part; 4] = [Part::Resident, Part::Chunk, Part::ChunkSave, Part::Json];

/// A small world whose one chunk and resident entities refer to each other.
struct Stored {
    resident: Vec<u8>,
    /// Without its hash.
    chunk: Vec<u8>,
    json: String,
}

static STORED: LazyLock<Stored> = LazyLock::new(|| {
    let store = Memory::new();
    let mut host = Host::open(store.clone()).unwrap();
    let ewe = host.world.spawn((Position { x: 3.0, y: 4.0 }, Name("ewe".into())));
    let dog = host.world.spawn(Friends(vec![Some(ewe)], "resident".into()));
    let lamb = host.world.spawn(Friends(vec![Some(dog), None, Some(ewe)], "child".into()));
    host.world.set_parent(lamb, ewe).unwrap();
    assert_eq!(host.visit(0.0).unwrap(), ChunkState::Loaded);
    assert_eq!(host.visit(1e5).unwrap(), ChunkState::Unloaded);
    let json = host.streamer.export(&host.world, HOME).unwrap();
    host.streamer.commit(&mut host.world).and_then(|()| host.streamer.flush()).unwrap();
    let [resident, mut chunk] =
        [Key::Resident, Key::Chunk(HOME)].map(|key| store.read(key).unwrap().unwrap());
    chunk.truncate(chunk.len() - 8);
    Stored { resident, chunk, json }
});

pub fn run(data: &[u8]) -> Outcome {
    let (part, bytes) = choose(data, &PARTS)?;
    let (mut resident, mut chunk) = (STORED.resident.clone(), STORED.chunk.clone());
    match part {
        Part::Resident => resident = saves::seal(bytes),
        Part::Chunk => chunk = bytes.to_vec(),
        Part::ChunkSave => {
            let save = saves::seal(bytes);
            chunk.truncate(HEADER - 4);
            chunk.extend((save.len() as u32).to_le_bytes());
            chunk.extend(lz4_flex::block::compress(&save));
        }
        Part::Json => {}
    }
    chunk.extend(digest(&chunk).to_le_bytes());

    let store = Memory::new();
    store.write(&[(Key::Resident, &resident), (Key::Chunk(HOME), &chunk)]).unwrap();
    let mut host = Host::open(store)?;
    if let Part::Json = part {
        host.streamer.import(&mut host.world, &String::from_utf8_lossy(bytes))?;
    }
    let state = host.visit(0.0)?;
    host.streamer.export(&host.world, HOME)?;
    if state == ChunkState::Loaded { Ok(()) } else { Err(Refusal(format!("it is {state:?}"))) }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let Stored { resident, chunk, json } = &*STORED;
    let len = u32::from_le_bytes(*chunk[HEADER - 4..].first_chunk().unwrap());
    let save = lz4_flex::block::decompress(&chunk[HEADER..], len as usize).unwrap();
    let parts = [saves::body(resident), chunk.clone(), saves::body(&save), json.clone().into()];
    parts.iter().enumerate().map(|(index, bytes)| chosen(index, bytes)).collect()
}
