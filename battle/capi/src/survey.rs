//! The walls and buildings as they stand, for lines and paths.
//!
//! The fight's own copy is true only in the middle of a tick. This one is a function of the map and
//! the footprints alone, so no result depends on what was asked before.

use std::collections::BTreeMap;

use retick_battle::map::{Footprint, Map, Terrain};
use retick_battle::math::Vec2;
use retick_battle::nav::PathFinder;

/// A finder takes memory by the map's size, and a game has few sizes of body.
const MOST_FINDERS: usize = 8;

#[derive(Default)]
pub(crate) struct Survey {
    pub(crate) terrain: Terrain,
    /// By the bits of the body's radius.
    finders: BTreeMap<u32, PathFinder>,
}

impl Survey {
    pub(crate) fn refresh<I>(&mut self, map: &Map, footprints: impl Fn() -> I)
    where
        I: Iterator<Item = Footprint>,
    {
        let before = self.terrain.stamp();
        self.terrain.refresh(map, footprints);
        if self.terrain.stamp() != before {
            self.finders.clear();
        }
    }

    /// The corners of a quickest path, or none if there is no way.
    pub(crate) fn path(&mut self, from: Vec2, to: Vec2, radius: f32) -> impl Iterator<Item = Vec2> {
        let Self { terrain, finders } = self;
        if finders.len() >= MOST_FINDERS && !finders.contains_key(&radius.to_bits()) {
            finders.clear();
        }
        let finder = finders.entry(radius.to_bits());
        let finder = finder.or_insert_with(|| PathFinder::among_buildings(terrain, radius));
        let walls = terrain.walls();
        let is_on_ground = walls.is_open_at(from) && walls.is_open_at(to);
        let is_found = is_on_ground && finder.search_between(walls, from, to).is_some();
        finder.points().filter(move |_| is_found)
    }
}
