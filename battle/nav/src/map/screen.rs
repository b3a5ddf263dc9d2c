//! Lines of fire and of sight.

use super::Walls;
use crate::math::{Vec2, min};

/// How many cells a line reaches into, and out of, terrain that stops it but can be walked in.
pub const COVER_DEPTH: f32 = 1.5;

/// The cells that stop shots, or those that stop sight.
///
/// Some of them are *cover*, such as forest, in which a walker can stand. Cover counts only beyond
/// [`COVER_DEPTH`] from both ends of a line, so that those who meet in it can see and fight.
#[derive(Clone, Copy, Debug)]
pub struct Screen<'a> {
    cells: &'a Walls,
    solid: &'a Walls,
}

impl<'a> Screen<'a> {
    /// Those of a map with terrain, or else the walls.
    #[inline]
    pub(super) fn new(screen: Option<&'a [Walls; 2]>, walls: &'a Walls) -> Self {
        let (cells, solid) = screen.map_or((walls, walls), |[cells, solid]| (cells, solid));
        Self { cells, solid }
    }

    /// All the cells.
    #[inline]
    pub fn cells(self) -> &'a Walls {
        self.cells
    }

    /// The cells that are not cover.
    #[inline]
    pub fn solid(self) -> &'a Walls {
        self.solid
    }

    /// Whether nothing stops a line between two points.
    #[inline]
    pub fn is_clear(self, from: Vec2, to: Vec2) -> bool {
        self.cast(from, to).is_none()
    }

    /// The fraction of the way from `from` to `to` at which a line is stopped.
    #[inline]
    pub fn cast(self, from: Vec2, to: Vec2) -> Option<f32> {
        self.cast_on(from, to, 0.0)
    }

    /// As [`cast`](Self::cast), for the next stretch of a line that has come `behind` cells already.
    #[inline]
    pub fn cast_on(self, from: Vec2, to: Vec2, behind: f32) -> Option<f32> {
        let wall = self.solid.cast(from, to);
        if std::ptr::eq(self.cells, self.solid) {
            return wall;
        }
        match (wall, self.cover(from, to, behind)) {
            (Some(wall), Some(cover)) => Some(min(wall, cover)),
            _ if wall.is_some() => wall,
            (_, cover) => cover,
        }
    }

    fn cover(self, from: Vec2, to: Vec2, behind: f32) -> Option<f32> {
        let length = from.distance(to);
        let (first, last) = (COVER_DEPTH - min(behind, 2.0 * COVER_DEPTH), length - COVER_DEPTH);
        if first >= last || length == 0.0 {
            return None;
        }
        let met = self.cells.cast(from.lerp(to, first / length), from.lerp(to, last / length))?;
        Some((first + met * (last - first) + COVER_DEPTH) / length)
    }
}
