//! A world with only the three spatial systems.

use retick::prelude::*;
use retick_battle::crowd::{Body, Goal, Motion, Position};
use retick_battle::map::{Footprint, Map, Terrain};
use retick_battle::math::Vec2;
use retick_battle::nav::{self, NavLedger, Route};

/// An eighth of a cell a tick, which sums exactly.
pub(super) const SPEED: f32 = 0.125;

pub(super) fn at(x: f32, y: f32) -> Vec2 {
    Vec2::new(x, y)
}

/// A map in which `is_wall` picks the walls.
pub(super) fn drawn(width: i32, height: i32, mut is_wall: impl FnMut(i32, i32) -> bool) -> Map {
    let row = |y| (0..width).map(|x| if is_wall(x, y) { '#' } else { '.' }).collect::<String>();
    Map::from_rows(&(0..height).map(row).collect::<Vec<_>>()).unwrap()
}

/// Repeatable random numbers.
pub(super) struct Dice(pub u64);

impl Dice {
    pub(super) fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (((self.0 >> 32) * u64::from(bound)) >> 32) as u32
    }

    pub(super) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + self.below(1 << 20) as f32 / (1 << 20) as f32 * (high - low)
    }

    pub(super) fn point(&mut self, low: f32, high: f32) -> Vec2 {
        at(self.between(low, high), self.between(low, high))
    }
}

pub(super) struct Yard {
    pub(super) world: World,
    pub(super) schedule: Schedule,
}

impl Yard {
    pub(super) fn new(map: Map) -> Self {
        let mut world = World::new();
        nav::install(&mut world, map);
        let mut schedule = Schedule::new();
        schedule.set_threads(1).unwrap();
        nav::add_systems(&mut schedule).unwrap();
        Self { world, schedule }
    }

    pub(super) fn open(side: u32) -> Self {
        Self::new(Map::empty(side, side).unwrap())
    }

    pub(super) fn add(&mut self, position: Vec2, radius: f32, goal: Goal) -> Entity {
        let unit = self.world.spawn(nav::body(position, Body::new(radius, 0, 0), SPEED));
        self.motion(unit).goal = goal;
        unit
    }

    pub(super) fn send(&mut self, from: Vec2, radius: f32, to: Vec2) -> Entity {
        self.add(from, radius, Goal::Point { to, within: 0.0 })
    }

    pub(super) fn build(&mut self, x: u16, y: u16, width: u16, height: u16) -> Entity {
        self.world.spawn((Footprint { x, y, width, height },))
    }

    pub(super) fn motion(&mut self, unit: Entity) -> &mut Motion {
        self.world.get_mut::<Motion>(unit).unwrap()
    }

    pub(super) fn position(&self, unit: Entity) -> Vec2 {
        self.world.get::<Position>(unit).unwrap().0
    }

    pub(super) fn arrived(&self, unit: Entity) -> bool {
        self.world.get::<Route>(unit).unwrap().arrived()
    }

    pub(super) fn ledger(&self) -> &NavLedger {
        self.world.resource::<NavLedger>().unwrap()
    }

    /// Steps, and checks after each step that nobody is in a wall.
    pub(super) fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.schedule.step(&mut self.world).unwrap();
            let walls = self.world.cache::<Terrain>().unwrap().walls();
            for (position, body) in &self.world.query::<(&Position, &Body)>() {
                assert!(walls.fits(position.0, body.radius), "{position:?} is in a wall");
            }
        }
    }

    /// The ticks until all of `units` have arrived at once. It must be no more than `limit`.
    #[track_caller]
    pub(super) fn ticks_to_arrive(&mut self, units: &[Entity], limit: u32) -> u32 {
        for tick in 1..=limit {
            self.run(1);
            if units.iter().all(|&unit| self.arrived(unit)) {
                return tick;
            }
        }
        let late: Vec<_> = units.iter().filter(|&&unit| !self.arrived(unit)).collect();
        let (place, route) = (self.position(*late[0]), self.world.get::<Route>(*late[0]));
        panic!(
            "{} have not arrived in {limit} ticks; one is at {place:?} with {route:?}",
            late.len()
        );
    }

    /// The least distance between two of `units`.
    pub(super) fn closest(&self, units: &[Entity]) -> f32 {
        let places: Vec<_> = units.iter().map(|&unit| self.position(unit)).collect();
        (0..places.len())
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .map(|(a, b)| places[a].distance(places[b]))
            .fold(f32::INFINITY, retick_battle::math::min)
    }
}

#[test]
fn no_movement_system_is_added_if_one_of_their_names_is_taken() {
    let mut schedule = Schedule::new();
    schedule.add("separation", || {}).unwrap();
    assert!(nav::add_systems(&mut schedule).is_err());
    assert_eq!(schedule.systems().count(), 1);
}
