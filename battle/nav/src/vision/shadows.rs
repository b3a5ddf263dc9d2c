//! Shadow casting, a run of open cells at a time.
//!
//! Light leaves the middle of a cell, and goes up and down the map row by row. A *beam* is a range
//! of slopes, in cells across for each cell down. Each run of open cells lets through the part of a
//! beam that both enters and leaves its row within the run. A cell is lit if any light enters it.

use super::cells::CellSet;
use super::eye::Disc;
use crate::map::Bits;
use crate::math::{floor, max, min};

/// Light that only grazes a corner lights nothing.
const GRAZE: f32 = 1.0 / 512.0;

/// The working memory of a cast: the beams that enter a row, and those that leave it.
#[derive(Debug, Default)]
pub(super) struct Beams {
    entering: Vec<[f32; 2]>,
    leaving: Vec<[f32; 2]>,
}

impl Beams {
    /// Adds to `lit` the cells of the disc that can be seen from `(x, y)`, which is on the map and
    /// counts as open.
    pub(super) fn cast(&mut self, walls: &Bits, [x, y]: [i32; 2], disc: &Disc, lit: &mut CellSet) {
        let radius = disc.radius();
        let left = wall_before(walls, y, x - 1, x - radius - 1) - x;
        let right = next(walls, y, x + 1, x + radius + 1, true) - x;
        lit.add_span(y, x + left.max(-radius), x + right.min(radius));
        for way in [-1, 1] {
            self.entering.clear();
            self.entering.push([(2 * left + 1) as f32, (2 * right - 1) as f32]);
            for (depth, &half) in (0..).zip(&disc.halves).skip(1) {
                let row = y + way * depth;
                if self.entering.is_empty() || !walls.contains(x, row) {
                    break;
                }
                self.leaving.clear();
                for &beam in &self.entering {
                    cross(walls, [x, row], (depth, half), beam, &mut self.leaving, lit);
                }
                std::mem::swap(&mut self.entering, &mut self.leaving);
            }
        }
    }
}

/// Takes a beam across the row `y`, which is `depth` rows from the eye and is within the disc for
/// `half` cells to either side of the eye's column `x`.
#[inline]
fn cross(
    walls: &Bits,
    [x, y]: [i32; 2],
    (depth, half): (i32, i32),
    [low, high]: [f32; 2],
    leaving: &mut Vec<[f32; 2]>,
    lit: &mut CellSet,
) {
    let (near, far) = (depth as f32 - 0.5, depth as f32 + 0.5);
    let first_from = |offset: f32| (x + floor(offset + (0.5 + GRAZE))).max(x - half).max(0);
    let last = (x + half).min(walls.width() - 1);
    let last_to = |offset: f32| (x + floor(offset + (0.5 - GRAZE))).min(last);
    let (mut from, mut to) = (first_from(low * near), last_to(high * near));
    let (leftmost, rightmost) =
        (first_from(min(low * near, low * far)), last_to(max(high * near, high * far)));
    if leftmost > rightmost {
        return;
    }
    if next(walls, y, leftmost, rightmost + 1, true) > rightmost {
        lit.add_span(y, leftmost, rightmost);
        return leaving.push([low, high]);
    }
    let mut start = next(walls, y, leftmost, rightmost + 1, false);
    while start <= rightmost {
        let end = next(walls, y, start, rightmost + 1, true);
        // Equal ratios give equal floats, so walls that touch at a corner let nothing through.
        let (left, right) = ((start - x) as f32 - 0.5, (end - x) as f32 - 0.5);
        let (low, high) = (max(low, left / near), min(high, right / near));
        if low < high {
            from = from.min(first_from(low * far).max(start - 1));
            to = to.max(last_to(high * far).min(end));
            let (low, high) = (max(low, left / far), min(high, right / far));
            if low < high {
                leaving.push([low, high]);
            }
        }
        start = next(walls, y, end, rightmost + 1, false);
    }
    lit.add_span(y, from, to);
}

/// The first cell of a row from `x` on that is a wall, or that is open, or else `end`.
#[inline]
fn next(walls: &Bits, y: i32, mut x: i32, end: i32, is_wall: bool) -> i32 {
    while x < end {
        let wanted = if is_wall { walls.read(x, y) } else { !walls.read(x, y) };
        if wanted != 0 {
            return end.min(x + wanted.trailing_zeros() as i32);
        }
        x += 64;
    }
    end
}

/// The first wall of a row from `x` leftward, or else `end`.
fn wall_before(walls: &Bits, y: i32, mut x: i32, end: i32) -> i32 {
    while x > end {
        let cells = walls.read(x - 63, y);
        if cells != 0 {
            return end.max(x - cells.leading_zeros() as i32);
        }
        x -= 64;
    }
    end
}
