//! A crowd finds the gate in a wall and gathers on the far side, with nothing of the fight world.
//!
//! Run it with `cargo run -p retick-nav --example crowd`.

use std::error::Error;

use retick::StepError;
use retick::prelude::*;
use retick_nav::crowd::{Body, Goal, Motion, Position};
use retick_nav::map::Map;
use retick_nav::math::Vec2;
use retick_rewind::{Game, Input};

const ROWS: [&str; 10] = [
    "..........#.............",
    "..........#.............",
    "..........#.............",
    "..........#.............",
    "..........#.............",
    "..........#.............",
    "........................",
    "........................",
    "........................",
    "..........#.............",
];
const SQUARE: Vec2 = Vec2::new(19.0, 4.0);
const BODIES: u32 = 30;
const RADIUS: f32 = 0.3;
const TICKS: usize = 480;

struct Crowd {
    world: World,
    schedule: Schedule,
}

fn start() -> Result<Crowd, Box<dyn Error>> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    retick_nav::install(&mut world, Map::from_rows(&ROWS)?);
    retick_nav::add_systems(&mut schedule)?;
    for index in 0..BODIES {
        let at = Vec2::new(1.5 + (index % 6) as f32, 0.5 + (index / 6) as f32);
        world.spawn(retick_nav::body(at, Body::new(RADIUS, 0, 0), 0.1));
    }
    for motion in world.query_mut::<&mut Motion>().iter_mut() {
        motion.goal = Goal::crowd(SQUARE, BODIES, RADIUS);
    }
    schedule.prepare(&mut world)?;
    Ok(Crowd { world, schedule })
}

/// This is all that rollback, replays and a `Verifier` need. The crowd has no inputs.
impl Game for Crowd {
    type Input = ();

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, _: &[Input<()>]) -> Result<(), StepError> {
        self.schedule.step(&mut self.world)
    }

    fn rules(&self) -> retick::Rules {
        self.schedule.rules(&self.world)
    }
}

impl Crowd {
    fn places(&self) -> Vec<Vec2> {
        self.world.query::<&Position>().iter().map(|at| at.0).collect()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut crowd = start()?;
    (0..TICKS).try_for_each(|_| crowd.step(&[]))?;
    let mut picture = ROWS.map(|row| row.chars().collect::<Vec<_>>());
    for at in crowd.places() {
        picture[at.y as usize][at.x as usize] = 'o';
    }
    picture.iter().for_each(|row| println!("{}", String::from_iter(row)));
    Ok(())
}

#[test]
fn all_pass_the_gate_and_stand_apart_around_the_square() {
    let mut crowd = start().unwrap();
    for _ in 0..TICKS {
        crowd.step(&[]).unwrap();
        let is_open = |at: &Vec2| ROWS[at.y as usize].as_bytes()[at.x as usize] == b'.';
        assert!(crowd.places().iter().all(is_open), "a body is in the wall");
    }
    let places = crowd.places();
    for (index, at) in places.iter().enumerate() {
        assert!(at.distance(SQUARE) < 3.0, "a body stopped at {at:?}");
        let is_apart = |other: &Vec2| other.distance(*at) > 1.8 * RADIUS;
        assert!(places[..index].iter().all(is_apart), "two bodies overlap at {at:?}");
    }
}

#[test]
fn the_crowd_ends_the_same_after_a_rollback_and_after_a_save() {
    let (mut crowd, mut loaded) = (start().unwrap(), start().unwrap());
    let mut verifier = retick_rewind::Verifier::new(2).with_cache_drops(1);
    let mut history = retick_rewind::History::new(1);
    (0..TICKS / 2).for_each(|_| _ = verifier.step(&mut crowd, &[]).unwrap());
    let middle = crowd.world.tick();
    history.record(&crowd.world).unwrap();
    loaded.world.load(&crowd.world.save().unwrap()).unwrap();
    (0..TICKS / 2).for_each(|_| _ = verifier.step(&mut crowd, &[]).unwrap());
    let end = crowd.world.checksum();

    history.restore(&mut crowd.world, middle).unwrap();
    for mut crowd in [crowd, loaded] {
        (0..TICKS / 2).for_each(|_| crowd.step(&[]).unwrap());
        assert_eq!(crowd.world.checksum(), end);
    }
}
