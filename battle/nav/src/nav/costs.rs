//! What it costs to cross each cell: its terrain, and any toll.

use retick::prelude::*;
use twox_hash::XxHash3_64;

use super::layer::Node;
use crate::map::{PLAIN_COST, Terrain};
use crate::math::{Vec2, floor};

/// What a straight and a diagonal step multiply the costs of their two cells by. Their ratio is √2 to
/// one part in 10⁸.
pub(super) const STEP_LENGTHS: [u64; 2] = [5741, 8119];
/// A body goes straight to its goal if no other way could save the time of this many plain cells,
/// or if the goal is as near as `AT_HAND`.
const WORTH_A_SEARCH: f32 = 2.0;
const AT_HAND: f32 = 1.5;
/// What a short cut may lose to the way that it cuts, in plain cells. It covers the sampling.
const SLACK: f32 = 0.125;
const TOLL_UNIT: u32 = PLAIN_COST as u32 / 4;

/// An extra cost for crossing a cell, such as that of a jam. It steers paths and fields, and slows
/// nobody.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Toll {
    /// The column and the row.
    pub(super) cell: [u16; 2],
    /// In quarters of what plain ground costs.
    pub(super) extra: u8,
}

/// A list of tolls, laid out by cell.
#[derive(Debug, Default)]
pub(super) struct TollGrid {
    listed: Vec<Toll>,
    size: [u32; 2],
    cells: Vec<u8>,
    greatest: u8,
    /// A hash of the list, or 0 if it is empty.
    stamp: u64,
}

impl TollGrid {
    pub(super) fn refresh(&mut self, terrain: &Terrain, tolls: &[Toll]) {
        let size @ [width, height] = [terrain.walls().width(), terrain.walls().height()];
        if self.listed == tolls && self.size == size {
            return;
        }
        if std::mem::replace(&mut self.size, size) != size {
            self.cells.clear();
            self.listed.clear();
        }
        if !tolls.is_empty() {
            self.cells.resize((width * height) as usize, 0);
        }
        let place = |toll: &Toll| {
            let [x, y] = toll.cell.map(u32::from);
            (x < width && y < height).then(|| (y * width + x) as usize)
        };
        self.listed.iter().filter_map(place).for_each(|at| self.cells[at] = 0);
        (self.greatest, self.stamp) = (0, 0);
        for (at, extra) in tolls.iter().filter_map(|toll| Some((place(toll)?, toll.extra))) {
            self.cells[at] = self.cells[at].saturating_add(extra);
            self.greatest = self.greatest.max(self.cells[at]);
            let bytes = ((at as u64) << 8 | u64::from(extra)).to_le_bytes();
            self.stamp = self.stamp.wrapping_add(XxHash3_64::oneshot(&bytes));
        }
        tolls.clone_into(&mut self.listed);
    }

    /// The costs of the terrain with these tolls.
    pub(super) fn costs<'a>(&'a self, terrain: &'a Terrain) -> Costs<'a> {
        let bare = Costs::new(terrain.costs(), terrain.walls().width());
        let dearest = bare.dearest + TOLL_UNIT * u32::from(self.greatest);
        Costs { tolls: &self.cells, dearest, stamp: self.stamp, ..bare }
    }
}

/// The cost of each cell of a map.
#[derive(Clone, Copy, Debug)]
pub(super) struct Costs<'a> {
    /// Row by row. Either may be empty.
    terrain: &'a [u16],
    tolls: &'a [u8],
    width: usize,
    /// No cell costs less, and none more.
    pub(super) cheapest: u32,
    pub(super) dearest: u32,
    /// A hash of the tolls, or 0 if there are none.
    pub(super) stamp: u64,
}

impl<'a> Costs<'a> {
    pub(super) fn new((terrain, range): (&'a [u16], [u16; 2]), width: u32) -> Self {
        let [cheapest, dearest] = range.map(u32::from);
        Self { terrain, tolls: &[], width: width as usize, cheapest, dearest, stamp: 0 }
    }

    /// Whether all cells cost the same, so that the shortest way is the quickest.
    #[inline]
    pub(super) fn is_uniform(&self) -> bool {
        self.cheapest == self.dearest
    }

    #[inline]
    fn of_cell(&self, x: usize, y: usize) -> u32 {
        let at = y.wrapping_mul(self.width).wrapping_add(x);
        u32::from(*self.terrain.get(at).unwrap_or(&PLAIN_COST))
            + TOLL_UNIT * u32::from(*self.tolls.get(at).unwrap_or(&0))
    }

    /// The cost of the cell under the centre of a body that stands on a node.
    #[inline]
    pub(super) fn of_node(&self, node: Node, size: u8) -> u32 {
        let [x, y] = node.map(|corner| usize::from(corner) + usize::from(size / 2));
        self.of_cell(x, y)
    }

    /// The length of plain ground that costs as much as a segment on the map does.
    pub(super) fn along(&self, from: Vec2, to: Vec2) -> f32 {
        let length = from.distance(to);
        // With an even number, no sample of a step between two nodes is on the edge of their cells.
        let samples = 2 * (length as u32 + 1);
        let cost = |sample: u32| {
            let at = from.lerp(to, (sample as f32 + 0.5) / samples as f32);
            u64::from(self.of_cell(floor(at.x) as usize, floor(at.y) as usize))
        };
        (0..samples).map(cost).sum::<u64>() as f32 * length
            / (samples as f32 * f32::from(PLAIN_COST))
    }

    /// Whether a straight way is so nearly the cheapest that a search is not worth its work.
    #[inline]
    pub(super) fn is_direct(&self, from: Vec2, to: Vec2) -> bool {
        self.is_uniform() || {
            let (length, least) = (from.distance(to), self.cheapest as f32 / f32::from(PLAIN_COST));
            length <= AT_HAND || self.along(from, to) <= length * least + WORTH_A_SEARCH
        }
    }

    /// Whether going straight from `from` to `to` costs no more than `cost`.
    pub(super) fn beats(&self, from: Vec2, to: Vec2, cost: f32) -> bool {
        self.along(from, to) <= cost + SLACK
    }

    /// Whether going straight to the last of some points costs no more than going by all of them.
    #[inline]
    pub(super) fn is_short_cut(&self, from: Vec2, by: impl Iterator<Item = Vec2>) -> bool {
        self.is_uniform() || {
            let step = |(last, cost), next| (next, cost + self.along(last, next));
            let (to, cost) = by.fold((from, 0.0), step);
            self.beats(from, to, cost)
        }
    }
}

impl Terrain {
    /// Whether a walker can go straight between two points, and no other way is much quicker.
    pub fn is_straight_way(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        self.walls().sweep_is_clear(from, to, radius)
            && Costs::new(self.costs(), self.walls().width()).is_direct(from, to)
    }
}
