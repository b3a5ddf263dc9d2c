//! The ground on which new units and buildings are placed.

use super::{Footprint, Map, Walls};
use crate::math::Vec2;

/// A cache of the walls as they stand. Unlike the [`Terrain`](super::Terrain), it takes one more
/// building at the cost of that building's cells, and knows nothing of ways or moves.
#[derive(Debug, Default)]
pub struct BuildGrid {
    /// Only its `cells` are kept up.
    walls: Walls,
    footprints: Vec<Footprint>,
    /// The map's digest plus the hash of every footprint.
    stamp: Option<u64>,
    open_cells: usize,
}

impl BuildGrid {
    /// Makes it show this map with these footprints.
    pub fn refresh(&mut self, map: &Map, footprints: impl Iterator<Item = Footprint>) {
        self.footprints.clear();
        self.footprints.extend(footprints);
        let stamp = self.footprints.iter().map(|it| it.hash()).fold(map.stamp, u64::wrapping_add);
        if self.stamp.replace(stamp) != Some(stamp) {
            self.walls.cells.copy_from(&map.walls().cells);
            self.open_cells = map.walls().open_cells();
            (0..self.footprints.len()).for_each(|next| self.fill(self.footprints[next], true));
        }
    }

    fn fill(&mut self, Footprint { x, y, width, height }: Footprint, blocked: bool) {
        self.walls.cells.fill(x.into(), y.into(), width.into(), height.into(), blocked);
    }

    /// The open cells of the map, with those under buildings.
    pub fn open_cells(&self) -> usize {
        self.open_cells
    }

    /// The walls, to ask what fits and what is in sight.
    pub fn walls(&self) -> &Walls {
        &self.walls
    }

    /// As [`Walls::way_out`].
    pub fn way_out(&self, map: &Map, point: Vec2, radius: f32) -> Option<Vec2> {
        self.walls.way_out(map, self.footprints.iter(), point, radius)
    }

    /// Adds a building, and moves each of `bodies`, a centre and a radius, out from under it.
    /// Nothing is added if a cell is taken or a body has no way out.
    pub fn build<'a>(
        &mut self,
        map: &Map,
        site: Footprint,
        mut bodies: impl Iterator<Item = (&'a mut Vec2, f32)>,
    ) -> Option<()> {
        let [x, y, width, height] = [site.x, site.y, site.width, site.height].map(i32::from);
        if !self.walls.cells.rect_is_open(x, y, x + width - 1, y + height - 1) {
            return None;
        }
        self.fill(site, true);
        let cleared = bodies.try_for_each(|(at, radius)| {
            self.walls.way_from_under(map, &[site], *at, radius).map(|out| *at = out)
        });
        if cleared.is_some() {
            self.footprints.push(site);
            self.stamp = self.stamp.map(|stamp| stamp.wrapping_add(site.hash()));
        } else {
            self.fill(site, false);
        }
        cleared
    }
}
