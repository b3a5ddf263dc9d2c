//! Making an agent of each body, for avoidance to work on.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use retick::prelude::*;

use super::avoidance::Agent;
use super::index::{ABSENT, are_same};
use super::shares::{Shares, shares_of, take, threads_for};
use super::{
    Avoidance, Body, Heading, Instructions, Motion, Movers, Position, SpatialIndex, Stance,
    Velocity, with_lanes,
};
use crate::map::{Spot, Terrain, Walls};
use crate::math::{BLOCK, Vec2, floor, max, partition_rows};

/// The cells across a passage in which bodies may have to squeeze past each other.
const NARROW: f32 = 3.0;
/// The seconds that a body is held up before it pushes, and before it forces its way.
const PATIENCE: [f32; 2] = [1.0, 16.0];
/// The same for both at a door or a corridor, where there is no way round: beside a wall, and farther out.
const NARROW_PATIENCE: [f32; 2] = [0.5, 2.0];

/// The velocity that avoidance has chosen for a body. Threads share the bodies out by slot, and
/// write these by row.
#[derive(Debug, Default)]
pub(super) struct Choice(AtomicU64);

impl Choice {
    /// A NaN, which avoidance never gives.
    const NONE: u64 = u64::MAX;

    /// To stand still for a body that is in the index and on its own feet, and otherwise none.
    #[inline]
    fn first(takes_part: bool) -> Self {
        Self(AtomicU64::new(if takes_part { 0 } else { Self::NONE }))
    }

    #[inline]
    pub(super) fn set(&self, Vec2 { x, y }: Vec2) {
        self.0.store(u64::from(x.to_bits()) | u64::from(y.to_bits()) << 32, Relaxed);
    }

    #[inline]
    pub(super) fn is_made(&self) -> bool {
        self.0.load(Relaxed) != Self::NONE
    }

    /// Zero if none was made.
    #[inline]
    pub(super) fn velocity(&self) -> Vec2 {
        let bits = Some(self.0.load(Relaxed)).filter(|&bits| bits != Self::NONE).unwrap_or(0);
        [bits as u32, (bits >> 32) as u32].map(f32::from_bits).into()
    }
}

/// Some rows for a thread to enlist.
struct Share<'a> {
    /// The number of the first, among all the movers.
    first: usize,
    entities: &'a [Entity],
    columns: Columns<'a>,
    motions: &'a mut [Motion],
    agents: &'a mut [Agent],
    choices: &'a mut [Choice],
    are_buildings: bool,
    /// Whether the index has the same entities in these rows.
    is_aligned: bool,
}

type Columns<'a> = (&'a [Body], &'a [Heading], &'a [Position], &'a [Velocity]);

#[inline(always)]
fn rows_of((bodies, headings, positions, velocities): Columns, rows: Range<usize>) -> Columns {
    (&bodies[rows.clone()], &headings[rows.clone()], &positions[rows.clone()], &velocities[rows])
}

impl Avoidance {
    /// Makes each row's agent, and tells whether the index has the same entities in the same rows.
    ///
    /// It also closes each body's last step, with the time that has `elapsed`, while its [`Motion`] is in
    /// the cache. The move then reads that of only a few.
    pub(super) fn enlist(
        &mut self,
        movers: &mut Movers,
        (index, terrain): (&SpatialIndex, &Terrain),
        elapsed: [u8; 2],
        workers: Workers,
    ) -> bool {
        let count = movers.count();
        self.agents.resize(count + 1, Agent::GONE);
        self.agents[count] = Agent::GONE;
        self.choices.resize_with(count, Choice::default);
        let (mut agents, mut choices) = (&mut self.agents[..], &mut self.choices[..]);
        let (mut shares, mut first) = (Shares::new(), 0);
        for (entities, bodies, headings, mut motions, positions, velocities, sites) in
            movers.slices_mut()
        {
            let columns = (bodies, headings, &*positions, &*velocities);
            shares.extend(shares_of(entities.len(), count).map(|rows| Share {
                first: first + rows.start,
                entities: &entities[rows.clone()],
                columns: rows_of(columns, rows.clone()),
                motions: take(&mut motions, rows.len()),
                agents: take(&mut agents, rows.len()),
                choices: take(&mut choices, rows.len()),
                are_buildings: sites.is_some(),
                is_aligned: false,
            }));
            first += entities.len();
        }
        threads_for(count, workers)
            .for_each(&mut shares, |share| share.enlist((index, terrain), elapsed));
        index.entities.len() == count && shares.iter().all(|share| share.is_aligned)
    }

    /// Finds each slot's row, after bodies have come, gone or moved since the survey.
    #[cold]
    pub(super) fn match_rows(&mut self, movers: &Movers, index: &SpatialIndex) {
        let [by_row, by_slot] = &mut self.rows;
        by_row.clear();
        by_row.resize(index.bodies.len(), self.choices.len() as u32);
        for ((row, (entity, body, _, motion, ..)), choice) in
            (0..).zip(movers).zip(&mut self.choices)
        {
            let listed = index.row_of(entity).filter(|_| body.present);
            *choice = Choice::first(listed.is_some() && !motion.is_shoved());
            listed.into_iter().for_each(|listed| by_row[listed] = row);
        }
        by_slot.clear();
        by_slot.extend(index.rows.iter().map(|&row| by_row[row as usize]));
    }
}

impl Share<'_> {
    fn enlist(&mut self, (index, terrain): (&SpatialIndex, &Terrain), elapsed: [u8; 2]) {
        let listed = self.first..self.first + self.entities.len();
        self.is_aligned =
            are_same(self.entities, index.entities.get(listed.clone()).unwrap_or_default());
        let bins = index.bins.get(listed).unwrap_or_default();
        for (choice, &bin) in self.choices.iter_mut().zip(bins) {
            *choice = Choice::first(bin != ABSENT);
        }
        for start in (0..self.entities.len()).step_by(BLOCK) {
            let rows = start..self.entities.len().min(start + BLOCK);
            let (columns, motions) =
                (rows_of(self.columns, rows.clone()), &mut self.motions[rows.clone()]);
            let verdicts = judge(columns, motions, (terrain, index.instructions), elapsed);
            let output = (&mut self.agents[rows.clone()], &mut self.choices[rows]);
            make_agents(columns, motions, (&verdicts, terrain), output);
            if !self.are_buildings {
                for ((motion, body), &count) in
                    motions.iter_mut().zip(columns.0).zip(&verdicts.held_up)
                {
                    (motion.held_up, motion.bumped) = (count as u8, motion.bumped & !body.present);
                }
            }
        }
    }
}

/// What vector code works out for each body of a block.
struct Verdicts {
    bits: [u32; BLOCK],
    speeds: [f32; BLOCK],
    held_up: [u32; BLOCK],
    /// Where to look for narrows. It is a blocked cell if the body needs a closer look wherever it is.
    spots: [Spot; BLOCK],
    /// Whether it needs none even there: it is present, on its own feet and not held up.
    are_usual: [u32; BLOCK],
}

#[inline(never)]
fn judge(
    columns: Columns,
    motions: &[Motion],
    (terrain, instructions): (&Terrain, Instructions),
    elapsed: [u8; 2],
) -> Verdicts {
    let (bodies, _, positions, _) = columns;
    let (mut words, mut labels, mut paces) = ([[0; BLOCK]; 5], [0; BLOCK], [1.0; BLOCK]);
    for (row, (motion, body)) in (0..BLOCK).zip(motions.iter().zip(bodies)) {
        for (all, word) in words.iter_mut().zip(Stance::of(motion).0) {
            all[row] = word;
        }
        labels[row] = u32::from_le_bytes([body.team, body.kind, body.crowd, body.present.into()]);
    }
    if terrain.has_kinds() {
        for (pace, (body, at)) in paces.iter_mut().zip(bodies.iter().zip(positions)) {
            *pace = terrain.pace(body.flies(), at.0);
        }
    }
    let (words, walls) = ((&words, &labels, &paces), terrain.walls());
    with_lanes!(instructions, _simd => judge_words(columns, words, walls, elapsed))
}

/// The vector code of [`judge`], which gives it the words of each [`Stance`], the four labels of each
/// [`Body`] as one word, and the pace of the ground under each.
#[inline(always)]
fn judge_words(
    columns: Columns,
    (words, labels, paces): (&[[u32; BLOCK]; 5], &[u32; BLOCK], &[f32; BLOCK]),
    walls: &Walls,
    elapsed: [u8; 2],
) -> Verdicts {
    let len = columns.0.len().min(BLOCK);
    let (bodies, headings, positions, velocities) = rows_of(columns, 0..len);
    let [mut bits, mut held_up, mut are_usual] = [[0; BLOCK]; 3];
    let (mut speeds, mut spots) = ([0.0; BLOCK], [Spot::default(); BLOCK]);
    for row in 0..len {
        let stance =
            Stance([words[0][row], words[1][row], words[2][row], words[3][row], words[4][row]]);
        let (is_present, crowd) = (labels[row] >> 24 != 0, labels[row] >> 16 & 0xff);
        let (radius, takes_part) = (bodies[row].radius, is_present & !stance.is_shoved());
        bits[row] = Agent::bits(radius, stance, stance.has_been_held_up_for(PATIENCE[0]));
        speeds[row] = stance.yielding_speed(paces[row]);
        held_up[row] = stance.held_up_after(headings[row].0, velocities[row].0, elapsed);
        are_usual[row] = u32::from(takes_part & !stance.has_been_held_up_for(NARROW_PATIENCE[0]));
        let is_patient = takes_part & !stance.has_been_held_up_for(PATIENCE[1]);
        let widest = if is_patient & (crowd != Body::AIR.into()) {
            widest_passage(radius)
        } else {
            u32::MAX
        };
        spots[row] = walls.narrows_at(positions[row].0, widest);
    }
    Verdicts { bits, speeds, held_up, spots, are_usual }
}

/// Makes the agents of a block of rows, and leaves those that are absent or shoved no choice.
#[inline(never)]
fn make_agents(
    columns: Columns,
    motions: &[Motion],
    (verdicts, terrain): (&Verdicts, &Terrain),
    (agents, choices): (&mut [Agent], &mut [Choice]),
) {
    let (len, walls) = (agents.len().min(BLOCK), terrain.walls());
    let (bodies, headings, positions, velocities) = rows_of(columns, 0..len);
    let [unusual] = partition_rows(len, |row| {
        let (bits, speed) = (verdicts.bits[row], verdicts.speeds[row]);
        agents[row] =
            Agent::with_bits(positions[row].0, velocities[row].0, bits, speed, headings[row].0);
        [(verdicts.are_usual[row] == 0) & walls.may_be_near_narrows(verdicts.spots[row])]
    });
    for row in unusual.iter() {
        let (body, motion) = (&bodies[row], &motions[row]);
        if !body.present || motion.is_shoved() {
            choices[row] = Choice::first(false);
        }
        let way = (positions[row].0, headings[row].0);
        if !body.present {
            agents[row] = Agent::GONE;
        } else if must_force(terrain.walls_for(body.flies()), way, body, motion.held_up_for()) {
            agents[row].force();
        }
    }
}

/// The most cells across a passage in which a body may have to squeeze past others.
#[inline(always)]
fn widest_passage(radius: f32) -> u32 {
    floor(max(4.0 * radius, NARROW)) as u32
}

/// Whether a body that has been held up for `waited` seconds squeezes past others.
#[inline(never)]
fn must_force(walls: &Walls, (at, heading): (Vec2, Vec2), body: &Body, waited: f32) -> bool {
    let widest = widest_passage(body.radius);
    waited >= PATIENCE[1]
        || walls.may_be_near_narrows(walls.narrows_at(at, widest))
            && waited >= NARROW_PATIENCE[usize::from(walls.is_roomy_at(at))]
            && walls.narrows_near(at, heading, widest).is_some()
}
