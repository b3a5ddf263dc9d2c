//! Keeping bodies apart, and moving them.

use std::hint::select_unpredictable;

use retick::prelude::*;

use super::avoidance::{Agent, Horizons, SLOTS, avoid_block};
use super::contact::intrudes;
use super::enlisting::Choice;
use super::{
    Body, Heading, Instructions, Motion, Position, SpatialIndex, Stance, Velocity, with_lanes,
};
use crate::map::{Footprint, Spot, Terrain, Walls, cells_under, half_side};
use crate::math::{BLOCK, Rows, Vec2, clamp, max, partition_rows};

/// How far ahead bodies look for collisions, in seconds.
const COLLISION_HORIZON: f32 = 0.25;
/// How soon bodies that overlap try to part, in seconds.
const OVERLAP_HORIZON: f32 = 0.1;
const SWERVE: f32 = 0.25;
const INSISTENCE: f32 = 1.0 / 32.0;
const PUSH: f32 = 0.5;
const SQUEEZE: f32 = 0.5;
const GIVE: f32 = 1.0 / 32.0;

/// The cache that moves bodies. It holds only working memory.
#[derive(Debug, Default)]
pub struct Avoidance {
    /// By row, with [`Agent::GONE`] at the end.
    pub(super) agents: Vec<Agent>,
    /// By row.
    pub(super) choices: Vec<Choice>,
    /// The row of each of the index's rows, and of each of its slots. They are needed only if the
    /// index has other rows than the movers.
    pub(super) rows: [Vec<u32>; 2],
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
        let elapsed = [64, 8].map(|parts| {
            let second = Ticks::ONE.raw() * u64::from(time.rate());
            let [before, after] = [time.now(), time.now() + time.delta()].map(Ticks::raw);
            ((before % second + after - before) * parts / second - before % second * parts / second)
                .min(127) as u8
        });
        let is_aligned = self.enlist(&mut movers, (index, terrain), elapsed, workers);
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
        workers.for_each((0..rows.len()).step_by(SLOTS), |first| {
            let slots = first..rows.len().min(first + SLOTS);
            avoid_block(index, (agents, rows), horizons, slots, |row, new| choices[row].set(new));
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
            let choices = &choices[first..first + bodies.len()];
            let ground = (terrain.walls(), index.instructions);
            let hindered = take_free_steps(ground, (bodies, choices), (positions, moved), ticks);
            for row in hindered.iter().filter(|&row| bodies[row].present) {
                let (motion, velocity) = (&mut motions[row], &mut moved[row].0);
                if !choices[row].is_made() {
                    // It is shoved, or came after the survey and has no neighbours yet.
                    *velocity =
                        tame(headings[row].0).clamp_length(Stance::of(motion).yielding_speed(1.0));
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

/// Moves the bodies of a block that are clear of the walls, as most are, and lists the others.
#[inline(never)]
fn take_free_steps(
    (walls, instructions): (&Walls, Instructions),
    (bodies, choices): (&[Body], &[Choice]),
    (positions, moved): (&mut [Position], &mut [Velocity]),
    ticks: f32,
) -> Rows {
    let len = bodies.len().min(BLOCK);
    let (choices, positions, moved) = (&choices[..len], &mut positions[..len], &mut moved[..len]);
    for (velocity, choice) in moved.iter_mut().zip(choices) {
        velocity.0 = choice.velocity();
    }
    let (mut spots, mut ends) = ([Spot::default(); BLOCK], [Position::default(); BLOCK]);
    let mut boxes = [[0; BLOCK]; 4];
    with_lanes!(instructions, _simd => {
        plan_steps(walls, (bodies, positions, moved), ticks, &mut spots, &mut ends, &mut boxes);
    });
    let mut take = |row: usize, is_clear: bool| {
        let is_free = choices[row].is_made() & is_clear;
        // A choice between floats would be compiled to a branch.
        let [end, start] = [ends[row], positions[row]].map(bytemuck::cast::<_, u64>);
        positions[row] = bytemuck::cast(select_unpredictable(is_free, end, start));
        !is_free
    };
    let [mut hindered] = partition_rows(len, |row| [take(row, walls.has_room(spots[row]))]);
    let [left, top, right, bottom] = &boxes;
    hindered.retain(|row| {
        take(row, walls.bits().rect_is_open(left[row], top[row], right[row], bottom[row]))
    });
    hindered
}

/// Works out where each step ends, and what to ask the walls about it: first whether it has room all
/// round, and then whether the cells under it are open.
#[inline(always)]
fn plan_steps(
    walls: &Walls,
    (bodies, positions, velocities): (&[Body], &[Position], &[Velocity]),
    ticks: f32,
    spots: &mut [Spot; BLOCK],
    ends: &mut [Position; BLOCK],
    boxes: &mut [[i32; BLOCK]; 4],
) {
    for (row, ((&Position(at), velocity), body)) in
        (0..BLOCK).zip(positions.iter().zip(velocities).zip(bodies))
    {
        let step = velocity.0 * ticks;
        (spots[row], ends[row].0) = (walls.room_for(at, step, body.radius), at + step);
        [boxes[0][row], boxes[1][row], boxes[2][row], boxes[3][row]] =
            cells_under(at, at + step, half_side(body.radius));
    }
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
