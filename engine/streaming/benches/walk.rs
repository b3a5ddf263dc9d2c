//! Walks through a stored world of 1,000,000 entities, and reports the worst tick and the memory.
//!
//! `cargo bench -p retick-streaming --bench walk`. It fails if an entity is missed or memory grows.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use retick::prelude::*;
use retick_streaming::{
    Anchor, Coord, Database, Generator, Layered, Provider, Streamer, Streaming,
};

const SIZE: f32 = 512.0;
/// The world is a strip of this many chunks by five, which is as wide as an anchor loads.
const LENGTH: i32 = 200;
const PER_CHUNK: u32 = 1000;
const ENTITIES: u32 = 5 * LENGTH as u32 * PER_CHUNK;
/// Half a second to cross a chunk.
const TICKS_PER_CHUNK: i32 = 30;
const COMMIT_EVERY: u64 = 600;

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Component, Clone, Copy)]
struct Position([f32; 2]);

#[derive(Component)]
struct Velocity([f32; 2]);

/// One entity in ten refers to another.
#[derive(Component)]
struct Follows(Entity);

/// The last walk that met it.
#[derive(Component)]
struct Met(u32);

#[derive(Resource, Default)]
struct Walk {
    number: u32,
    met: u32,
}

/// Each paces to and fro, and some cross borders as they do.
fn pace(mut all: Query<(&mut Position, &Velocity, &mut Met)>, mut walk: ResMut<Walk>, tick: Tick) {
    let sign = if (tick.0 / 20).is_multiple_of(2) { 1.0 } else { -1.0 };
    for (position, velocity, met) in all.iter_mut() {
        position.0 = [0, 1].map(|axis| position.0[axis] + sign * velocity.0[axis]);
        walk.met += u32::from(std::mem::replace(&mut met.0, walk.number) != walk.number);
    }
}

fn populate(world: &mut World, chunk: Coord) {
    if !(0..LENGTH).contains(&chunk.x) || chunk.y.abs() > 2 {
        return;
    }
    let (mut dice, mut last) = (world.random().for_key(0, "crowd"), None);
    for index in 0..PER_CHUNK {
        let at = Position([dice.unit() * SIZE, 32.0 + dice.unit() * (SIZE - 64.0)]);
        let parts = (at, Velocity([dice.unit() - 0.5, dice.unit() - 0.5]), Met(0));
        last = Some(match last.filter(|_| index % 10 == 9) {
            Some(leader) => world.spawn((parts, Follows(leader))),
            None => world.spawn(parts),
        });
    }
}

/// The process's resident memory in MB, on Linux.
fn memory() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}

#[derive(Default)]
struct Figures {
    ticks: Vec<Duration>,
    most_entities: usize,
    /// After each tenth of the way.
    memory: Vec<f64>,
}

/// Walks the strip from end to end, and on until all of it has unloaded.
fn walk(provider: impl Provider) -> Outcome<Figures> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    Streaming::new::<Position>().install(&mut world)?;
    world.register::<Follows>()?;
    world.insert_resource(Walk::default());
    world.spawn((Position([0.0; 2]), Anchor::default()));
    schedule.add("pace", pace)?;
    schedule.prepare(&mut world)?;
    let mut streamer = Streamer::open(&mut world, provider)?;
    let number = world.resource::<Walk>().ok_or("no walk")?.number + 1;
    world.insert_resource(Walk { number, met: 0 });

    let mut figures = Figures::default();
    for tick in -4 * TICKS_PER_CHUNK..(LENGTH + 15) * TICKS_PER_CHUNK {
        let at = Position([tick as f32 * SIZE / TICKS_PER_CHUNK as f32, SIZE / 2.0]);
        world
            .query_filtered_mut::<&mut Position, With<Anchor>>()
            .iter_mut()
            .for_each(|it| *it = at);
        let started = Instant::now();
        let arrivals = streamer.arrivals(&world)?;
        retick_streaming::advance(&mut world, &arrivals);
        schedule.step(&mut world)?;
        if world.tick().0.is_multiple_of(COMMIT_EVERY) {
            streamer.commit(&mut world)?;
        }
        figures.ticks.push(started.elapsed());
        figures.most_entities = figures.most_entities.max(world.len());
        if tick > 0 && tick % (LENGTH * TICKS_PER_CHUNK / 10) == 0 {
            figures.memory.extend(memory());
        }
    }
    streamer.commit(&mut world)?;
    streamer.flush()?;
    match world.resource::<Walk>().map_or(0, |walk| walk.met) {
        ENTITIES => Ok(figures),
        met => Err(format!("the walk met {met} entities, and not {ENTITIES}").into()),
    }
}

fn store(path: &Path) -> Outcome<()> {
    let generator = Generator::new(&Streaming::new::<Position>(), 1, populate);
    walk(Layered::new(Database::open(path)?, generator)).map(drop)
}

fn main() -> Outcome<()> {
    if let [_, flag, path] = &std::env::args_os().collect::<Vec<_>>()[..]
        && flag == "--store"
    {
        return store(path.as_ref());
    }
    // Another process stores the world, so that this one's memory is that of the walk alone.
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("strip.redb");
    if !Command::new(std::env::current_exe()?).arg("--store").arg(&path).status()?.success() {
        return Err("the world could not be stored".into());
    }
    let megabytes = std::fs::metadata(&path)?.len() as f64 / 1e6;
    let Figures { mut ticks, most_entities, memory } = walk(Database::open(&path)?)?;

    ticks.sort_unstable();
    let [p50, p99, worst] = [50, 99, 100].map(|rank| ticks[(ticks.len() - 1) * rank / 100]);
    println!(
        "world    {ENTITIES} entities in {megabytes:.0} MB, at most {most_entities} in memory"
    );
    println!("tick     p50 {p50:.2?}, p99 {p99:.2?}, worst {worst:.2?}, of {}", ticks.len());
    if memory.is_empty() {
        println!("memory   is measured only on Linux");
        return Ok(());
    }
    println!("memory   {memory:.0?} MB, after each tenth of the way");
    // The least of three, since a sample may fall while a commit holds its copy of the world.
    let least = |part: &[f64]| part.iter().copied().min_by(f64::total_cmp).unwrap_or(0.0);
    if least(&memory[7..]) > 1.25 * least(&memory[2..5]) {
        return Err("memory grew by more than a quarter".into());
    }
    Ok(())
}
