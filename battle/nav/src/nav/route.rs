//! What one body remembers of its way.

use retick::prelude::*;

use super::layer::{Node, steps_between};
use super::paths::CORNERS;
use crate::map::Terrain;
use crate::math::{Vec2, clamp, floor};

/// A goal that moves by more than this many cells at once is a new goal.
pub(super) const DRIFT: u16 = 2;

#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Mode {
    /// It has no point to go to.
    #[default]
    Idle,
    /// It is near enough to its goal.
    Arrived,
    /// Nothing was in the way when it last looked.
    Straight,
    /// It waits for a path, and follows the corners that it has meanwhile.
    WantsPath,
    /// It follows its corners.
    Path,
    /// It waits to be told which field to follow.
    WantsField,
    /// It follows a field, or waits for the field to be ready.
    Field,
    /// It is as near as it can get to a goal that it cannot reach.
    Stranded,
    /// It follows its corners round other bodies, and plans again before the last.
    Detour,
}

/// A body's progress toward its [`Goal`](crate::crowd::Goal). Only navigation writes it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[retick(name = "battle::Route")]
#[repr(C)]
pub struct Route {
    /// The cell of the goal that the rest is about.
    pub(super) goal: Node,
    /// Where the way ends: at the goal, or as near to it as the body can get. On a detour, where
    /// the present leg began.
    pub(super) end: Node,
    /// The next corners. The body heads for the first.
    pub(super) corners: [Node; CORNERS],
    /// A hash of the walls within `watched` cells of the goal when the way was planned.
    stamp: u16,
    /// How far from the goal a change of the walls could change the way.
    watched: u16,
    pub(super) mode: Mode,
    pub(super) corner_count: u8,
    /// The level of its field, or the ticks that it has waited for a path.
    pub(super) level: u8,
    /// Whether `end` stands in for a goal that cannot be reached.
    pub(super) falls_short: bool,
}

/// The cell of a goal. A negative coordinate counts as 0.
#[inline(always)]
pub(super) fn cell_of(point: Vec2) -> Node {
    // A cast would give the same, but is not compiled to vector code.
    let line = |value| floor(clamp(value, 0.0, u16::MAX.into())) as u16;
    [line(point.x), line(point.y)]
}

impl Route {
    /// Whether navigation last found the body near enough to its goal, or as near as it can get.
    #[inline]
    pub fn arrived(&self) -> bool {
        matches!(self.mode, Mode::Arrived | Mode::Stranded)
    }

    /// Whether it has [arrived](Self::arrived) at a goal within a cell or two of `point`. Unlike
    /// `arrived`, this is false for a distant goal that navigation has yet to see.
    #[inline]
    pub fn arrived_at(&self, point: Vec2) -> bool {
        self.arrived() && steps_between(self.goal, cell_of(point)) <= DRIFT
    }

    /// Whether it has found that its goal cannot be reached, and makes for the nearest place that can.
    #[inline]
    pub fn falls_short(&self) -> bool {
        self.falls_short && !matches!(self.mode, Mode::Idle | Mode::Arrived | Mode::Straight)
    }

    /// Whether it is on its way round other bodies.
    #[inline]
    pub fn is_on_detour(&self) -> bool {
        self.mode == Mode::Detour
    }

    /// Whether it has a point to go to, and has not arrived.
    pub fn is_under_way(&self) -> bool {
        self.mode != Mode::Idle && !self.arrived()
    }

    pub(super) fn corners(&self) -> &[Node] {
        &self.corners[..usize::from(self.corner_count).min(CORNERS)]
    }

    pub(super) fn set_corners(&mut self, corners: impl IntoIterator<Item = Node>) {
        (self.corners, self.corner_count) = Default::default();
        for (place, corner) in self.corners.iter_mut().zip(corners) {
            *place = corner;
            self.corner_count += 1;
        }
    }

    /// Remembers the walls within `cells` of the goal.
    pub(super) fn watch(&mut self, terrain: &Terrain, cells: u16) {
        (self.watched, self.stamp) = (cells, terrain.stamp_around(self.goal, cells.into()) as u16);
    }

    /// Whether a building has risen or fallen among the walls that it watches.
    pub(super) fn is_outdated(&self, terrain: &Terrain) -> bool {
        terrain.stamp_around(self.goal, self.watched.into()) as u16 != self.stamp
    }
}
