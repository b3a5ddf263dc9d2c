//! Questions about a grid of walls: what fits where, and what sees what.

use super::{Bits, Regions};
use crate::math::{Vec2, clamp, floor, max, min};

/// The largest radius of a body, in cells. A greater one counts as this against walls.
pub const MAX_RADIUS: f32 = 4.0;

/// Up to this many columns apart, testing the whole box around a segment is a quick first try.
const NEAR: f32 = 48.0;

/// A segment shorter than this along both axes ends within a cell of its start, however that is rounded.
const SHORT: f32 = 1.0 - 1.0 / 64.0;

/// The open and the blocked cells of a map.
///
/// Against walls a body is a square whose half-side is a hair under its radius, so it passes a gap
/// exactly as wide as itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Walls {
    pub(super) cells: Bits,
    /// Open where a cell and all eight around it are, which settles most moves with one bit.
    pub(super) roomy: Bits,
    /// Open where no door or corridor is within two cells.
    pub(super) unhemmed: Bits,
}

/// The half-side of a body's square. It is a multiple of 1/256, so that the position of a body that
/// rests against a wall is exact anywhere on the largest map.
#[inline]
pub(crate) fn half_side(radius: f32) -> f32 {
    /// Floats near this are 1/256 apart, so adding it rounds to that.
    const ROUNDER: f32 = 32768.0;
    clamp(radius, 1.0 / 32.0, MAX_RADIUS) + ROUNDER - (ROUNDER + 1.0 / 64.0)
}

/// The side of the smallest square of cells that holds a body.
#[inline]
pub(crate) fn cells_across(radius: f32) -> u8 {
    (2.0 * half_side(radius) + 255.0 / 256.0) as u8
}

/// The first and last cell that the open interval from `low` to `high` overlaps.
#[inline]
pub(super) fn span(low: f32, high: f32) -> (i32, i32) {
    (floor(low), !floor(-high))
}

/// The first and last column and row under the box around `a` and `b`, grown by `half`.
#[inline(always)]
pub(crate) fn cells_under(a: Vec2, b: Vec2, half: f32) -> [i32; 4] {
    let (left, right) = span(min(a.x, b.x) - half, max(a.x, b.x) + half);
    let (top, bottom) = span(min(a.y, b.y) - half, max(a.y, b.y) + half);
    [left, top, right, bottom]
}

impl Walls {
    pub(super) fn new(cells: Bits) -> Self {
        let mut walls = Self { cells, ..Self::default() };
        walls.cells_changed();
        walls
    }

    pub(super) fn cells_changed(&mut self) {
        self.screen_changed();
        self.unhemmed.block_around_narrows(&self.cells);
    }

    /// The same for walls that only stop shots or sight, among which nobody looks for a door.
    pub(super) fn screen_changed(&mut self) {
        self.roomy.erode(&self.cells, 3, 1);
    }

    pub(crate) fn bits(&self) -> &Bits {
        &self.cells
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.cells.width() as u32
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.cells.height() as u32
    }

    /// The number of open cells.
    pub fn open_cells(&self) -> usize {
        self.cells.count_open()
    }

    /// Whether a cell is open.
    #[inline]
    pub fn is_open(&self, x: i32, y: i32) -> bool {
        self.cells.is_open(x, y)
    }

    /// Whether a point lies in an open cell.
    #[inline]
    pub fn is_open_at(&self, point: Vec2) -> bool {
        self.is_open(floor(point.x), floor(point.y))
    }

    /// Whether the cell of a point, and all eight around it, are open.
    #[inline]
    pub(crate) fn is_roomy_at(&self, point: Vec2) -> bool {
        self.roomy.is_open(floor(point.x), floor(point.y))
    }

    /// Whether a body can stand at `centre`.
    #[inline]
    pub fn fits(&self, centre: Vec2, radius: f32) -> bool {
        self.is_open_at(centre) && self.box_is_open(centre, centre, half_side(radius))
    }

    /// Whether the box around `a` and `b`, grown by `half`, holds no wall.
    #[inline]
    pub(super) fn box_is_open(&self, a: Vec2, b: Vec2, half: f32) -> bool {
        let [left, top, right, bottom] = cells_under(a, b, half);
        self.cells.rect_is_open(left, top, right, bottom)
    }

    /// Whether the segment between two points meets no wall.
    #[inline]
    pub fn line_of_sight(&self, from: Vec2, to: Vec2) -> bool {
        self.cast(from, to).is_none()
    }

    /// The fraction of the way from `from` to `to` at which the segment first meets a wall. Two
    /// walls that touch at a corner let nothing through.
    #[inline]
    pub fn cast(&self, from: Vec2, to: Vec2) -> Option<f32> {
        // Most segments are a bullet's step, which ends in one of the cells around its start.
        let is_short = ((to.x - from.x).abs() < SHORT) & ((to.y - from.y).abs() < SHORT);
        if is_short && self.roomy.is_open_spot(self.roomy.spot(from, true)) {
            return None;
        }
        self.cast_near_walls(from, to)
    }

    fn cast_near_walls(&self, from: Vec2, to: Vec2) -> Option<f32> {
        let (mut x, mut y) = (floor(from.x), floor(from.y));
        let (last_x, last_y) = (floor(to.x), floor(to.y));
        if (to.x - from.x).abs() < NEAR
            && self.cells.rect_is_open(x.min(last_x), y.min(last_y), x.max(last_x), y.max(last_y))
        {
            return None;
        }
        if !self.is_open(x, y) || !to.is_finite() {
            return Some(0.0);
        }
        let leaves = |cell: i32, last: i32, from: f32, to: f32| {
            let edge = (cell + i32::from(last > cell)) as f32;
            if cell == last { f32::INFINITY } else { (edge - from) / (to - from) }
        };
        while (x, y) != (last_x, last_y) {
            let (across, down) = (leaves(x, last_x, from.x, to.x), leaves(y, last_y, from.y, to.y));
            let is_sideways = (across < down) | (y == last_y);
            x += i32::from(is_sideways) * (last_x - x).signum();
            y += i32::from(!is_sideways) * (last_y - y).signum();
            // The border is blocked, so the walk never gets past it.
            if !self.cells.is_open_nearby(x, y) {
                return Some(clamp(min(across, down), 0.0, 1.0));
            }
        }
        None
    }

    /// Whether a body can go straight from `from` to `to` without touching a wall.
    pub fn sweep_is_clear(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        if !self.is_open_at(from) || !self.is_open_at(to) {
            return false;
        }
        let half = half_side(radius);
        let (upper, lower) = if from.y <= to.y { (from, to) } else { (to, from) };
        if lower.y - upper.y < 1.0 / 1024.0 {
            return self.box_is_open(from, to, half);
        }
        if (to.x - from.x).abs() < NEAR && self.box_is_open(from, to, half) {
            return true;
        }
        let slope = (lower.x - upper.x) / (lower.y - upper.y);
        let (least, most) = (min(from.x, to.x), max(from.x, to.x));
        let x_at = |y: f32| clamp(upper.x + (y - upper.y) * slope, least, most);
        let (top, bottom) = span(upper.y - half, lower.y + half);
        (top..=bottom).all(|row| {
            let (enters, leaves) = (x_at(row as f32 - half), x_at((row + 1) as f32 + half));
            let (left, right) = span(min(enters, leaves) - half, max(enters, leaves) + half);
            self.cells.rect_is_open(left, row, right, row)
        })
    }

    /// `point` if a body fits there, or else the nearest place where it does, if there is one.
    pub fn nearest_fit(&self, point: Vec2, radius: f32) -> Option<Vec2> {
        if self.fits(point, radius) {
            return Some(point);
        }
        let (width, height) = (self.cells.width(), self.cells.height());
        let point =
            Vec2::new(clamp(point.x, 0.0, width as f32), clamp(point.y, 0.0, height as f32));
        let half = half_side(radius);
        let size = i32::from(cells_across(radius));
        let (x, y) = (floor(point.x - half), floor(point.y - half));
        let (mut best, mut least) = (None, f32::INFINITY);
        for ring in 0..=width.max(height) + size {
            if ring > 2 && ((ring - 2) * (ring - 2)) as f32 >= least {
                break;
            }
            for top in (y - ring).max(0)..=(y + ring).min(height - size) {
                let stride = if (top - y).abs() == ring { 1 } else { 2 * ring as usize };
                for left in (x - ring..=x + ring).step_by(stride) {
                    if !self.cells.rect_is_open(left, top, left + size - 1, top + size - 1) {
                        continue;
                    }
                    let inside = |value: f32, low: i32| {
                        clamp(value, low as f32 + half, (low + size) as f32 - half)
                    };
                    let (x, y) = (inside(point.x, left), inside(point.y, top));
                    for place in [[x, y], [x, point.y], [point.x, y]].map(Vec2::from) {
                        if place.distance_squared(point) < least && self.fits(place, radius) {
                            (best, least) = (Some(place), place.distance_squared(point));
                        }
                    }
                }
            }
        }
        best
    }

    /// These walls with every cell blocked that the largest connected region cannot reach.
    pub fn largest_region(&self) -> Self {
        let mut regions = Regions::default();
        regions.label(&self.cells);
        Self::new(regions.keep_largest(&self.cells))
    }
}
