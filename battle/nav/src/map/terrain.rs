//! The map together with the buildings that stand on it.

use std::sync::Arc;

use retick::prelude::*;
use twox_hash::XxHash3_64;

use super::surface::Surface;
use super::walls::half_side;
use super::{Map, PLAIN_COST, Screen, TerrainKind, Walls};
use crate::math::{Vec2, floor, max, min};

/// Stamps are kept for squares of `1 << TILE_SHIFT` cells a side.
const TILE_SHIFT: u32 = 3;

/// A rectangle of cells that are walls for as long as an entity has this component.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::Footprint")]
#[repr(C)]
pub struct Footprint {
    /// The leftmost column.
    pub x: u16,
    /// The top row.
    pub y: u16,
    /// The number of columns.
    pub width: u16,
    /// The number of rows.
    pub height: u16,
}

impl Footprint {
    /// The rectangle of this size whose centre is nearest to `centre`.
    pub fn around(centre: Vec2, width: u16, height: u16) -> Self {
        let first = |middle: f32, side: u16| (middle - f32::from(side) / 2.0 + 0.5) as u16;
        Self { x: first(centre.x, width), y: first(centre.y, height), width, height }
    }

    /// The middle of the rectangle.
    pub fn centre(self) -> Vec2 {
        Vec2::new(self.x.into(), self.y.into()) + self.half()
    }

    fn half(self) -> Vec2 {
        Vec2::new(self.width.into(), self.height.into()) / 2.0
    }

    /// Whether the segment between two points passes through the rectangle.
    pub fn blocks(self, from: Vec2, to: Vec2) -> bool {
        let (a, b, half) = (from - self.centre(), to - self.centre(), self.half());
        let overlaps = |a: f32, b: f32, half: f32| min(a, b) < half && max(a, b) >= -half;
        let along = b - a;
        overlaps(a.x, b.x, half.x)
            && overlaps(a.y, b.y, half.y)
            && along.cross(a).abs() <= half.y * along.x.abs() + half.x * along.y.abs()
    }

    /// Whether a point lies in one of the rectangle's cells.
    pub fn contains(self, point: Vec2) -> bool {
        let holds = |value: f32, first: u16, count: u16| {
            (i32::from(first)..i32::from(first) + i32::from(count)).contains(&floor(value))
        };
        holds(point.x, self.x, self.width) && holds(point.y, self.y, self.height)
    }

    /// Whether a body's square reaches into the rectangle.
    pub fn touches(self, centre: Vec2, radius: f32) -> bool {
        let (offset, reach) =
            (centre - self.centre(), self.half() + Vec2::splat(half_side(radius)));
        offset.x.abs() < reach.x && offset.y.abs() < reach.y
    }

    pub(super) fn hash(self) -> u64 {
        let fields = [self.x, self.y, self.width, self.height].map(u16::to_le_bytes);
        XxHash3_64::oneshot(fields.as_flattened())
    }
}

/// A cache of the walls as they stand: the map's own, and every [`Footprint`].
///
/// It is brought up to date early in each tick, before any system reads it.
#[derive(Debug, Default)]
pub struct Terrain {
    walls: Walls,
    air: Arc<Walls>,
    surface: Option<Arc<Surface>>,
    /// Those of the surface, if there is one, with the buildings.
    screens: [[Walls; 2]; 2],
    map_digest: u64,
    /// The map's digest plus the hash of every footprint.
    stamp: u64,
    /// For each corner of a tile, the sum of the hashes of the footprints on the tiles above and to
    /// its left.
    sums: Vec<u64>,
    corners_in_row: usize,
    left_out: Vec<Footprint>,
}

impl Terrain {
    /// The map's walls and the buildings.
    #[inline]
    pub fn walls(&self) -> &Walls {
        &self.walls
    }

    /// A grid with no walls, in which flyers move.
    #[inline]
    pub fn air(&self) -> &Walls {
        &self.air
    }

    /// What stops a walker, or else a flyer.
    #[inline]
    pub fn walls_for(&self, flies: bool) -> &Walls {
        if flies { &self.air } else { &self.walls }
    }

    /// What stops shots, with the buildings.
    #[inline]
    pub fn shots(&self) -> Screen<'_> {
        Screen::new(self.surface.as_ref().map(|_| &self.screens[0]), &self.walls)
    }

    /// What stops sight, with the buildings.
    #[inline]
    pub fn sight(&self) -> Screen<'_> {
        Screen::new(self.surface.as_ref().map(|_| &self.screens[1]), &self.walls)
    }

    /// The terrain under a point, as [`Map::terrain_at`] gives it.
    #[inline]
    pub fn kind_at(&self, point: Vec2) -> Option<&TerrainKind> {
        self.surface.as_ref()?.drawing.kind_at(floor(point.x), floor(point.y))
    }

    /// Whether any cell has terrain.
    #[inline]
    pub(crate) fn has_kinds(&self) -> bool {
        self.surface.is_some()
    }

    /// What the top speed of a walker, or else a flyer, is multiplied by at a point.
    #[inline]
    pub fn pace(&self, flies: bool, point: Vec2) -> f32 {
        self.kind_at(point).filter(|it| !flies && !it.stops_walkers).map_or(1.0, |it| it.speed)
    }

    /// The cost of each cell, or none if all are plain, with the least and the greatest.
    #[inline]
    pub(crate) fn costs(&self) -> (&[u16], [u16; 2]) {
        self.surface.as_ref().map_or((&[], [PLAIN_COST; 2]), |it| (&it.costs, it.cost_range))
    }

    /// In a partial world, keeps the footprints of the entities that were left out as walls, so that
    /// paths and fields stay those of the whole. It holds from the next refresh on.
    pub fn set_left_out(&mut self, footprints: Vec<Footprint>) {
        self.left_out = footprints;
    }

    /// Rebuilds the cache, unless it already shows this map with these footprints.
    pub fn refresh<I>(&mut self, map: &Map, footprints: impl Fn() -> I)
    where
        I: Iterator<Item = Footprint>,
    {
        let left_out = std::mem::take(&mut self.left_out);
        self.show(map, || footprints().chain(left_out.iter().copied()));
        self.left_out = left_out;
    }

    fn show<I: Iterator<Item = Footprint>>(&mut self, map: &Map, footprints: impl Fn() -> I) {
        let stamp = footprints().map(Footprint::hash).fold(map.stamp, u64::wrapping_add);
        if stamp == self.stamp && !self.sums.is_empty() {
            return;
        }
        (self.stamp, self.map_digest) = (stamp, map.stamp);
        let [columns, rows] = [map.width(), map.height()].map(|n| (n as usize >> TILE_SHIFT) + 2);
        self.corners_in_row = columns;
        self.sums.clear();
        self.sums.resize(columns * rows, 0);
        self.walls.cells.copy_from(&map.walls().cells);
        (self.air, self.surface) = (map.air.clone(), map.surface.clone());
        let bare = map.surface.as_ref().map_or(&[][..], |it| it.screens.as_flattened());
        for (screen, bare) in self.screens.as_flattened_mut().iter_mut().zip(bare) {
            screen.cells.copy_from(&bare.cells);
            for Footprint { x, y, width, height } in footprints() {
                screen.cells.fill(x.into(), y.into(), width.into(), height.into(), true);
            }
            screen.screen_changed();
        }
        for footprint in footprints() {
            let Footprint { x, y, width, height } = footprint;
            let [x, y, width, height] = [x, y, width, height].map(i32::from);
            self.walls.cells.fill(x, y, width, height, true);
            let [left, top, right, bottom] = self.tiles([x, y, x + width - 1, y + height - 1]);
            for row in top + 1..=bottom {
                for sum in &mut self.sums[row * columns..][left + 1..=right] {
                    *sum = sum.wrapping_add(footprint.hash());
                }
            }
        }
        self.walls.cells_changed();
        for row in 1..rows {
            let (above, here) = self.sums[(row - 1) * columns..].split_at_mut(columns);
            let mut running = 0_u64;
            for (sum, above) in here.iter_mut().zip(above) {
                running = running.wrapping_add(*sum);
                *sum = above.wrapping_add(running);
            }
        }
    }

    /// The corners of the tiles that cover a rectangle of cells.
    fn tiles(&self, [left, top, right, bottom]: [i32; 4]) -> [usize; 4] {
        let tile = |cell: i32, side: u32| cell.clamp(0, side as i32 - 1) as usize >> TILE_SHIFT;
        let (width, height) = (self.walls.width(), self.walls.height());
        [tile(left, width), tile(top, height), tile(right, width) + 1, tile(bottom, height) + 1]
    }

    /// A hash of all the walls, by which a cache of your own can tell that they have changed.
    pub fn stamp(&self) -> u64 {
        self.stamp
    }

    /// A hash of the walls within `reach` cells of a cell, which distant buildings leave alone.
    pub(crate) fn stamp_around(&self, [x, y]: [u16; 2], reach: i32) -> u64 {
        let (x, y) = (i32::from(x), i32::from(y));
        let [left, top, right, bottom] = self.tiles([x - reach, y - reach, x + reach, y + reach]);
        let across = |row: usize| {
            let sums = &self.sums[row * self.corners_in_row..];
            sums[right].wrapping_sub(sums[left])
        };
        across(bottom).wrapping_sub(across(top)).wrapping_add(self.map_digest)
    }
}
