//! The system that moves bodies.

use retick::prelude::*;

use super::avoidance::{Agent, BLOCK, Horizons, MOVES, avoid_block};
use super::index::NO_SLOT;
use super::shares::{Shares, shares_of, take, threads_for};
use super::{Body, Heading, Motion, Position, SpatialIndex, Velocity};
use crate::map::{MAX_RADIUS, Terrain, Walls};
use crate::math::{Vec2, clamp, max};
use crate::sift::sift;

/// How far ahead bodies look for collisions, in seconds.
const COLLISION_HORIZON: f32 = 0.25;
/// How soon bodies that overlap try to part, in seconds.
const OVERLAP_HORIZON: f32 = 0.1;
const SWERVE: f32 = 0.25;
const INSISTENCE: f32 = 1.0 / 32.0;

/// The working memory of [`separation`].
#[derive(Debug, Default)]
pub struct SeparationScratch {
    /// By row, with [`Agent::GONE`] at the end.
    agents: Vec<Agent>,
    /// By row, the body's slot and its [`MOVES`] bit, or [`NO_SLOT`].
    slots: Vec<u32>,
    /// By slot, the body's row and its [`MOVES`] bit.
    rows: Vec<u32>,
    /// By slot.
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
    let (ticks, rate) = (time.delta().as_f32(), time.rate() as f32);
    if ticks == 0.0 {
        return;
    }
    scratch.enlist(&mut movers, index, workers);
    let SeparationScratch { agents, slots, rows, velocities } = &mut *scratch;

    let horizons = Horizons {
        collision: max(COLLISION_HORIZON * rate, ticks),
        step: ticks,
        overlap: max(OVERLAP_HORIZON * rate, ticks),
        swerve: SWERVE,
        insistence: INSISTENCE,
    };
    velocities.resize(index.len(), Vec2::ZERO);
    workers.for_each(velocities.chunks_mut(BLOCK).enumerate(), |(block, velocities)| {
        avoid_block(index, (agents, rows), horizons, block * BLOCK, velocities);
    });

    let (slots, velocities) = (&slots[..], &velocities[..]);
    movers.par_slices(|first, (_, bodies, headings, motions, positions, moved)| {
        let chosen = |row: usize| velocities.get((slots[first + row] & !MOVES) as usize).copied();
        // Most bodies are clear of the walls, and just take their step.
        let [hindered] = sift(bodies.len(), |row| {
            let (at, motion, velocity) = (positions[row].0, &motions[row], chosen(row));
            moved[row].0 = velocity.unwrap_or_default();
            let step = moved[row].0 * ticks;
            let is_free = velocity.is_some()
                & !(motion.is_shoved() | motion.bumped)
                & walls.has_room(at, step, bodies[row].radius);
            positions[row].0 = at + step * f32::from(u8::from(is_free));
            [!is_free]
        });
        for row in hindered.iter().filter(|&row| bodies[row].present) {
            let (motion, velocity) = (&mut motions[row], &mut moved[row].0);
            if chosen(row).is_none() {
                // A body that came after the survey has no neighbours yet.
                *velocity = tame(headings[row].0).clamp_length(motion.yielding_speed());
            }
            advance(walls, bodies[row].radius, ticks, motion, &mut positions[row].0, velocity);
        }
    });
}

/// Moves a body by its shove or else at `velocity`, which becomes what the walls have left of it.
#[inline(always)]
fn advance(
    walls: &Walls,
    radius: f32,
    ticks: f32,
    motion: &mut Motion,
    at: &mut Vec2,
    velocity: &mut Vec2,
) {
    let (from, step);
    (from, step, *at) = if motion.is_shoved() {
        let step = motion.take_shove(ticks);
        *velocity = step / ticks;
        (*at, step, walls.slide(*at, step, radius))
    } else {
        (*at, *velocity * ticks, walls.walk(*at, *velocity * ticks, radius))
    };
    motion.bumped = *at != from + step;
    if motion.bumped {
        *velocity = tame((*at - from) / ticks).clamp_length(velocity.length());
    }
}

/// A vector that anyone may have written, made finite.
#[inline]
fn tame(vector: Vec2) -> Vec2 {
    Vec2::new(clamp(vector.x, -1e4, 1e4), clamp(vector.y, -1e4, 1e4))
}

impl SeparationScratch {
    /// Makes each row's agent, and pairs the rows with the slots of the bodies that are still present.
    fn enlist(&mut self, movers: &mut Query<Mover>, index: &SpatialIndex, workers: Workers) {
        let count = movers.count();
        self.agents.resize(count + 1, Agent::GONE);
        self.agents[count] = Agent::GONE;
        self.slots.resize(count, NO_SLOT);
        let (mut agents, mut slots) = (&mut self.agents[..], &mut self.slots[..]);
        let mut shares = Shares::new();
        for (entities, bodies, headings, motions, positions, velocities) in movers.slices_mut() {
            let columns = (entities, bodies, headings, &*motions, &*positions, &*velocities);
            for rows in shares_of(entities.len(), count) {
                shares.push((
                    columns,
                    take(&mut agents, rows.len()),
                    take(&mut slots, rows.len()),
                    rows,
                ));
            }
        }
        threads_for(count, workers).for_each(&mut shares, |(columns, agents, slots, rows)| {
            let (entities, bodies, headings, motions, positions, velocities) = *columns;
            for ((agent, slot), row) in agents.iter_mut().zip(&mut **slots).zip(rows.clone()) {
                let (body, speed) = (bodies[row], motions[row].yielding_speed());
                let radius = clamp(body.radius, 0.0, MAX_RADIUS);
                *agent =
                    Agent::new(positions[row].0, velocities[row].0, radius, speed, headings[row].0);
                let found = index.slot(entities[row]).filter(|_| body.present);
                *slot =
                    found.map_or(NO_SLOT, |slot| slot as u32) | (u32::from(speed > 0.0) * MOVES);
            }
        });
        drop(shares);

        self.rows.clear();
        self.rows.resize(index.len(), count as u32);
        let rows = &mut self.rows[..];
        for (row, slot) in (0..).zip(&self.slots) {
            if let Some(place) = rows.get_mut((slot & !MOVES) as usize) {
                *place = row | slot & MOVES;
            }
        }
    }
}
