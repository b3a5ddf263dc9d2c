//! Doors, corridors and fords: the places where a crowd has no room to spread.

use super::{Spot, Walls};
use crate::math::{Vec2, floor};

/// The widest passage in which every cell lies beside a wall, but for the middle one.
const HEMMED_IN: u32 = 3;

impl Walls {
    /// What to ask [`may_be_near_narrows`](Self::may_be_near_narrows) about a point.
    #[inline(always)]
    pub(crate) fn narrows_at(&self, at: Vec2, widest: u32) -> Spot {
        self.unhemmed.spot(at, widest <= HEMMED_IN)
    }

    /// A quick test, which is true wherever [`narrows_near`](Self::narrows_near) finds a passage.
    #[inline(always)]
    pub(crate) fn may_be_near_narrows(&self, spot: Spot) -> bool {
        !self.unhemmed.is_open_spot(spot)
    }

    /// A cell of a passage no more than `widest` cells across, and its width, if a body with this
    /// heading is in one or at either of its mouths.
    pub(crate) fn narrows_near(
        &self,
        at: Vec2,
        heading: Vec2,
        widest: u32,
    ) -> Option<([i32; 2], u32)> {
        let way = heading.normalize_or_zero() * 0.75;
        [0.0, 1.0, 2.0, -1.0, -2.0].into_iter().find_map(|ahead| {
            let point = at + way * ahead;
            let [x, y] = point.to_array().map(floor);
            if widest <= HEMMED_IN && self.is_roomy_at(point) || !self.is_open(x, y) {
                return None;
            }
            let open = |dx: i32, dy: i32| {
                (1..=widest as i32).take_while(|n| self.is_open(x + n * dx, y + n * dy)).count()
            };
            let width = 1 + (open(1, 0) + open(-1, 0)).min(open(0, 1) + open(0, -1)) as u32;
            (width <= widest).then_some(([x, y], width))
        })
    }
}
