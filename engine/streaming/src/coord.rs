//! Which chunk is which.

use std::fmt;

use retick::State;
use serde::{Deserialize, Serialize};

/// A chunk's place in the grid. Chunk `(x, y)` covers the square from `(x, y) × size` up to but not
/// including `(x + 1, y + 1) × size`.
#[derive(
    State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[retick(name = "retick::Coord")]
#[repr(C)]
pub struct Coord {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl Coord {
    /// The chunk in this column and row.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The chunk that holds a point, unless the point is not finite or is off the grid.
    #[inline]
    pub(crate) fn of(point: [f64; 2], size: u32) -> Option<Self> {
        let along = |value: f64| {
            let size = f64::from(size);
            // The quotient may be rounded across a border, but the product is exact.
            let near = (value / size) as i64;
            let index = near.saturating_sub(i64::from(near as f64 * size > value));
            i32::try_from(index).ok().filter(|_| !value.is_nan())
        };
        Some(Self { x: along(point[0])?, y: along(point[1])? })
    }

    /// Its corner with the least coordinates.
    pub(crate) fn origin(self, size: u32) -> [f64; 2] {
        [self.x, self.y].map(|index| f64::from(index) * f64::from(size))
    }
}

impl fmt::Display for Coord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

#[cfg(test)]
mod tests {
    use super::Coord;

    #[test]
    fn a_border_belongs_to_the_chunk_that_starts_there() {
        let column = |x: f64| Coord::of([x, 0.0], 48).map(|chunk| chunk.x);
        for index in [i32::MIN + 1, -3, -1, 0, 1, 7, i32::MAX] {
            let border = f64::from(index) * 48.0;
            assert_eq!(column(border), Some(index));
            assert_eq!(column(border.next_down()), Some(index - 1));
        }
        assert_eq!(column(-0.0), Some(0));
        for nowhere in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e30, -1e30] {
            assert_eq!(column(nowhere), None);
        }
    }
}
