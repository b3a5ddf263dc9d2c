//! Moves that never cross a wall or end inside one.

use super::walls::{half_side, span};
use super::{Spot, Walls};
use crate::math::{Vec2, clamp, floor, max, min};

/// The longest move made along one axis before the other has its turn.
const STRIDE: f32 = 0.5;

impl Walls {
    /// Where a body ends that tries to move by `step`, sliding along the walls that it meets.
    ///
    /// The step can be of any length. A body that starts inside a wall goes to the
    /// [nearest place where it fits](Self::nearest_fit) instead.
    #[inline]
    pub fn slide(&self, from: Vec2, step: Vec2, radius: f32) -> Vec2 {
        if self.has_room(self.room_for(from, step, radius)) {
            return from + step;
        }
        self.slide_near_walls(from, step, radius, false)
    }

    /// As [`slide`](Self::slide), but a body that clips a corner steps around it.
    #[inline]
    pub(crate) fn walk(&self, from: Vec2, step: Vec2, radius: f32) -> Vec2 {
        if self.has_room(self.room_for(from, step, radius)) {
            return from + step;
        }
        self.slide_near_walls(from, step, radius, true)
    }

    /// What to ask [`has_room`](Self::has_room) about a step. A body's square is 1/64 under its
    /// radius, which covers the rounding of its cell.
    #[inline(always)]
    pub(crate) fn room_for(&self, from: Vec2, step: Vec2, radius: f32) -> Spot {
        self.roomy.spot(from, step.x.abs() + step.y.abs() + max(radius, 0.0625) <= 1.0)
    }

    /// Whether a step is short enough, and far enough from every wall, to need no more checks.
    #[inline(always)]
    pub(crate) fn has_room(&self, spot: Spot) -> bool {
        self.roomy.is_open_spot(spot)
    }

    fn slide_near_walls(&self, from: Vec2, step: Vec2, radius: f32, round: bool) -> Vec2 {
        let half = half_side(radius);
        let step = if step.is_finite() { step } else { Vec2::ZERO };
        if from.is_finite() && self.box_is_open(from, from + step, half) {
            return from + step;
        }
        if !self.fits(from, radius) {
            return self.nearest_fit(from, radius).unwrap_or(from);
        }
        let longest = max(step.x.abs(), step.y.abs());
        let parts = (min(longest, 2.0 * super::MAX_SIDE as f32) / STRIDE) as u32 + 1;
        let part = (step / max(parts as f32, longest / STRIDE)).to_array();
        let mut at = from.to_array();
        for _ in 0..parts {
            let before = at;
            let lost = [0, 1].map(|axis| self.advance(&mut at, axis, part[axis], half));
            let main = usize::from(part[1].abs() > part[0].abs());
            if round && lost[main] != 0.0 {
                self.round_corner(&mut at, main, lost[main], part[1 - main], half);
            }
            if at == before {
                break;
            }
        }
        at.into()
    }

    /// Whether the cells from `first` to `last` are open in one column (axis 0) or row (axis 1).
    fn line_is_open(&self, axis: usize, line: i32, (first, last): (i32, i32)) -> bool {
        match axis {
            0 => self.cells.rect_is_open(line, first, line, last),
            _ => self.cells.rect_is_open(first, line, last, line),
        }
    }

    /// Moves less than a cell along one axis, and returns the part of the move that a wall took.
    fn advance(&self, at: &mut [f32; 2], axis: usize, by: f32, half: f32) -> f32 {
        let wanted = at[axis] + by;
        let (back, front) = span(wanted - half, wanted + half);
        let beside = span(at[1 - axis] - half, at[1 - axis] + half);
        at[axis] = if by > 0.0 && !self.line_is_open(axis, front, beside) {
            front as f32 - half
        } else if by < 0.0 && !self.line_is_open(axis, back, beside) {
            (back + 1) as f32 + half
        } else {
            wanted
        };
        wanted - at[axis]
    }

    /// Spends the `lost` part of a move on a sidestep, if only the body's edge is in the way and
    /// the sidestep does not undo its own `drift`.
    fn round_corner(&self, at: &mut [f32; 2], axis: usize, lost: f32, drift: f32, half: f32) {
        let line = floor(at[axis] + (half + 0.5).copysign(lost));
        let aside = at[1 - axis];
        let (first, last) = span(aside - half, aside + half);
        for clear in [(first + 1) as f32 + half, last as f32 - half] {
            let shift = clear - aside;
            if shift.abs() <= half
                && shift * drift >= 0.0
                && self.line_is_open(axis, line, span(clear - half, clear + half))
            {
                self.advance(at, 1 - axis, clamp(shift, -lost.abs(), lost.abs()), half);
                return;
            }
        }
    }
}
