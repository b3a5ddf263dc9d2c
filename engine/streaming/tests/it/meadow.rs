//! A small streamed game in which every entity can be accounted for.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use retick::prelude::*;
use retick::{Rules, StepError};
use retick_rewind::{Action, Game, Input, PlayerId};
use retick_streaming::{
    Anchor, Arrival, ChunkEvent, ChunkState, Chunks, Coord, Generator, Key, Layered, Memory,
    Provider, Streamer, Streaming,
};
use serde::{Deserialize, Serialize};

pub(crate) const SIZE: f32 = 16.0;
/// The meadow is this many chunks each way from the origin.
pub(crate) const EXTENT: i32 = 3;
const HERD: u64 = 3;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pos {
    pub(crate) x: f32,
    pub(crate) y: f32,
}

/// A number that no other entity has.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tag(pub(crate) u64);

#[derive(Component, Clone, Copy, Debug)]
pub(crate) struct Friend {
    pub(crate) handle: Entity,
    pub(crate) tag: u64,
}

/// The tags of those that were born and culled, beyond what the generator makes.
#[derive(Resource, Default)]
pub(crate) struct Parish {
    born: Vec<u64>,
    culled: Vec<u64>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Move {
    Chunk(Arrival),
    /// Puts the shepherd with this index at a point.
    Walk(u8, [f32; 2]),
    /// Moves, befriends, breeds and culls at random.
    Stir(u64),
}

pub(crate) fn inputs(moves: impl IntoIterator<Item = Move>) -> Vec<Input<Move>> {
    moves.into_iter().map(|it| Input { player: PlayerId(0), action: Action::Play(it) }).collect()
}

pub(crate) fn settings() -> Streaming {
    Streaming::new::<Pos>().chunk_size(SIZE as u32).radii(0, 1).unload_delay(2).deterministic(2)
}

pub(crate) fn area() -> impl Iterator<Item = Coord> {
    (-EXTENT..EXTENT).flat_map(|x| (-EXTENT..EXTENT).map(move |y| Coord::new(x, y)))
}

/// The tags of a chunk's sheep, and last of the lamb that the first one carries.
pub(crate) fn generated(chunk: Coord) -> impl Iterator<Item = u64> {
    let index = area().position(|it| it == chunk);
    index.into_iter().flat_map(|index| (0..=HERD).map(move |n| 10 * index as u64 + n))
}

pub(crate) fn generator(settings: &Streaming) -> Generator {
    Generator::new(settings, 1, |world, chunk| {
        let (mut dice, mut tags) = (world.random().for_key(0, "herd"), generated(chunk));
        let mut sheep =
            |tag| world.spawn((Tag(tag), Pos { x: dice.unit() * SIZE, y: dice.unit() * SIZE }));
        let herd: Vec<_> = tags.by_ref().take(HERD as usize).map(&mut sheep).collect();
        if let Some(tag) = tags.next() {
            let lamb = world.spawn(Tag(tag));
            world.set_parent(lamb, herd[0]).unwrap();
        }
    })
}

pub(crate) struct Meadow {
    pub(crate) world: World,
    pub(crate) schedule: Schedule,
}

impl Meadow {
    /// With one shepherd, who is an anchor, in the middle of chunk (0, 0).
    pub(crate) fn new(settings: Streaming) -> Self {
        let mut world = World::new();
        settings.install(&mut world).unwrap();
        world.register::<Tag>().unwrap();
        world.register::<Friend>().unwrap();
        world.insert_resource(Parish::default());
        world.spawn((Pos { x: 8.0, y: 8.0 }, Anchor::default()));
        Self { world, schedule: Schedule::new() }
    }

    fn stir(&mut self, key: u64) {
        let world = &mut self.world;
        let mut dice = world.random().for_key(key, "stir");
        let sheep = world.query_filtered::<(Entity, &Tag), With<Pos>>();
        let sheep: Vec<_> = sheep.iter().map(|(entity, tag)| (entity, tag.0)).collect();
        let edge = EXTENT as f32 * SIZE;
        for &(entity, _) in &sheep {
            let reach = if dice.chance(0.02) { 4.0 * edge } else { 6.0 };
            let mut step =
                |from: f32| (from + (dice.unit() - 0.5) * reach).clamp(-edge, edge - 0.01);
            let at = world.get_mut::<Pos>(entity).unwrap();
            *at = Pos { x: step(at.x), y: step(at.y) };
            if dice.chance(0.1) {
                let (handle, tag) = sheep[dice.below(sheep.len() as u32) as usize];
                world.insert(entity, Friend { handle, tag }).unwrap();
            }
        }
        let Some(&(chosen, tag)) = sheep.get(dice.below(8 * sheep.len() as u32) as usize) else {
            return;
        };
        let (at, is_mother) =
            (*world.get::<Pos>(chosen).unwrap(), world.get::<Children>(chosen).is_some());
        let parish = world.resource_mut::<Parish>().unwrap();
        if is_mother || dice.chance(0.5) {
            let tag = 1000 + parish.born.len() as u64;
            parish.born.push(tag);
            world.spawn((Tag(tag), at));
        } else {
            parish.culled.push(tag);
            world.despawn(chosen).unwrap();
        }
    }
}

impl Game for Meadow {
    type Input = Move;

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, inputs: &[Input<Move>]) -> Result<(), StepError> {
        let mut arrivals = Vec::new();
        for input in inputs {
            match &input.action {
                Action::Play(Move::Chunk(arrival)) => arrivals.push(arrival),
                Action::Play(Move::Stir(key)) => self.stir(*key),
                &Action::Play(Move::Walk(index, [x, y])) => {
                    let mut shepherds = self.world.query_filtered_mut::<&mut Pos, With<Anchor>>();
                    if let Some(at) = shepherds.iter_mut().nth(index.into()) {
                        *at = Pos { x, y };
                    }
                }
                _ => {}
            }
        }
        retick_streaming::advance(&mut self.world, arrivals);
        self.schedule.step(&mut self.world)
    }

    fn rules(&self) -> Rules {
        self.schedule.rules(&self.world)
    }
}

/// A meadow and the streamer that serves it.
pub(crate) struct Host {
    pub(crate) game: Meadow,
    pub(crate) streamer: Streamer,
    /// Every change of a chunk so far, with the tick in which it came.
    pub(crate) log: Vec<(u64, ChunkEvent)>,
}

impl Host {
    pub(crate) fn open(mut game: Meadow, provider: impl Provider) -> Self {
        let streamer = Streamer::open(&mut game.world, provider).unwrap();
        Self { game, streamer, log: Vec::new() }
    }

    /// The usual meadow, with `store` over its generator.
    pub(crate) fn over(store: impl Provider) -> Self {
        Self::open(Meadow::new(settings()), Layered::new(store, generator(&settings())))
    }

    /// With nothing generated.
    pub(crate) fn bare(settings: Streaming) -> Self {
        Self::open(Meadow::new(settings), Memory::new())
    }

    pub(crate) fn world(&mut self) -> &mut World {
        &mut self.game.world
    }

    /// The inputs of the next step.
    pub(crate) fn inputs(&mut self, moves: impl IntoIterator<Item = Move>) -> Vec<Input<Move>> {
        let arrivals = self.streamer.arrivals(&self.game.world).unwrap();
        inputs(arrivals.into_iter().map(Move::Chunk).chain(moves))
    }

    pub(crate) fn step(&mut self, moves: impl IntoIterator<Item = Move>) -> Vec<Input<Move>> {
        let (inputs, tick) = (self.inputs(moves), self.game.world.tick().0);
        self.game.step(&inputs).unwrap();
        self.log.extend(self.game.world.events::<ChunkEvent>().iter().map(|event| (tick, *event)));
        inputs
    }

    pub(crate) fn idle(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| drop(self.step([])));
    }

    /// Puts the shepherd in the middle of a chunk, and waits for the loads and unloads.
    pub(crate) fn visit(&mut self, x: i32, y: i32) {
        self.step([Move::Walk(0, [x, y].map(|index| (index as f32 + 0.5) * SIZE))]);
        self.idle(8);
    }

    pub(crate) fn commit(&mut self) {
        self.streamer.commit(&mut self.game.world).unwrap();
        self.streamer.flush().unwrap();
    }

    pub(crate) fn state(&self, x: i32, y: i32) -> ChunkState {
        self.game.world.resource::<Chunks>().unwrap().state(Coord::new(x, y))
    }

    /// The chunks that entered a state, in order.
    pub(crate) fn entered(&self, state: ChunkState) -> Vec<(u64, Coord)> {
        self.log.iter().filter(|it| it.1.to == state).map(|(tick, it)| (*tick, it.chunk)).collect()
    }

    pub(crate) fn find(&self, tag: u64) -> Option<Entity> {
        let tagged = self.game.world.query::<(Entity, &Tag, Has<Disabled>)>();
        tagged.iter().find(|it| it.1.0 == tag).map(|it| it.0)
    }

    pub(crate) fn export(&mut self, x: i32, y: i32) -> serde_json::Value {
        let text = self.streamer.export(&self.game.world, Coord::new(x, y)).unwrap();
        serde_json::from_str(&text).unwrap()
    }

    /// Every friend that is in memory is known by a living handle, and no other is.
    pub(crate) fn check_friends(&self) {
        let world = &self.game.world;
        for friend in &world.query::<&Friend>() {
            let found = Some(friend.handle).filter(|&it| world.contains(it));
            assert_eq!(found, self.find(friend.tag), "the friend with tag {}", friend.tag);
        }
    }

    /// Every entity that should exist does, exactly once, in memory or in a stored chunk.
    pub(crate) fn check_census(&mut self) {
        let world = &self.game.world;
        let parish = world.resource::<Parish>().unwrap();
        let all = area().flat_map(generated).chain(parish.born.iter().copied());
        let expected: BTreeMap<_, _> =
            all.filter(|tag| !parish.culled.contains(tag)).map(|tag| (tag, 1)).collect();

        let mut tags: Vec<_> = world.query::<&Tag>().iter().map(|tag| tag.0).collect();
        for chunk in area() {
            if !self.state(chunk.x, chunk.y).is_resident() {
                let stored = self.export(chunk.x, chunk.y);
                let entities = stored["entities"].as_array().unwrap().iter();
                tags.extend(entities.map(|it| it["components"]["Tag"]["0"].as_u64().unwrap()));
            }
        }
        let mut found = BTreeMap::new();
        tags.into_iter().for_each(|tag| *found.entry(tag).or_insert(0) += 1);
        assert_eq!(found, expected, "at tick {}", self.game.world.tick());
        self.check_friends();
    }
}

/// A store in memory that fails when told to.
#[derive(Default)]
pub(crate) struct Flaky {
    pub(crate) memory: Memory,
    pub(crate) fails_reads: AtomicBool,
    pub(crate) fails_writes: AtomicBool,
    /// Whether a write that fails has been stored all the same.
    pub(crate) stores_anyway: AtomicBool,
    pub(crate) writes: AtomicU32,
}

impl Flaky {
    pub(crate) fn new() -> Arc<Self> {
        Arc::default()
    }
}

pub(crate) fn set(switch: &AtomicBool, on: bool) {
    switch.store(on, Ordering::SeqCst);
}

impl Provider for Flaky {
    fn read(&self, key: Key) -> io::Result<Option<Vec<u8>>> {
        if self.fails_reads.load(Ordering::SeqCst) {
            return Err(io::Error::other("the disk is asleep"));
        }
        self.memory.read(key)
    }

    fn write(&self, records: &[(Key, &[u8])]) -> io::Result<()> {
        self.writes.fetch_add(1, Ordering::SeqCst);
        let fails = self.fails_writes.load(Ordering::SeqCst);
        if !fails || self.stores_anyway.load(Ordering::SeqCst) {
            self.memory.write(records)?;
        }
        if fails { Err(io::Error::other("the disk is full")) } else { Ok(()) }
    }
}
