//! What a spawner has found out about its world.

use std::collections::BTreeMap;

use retick::Entity;

use crate::math::{Vec2, floor};

/// The side of a plot, in cells.
const PLOT: f32 = 8.0;

#[derive(Debug, Default)]
pub(super) struct Siting {
    pub(super) is_surveyed: bool,
    /// How many more units may be born.
    pub(super) room: usize,
    /// Whether `room` has been cut to the cap on all units, and to that on the summoned.
    pub(super) is_cut: [bool; 2],
    pub(super) buildings: u32,
    /// The bodies that are on each plot or have been, once there are more than a few buildings.
    pub(super) plots: Option<BTreeMap<(i32, i32), Vec<Entity>>>,
}

impl Siting {
    /// Notes where a body is that a later building may have to move.
    pub(super) fn note(&mut self, body: Entity, at: Vec2) {
        if let Some(plots) = &mut self.plots {
            plots.entry(plot_of(at)).or_default().push(body);
        }
    }
}

pub(super) fn plot_of(point: Vec2) -> (i32, i32) {
    (floor(point.x / PLOT), floor(point.y / PLOT))
}
