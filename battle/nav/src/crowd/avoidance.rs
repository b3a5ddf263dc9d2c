//! Optimal reciprocal collision avoidance (ORCA), with one body in each lane.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::contact::{PILED, keep_within};
use super::lanes::{Instructions, LANES, Vec2s, lanes_of, transpose, with_lanes};
use super::neighbours::{self, GROUP, NEIGHBOURS};
use super::solver::{ALLOWS_ALL, HalfPlane, least_harmful, nearest_allowed};
use super::{SpatialIndex, Stance, VectorWidth};
use crate::map::MAX_RADIUS;
use crate::math::{Vec2, clamp};

/// The slots that one task handles.
pub(super) const SLOTS: usize = 256;
/// A squared length below this has no direction.
const TINY: f32 = 1e-14;
/// The share of its heading that a body must be denied before it swerves in full.
const FULL_SWERVE: f32 = 1.0 / 32.0;
/// A body counts on the step of the one before it only beyond this share of their two radii.
const WAKE: f32 = 1.0 / 16.0;

/// Floats near this are 1/8192 apart, so adding it leaves a radius in the low 16 bits.
const RADIUS_BASE: f32 = 1024.0;
/// The bits above the radius: whether it forces its way, whether it presses, 5 of precedence, 2 of rank,
/// whether it pushes, and 6 of its party.
const FORCES: u32 = 16;
const PRESSES: u32 = 17;
const PRECEDENCE: u32 = 18;
const RANK: u32 = 23;
const PUSHES: u32 = 25;
const PARTY: u32 = 26;

/// A body as avoidance sees it.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub struct Agent {
    /// Position and velocity.
    motion: [f32; 4],
    /// The bits of its radius and its right of way, its top speed, and its heading.
    will: [f32; 4],
}

impl Agent {
    /// Stands in for a body that left after the index was built. Nobody is near it.
    pub(super) const GONE: Self = Self { motion: [-1e7, -1e7, 0.0, 0.0], will: [0.0; 4] };

    /// An agent with no `speed` makes no way, so the others do all the avoiding.
    #[inline]
    pub fn new(position: Vec2, velocity: Vec2, radius: f32, speed: f32, heading: Vec2) -> Self {
        Self::with_bits(position, velocity, radius_bits(radius), speed, heading)
    }

    /// The same, with the [bits](Self::bits) of its radius and its right of way.
    #[inline(always)]
    pub(super) fn with_bits(
        position: Vec2,
        velocity: Vec2,
        bits: u32,
        speed: f32,
        heading: Vec2,
    ) -> Self {
        Self {
            motion: [position.x, position.y, velocity.x, velocity.y],
            will: [f32::from_bits(bits), speed, heading.x, heading.y],
        }
    }

    /// A body's radius and right of way. That counts only between two of which one pushes.
    #[inline(always)]
    pub(super) fn bits(radius: f32, stance: Stance, pushes: bool) -> u32 {
        radius_bits(radius)
            | u32::from(stance.is_in_throng(radius)) << PRESSES
            | (stance.precedence() % 32) << PRECEDENCE
            | stance.rank() << RANK
            | u32::from(pushes) << PUSHES
            | stance.party() << PARTY
    }

    /// Has it force its way, and so push and press too.
    #[inline(always)]
    pub(super) fn force(&mut self) {
        let bits = 1 << FORCES | 1 << PRESSES | 1 << PUSHES;
        self.will[0] = f32::from_bits(self.will[0].to_bits() | bits);
    }

    /// Whether it may overlap another, whose centre is `apart` times their radii from its own.
    #[inline]
    pub(super) fn may_press(&self, other: &Self, apart: f32) -> bool {
        let [own, other] = [self, other].map(|agent| agent.will[0].to_bits());
        (own ^ other) >> PARTY == 0 && ((own | other) & 1 << PRESSES != 0 || apart <= PILED)
    }
}

/// How far ahead avoidance looks.
#[derive(Clone, Copy, Debug)]
pub struct Horizons {
    /// The ticks for which a chosen velocity must be free of collisions.
    pub collision: f32,
    /// The ticks that one step covers.
    pub step: f32,
    /// The ticks in which bodies that overlap must part, no fewer than `step`. Parting in one step
    /// would make a pressed crowd shake.
    pub overlap: f32,
    /// How far a body that meets another bears to its right, as a share of its heading. Without it,
    /// two that meet exactly head on would wait for each other for ever.
    pub swerve: f32,
    /// How much of a walker's heading counts as velocity between it and a body that stands. One that
    /// is held up then goes on pressing, and is let through.
    pub insistence: f32,
    /// The share of its heading that a body with the right of way keeps, whatever the other does.
    pub push: f32,
    /// How deep it presses into one that can move, as a share of their two radii.
    pub squeeze: f32,
    /// How deep any body may step into another, as a share of their two radii. At 1 nothing limits it.
    pub give: f32,
}

/// The motion and the will of the agents in a vector's worth of rows.
#[inline(always)]
fn gather<S: Simd>(simd: S, agents: &[Agent], rows: &[u32]) -> ([S::f32s; 4], [S::f32s; 4]) {
    let [mut motions, mut wills] = [[[0.0; 4]; LANES]; 2];
    for lane in 0..S::f32s::LEN {
        let agent = &agents[rows[lane] as usize];
        (motions[lane], wills[lane]) = (agent.motion, agent.will);
    }
    (transpose(simd, &motions), transpose(simd, &wills))
}

/// The bodies of a block that can move, and the neighbours of each, with room for spare lanes.
struct Movers {
    count: usize,
    slots: [u32; SLOTS + LANES],
    /// The place of each among the agents.
    rows: [u32; SLOTS + LANES],
    /// The places of its neighbours among the agents, and then its own for those that it lacks.
    neighbours: [[u32; SLOTS + LANES]; NEIGHBOURS],
    /// The x and the y of its new velocity.
    chosen: [[f32; SLOTS + LANES]; 2],
}

impl Movers {
    const NONE: Self = Self {
        count: 0,
        slots: [0; _],
        rows: [0; _],
        neighbours: [[0; _]; _],
        chosen: [[0.0; _]; 2],
    };

    fn velocities(&self) -> impl Iterator<Item = Vec2> {
        let [xs, ys] = &self.chosen;
        xs[..self.count].iter().zip(ys).map(|(&x, &y)| Vec2::new(x, y))
    }
}

/// A point in a tiny square that differs from row to row, to tell apart bodies on one spot.
#[inline(always)]
fn scatter<S: Simd>(rows: S::u32s) -> Vec2s<S> {
    let x = S::f32s::from_bits((rows * 0xc13f_a9a9) >> 9 | 1.0_f32.to_bits());
    let y = S::f32s::from_bits((rows * 0x91e1_0da5) >> 9 | 1.0_f32.to_bits());
    Vec2s::new(x / 256.0, y / 256.0)
}

#[inline(always)]
fn radius_bits(radius: f32) -> u32 {
    (clamp(radius, 0.0, MAX_RADIUS) + RADIUS_BASE).to_bits() & 0xffff
}

#[inline(always)]
fn radius_of<S: Simd>(bits: S::u32s) -> S::f32s {
    S::f32s::from_bits(bits & 0xffff | RADIUS_BASE.to_bits()) - RADIUS_BASE
}

#[inline(always)]
fn are_friends<S: Simd>(own: S::u32s, other: S::u32s) -> S::mask32s {
    ((own ^ other) >> PARTY).simd_eq(0)
}

/// The lanes in which a body has the right of way over another, and those in which the other has.
///
/// One that pushes goes past any of a lower rank. Of two walkers that meet head on, the higher rank
/// goes first, and then the higher precedence. Equals push only if one forces its way, and then one
/// `wins_tie`: otherwise they are most likely closing on one goal.
#[inline(always)]
fn right_of_way<S: Simd>(
    [own, other]: [S::u32s; 2],
    [both_walk, head_on]: [S::mask32s; 2],
    wins_tie: S::mask32s,
) -> [S::mask32s; 2] {
    let are_friends = are_friends::<S>(own, other);
    let (pushes, is_pushed) = ((own & 1 << PUSHES).simd_ne(0), (other & 1 << PUSHES).simd_ne(0));
    let (rank, other_rank) = (own & 3 << RANK, other & 3 << RANK);
    let (claim, other_claim) = (own & 0x7f << PRECEDENCE, other & 0x7f << PRECEDENCE);
    let is_first = claim.simd_gt(other_claim) | claim.simd_eq(other_claim) & wins_tie;
    let contest = head_on & (pushes | is_pushed) & claim.simd_ne(other_claim)
        | both_walk & ((own | other) & 1 << FORCES).simd_ne(0);
    [
        are_friends & (pushes & rank.simd_gt(other_rank) | contest & is_first),
        are_friends & (is_pushed & other_rank.simd_gt(rank) | contest & !is_first),
    ]
}

/// The new velocities of a vector's worth of movers, from `first` on.
#[inline(always)]
fn avoid<S: Simd>(
    simd: S,
    agents: &[Agent],
    movers: &Movers,
    first: usize,
    horizons: Horizons,
) -> Vec2s<S> {
    let own = &movers.rows[first..first + S::f32s::LEN];
    let ([x, y, vx, vy], [bits, speed, hx, hy]) = gather(simd, agents, own);
    let (bits, radius) = (bits.to_bits(), radius_of::<S>(bits.to_bits()));
    let own = S::u32s::from_slice(simd, own);
    let (position, velocity) = (Vec2s::<S>::new(x, y), Vec2s::<S>::new(vx, vy));
    let heading = Vec2s::<S>::new(hx, hy);
    let (one, half) = (S::f32s::splat(simd, 1.0), S::f32s::splat(simd, 0.5));
    let (soon, later) = (one / horizons.step, one / horizons.collision);
    let (zero, patience) = (S::f32s::splat(simd, 0.0), soon - one / horizons.overlap);
    let mut planes = [HalfPlane { normal: heading, offset: one }; NEIGHBOURS];
    let mut bounds = planes;
    let (mut count, mut hindrance, stands) = (0, zero, heading.dot(heading).simd_eq(0.0));

    for ((plane, bound), neighbours) in planes.iter_mut().zip(&mut bounds).zip(&movers.neighbours) {
        let rows = &neighbours[first..first + S::f32s::LEN];
        let others = S::u32s::from_slice(simd, rows);
        let exists = others.simd_ne(own);
        if exists.all_false() {
            break;
        }
        let ([x, y, vx, vy], [other_bits, other_speed, hx, hy]) = gather(simd, agents, rows);
        let (other_bits, other_radius) =
            (other_bits.to_bits(), radius_of::<S>(other_bits.to_bits()));
        let mut apart = Vec2s::new(x, y) - position;
        let on_one_spot = apart.dot(apart).simd_lt(TINY) & exists;
        if on_one_spot.any_true() {
            apart = (scatter::<S>(others) - scatter(own)).or(on_one_spot, apart);
        }
        let (other_heading, yields) = (Vec2s::<S>::new(hx, hy), other_speed.simd_gt(0.0));
        let one_stands = stands | other_heading.dot(other_heading).simd_eq(0.0);
        let presses = yields & one_stands;
        let insistence = presses.select(one * horizons.insistence, zero);
        let any_pushes = ((bits | other_bits) & 1 << PUSHES).simd_ne(0);
        let [mut leads, mut gives_way] = [any_pushes; 2];
        if any_pushes.any_true() {
            let head_on = yields & heading.dot(other_heading).simd_lt(0.0);
            // Of two that are bound the same way, the one in front goes first.
            let (course, across) = (heading + other_heading, heading - other_heading);
            let agree = (course.dot(course) * 16.0).simd_gt(across.dot(across));
            let is_first = agree & apart.dot(course).simd_lt(0.0) | !agree & own.simd_lt(others);
            [leads, gives_way] =
                right_of_way::<S>([bits, other_bits], [yields & !one_stands, head_on], is_first);
        }
        let (velocity, other_velocity) = (velocity + heading * insistence, Vec2s::new(vx, vy));
        // One that is pushed makes way for the step that the other wants, and not only for the last.
        let pressure = gives_way.select(one * horizons.push, insistence);
        let closing = velocity - (other_velocity + other_heading * pressure);
        let (touch, squared) = (radius + other_radius, apart.dot(apart));
        let distance = squared.sqrt();
        let clearance = squared - touch * touch;
        let overlaps = clearance.simd_le(0.0);
        let rate = overlaps.select(soon, later);

        // The velocities that collide form a cone with a round tip. The way out of it is through
        // the tip or through the nearer side.
        let from_tip = closing - apart * rate;
        let from_tip = (apart * -rate).or(from_tip.dot(from_tip).simd_lt(TINY), from_tip);
        let (along, tip_squared) = (from_tip.dot(apart), from_tip.dot(from_tip));
        let by_tip =
            overlaps | along.simd_lt(0.0) & (along * along).simd_gt(touch * touch * tip_squared);
        let root = by_tip.select(tip_squared, clearance).sqrt();
        let side = apart.cross(from_tip).simd_gt(0.0).select(root, -root);
        let normal = from_tip.or(by_tip, apart.perp() * side - apart * touch)
            * (one / by_tip.select(root, squared).max(TINY));
        let put_off = overlaps.select((touch - distance) * patience, zero);
        let depth = by_tip.select(touch * rate - root - put_off, -normal.dot(closing));
        let mut offset = normal.dot(velocity) + depth * (yields & !gives_way).select(half, one);
        if any_pushes.any_true() {
            // It eases off as it sinks into one that can move, so that a crowd has time to part.
            let sunk = (touch - distance) / (touch * horizons.squeeze).max(TINY);
            let push = yields.select((one - sunk).max(zero).min(one), one) * horizons.push;
            offset = leads.select(offset.min(normal.dot(heading) * push), offset);
        }

        *plane = HalfPlane { normal, offset: exists.select(offset, one * ALLOWS_ALL) };
        hindrance = hindrance.max(plane.excess(heading));

        // Its own half of the gap, and more behind one that is drawing away fast.
        let away = apart * (-one / distance.max(TINY));
        let gap = (distance - touch * (1.0 - horizons.give)).max(0.0) * soon;
        let wake = (-away.dot(other_velocity) - touch * soon * WAKE).max(0.0);
        let may_press =
            ((bits | other_bits) & 1 << PRESSES).simd_ne(0) | distance.simd_le(touch * PILED);
        let is_free = may_press & are_friends::<S>(bits, other_bits) | leads & !yields;
        let is_bound = exists & !is_free;
        let offset = is_bound.select(-(gap * yields.select(half, one) + wake), one * ALLOWS_ALL);
        *bound = HalfPlane { normal: away, offset };
        count += 1;
    }

    // The swerve sets in by degrees. With a threshold, rounding would decide it in a marching block,
    // and rounding differs from one side of a map to the other.
    let full = (heading.dot(heading).sqrt() * FULL_SWERVE).max(TINY);
    let wanted = heading + heading.perp() * ((hindrance / full).min(one) * horizons.swerve);
    let (mut best, stuck) = nearest_allowed(simd, &planes[..count], wanted, speed);
    if stuck.any_true() {
        best = least_harmful(simd, &planes[..count], best, speed, stuck);
    }
    best = keep_within(simd, &bounds[..count], best);
    // A crawl would decay through the subnormal numbers, which are slow. This stops a NaN too.
    (best + Vec2s::new(zero, zero)).or(best.dot(best).simd_gt(TINY), Vec2s::new(zero, zero))
}

/// Chooses the new velocity of each mover.
fn avoid_all(
    instructions: Instructions,
    agents: &[Agent],
    movers: &mut Movers,
    horizons: Horizons,
) {
    // Spare lanes hold agent 0, with no neighbours.
    for rows in movers.neighbours.iter_mut().chain([&mut movers.rows]) {
        rows[movers.count..][..LANES].fill(0);
    }
    with_lanes!(instructions, simd => {
        let lanes = lanes_of(simd);
        for first in (0..movers.count).step_by(lanes) {
            let new = avoid(simd, agents, movers, first, horizons);
            new.x.store_slice(&mut movers.chosen[0][first..first + lanes]);
            new.y.store_slice(&mut movers.chosen[1][first..first + lanes]);
        }
    });
}

/// Tells `choose` the row and the new velocity of each body that can move, in up to [`SLOTS`] slots.
/// `rows` tells where each slot's agent is.
pub(super) fn avoid_block(
    index: &SpatialIndex,
    (agents, rows): (&[Agent], &[u32]),
    horizons: Horizons,
    slots: Range<usize>,
    choose: impl Fn(usize, Vec2),
) {
    // It is 11 KB, and nothing in it is read before it is written, so it is not cleared for each block.
    thread_local!(static MOVERS: RefCell<Movers> = const { RefCell::new(Movers::NONE) });
    MOVERS.with_borrow_mut(|movers| {
        list_movers(index, (agents, rows), slots, movers);
        avoid_all(index.instructions, agents, movers, horizons);
        for (&row, velocity) in movers.rows.iter().zip(movers.velocities()) {
            choose(row as usize, velocity);
        }
    });
}

/// Lists the bodies in `slots` that can move, with their neighbours.
fn list_movers(
    index: &SpatialIndex,
    (agents, rows): (&[Agent], &[u32]),
    slots: Range<usize>,
    movers: &mut Movers,
) {
    let mut count = 0;
    for (slot, &row) in (slots.start as u32..).zip(&rows[slots]) {
        (movers.slots[count], movers.rows[count]) = (slot, row);
        count += usize::from(agents[row as usize].will[1].to_bits() != 0);
    }
    movers.count = count;
    let mut done = 0;
    with_lanes!(index.instructions, simd => while done < movers.count {
        let rest = &movers.slots[done..movers.count];
        let end = index.end_of(index.grid.strip(index.ys[rest[0] as usize])) as u32;
        let taken = rest.iter().take(GROUP).filter(|&&slot| slot < end).count();
        // Spare lanes repeat the last body, and the next group overwrites what they find.
        let group = std::array::from_fn(|lane| rest[lane.min(taken - 1)]);
        for (all, found) in movers.neighbours.iter_mut().zip(neighbours::find(simd, index, &group)) {
            found.store_slice(&mut all[done..done + GROUP]);
        }
        done += taken;
    });
    for neighbours in &mut movers.neighbours {
        for neighbour in &mut neighbours[..count] {
            *neighbour = rows[*neighbour as usize];
        }
    }
}

/// Runs the avoidance alone, for tests and benchmarks. Each agent lists the indices of its
/// neighbours, and then its own for those that it lacks.
pub fn avoid_given_neighbours(
    width: VectorWidth,
    agents: &[Agent],
    lists: &[[u32; NEIGHBOURS]],
    horizons: Horizons,
    velocities: &mut [Vec2],
) {
    let (instructions, mut movers) = (width.into(), Movers::NONE);
    for (first, velocities) in (0..).step_by(SLOTS).zip(velocities.chunks_mut(SLOTS)) {
        movers.count = velocities.len();
        for (row, list) in lists[first..first + movers.count].iter().enumerate() {
            movers.rows[row] = (first + row) as u32;
            for (all, &other) in movers.neighbours.iter_mut().zip(list) {
                all[row] = other;
            }
        }
        avoid_all(instructions, agents, &mut movers, horizons);
        velocities.iter_mut().zip(movers.velocities()).for_each(|(old, new)| *old = new);
    }
}
