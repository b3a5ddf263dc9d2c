//! RVO2's Circle and Blocks scenes: how soon all arrive, and the worst overlap on the way.
//!
//! Five of RVO2's lengths are one cell, and its step of a quarter of a second is one tick. dodgy_2d
//! has RVO2's own settings for each scene, and Retick has its only ones.

use std::borrow::Cow;
use std::f32::consts::TAU;

use dodgy_2d::{AvoidanceOptions, Obstacle};
use retick::prelude::*;
use retick_battle::crowd::{Body, Goal, Motion, Position};
use retick_battle::map::{Footprint, Map};
use retick_battle::math::{Vec2, max, min};
use retick_battle::nav;

use crate::race::{Report, Row, Timing};

const SIDE: u32 = 100;
const MIDDLE: Vec2 = Vec2::splat(50.0);
/// The speed that a body walks at, and the one that it may dodge at, in cells a tick.
const PACE: f32 = 0.05;
const TOP_SPEED: f32 = 0.1;
/// How many neighbours the peer avoids, and within how many cells.
const NEIGHBOURS: usize = 10;
const RANGE: f32 = 3.0;
/// A side that has not arrived in this many ticks is given this time.
const LIMIT: u32 = 20_000;

struct Scene {
    name: &'static str,
    /// Where each body starts and where it goes.
    trips: Vec<(Vec2, Vec2)>,
    blocks: Vec<Footprint>,
    radius: f32,
    /// How near to its goal a body has arrived.
    near: f32,
    /// The ticks that the peer looks ahead.
    horizon: f32,
}

fn circle() -> Scene {
    let spokes = (0..250).map(|n| Vec2::from_angle(n as f32 * TAU / 250.0) * 40.0);
    let trips = spokes.map(|spoke| (MIDDLE + spoke, MIDDLE - spoke)).collect();
    Scene { name: "Circle", trips, blocks: Vec::new(), radius: 0.3, near: 0.3, horizon: 40.0 }
}

fn blocks() -> Scene {
    let corners = [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(Vec2::from);
    let trip = |n: u32, corner: Vec2| {
        let [x, y] = [n / 5, n % 5].map(|place| 11.0 + 2.0 * place as f32);
        (MIDDLE + Vec2::new(x * corner.x, y * corner.y), MIDDLE - corner * 15.0)
    };
    let trips = (0..25).flat_map(|n| corners.map(|corner| trip(n, corner))).collect();
    let blocks = corners.map(|corner| Footprint::around(MIDDLE + corner * 5.0, 6, 6)).into();
    Scene { name: "Blocks", trips, blocks, radius: 0.4, near: 4.0, horizon: 20.0 }
}

impl Scene {
    /// The ticks until all are at their goals at once, and the worst overlap in thousandths of a
    /// body's width. `step` gives the positions after each tick.
    fn measure(&self, mut step: impl FnMut() -> Vec<Vec2>) -> [f32; 2] {
        let mut closest = 2.0 * self.radius;
        let arrival = (1..LIMIT).find(|_| {
            let places = step();
            for (count, place) in places.iter().enumerate() {
                closest =
                    places[..count].iter().fold(closest, |it, to| min(it, place.distance(*to)));
            }
            places.iter().zip(&self.trips).all(|(at, trip)| at.distance(trip.1) <= self.near)
        });
        [arrival.unwrap_or(LIMIT) as f32, 1000.0 * (1.0 - closest / (2.0 * self.radius))]
    }

    fn ours(&self) -> [f32; 2] {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        nav::install(&mut world, Map::empty(SIDE, SIDE).expect("the size is allowed"));
        nav::add_systems(&mut schedule).expect("the schedule is empty");
        self.blocks.iter().for_each(|&block| _ = world.spawn((block,)));
        let mut send = |&(from, to): &(Vec2, Vec2)| {
            let body = world.spawn(nav::body(from, Body::new(self.radius, 0, 0), TOP_SPEED));
            let motion = world.get_mut::<Motion>(body).expect("a body has one");
            motion.goal = Goal::crowd(
                to,
                self.trips.iter().filter(|it| it.1 == to).count() as u32,
                self.radius,
            );
            motion.set_pace(Some(PACE));
            body
        };
        let bodies: Vec<_> = self.trips.iter().map(&mut send).collect();
        self.measure(|| {
            schedule.step(&mut world).expect("the bodies are few");
            bodies.iter().filter_map(|&body| Some(world.get::<Position>(body)?.0)).collect()
        })
    }

    fn peers(&self) -> [f32; 2] {
        let theirs = |vector: Vec2| dodgy_2d::Vec2::new(vector.x, vector.y);
        let outline = |block: &Footprint| {
            let corners = [[-3.0, -3.0], [3.0, -3.0], [3.0, 3.0], [-3.0, 3.0]];
            let vertices = corners.map(|corner| theirs(block.centre() + corner.into())).into();
            Cow::Owned(Obstacle::Closed { vertices })
        };
        let obstacles: Vec<_> = self.blocks.iter().map(outline).collect();
        let options = AvoidanceOptions {
            obstacle_margin: self.radius,
            time_horizon: self.horizon,
            obstacle_time_horizon: self.horizon,
        };
        let agent = |trip: &(Vec2, Vec2)| dodgy_2d::Agent {
            position: theirs(trip.0),
            velocity: dodgy_2d::Vec2::ZERO,
            radius: self.radius,
            avoidance_responsibility: 1.0,
        };
        let (mut agents, mut turns) = (self.trips.iter().map(agent).collect::<Vec<_>>(), 0.0_f32);
        self.measure(|| {
            let before = agents.clone();
            for (own, (agent, trip)) in agents.iter_mut().zip(&self.trips).enumerate() {
                let distance = |other: &dodgy_2d::Agent| other.position.distance(agent.position);
                let others =
                    before.iter().enumerate().filter(|it| it.0 != own && distance(it.1) < RANGE);
                let mut near: Vec<_> = others.map(|it| Cow::Borrowed(it.1)).collect();
                near.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
                near.truncate(NEIGHBOURS);
                // As in RVO2, a tiny nudge keeps perfect symmetry from locking the scene.
                turns = (turns + 0.618_034).fract();
                let nudge = theirs(Vec2::from_angle(turns * TAU)) * (PACE * 1e-4);
                let wish = ((theirs(trip.1) - agent.position) / 4.0).clamp_length_max(PACE) + nudge;
                agent.velocity = agent
                    .compute_avoiding_velocity(&near, &obstacles, wish, TOP_SPEED, 1.0, &options);
                agent.position += agent.velocity;
            }
            agents.iter().map(|agent| Vec2::new(agent.position.x, agent.position.y)).collect()
        })
    }
}

pub(super) fn run(report: &mut Report) {
    for scene in [circle(), blocks()] {
        let names = ["ticks until all arrive", "worst overlap, in thousandths"]
            .map(|measure| format!("avoidance: {}, {measure}", scene.name));
        if !names.iter().any(|name| report.wants(name)) {
            continue;
        }
        // The table shows thousands, so these read as they are.
        let side = |name, value: f32| {
            let value = f64::from(max(value, 0.001)) * 1e3;
            Timing { name, median: value, p99: value }
        };
        for (name, (ours, peer)) in names.iter().zip(scene.ours().into_iter().zip(scene.peers())) {
            report.rows.push(Row::new(name, side("retick", ours), side("dodgy_2d", peer), 1.0));
        }
    }
}
