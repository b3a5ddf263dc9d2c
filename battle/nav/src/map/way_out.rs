//! Where a body goes when a building stands on it.

use std::collections::BTreeSet;

use super::walls::{cells_across, half_side};
use super::{Footprint, Map, Walls};
use crate::math::{Vec2, clamp, floor};

/// How many cells a body that is shut in may be carried over other buildings.
const LAST_RESORT: f32 = 16.0;

impl Walls {
    /// `point` if a body fits there, or else the nearest place where it does that it could have
    /// walked to before the buildings over it rose. Only if there is none does it pass over other
    /// buildings, and it never passes the map's own walls. `self` is the map with the footprints.
    pub fn way_out<'a>(
        &self,
        map: &Map,
        footprints: impl Iterator<Item = &'a Footprint>,
        point: Vec2,
        radius: f32,
    ) -> Option<Vec2> {
        let point = map.walls().nearest_fit(point, radius)?;
        if self.fits(point, radius) {
            return Some(point);
        }
        let over: Vec<_> = footprints.copied().filter(|it| it.touches(point, radius)).collect();
        self.way_from_under(map, &over, point, radius)
            .or_else(|| self.flood(point, radius, LAST_RESORT, |x, y| map.walls().is_open(x, y)))
    }

    /// The nearest place where a body fits that it could walk to if these buildings were gone.
    pub(super) fn way_from_under(
        &self,
        map: &Map,
        buildings: &[Footprint],
        point: Vec2,
        radius: f32,
    ) -> Option<Vec2> {
        self.flood(point, radius, f32::INFINITY, |x, y| {
            let is_over = |it: &Footprint| it.contains(Vec2::new(x as f32, y as f32));
            self.is_open(x, y) || map.walls().is_open(x, y) && buildings.iter().any(is_over)
        })
    }

    /// Slides the body's square over passable cells, nearest first, until it is clear of all walls.
    fn flood(
        &self,
        point: Vec2,
        radius: f32,
        reach: f32,
        is_passable: impl Fn(i32, i32) -> bool,
    ) -> Option<Vec2> {
        let (half, size) = (half_side(radius), i32::from(cells_across(radius)));
        let place = |left: i32, top: i32| {
            let inside =
                |value, low: i32| clamp(value, low as f32 + half, (low + size) as f32 - half);
            Vec2::new(inside(point.x, left), inside(point.y, top))
        };
        let corner = point - Vec2::splat((size - 1) as f32 / 2.0);
        let (left, top) = (floor(corner.x), floor(corner.y));
        let (mut seen, mut open) =
            (BTreeSet::from([(left, top)]), BTreeSet::from([(0, left, top)]));
        while let Some((_, left, top)) = open.pop_first() {
            if self.cells.rect_is_open(left, top, left + size - 1, top + size - 1) {
                // Where the body straddles two squares, it need not move along that axis.
                let Vec2 { x, y } = place(left, top);
                let places = [[x, point.y], [point.x, y], [x, y]].map(Vec2::from);
                return places
                    .into_iter()
                    .find(|&it| it.distance(Vec2::new(x, y)) <= 0.5 && self.fits(it, radius));
            }
            for (x, y) in [(left + 1, top), (left, top + 1), (left - 1, top), (left, top - 1)] {
                let distance = place(x, y).distance(point);
                if distance <= reach
                    && seen.insert((x, y))
                    && (0..size * size).all(|cell| is_passable(x + cell % size, y + cell / size))
                {
                    // The bits of a number that is not negative sort as the number does.
                    open.insert((distance.to_bits(), x, y));
                }
            }
        }
        None
    }
}
