//! Which of the bodies that are held up get a search for a detour.

use retick::prelude::*;

use super::detour::{FAR_REACH, NEAR_REACH};
use super::layer::{Node, steps_between};
use super::queues::TOLL_PERIOD;
use super::route::cell_of;
use crate::crowd::{Body, HELD_UP, Instructions, Position, seconds_of, with_lanes};
use crate::math::{BLOCK, Vec2};

/// The ticks from one round of searches to the next.
const ROUND: u64 = 4;
/// A body this near to its goal is most likely behind others who are at it, so it goes last.
const AT_GOAL: f32 = 4.0;
/// Bodies within so many cells of each other share a detour.
pub(super) const SHARING: f32 = 2.0;
/// The seconds after which a body that is held up counts as queueing.
const QUEUEING: f32 = 3.0;
/// Lots are drawn, and queues counted, in squares of so many cells a side.
pub(super) const SQUARE: u16 = 8;

/// A body that is held up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Jammed {
    pub(super) entity: Entity,
    pub(super) cell: Node,
    /// From [`Call::turn`], until it or a body beside it has had a search.
    turn: u32,
    /// Whether it has long been held up, far from its goal.
    pub(super) is_queueing: bool,
}

/// A number that differs from draw to draw, so that no body or side is always served first.
#[inline]
pub(super) fn lot(key: u32, draw: u32) -> u32 {
    let mixed = (key ^ draw.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0x9e37_79b1);
    (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35)
}

/// A tick's call for the bodies that are held up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Call {
    /// The cells that its searches reach.
    pub(super) reach: u16,
    draw: u32,
    /// Whether all are to be listed, since the queues are counted.
    pub(super) is_for_all: bool,
}

impl Call {
    /// The turn of a body that has no use for this tick's searches.
    pub(super) const NEVER: u32 = u32::MAX;

    /// The calls for near and for far searches, or `None` in a tick that has none.
    pub(super) fn of(tick: u64, random: Random) -> Option<[Self; 2]> {
        let call = |reach: u16| Self {
            reach,
            // A draw from the tick alone would fall the same way in every fight, and so favour one side.
            draw: random.for_key(reach.into(), "detours").next_u32(),
            is_for_all: reach == FAR_REACH && tick.is_multiple_of(TOLL_PERIOD),
        };
        tick.is_multiple_of(ROUND).then(|| [NEAR_REACH, FAR_REACH].map(call))
    }

    /// The turn of a body that has `left` cells to go, and has been held up for so many `seconds`. The
    /// least is served first. The lot falls on a place, so that one great queue keeps nobody else waiting.
    #[inline(always)]
    pub(super) fn turn(self, at: Vec2, left: f32, seconds: f32) -> u32 {
        let is_far = left > f32::from(NEAR_REACH);
        let is_due = (self.reach == FAR_REACH) & (is_far | (left > AT_GOAL) & (seconds > 1.0))
            | (self.reach == NEAR_REACH) & !is_far & (left > 1.0);
        let [x, y] = cell_of(at).map(|line| u32::from(line / SQUARE));
        let turn = u32::from(left <= AT_GOAL) << 30 | lot(x << 16 | y, self.draw) >> 2;
        if is_due & (seconds >= HELD_UP) { turn } else { Self::NEVER }
    }

    /// The body whose turn comes first. Those beside it lose theirs, since they will share its detour.
    pub(super) fn take_first(self, jammed: &mut [Jammed]) -> Option<Entity> {
        let waiting = jammed.iter().filter(|body| body.turn != Self::NEVER);
        let first = *waiting.min_by_key(|body| (body.turn, lot(body.entity.index(), self.draw)))?;
        for other in
            jammed.iter_mut().filter(|it| steps_between(it.cell, first.cell) <= SHARING as u16)
        {
            other.turn = Self::NEVER;
        }
        Some(first.entity)
    }

    /// Lists the bodies of a block that share its first turn, or all that have one if the call is for
    /// all. A great fight has thousands that are held up, and searches for only a few.
    ///
    /// It is given how far each has left to go, and its count of being held up.
    #[inline(never)]
    pub(super) fn list(
        self,
        instructions: Instructions,
        (entities, positions, bodies): (&[Entity], &[Position], &[Body]),
        (lefts, counts): (&[f32; BLOCK], &[u8; BLOCK]),
        jammed: &mut Vec<Jammed>,
    ) {
        let (turns, least) =
            with_lanes!(instructions, _simd => self.turns((positions, bodies), lefts, counts));
        if least == Self::NEVER {
            return;
        }
        let last = if self.is_for_all { Self::NEVER - 1 } else { least };
        for (row, &turn) in turns.iter().enumerate().filter(|it| *it.1 <= last) {
            let is_queueing =
                lefts[row] > f32::from(NEAR_REACH) && seconds_of(counts[row]) >= QUEUEING;
            jammed.push(Jammed {
                entity: entities[row],
                cell: cell_of(positions[row].0),
                turn,
                is_queueing,
            });
        }
    }

    /// The turn of each body of a block, and the least.
    #[inline(always)]
    fn turns(
        self,
        (positions, bodies): (&[Position], &[Body]),
        lefts: &[f32; BLOCK],
        counts: &[u8; BLOCK],
    ) -> ([u32; BLOCK], u32) {
        let (mut turns, mut least) = ([Self::NEVER; BLOCK], Self::NEVER);
        for (row, (at, body)) in (0..BLOCK).zip(positions.iter().zip(bodies)) {
            let turn = self.turn(at.0, lefts[row], seconds_of(counts[row]));
            turns[row] = if body.flies() { Self::NEVER } else { turn };
            least = least.min(turns[row]);
        }
        (turns, least)
    }
}
