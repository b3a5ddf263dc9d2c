//! Keeping bodies apart, and moving them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use retick::prelude::*;

use super::avoidance::{Agent, BLOCK, Horizons, avoid_block};
use super::contact::intrudes;
use super::shares::{Shares, shares_of, take, threads_for};
use super::{Body, Heading, Motion, Position, SpatialIndex, Velocity};
use crate::map::{Footprint, Terrain, Walls};
use crate::math::partition_rows;
use crate::math::{Vec2, clamp, floor, max};

/// How far ahead bodies look for collisions, in seconds.
const COLLISION_HORIZON: f32 = 0.25;
/// How soon bodies that overlap try to part, in seconds.
const OVERLAP_HORIZON: f32 = 0.1;
const SWERVE: f32 = 0.25;
const INSISTENCE: f32 = 1.0 / 32.0;
const PUSH: f32 = 0.5;
const SQUEEZE: f32 = 0.5;
/// The cells across a passage in which bodies may have to squeeze past each other.
const NARROW: f32 = 3.0;
const GIVE: f32 = 1.0 / 32.0;
/// The seconds that a body is held up before it pushes, and before it forces its way.
const PATIENCE: [f32; 2] = [1.0, 16.0];
/// The same for both at a door or a corridor, where there is no way round: beside a wall, and farther out.
const NARROW_PATIENCE: [f32; 2] = [0.5, 2.0];

/// How much of its step a body takes at once, if it is hindered and if it is free.
static SHARES: [f32; 2] = [0.0, 1.0];

/// The cache that moves bodies. It holds only working memory.
#[derive(Debug, Default)]
pub struct Avoidance {
    /// By row, with [`Agent::GONE`] at the end.
    agents: Vec<Agent>,
    /// By row.
    choices: Vec<Choice>,
    /// The row of each of the index's rows, and of each of its slots. They are needed only if the
    /// index has other rows than the movers.
    rows: [Vec<u32>; 2],
}

/// The velocity that avoidance has chosen for a body. Threads share the bodies out by slot, and
/// write these by row.
#[derive(Debug, Default)]
struct Choice(AtomicU64);

impl Choice {
    /// A NaN, which avoidance never gives.
    const NONE: u64 = u64::MAX;

    /// To stand still if the body is in the index, and otherwise none.
    #[inline]
    fn first(is_listed: bool) -> Self {
        Self(AtomicU64::new(if is_listed { 0 } else { Self::NONE }))
    }

    #[inline]
    fn set(&self, Vec2 { x, y }: Vec2) {
        self.0.store(u64::from(x.to_bits()) | u64::from(y.to_bits()) << 32, Relaxed);
    }

    #[inline]
    fn get(&self) -> Option<Vec2> {
        let bits = self.0.load(Relaxed);
        let [x, y] = [bits as u32, (bits >> 32) as u32].map(f32::from_bits);
        (bits != Self::NONE).then_some(Vec2::new(x, y))
    }
}

/// The bodies that [`Avoidance`] moves.
pub type Movers<'w> = Query<
    'w,
    (
        Entity,
        &'static Body,
        &'static Heading,
        &'static mut Motion,
        &'static mut Position,
        &'static mut Velocity,
        Option<&'static Footprint>,
    ),
>;

impl Avoidance {
    /// Moves every present body along its shove, or else as near to its [`Heading`] as the bodies around
    /// it allow. No move crosses a wall, and a body that has a [`Footprint`] stays on it. One that is
    /// found inside a wall goes where `way_out` says, given its centre and radius.
    pub fn move_bodies(
        &mut self,
        mut movers: Movers,
        index: &SpatialIndex,
        (terrain, way_out): (&Terrain, &(dyn Fn(Vec2, f32) -> Option<Vec2> + Sync)),
        time: &Time,
        workers: Workers,
    ) {
        let (ticks, rate) = (time.delta().as_f32(), time.rate() as f32);
        if ticks == 0.0 {
            return;
        }
        let is_aligned = self.enlist(&mut movers, (index, terrain), workers);
        if !is_aligned {
            self.match_rows(&movers, index);
        }
        let (agents, choices) = (&self.agents[..], &self.choices[..]);
        let movers_rows = &self.rows[0];
        let rows = if is_aligned { &index.rows[..] } else { &self.rows[1] };

        let horizons = Horizons {
            collision: max(COLLISION_HORIZON * rate, ticks),
            step: ticks,
            overlap: max(OVERLAP_HORIZON * rate, ticks),
            swerve: SWERVE,
            insistence: INSISTENCE,
            squeeze: SQUEEZE,
            push: PUSH,
            give: GIVE,
        };
        workers.for_each((0..rows.len()).step_by(BLOCK), |first| {
            let slots = first..rows.len().min(first + BLOCK);
            avoid_block(index, (agents, rows), horizons, slots, |row, new| choices[row].set(new));
        });

        let elapsed = [64, 8].map(|parts| {
            let second = Ticks::ONE.raw() * u64::from(time.rate());
            let [before, after] = [time.now(), time.now() + time.delta()].map(Ticks::raw);
            ((before % second + after - before) * parts / second - before % second * parts / second)
                .min(127) as u8
        });
        movers.par_slices(|first, (_, bodies, headings, motions, positions, moved, sites)| {
            if let Some(sites) = sites {
                moved.fill(Velocity::default());
                for (at, site) in
                    positions.iter_mut().zip(sites).filter(|it| !it.1.contains(it.0.0))
                {
                    at.0 = site.centre();
                }
                return;
            }
            Motion::note_headway(motions, headings, moved, elapsed);
            let choices = &choices[first..first + bodies.len()];
            // Most bodies are clear of the walls, and just take their step.
            let [hindered] = partition_rows(bodies.len(), |row| {
                let (at, motion, velocity) = (positions[row].0, &motions[row], choices[row].get());
                moved[row].0 = velocity.unwrap_or_default();
                let step = moved[row].0 * ticks;
                let is_free = velocity.is_some()
                    & !(motion.is_shoved() | motion.bumped)
                    & terrain.walls().has_room(at, step, bodies[row].radius);
                // A choice between floats would be compiled to a branch.
                positions[row].0 = at + step * SHARES[usize::from(is_free)];
                [!is_free]
            });
            for row in hindered.iter().filter(|&row| bodies[row].present) {
                let (motion, velocity) = (&mut motions[row], &mut moved[row].0);
                if choices[row].get().is_none() {
                    // A body that came after the survey has no neighbours yet.
                    *velocity = tame(headings[row].0).clamp_length(motion.yielding_speed());
                }
                let (from, radius) = (positions[row].0, bodies[row].radius);
                let walls = terrain.walls_for(bodies[row].flies());
                let is_walking = !motion.is_shoved();
                let may_press = |other: usize, apart| {
                    let other = if is_aligned { other } else { movers_rows[other] as usize };
                    agents[first + row].may_press(&agents[other], apart)
                };
                let (at, body) = (&mut positions[row].0, &bodies[row]);
                advance(walls, radius, ticks, motion, at, velocity);
                if !motion.bumped || body.flies() {
                    continue;
                }
                if !walls.fits(from, radius) {
                    *at = way_out(from, radius).unwrap_or(from);
                } else if is_walking
                    && *at != from
                    && intrudes(index, body, [from, *at], GIVE, may_press)
                {
                    (*at, *velocity) = (from, Vec2::ZERO);
                }
            }
        });
    }
}

/// Whether a body that has been held up for `waited` seconds squeezes past others.
#[inline]
fn must_force(walls: &Walls, (at, heading): (Vec2, Vec2), body: &Body, waited: f32) -> bool {
    let widest = floor(max(4.0 * body.radius, NARROW)) as u32;
    waited >= PATIENCE[1]
        || walls.may_be_near_narrows(at, widest)
            && waited >= NARROW_PATIENCE[usize::from(walls.is_roomy_at(at))]
            && walls.narrows_near(at, heading, widest).is_some()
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

impl Avoidance {
    /// Makes each row's agent, and tells whether the index has the same entities in the same rows.
    fn enlist(
        &mut self,
        movers: &mut Movers,
        (index, terrain): (&SpatialIndex, &Terrain),
        workers: Workers,
    ) -> bool {
        let count = movers.count();
        self.agents.resize(count + 1, Agent::GONE);
        self.agents[count] = Agent::GONE;
        self.choices.resize_with(count, Choice::default);
        let (mut agents, mut choices) = (&mut self.agents[..], &mut self.choices[..]);
        let (mut shares, mut listed) = (Shares::new(), &index.bodies[..]);
        for (entities, bodies, headings, motions, positions, velocities, _) in movers.slices_mut() {
            let columns = (entities, bodies, headings, &*motions, &*positions, &*velocities);
            for rows in shares_of(entities.len(), count) {
                let output = (take(&mut agents, rows.len()), take(&mut choices, rows.len()));
                let listed = listed.split_off(..rows.len()).unwrap_or_default();
                shares.push((columns, rows, listed, output, false));
            }
        }
        threads_for(count, workers).for_each(&mut shares, |share| {
            let (columns, rows, listed, (agents, choices), is_aligned) = share;
            let (entities, bodies, headings, motions, positions, velocities) = *columns;
            let (entities, bodies) = (&entities[rows.clone()], &bodies[rows.clone()]);
            let (headings, motions) = (&headings[rows.clone()], &motions[rows.clone()]);
            let (positions, velocities) = (&positions[rows.clone()], &velocities[rows.clone()]);
            for (first, agents) in (0..).step_by(BLOCK).zip(agents.chunks_mut(BLOCK)) {
                let block = first..first + agents.len();
                let (bodies, headings) = (&bodies[block.clone()], &headings[block.clone()]);
                let (motions, positions) = (&motions[block.clone()], &positions[block.clone()]);
                let velocities = &velocities[block];
                let [unusual] = partition_rows(agents.len(), |row| {
                    let (at, body, motion) = (positions[row].0, &bodies[row], &motions[row]);
                    let speed = motion.paced(terrain.pace(body.flies(), at)).yielding_speed();
                    agents[row] =
                        Agent::new(at, velocities[row].0, body.radius, speed, headings[row].0)
                            .with_right_of_way(motion, motion.is_in_throng(body));
                    [!body.present | motion.has_been_held_up_for(NARROW_PATIENCE[0])]
                });
                for row in unusual.iter() {
                    let (body, waited) = (&bodies[row], motions[row].held_up_for());
                    if body.present {
                        let way = (positions[row].0, headings[row].0);
                        let forces = must_force(terrain.walls_for(body.flies()), way, body, waited);
                        agents[row].insist(waited >= PATIENCE[0], forces);
                    } else {
                        agents[row] = Agent::GONE;
                    }
                }
            }
            let mut is_same = listed.len() == entities.len();
            let rows = entities.iter().zip(bodies).zip(*listed);
            for (choice, ((&entity, body), found)) in choices.iter_mut().zip(rows) {
                is_same &= found.entity == entity;
                *choice = Choice::first(body.present & found.present);
            }
            *is_aligned = is_same;
        });
        index.bodies.len() == count && shares.iter().all(|&(.., is_aligned)| is_aligned)
    }

    /// Finds each slot's row, after bodies have come, gone or moved since the survey.
    #[cold]
    fn match_rows(&mut self, movers: &Movers, index: &SpatialIndex) {
        let [by_row, by_slot] = &mut self.rows;
        by_row.clear();
        by_row.resize(index.bodies.len(), self.choices.len() as u32);
        for ((row, (entity, body, ..)), choice) in (0..).zip(movers).zip(&mut self.choices) {
            let listed = index.row_of(entity).filter(|_| body.present);
            *choice = Choice::first(listed.is_some());
            listed.into_iter().for_each(|listed| by_row[listed] = row);
        }
        by_slot.clear();
        by_slot.extend(index.rows.iter().map(|&row| by_row[row as usize]));
    }
}
