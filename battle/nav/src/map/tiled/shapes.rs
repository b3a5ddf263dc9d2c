//! The cells that a shape covers.

use super::budget::Budget;
use crate::map::Bits;
use crate::math::{Vec2, floor, max, min};

const STEPS_FOR_A_CORNER: usize = 8;
/// An edge in one row: finding its cells, and keeping and sorting its crossing.
const STEPS_FOR_A_ROW: usize = 16;

/// A shape placed on the map, in cells.
pub(super) struct Outline {
    corners: Vec<Vec2>,
    is_closed: bool,
    low: Vec2,
    high: Vec2,
}

impl Outline {
    pub(super) fn new(
        corners: Vec<Vec2>,
        is_closed: bool,
        budget: &mut Budget,
    ) -> Result<Self, String> {
        budget.work(corners.len() * STEPS_FOR_A_CORNER)?;
        let bound = |pick: fn(f32, f32) -> f32| {
            let both = |a: Vec2, b: Vec2| Vec2::new(pick(a.x, b.x), pick(a.y, b.y));
            corners.iter().copied().reduce(both).unwrap_or(Vec2::ZERO)
        };
        Ok(Self { low: bound(min), high: bound(max), corners, is_closed })
    }

    pub(super) fn centre(&self) -> Vec2 {
        (self.low + self.high) / 2.0
    }

    pub(super) fn size(&self) -> Vec2 {
        self.high - self.low
    }

    /// Blocks the cells whose centre is inside the shape and those that its outline passes through,
    /// so that a wall thinner than a cell still has no gap. It follows each edge row by row, and
    /// fills between the places where edges cross the middle of a row.
    pub(super) fn block(&self, cells: &mut Bits, budget: &mut Budget) -> Result<(), String> {
        let Self { ref corners, is_closed, low, high } = *self;
        let closing = corners.last().zip(corners.first()).filter(|_| is_closed);
        // A line on a border between cells has no inside, so touching a cell is enough.
        let half = if !is_closed || low.x == high.x || low.y == high.y { 0.5 } else { 0.499 };
        let (width, height) = (cells.width(), cells.height());
        // The cells from one coordinate to another and one more each way, within the shape's box.
        let span = |a: f32, b: f32, low: f32, high: f32, side: i32| {
            let (first, last) = (max(min(a, b) - 1.0, low), min(max(a, b) + 1.0, high));
            floor(max(min(first, side as f32), 0.0))..floor(max(min(last + 1.0, side as f32), 0.0))
        };
        let mut crossings = Vec::new();
        for (&a, &b) in corners.iter().zip(corners.iter().skip(1)).chain(closing) {
            let x_at = |y: f32| {
                let [ax, ay, bx, by, y] =
                    [a.x, a.y, b.x, b.y, max(min(a.y, b.y), min(y, max(a.y, b.y)))].map(f64::from);
                (ax + (bx - ax) * (y - ay) / (by - ay)) as f32
            };
            for y in span(a.y, b.y, low.y, high.y, height) {
                let (top, middle) = (y as f32, y as f32 + 0.5);
                let (from, to) = if a.y == b.y { (a.x, b.x) } else { (x_at(top), x_at(top + 1.0)) };
                let columns = span(from, to, low.x, high.x, width);
                budget.work(STEPS_FOR_A_ROW + columns.len())?;
                for x in columns {
                    let centre = Vec2::new(x as f32 + 0.5, middle);
                    if crosses_square(a - centre, b - centre, half) {
                        cells.fill(x, y, 1, 1, true);
                    }
                }
                if is_closed && (a.y > middle) != (b.y > middle) {
                    crossings.push((y, ((x_at(middle) + 0.5) as i32).clamp(0, width)));
                }
            }
        }
        crossings.sort_unstable();
        for &[(y, left), (_, right)] in crossings.as_chunks().0 {
            budget.work((right - left) as usize / 64)?;
            cells.fill(left, y, right - left, 1, true);
        }
        Ok(())
    }
}

/// Whether a segment touches the square with this half-side around the origin.
fn crosses_square(a: Vec2, b: Vec2, half: f32) -> bool {
    let overlaps = |a: f32, b: f32| min(a, b) <= half && max(a, b) >= -half;
    let along = b - a;
    overlaps(a.x, b.x)
        && overlaps(a.y, b.y)
        && along.cross(a).abs() <= half * (along.x.abs() + along.y.abs())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::math::in_polygon;

    proptest! {
        #[test]
        fn following_the_edges_blocks_what_trying_every_cell_would(
            quarters in prop::collection::vec((-20..100_i8, -20..100_i8), 1..8),
            is_closed: bool,
        ) {
            let corner = |&(x, y): &(i8, i8)| Vec2::new(x.into(), y.into()) / 4.0;
            let corners: Vec<Vec2> = quarters.iter().map(corner).collect();
            let (budget, mut cells) = (&mut Budget::default(), Bits::open(20, 20));
            let outline = Outline::new(corners.clone(), is_closed, budget).unwrap();
            outline.block(&mut cells, budget).unwrap();

            let (Outline { low, high, .. }, mut expected) = (outline, Bits::open(20, 20));
            let half = if is_closed && low.x < high.x && low.y < high.y { 0.499 } else { 0.5 };
            let ends = corners.iter().skip(1).chain(corners.first().filter(|_| is_closed));
            for y in floor(low.y)..=floor(high.y) {
                for x in floor(low.x)..=floor(high.x) {
                    let centre = Vec2::new(x as f32 + 0.5, y as f32 + 0.5);
                    let mut edges = corners.iter().zip(ends.clone());
                    let is_wall = is_closed && in_polygon(centre, &corners)
                        || edges.any(|(&a, &b)| crosses_square(a - centre, b - centre, half));
                    expected.fill(x, y, 1, 1, is_wall);
                }
            }
            prop_assert_eq!(cells.words(), expected.words());
        }
    }
}
