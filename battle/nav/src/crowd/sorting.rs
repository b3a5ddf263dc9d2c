//! Building the spatial index, by a counting sort.
//!
//! The threads first read the rows, and then each sorts the bodies of one band of the map. The sort
//! is stable, so the order follows from the rows' alone, however many bands there are.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{u32x4, u32x16};
use retick::prelude::*;
use smallvec::SmallVec;

use super::index::{ABSENT, Grid, RANGE, SMALL, TILE_SHIFT, Tile, are_same, growth};
use super::lanes::{Instructions, LANES, with_lanes};
use super::shares::{Shares, shares_of, take, threads_for};
use super::{Body, Found, Position, SpatialIndex};
use crate::map::MAX_RADIUS;
use crate::math::{Vec2, clamp, max, min};

/// Each band looks through all the rows for its own, so more would not pay.
const MOST_BANDS: usize = 8;
/// A row's bin is its strip above this many bits of its column.
const COLUMN_BITS: u32 = 16;

/// The columns of one archetype.
pub(super) type Rows<'a> = (&'a [Entity], &'a [Position], &'a [Body]);
type ByBand<T> = SmallVec<[T; MOST_BANDS]>;

/// Some rows for a thread to read.
struct Share<'a> {
    rows: Rows<'a>,
    /// The entities that were in those rows at the last rebuild.
    former: &'a [Entity],
    bins: &'a mut [u32],
    bodies: &'a mut [Found],
    /// How many lie before the end of each band.
    counts: [u32; MOST_BANDS],
    /// Whether a row has another entity than at the last rebuild.
    is_reshaped: bool,
}

/// Whole rows of tiles, with the slots of the bodies on them.
struct Band<'a> {
    strips: Range<usize>,
    first_slot: u32,
    /// For each bin, where it ends. There is a multiple of four.
    ends: &'a mut [u32],
    tiles: &'a mut [Tile],
    /// Room for its rows, and one more.
    members: &'a mut [u32],
    rows: &'a mut [u32],
    xs: &'a mut [f32],
    ys: &'a mut [f32],
    labels: &'a mut [u32],
    crowds: &'a mut [u32],
    /// The bits of the largest radius here.
    largest: u32,
    /// The bits that are set in some crowd's number here, and those that are clear in some.
    crowd_bits: [u8; 2],
}

impl Found {
    #[inline(always)]
    fn new(entity: Entity, Position(position): Position, body: Body) -> Self {
        let Body { radius, team, kind, crowd, present } = body;
        Self {
            entity,
            position,
            radius: clamp(radius, 0.0, MAX_RADIUS),
            team,
            kind,
            crowd,
            present,
        }
    }
}

impl SpatialIndex {
    /// Indexes the present bodies of a map that ends at `size`. A body outside it goes in the
    /// nearest bin. It is for an index of your own: `survey` sees to the one in the cache.
    pub fn rebuild<'a, I>(&mut self, size: Vec2, rows: impl Fn() -> I)
    where
        I: Iterator<Item = Rows<'a>>,
    {
        self.rebuild_on(Workers::serial(), size, &rows().collect::<Shares<_>>());
    }

    pub(super) fn rebuild_on(&mut self, workers: Workers, size: Vec2, archetypes: &[Rows]) {
        let count = archetypes.iter().map(|(entities, ..)| entities.len()).sum();
        self.pyramid.take();
        self.grid = Grid::covering(Vec2::ZERO, size, count);
        if !self.grid.is_finest() {
            let (low, high) = bounds(size, archetypes.iter().flat_map(|rows| rows.1));
            self.grid = Grid::covering(low, high, count);
        }
        let workers = threads_for(count, workers);
        let (strips, down) = (self.grid.strips(), TILE_SHIFT[1]);
        let tile_rows = strips.div_ceil(1 << down);
        let bands = workers.threads().min(MOST_BANDS).min(tile_rows);
        let edge = |band: usize| strips.min((tile_rows * band / bands) << down);
        let bands: ByBand<_> = (0..bands).map(|band| edge(band)..edge(band + 1)).collect();

        let ends = self.read_rows(workers, count, archetypes, &bands);
        self.sort_bands(workers, &bands, &ends[..bands.len()]);
        if self.largest_radius > SMALL {
            self.mark_large_bodies();
        }
    }

    /// Finds each row's body and bin, and returns the slot at which each band ends.
    fn read_rows(
        &mut self,
        workers: Workers,
        count: usize,
        archetypes: &[Rows],
        bands: &[Range<usize>],
    ) -> [u32; MOST_BANDS] {
        let mut is_reshaped = self.bodies.len() != count;
        self.bins.resize(count, 0);
        self.bodies.resize_with(count, || {
            let first = archetypes.iter().find(|rows| !rows.0.is_empty()).expect("there are rows");
            Found::new(first.0[0], first.1[0], first.2[0])
        });
        let (grid, mut bins, mut bodies) = (self.grid, &mut self.bins[..], &mut self.bodies[..]);
        let (mut shares, mut former) = (Shares::new(), &self.entities[..]);
        for (entities, positions, sizes) in archetypes {
            shares.extend(shares_of(entities.len(), count).map(|rows| Share {
                former: former.split_off(..rows.len()).unwrap_or_default(),
                bins: take(&mut bins, rows.len()),
                bodies: take(&mut bodies, rows.len()),
                rows: (&entities[rows.clone()], &positions[rows.clone()], &sizes[rows]),
                counts: [0; _],
                is_reshaped: false,
            }));
        }
        let instructions = self.instructions;
        workers.for_each(&mut shares, |share| {
            with_lanes!(instructions, _simd => share.read(grid, bands));
        });
        let mut ends = [0; MOST_BANDS];
        for share in shares {
            ends.iter_mut().zip(share.counts).for_each(|(end, count)| *end += count);
            is_reshaped |= share.is_reshaped;
        }
        if is_reshaped {
            self.number_rows(archetypes);
        }
        ends
    }

    fn number_rows(&mut self, archetypes: &[Rows]) {
        self.entities.clear();
        archetypes.iter().for_each(|rows| self.entities.extend_from_slice(rows.0));
        for (row, entity) in (0..).zip(&self.entities) {
            let index = entity.index() as usize;
            if index >= self.rows_by_entity.len() {
                self.rows_by_entity.resize(index + 1, u32::MAX);
            }
            self.rows_by_entity[index] = row;
        }
    }

    fn sort_bands(&mut self, workers: Workers, bands: &[Range<usize>], last_slots: &[u32]) {
        let (grid, present) = (self.grid, last_slots[bands.len() - 1] as usize);
        let tiles_in = |strips: usize| strips.div_ceil(1 << TILE_SHIFT[1]) * grid.tile_columns();
        let bins_in = |strips: usize| (strips * grid.columns).next_multiple_of(4);
        for coordinates in [&mut self.xs, &mut self.ys] {
            coordinates.resize(present + LANES, 0.0);
            coordinates[present..].fill(f32::MAX);
        }
        self.labels.resize(present + LANES, 0);
        self.crowds.resize(present + LANES, 0);
        self.rows.resize(present, 0);
        self.members.resize(present + bands.len(), 0);
        self.starts.resize(1 + bins_in(grid.strips()), 0);
        self.tiles.resize(tiles_in(grid.strips()), Tile::default());

        let (mut ends, mut tiles) = (&mut self.starts[1..], &mut self.tiles[..]);
        let (mut members, mut rows) = (&mut self.members[..], &mut self.rows[..]);
        let (mut xs, mut ys, mut labels) =
            (&mut self.xs[..], &mut self.ys[..], &mut self.labels[..]);
        let (mut crowds, mut parts, mut first_slot) = (&mut self.crowds[..], ByBand::new(), 0);
        for (strips, &end) in bands.iter().zip(last_slots) {
            let count = (end - first_slot) as usize;
            parts.push(Band {
                strips: strips.clone(),
                first_slot,
                ends: take(&mut ends, bins_in(strips.len())),
                tiles: take(&mut tiles, tiles_in(strips.len())),
                members: take(&mut members, count + 1),
                rows: take(&mut rows, count),
                xs: take(&mut xs, count),
                ys: take(&mut ys, count),
                labels: take(&mut labels, count),
                crowds: take(&mut crowds, count),
                largest: 0,
                crowd_bits: [0; 2],
            });
            first_slot = end;
        }
        let (instructions, bins, bodies) = (self.instructions, &self.bins[..], &self.bodies[..]);
        workers.for_each(&mut parts, |band| band.sort(instructions, grid, bins, bodies));
        let largest = parts.iter().fold(0, |largest, band| band.largest.max(largest));
        self.largest_radius = f32::from_bits(largest);
        let [set, clear] =
            [0, 1].map(|n| parts.iter().fold(0, |bits, band| bits | band.crowd_bits[n]));
        self.is_one_crowd = set & clear == 0;
    }

    fn mark_large_bodies(&mut self) {
        let grid = self.grid;
        for body in self.bodies.iter().filter(|body| body.present && body.radius > SMALL) {
            let reach = Vec2::splat(RANGE * growth(body.radius));
            for row in grid.tiles(grid.cover(body.position - reach, body.position + reach)) {
                for tile in &mut self.tiles[row] {
                    tile.largest = max(tile.largest, body.radius);
                }
            }
        }
    }
}

impl Share<'_> {
    #[inline(always)]
    fn read(&mut self, grid: Grid, bands: &[Range<usize>]) {
        let (entities, positions, bodies) = self.rows;
        let rows = || positions.iter().zip(bodies);
        for (bin, (Position(at), body)) in self.bins.iter_mut().zip(rows()) {
            let here = (grid.strip(at.y) as u32) << COLUMN_BITS | grid.column(at.x) as u32;
            *bin = if body.present { here } else { ABSENT };
        }
        for ((found, &entity), (&at, &body)) in self.bodies.iter_mut().zip(entities).zip(rows()) {
            *found = Found::new(entity, at, body);
        }
        self.is_reshaped = !are_same(entities, self.former);
        for (count, band) in self.counts.iter_mut().zip(bands) {
            let end = (band.end as u32) << COLUMN_BITS;
            *count = self.bins.iter().map(|&bin| u32::from(bin < end)).sum();
        }
    }
}

impl Band<'_> {
    fn sort(&mut self, instructions: Instructions, grid: Grid, bins: &[u32], bodies: &[Found]) {
        let (low, span) = (self.strips.start as u32, self.strips.len() as u32);
        let (low, span) = (low << COLUMN_BITS, span << COLUMN_BITS);
        let (members, ends, first_slot) = (&mut *self.members, &mut *self.ends, self.first_slot);
        let count =
            with_lanes!(instructions, simd => list_members(simd, bins, [low, span], members));
        let members = &members[..count];
        let strip_and_column = |row: u32| {
            let bin = (bins[row as usize] - low) as usize;
            (bin >> COLUMN_BITS, bin % (1 << COLUMN_BITS))
        };

        ends.fill(0);
        for (strip, column) in members.iter().map(|&row| strip_and_column(row)) {
            ends[strip * grid.columns + column] += 1;
        }
        with_lanes!(instructions, simd => sum_before(simd, first_slot, ends));

        let (rows, xs, ys) =
            (&mut self.rows[..count], &mut self.xs[..count], &mut self.ys[..count]);
        let (labels, tiles, [across, down]) =
            (&mut self.labels[..count], &mut *self.tiles, TILE_SHIFT);
        tiles.fill(Tile::default());
        let (mut set, mut clear, mut largest) = (0, 0, 0);
        for &row in members {
            let ((strip, column), body) = (strip_and_column(row), bodies[row as usize]);
            let next = &mut ends[strip * grid.columns + column];
            let slot = (*next - first_slot) as usize;
            *next += 1;
            let label = body.label();
            (rows[slot], xs[slot], ys[slot]) = (row, body.position.x, body.position.y);
            labels[slot] = label;
            tiles[(strip >> down) * grid.tile_columns() + (column >> across)].labels |= label;
            (set, clear) = (set | body.crowd, clear | !body.crowd);
            largest = largest.max(body.radius.to_bits());
        }
        (self.crowd_bits, self.largest) = ([set, clear], largest);
        if set & clear == 0 {
            return self.crowds.fill(set.into());
        }
        for (crowd, &row) in self.crowds.iter_mut().zip(&*rows) {
            *crowd = bodies[row as usize].crowd.into();
        }
    }
}

/// Lists the rows whose bins are among the `span` from `low` on, and gives their number. Rows are about
/// in the order of the map, so in most vectors all of them are, or none.
#[inline(always)]
fn list_members<S: Simd>(
    simd: S,
    bins: &[u32],
    [low, span]: [u32; 2],
    members: &mut [u32],
) -> usize {
    let (mut count, (whole, rest)) = (0, bins.as_chunks::<16>());
    let mut last = [ABSENT; 16];
    last[..rest.len()].copy_from_slice(rest);
    let lanes = u32x16::from_fn(simd, |lane| lane as u32);
    for (first, bins) in (0..).step_by(16).zip(whole.iter().chain([&last])) {
        let mut inside = (u32x16::load_array_ref(simd, bins) - low).simd_lt(span).to_bitmask();
        if inside == 0xffff {
            (lanes + first).store_slice(&mut members[count..count + 16]);
            count += 16;
        } else if inside != 0 {
            for row in first..first + 16 {
                members[count] = row;
                (count, inside) = (count + (inside & 1) as usize, inside >> 1);
            }
        }
    }
    count
}

/// Replaces each count by `first` and the sum of those before it. There is a multiple of four.
#[inline(always)]
fn sum_before<S: Simd>(simd: S, first: u32, counts: &mut [u32]) {
    let mut total = u32x4::splat(simd, first);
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
