//! The system that moves bodies.

use retick::prelude::*;

use super::avoidance::{Agent, BLOCK, Horizons, avoid_block};
use super::{Body, Heading, Motion, Position, SpatialIndex, Velocity};
use crate::map::Terrain;
use crate::math::{Vec2, clamp, max};

/// How far ahead bodies look for collisions, in seconds.
const COLLISION_HORIZON: f32 = 0.25;
/// How soon bodies that overlap try to part, in seconds.
const OVERLAP_HORIZON: f32 = 0.1;
const SWERVE: f32 = 0.25;
const INSISTENCE: f32 = 1.0 / 32.0;

/// The working memory of [`separation`], by slot.
#[derive(Debug, Default)]
pub struct SeparationScratch {
    agents: Vec<Agent>,
    velocities: Vec<Vec2>,
}

type Mover = (
    Entity,
    &'static Body,
    &'static Heading,
    &'static mut Motion,
    &'static mut Position,
    &'static mut Velocity,
);

/// Moves every present body along its shove, or else as near to its [`Heading`] as the bodies around
/// it allow. No move crosses a wall, and a body found inside one is put out of it.
pub fn separation(
    mut movers: Query<Mover>,
    (index, terrain): (Cache<SpatialIndex>, Cache<Terrain>),
    mut scratch: CacheMut<SeparationScratch>,
    time: Res<Time>,
    workers: Workers,
) {
    let (index, walls) = (&*index, terrain.walls());
    let SeparationScratch { agents, velocities } = &mut *scratch;
    let (ticks, rate) = (time.delta().as_f32(), time.rate() as f32);
    if ticks == 0.0 {
        return;
    }
    agents.resize(index.len(), Agent::GONE);
    if enlist(&mut movers, index, agents) < agents.len() {
        agents.fill(Agent::GONE);
        enlist(&mut movers, index, agents);
    }

    let horizons = Horizons {
        collision: max(COLLISION_HORIZON * rate, ticks),
        step: ticks,
        overlap: max(OVERLAP_HORIZON * rate, ticks),
        swerve: SWERVE,
        insistence: INSISTENCE,
    };
    velocities.resize(index.len(), Vec2::ZERO);
    workers.for_each(velocities.chunks_mut(BLOCK).enumerate(), |(block, velocities)| {
        avoid_block(index, agents, horizons, block * BLOCK, velocities);
    });

    movers.par_for_each(|(entity, body, heading, motion, position, velocity)| {
        if !body.present {
            velocity.0 = Vec2::ZERO;
            return;
        }
        let from = position.0;
        let step;
        (step, position.0) = if motion.is_shoved() {
            let step = motion.take_shove(ticks);
            velocity.0 = step / ticks;
            (step, walls.slide(from, step, body.radius))
        } else {
            // A body that came after the survey has no neighbours yet.
            let alone = || tame(heading.0).clamp_length(motion.yielding_speed());
            velocity.0 = index.slot(entity).map_or_else(alone, |slot| velocities[slot]);
            (velocity.0 * ticks, walls.walk(from, velocity.0 * ticks, body.radius))
        };
        motion.bumped = position.0 != from + step;
        if motion.bumped {
            velocity.0 = tame((position.0 - from) / ticks).clamp_length(velocity.0.length());
        }
    });
}

/// A vector that anyone may have written, made finite.
#[inline]
fn tame(vector: Vec2) -> Vec2 {
    Vec2::new(clamp(vector.x, -1e4, 1e4), clamp(vector.y, -1e4, 1e4))
}

/// Writes the agent of each indexed body that is still present, and returns how many there are.
fn enlist(movers: &mut Query<Mover>, index: &SpatialIndex, agents: &mut [Agent]) -> usize {
    let mut count = 0;
    for (entities, bodies, headings, motions, positions, velocities) in movers.slices_mut() {
        let rows = entities.iter().zip(bodies).zip(headings).zip(&*motions).zip(&*positions);
        for (((((&entity, body), heading), motion), position), velocity) in rows.zip(&*velocities) {
            if let Some(slot) = index.slot(entity).filter(|_| body.present) {
                let (radius, speed) = (index.bodies[slot].radius, motion.yielding_speed());
                agents[slot] = Agent::new(position.0, velocity.0, radius, speed, heading.0);
                count += 1;
            }
        }
    }
    count
}
