//! The grid in which bodies are found.
//!
//! A counting sort puts the bodies in horizontal strips, and in bins along each strip. A body's
//! place in that order is its *slot*. Any stretch of a strip is then one run of slots, which vector
//! code reads straight through. The sort is stable, so the order follows from the rows' alone.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u32x4;
use retick::prelude::*;

use super::lanes::{Instructions, LANES, with_lanes};
use super::{Body, Position, VectorWidth};
use crate::map::MAX_RADIUS;
use crate::math::{Vec2, clamp, max, min};

/// The bits of a slot.
pub(super) const SLOT_BITS: u32 = 21;
/// The most bodies that can be present at once.
pub const MAX_BODIES: usize = (1 << SLOT_BITS) - 1;
/// How far apart two small bodies notice each other, which is also the height of a strip.
pub(super) const RANGE: f32 = 2.0;
/// The largest radius of a small body.
pub(super) const SMALL: f32 = 0.75;
/// A tile is `1 << TILE_SHIFT[0]` bins by `1 << TILE_SHIFT[1]` strips.
const TILE_SHIFT: [u32; 2] = [3, 2];

/// The teams and kinds that a search looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    pub(super) teams: u32,
    pub(super) kinds: u32,
}

impl Filter {
    /// Every body.
    pub const ALL: Self = Self::new(!0, !0);

    /// The bodies whose team has its bit set in `teams` and whose kind has its bit set in `kinds`.
    pub const fn new(teams: u32, kinds: u32) -> Self {
        Self { teams, kinds }
    }

    #[inline]
    pub(super) fn passes(self, body: &Found) -> bool {
        self.teams >> (body.team % 32) & self.kinds >> (body.kind % 32) & 1 == 1
    }

    /// The bits of the index's labels that no body has if it passes. Some others lack them too.
    #[inline]
    pub(super) fn excluded_labels(self) -> u32 {
        !((self.teams | self.teams >> 16) & 0xffff | (self.kinds | self.kinds << 16) & 0xffff_0000)
    }
}

/// A body as the index holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// Whose body it is.
    pub entity: Entity,
    /// Its centre.
    pub position: Vec2,
    /// Its radius.
    pub radius: f32,
    /// Its team.
    pub team: u8,
    /// Its kind.
    pub kind: u8,
    pub(super) crowd: u8,
}

/// A summary of a square of bins, by which searches skip it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tile {
    /// The labels of all the bodies here, together.
    pub(super) labels: u32,
    /// The largest radius over `SMALL` of a body whose range reaches here, or 0.
    pub(super) largest: f32,
}

/// Where the bins lie.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Grid {
    origin: Vec2,
    /// Bins to a cell along x. Strips are twice as high as bins are wide.
    scale: f32,
    /// The last column and the last strip.
    last: Vec2,
    columns: usize,
}

impl Grid {
    /// The finest grid over a box whose bins do not far outnumber the bodies.
    fn covering(low: Vec2, high: Vec2, bodies: usize) -> Self {
        let (extent, mut scale) = (high - low, 2.0 / RANGE);
        while (extent.x * scale + 1.0) * (extent.y * scale / 2.0 + 1.0)
            > (16 * bodies + 4096) as f32
        {
            scale /= 2.0;
        }
        let (column, strip) = ((extent.x * scale) as u32, (extent.y * scale / 2.0) as u32);
        let last = Vec2::new(column as f32, strip as f32);
        Self { origin: low, scale, last, columns: column as usize + 1 }
    }

    #[inline(always)]
    pub(super) fn column(&self, x: f32) -> usize {
        whole(clamp((x - self.origin.x) * self.scale, 0.0, self.last.x))
    }

    #[inline(always)]
    pub(super) fn strip(&self, y: f32) -> usize {
        whole(clamp((y - self.origin.y) * (self.scale / 2.0), 0.0, self.last.y))
    }

    /// The first and last column and strip that a box overlaps.
    #[inline(always)]
    pub(super) fn cover(&self, low: Vec2, high: Vec2) -> [usize; 4] {
        [self.column(low.x), self.strip(low.y), self.column(high.x), self.strip(high.y)]
    }

    /// Some bins, with all that are within `reach` of them.
    #[inline(always)]
    pub(super) fn grow(&self, [left, top, right, bottom]: [usize; 4], reach: f32) -> [usize; 4] {
        let across = whole(reach * self.scale + 0.99);
        let down = across.div_ceil(2);
        let (right, bottom) = ((right + across).min(self.columns - 1), bottom + down);
        [
            left.saturating_sub(across),
            top.saturating_sub(down),
            right,
            bottom.min(whole(self.last.y)),
        ]
    }

    #[inline(always)]
    fn tile_columns(&self) -> usize {
        (self.columns >> TILE_SHIFT[0]) + 1
    }

    /// The tiles over some bins, as a range of them for each row of tiles.
    #[inline(always)]
    pub(super) fn tiles(&self, bins: [usize; 4]) -> impl Iterator<Item = Range<usize>> + use<> {
        let ([left, top, right, bottom], [across, down]) = (bins, TILE_SHIFT);
        let columns = self.tile_columns();
        (top >> down..(bottom >> down) + 1)
            .map(move |row| row * columns + (left >> across)..row * columns + (right >> across) + 1)
    }
}

/// Rounds down a number from 0 to 32,767 without the checks of a cast: after the addition, the
/// float's low bits are the number in 256ths.
#[inline(always)]
fn whole(value: f32) -> usize {
    ((value + 32768.0).to_bits() >> 8 & 0x7fff) as usize
}

/// How much farther than [`RANGE`] a body of this radius is noticed, as a factor.
#[inline(always)]
pub(super) fn growth(radius: f32) -> f32 {
    1.0 + max(radius - SMALL, 0.0) / RANGE
}

/// A cache of every present body, by place.
///
/// The `survey` system rebuilds it early in each tick, and it is true until `separation` moves the
/// bodies. Between ticks it is stale or empty.
#[derive(Debug, Default)]
pub struct SpatialIndex {
    pub(super) instructions: Instructions,
    pub(super) grid: Grid,
    /// The first slot of each bin, and the end of the last.
    starts: Vec<u32>,
    pub(super) tiles: Vec<Tile>,
    /// The bodies by slot.
    pub(super) bodies: Vec<Found>,
    /// Copies of the fields that vector code reads, with a vector's worth to spare at the end.
    pub(super) xs: Vec<f32>,
    pub(super) ys: Vec<f32>,
    /// A bit for the team in the low half, and one for the kind in the high, each modulo 16.
    pub(super) labels: Vec<u32>,
    /// The slot by entity index. It is stale where that slot holds another entity.
    slots: Vec<u32>,
    /// The bin by row.
    bins: Vec<u32>,
    pub(super) largest_radius: f32,
    pub(super) is_one_crowd: bool,
}

/// The columns of one archetype.
pub(super) type Rows<'a> = (&'a [Entity], &'a [Position], &'a [Body]);

impl SpatialIndex {
    /// Narrows the instructions that searches and separation use, until the cache is dropped.
    pub fn set_vector_width(&mut self, width: VectorWidth) {
        self.instructions = width.into();
    }

    /// The number of bodies.
    pub fn len(&self) -> usize {
        self.bodies.len()
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    /// The radius of the widest body.
    #[inline]
    pub(crate) fn largest_radius(&self) -> f32 {
        self.largest_radius
    }

    /// The body of an entity, if it is present.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<Found> {
        self.slot(entity).map(|slot| self.bodies[slot])
    }

    #[inline]
    pub(super) fn slot(&self, entity: Entity) -> Option<usize> {
        let slot = *self.slots.get(entity.index() as usize)? as usize;
        (self.bodies.get(slot)?.entity == entity).then_some(slot)
    }

    /// The slots of a strip from one column to another, inclusive.
    #[inline(always)]
    pub(super) fn run(&self, strip: usize, left: usize, right: usize) -> Range<usize> {
        let first = strip * self.grid.columns;
        self.starts[first + left] as usize..self.starts[first + right + 1] as usize
    }

    /// The slot just past a strip.
    #[inline(always)]
    pub(super) fn end_of(&self, strip: usize) -> usize {
        self.starts[(strip + 1) * self.grid.columns] as usize
    }

    /// Indexes the present bodies of a map that ends at `size`. A body outside it goes in the
    /// nearest bin. It is for an index of your own: `survey` sees to the one in the cache.
    pub fn rebuild<'a, I>(&mut self, size: Vec2, rows: impl Fn() -> I)
    where
        I: Iterator<Item = Rows<'a>>,
    {
        let count = rows().map(|(entities, ..)| entities.len()).sum();
        self.grid = Grid::covering(Vec2::ZERO, size, count);
        if self.grid.scale < 2.0 / RANGE {
            let (low, high) = bounds(size, rows().flat_map(|(_, positions, _)| positions));
            self.grid = Grid::covering(low, high, count);
        }
        let present = self.count_bins(count, rows());
        self.place(present, rows());
        self.summarise();
    }

    /// Leaves the start of each bin in the entry after its own, and returns the bodies present.
    fn count_bins<'a>(&mut self, count: usize, rows: impl Iterator<Item = Rows<'a>>) -> usize {
        let grid = self.grid;
        // Absent bodies go in one more bin, past the last.
        let absent = grid.columns * (grid.last.y as usize + 1);
        self.bins.clear();
        self.bins.reserve(count);
        for (_, positions, bodies) in rows {
            self.bins.extend(positions.iter().zip(bodies).map(|(Position(at), body)| {
                let bin = grid.strip(at.y) as u32 * grid.columns as u32 + grid.column(at.x) as u32;
                if body.present { bin } else { absent as u32 }
            }));
        }
        self.starts.clear();
        self.starts.resize((absent + 2).next_multiple_of(4), 0);
        for &bin in &self.bins {
            self.starts[bin as usize + 1] += 1;
        }
        with_lanes!(self.instructions, simd => sum_before(simd, &mut self.starts));
        self.starts[absent + 1] as usize
    }

    fn place<'a>(&mut self, present: usize, rows: impl Iterator<Item = Rows<'a>>) {
        self.bodies.truncate(present);
        let mut bins = &self.bins[..];
        for (entities, positions, bodies) in rows {
            let here;
            (here, bins) = bins.split_at(entities.len());
            let indices = entities.iter().map(|entity| entity.index() as usize + 1).max();
            self.slots.resize(self.slots.len().max(indices.unwrap_or(0)), 0);
            let all = entities.iter().zip(positions).zip(bodies).zip(here);
            for (((&entity, &Position(position)), body), &bin) in all {
                let next = &mut self.starts[bin as usize + 1];
                let slot = std::mem::replace(next, *next + 1);
                let Body { team, kind, crowd, .. } = *body;
                let radius = clamp(body.radius, 0.0, MAX_RADIUS);
                let found = Found { entity, position, radius, team, kind, crowd };
                if self.bodies.len() < present {
                    self.bodies.resize(present, found);
                }
                self.slots[entity.index() as usize] = slot;
                if let Some(place) = self.bodies.get_mut(slot as usize) {
                    *place = found;
                }
            }
        }
    }

    fn summarise(&mut self) {
        let (grid, count) = (self.grid, self.bodies.len());
        for coordinates in [&mut self.xs, &mut self.ys] {
            coordinates.resize(count + LANES, 0.0);
            coordinates[count..].fill(f32::MAX);
        }
        self.labels.resize(count + LANES, 0);
        let ([across, down], columns) = (TILE_SHIFT, grid.tile_columns());
        self.tiles.clear();
        self.tiles.resize(columns * ((grid.last.y as usize >> down) + 1), Tile::default());

        let first_crowd = self.bodies.first().map_or(0, |body| body.crowd);
        let (mut other_crowds, mut largest) = (0, 0);
        for strip in 0..=grid.last.y as usize {
            let run = self.run(strip, 0, grid.columns - 1);
            let tiles = &mut self.tiles[(strip >> down) * columns..];
            let places = self.xs[run.clone()].iter_mut().zip(&mut self.ys[run.clone()]);
            let rows = self.bodies[run.clone()].iter().zip(places).zip(&mut self.labels[run]);
            for ((body, (x, y)), label) in rows {
                (*x, *y) = (body.position.x, body.position.y);
                *label = 1 << (body.team % 16) | 0x1_0000 << (body.kind % 16);
                tiles[grid.column(*x) >> across].labels |= *label;
                other_crowds |= body.crowd ^ first_crowd;
                largest = largest.max(body.radius.to_bits());
            }
        }
        (self.is_one_crowd, self.largest_radius) = (other_crowds == 0, f32::from_bits(largest));
        if self.largest_radius > SMALL {
            for body in self.bodies.iter().filter(|body| body.radius > SMALL) {
                let reach = Vec2::splat(RANGE * growth(body.radius));
                for row in grid.tiles(grid.cover(body.position - reach, body.position + reach)) {
                    for tile in &mut self.tiles[row] {
                        tile.largest = max(tile.largest, body.radius);
                    }
                }
            }
        }
    }
}

/// Replaces each count by the sum of those before it. There is a multiple of four of them.
#[inline(always)]
fn sum_before<S: Simd>(simd: S, counts: &mut [u32]) {
    let mut total = u32x4::splat(simd, 0);
    for counts in counts.as_chunks_mut().0 {
        let own = u32x4::load_array_ref(simd, counts);
        let pairs = own + own.shift_elements_right::<1>(0);
        let sums = pairs + pairs.shift_elements_right::<2>(0);
        (total + (sums - own)).store_array(counts);
        total += sums[3];
    }
}

/// The corners of the box around the positions, cut to the map.
fn bounds<'a>(size: Vec2, positions: impl Iterator<Item = &'a Position>) -> (Vec2, Vec2) {
    let (low, high) = positions.fold((size, Vec2::ZERO), |(low, high), Position(at)| {
        (
            Vec2::new(min(at.x, low.x), min(at.y, low.y)),
            Vec2::new(max(at.x, high.x), max(at.y, high.y)),
        )
    });
    let low = Vec2::new(max(low.x, 0.0), max(low.y, 0.0));
    (low, Vec2::new(clamp(high.x, low.x, size.x), clamp(high.y, low.y, size.y)))
}
