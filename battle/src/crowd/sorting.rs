//! Building the spatial index, by a counting sort.
//!
//! The sort is stable, so the order follows from the rows' alone. Only the sorting of row numbers is
//! serial: the threads read the rows before it, and move the bodies to their slots after it.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u32x4;
use retick::prelude::*;

use super::index::{Grid, NO_SLOT, RANGE, SMALL, TILE_SHIFT, Tile, growth};
use super::lanes::{LANES, with_lanes};
use super::shares::{SHARES, Shares, shares_of, take, threads_for};
use super::{Body, Found, Position, SpatialIndex};
use crate::map::MAX_RADIUS;
use crate::math::{Vec2, clamp, max, min};

/// The columns of one archetype.
pub(super) type Rows<'a> = (&'a [Entity], &'a [Position], &'a [Body]);

/// Whole rows of tiles, with the slots of the bodies on them.
struct Band<'a> {
    strips: Range<usize>,
    tiles: &'a mut [Tile],
    bodies: &'a mut [Found],
    xs: &'a mut [f32],
    ys: &'a mut [f32],
    labels: &'a mut [u32],
    /// The bits of the largest radius here.
    largest: u32,
    /// Zero if all here are of one crowd with the first body of the index.
    other_crowds: u8,
}

impl Found {
    #[inline(always)]
    fn new(entity: Entity, Position(position): Position, body: Body) -> Self {
        let Body { team, kind, crowd, .. } = body;
        Self { entity, position, radius: clamp(body.radius, 0.0, MAX_RADIUS), team, kind, crowd }
    }
}

impl SpatialIndex {
    /// Indexes the present bodies of a map that ends at `size`. A body outside it goes in the
    /// nearest bin. It is for an index of your own: `survey` sees to the one in the cache.
    #[doc(hidden)]
    pub fn rebuild<'a, I>(&mut self, size: Vec2, rows: impl Fn() -> I)
    where
        I: Iterator<Item = Rows<'a>>,
    {
        self.rebuild_on(Workers::serial(), size, &rows().collect::<Shares<_>>());
    }

    pub(super) fn rebuild_on(&mut self, workers: Workers, size: Vec2, archetypes: &[Rows]) {
        let count = archetypes.iter().map(|(entities, ..)| entities.len()).sum();
        self.grid = Grid::covering(Vec2::ZERO, size, count);
        if !self.grid.is_finest() {
            let (low, high) = bounds(size, archetypes.iter().flat_map(|rows| rows.1));
            self.grid = Grid::covering(low, high, count);
        }
        let workers = threads_for(count, workers);
        self.read_rows(workers, count, archetypes);
        let present = self.sort_rows(archetypes);
        self.fill_slots(workers, present);
        if self.largest_radius > SMALL {
            self.mark_large_bodies();
        }
    }

    /// The bin of absent bodies, past the last of the grid.
    fn absent_bin(&self) -> usize {
        self.grid.columns * self.grid.strips()
    }

    fn read_rows(&mut self, workers: Workers, count: usize, archetypes: &[Rows]) {
        let (grid, absent) = (self.grid, self.absent_bin() as u32);
        self.bins.resize(count, 0);
        self.unsorted.resize_with(count, || {
            let first = archetypes.iter().find(|rows| !rows.0.is_empty()).expect("there are rows");
            Found::new(first.0[0], first.1[0], first.2[0])
        });
        let (mut bins, mut unsorted) = (&mut self.bins[..], &mut self.unsorted[..]);
        let mut shares = Shares::new();
        for (entities, positions, bodies) in archetypes {
            for rows in shares_of(entities.len(), count) {
                let output = (take(&mut bins, rows.len()), take(&mut unsorted, rows.len()));
                shares.push((
                    &entities[rows.clone()],
                    &positions[rows.clone()],
                    &bodies[rows],
                    output,
                ));
            }
        }
        workers.for_each(&mut shares, |(entities, positions, bodies, (bins, unsorted))| {
            let (grid, rows) = (grid, || positions.iter().zip(*bodies));
            for (bin, (Position(at), body)) in bins.iter_mut().zip(rows()) {
                let here = grid.strip(at.y) as u32 * grid.columns as u32 + grid.column(at.x) as u32;
                *bin = if body.present { here } else { absent };
            }
            for ((found, &entity), (&at, &body)) in unsorted.iter_mut().zip(*entities).zip(rows()) {
                *found = Found::new(entity, at, body);
            }
        });
    }

    /// Gives each row its slot, and returns how many bodies are present.
    fn sort_rows(&mut self, archetypes: &[Rows]) -> usize {
        let absent = self.absent_bin();
        self.starts.clear();
        self.starts.resize((absent + 2).next_multiple_of(4), 0);
        // Each bin is counted in the entry after its own, which ends up as the start of the next.
        let next = &mut self.starts[1..];
        for &bin in &self.bins {
            next[bin as usize] += 1;
        }
        with_lanes!(self.instructions, simd => sum_before(simd, &mut self.starts));
        let present = self.starts[absent + 1] as usize;

        let last_index = |rows: &Rows| rows.0.iter().fold(0, |last, it| it.index().max(last));
        self.slots.clear();
        let indices = archetypes.iter().map(last_index).max().map_or(0, |last| last as usize + 1);
        self.slots.resize(indices, [0, NO_SLOT]);
        self.rows.resize(self.bins.len(), 0);
        let (next, slots, rows) = (&mut self.starts[1..], &mut self.slots[..], &mut self.rows[..]);
        let mut row = 0;
        for (entities, ..) in archetypes {
            for (entity, &bin) in entities.iter().zip(&self.bins[row..]) {
                let slot = next[bin as usize];
                next[bin as usize] += 1;
                rows[slot as usize] = row as u32;
                slots[entity.index() as usize] = [entity.generation(), slot];
                row += 1;
            }
        }
        present
    }

    fn fill_slots(&mut self, workers: Workers, present: usize) {
        let (grid, down) = (self.grid, TILE_SHIFT[1]);
        let (unsorted, rows, starts) = (&self.unsorted[..], &self.rows[..], &self.starts[..]);
        self.bodies.resize_with(present, || unsorted[0]);
        for coordinates in [&mut self.xs, &mut self.ys] {
            coordinates.resize(present + LANES, 0.0);
            coordinates[present..].fill(f32::MAX);
        }
        self.labels.resize(present + LANES, 0);
        let tile_rows = grid.strips().div_ceil(1 << down);
        self.tiles.resize(grid.tile_columns() * tile_rows, Tile::default());

        let (mut tiles, mut bodies) = (&mut self.tiles[..], &mut self.bodies[..]);
        let (mut xs, mut ys, mut labels) =
            (&mut self.xs[..], &mut self.ys[..], &mut self.labels[..]);
        let (height, mut bands) = (tile_rows.div_ceil(SHARES) << down, Shares::new());
        for first in (0..grid.strips()).step_by(height) {
            let strips = first..grid.strips().min(first + height);
            let count = (starts[strips.end * grid.columns] - starts[first * grid.columns]) as usize;
            bands.push(Band {
                tiles: take(&mut tiles, strips.len().div_ceil(1 << down) * grid.tile_columns()),
                bodies: take(&mut bodies, count),
                xs: take(&mut xs, count),
                ys: take(&mut ys, count),
                labels: take(&mut labels, count),
                strips,
                largest: 0,
                other_crowds: 0,
            });
        }
        let crowd = rows.first().map_or(0, |&row| unsorted[row as usize].crowd);
        workers.for_each(&mut bands, |band| band.fill(grid, (unsorted, rows, starts), crowd));
        let largest = bands.iter().fold(0, |largest, band| band.largest.max(largest));
        self.largest_radius = f32::from_bits(largest);
        self.is_one_crowd = bands.iter().all(|band| band.other_crowds == 0);
    }

    fn mark_large_bodies(&mut self) {
        let grid = self.grid;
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

impl Band<'_> {
    fn fill(
        &mut self,
        grid: Grid,
        (unsorted, rows, starts): (&[Found], &[u32], &[u32]),
        crowd: u8,
    ) {
        let ([across, down], first_strip) = (TILE_SHIFT, self.strips.start);
        let start = |strip: usize| starts[strip * grid.columns] as usize;
        let first = start(first_strip);
        // A loop that only copies keeps many of its cache misses in flight.
        for (body, &row) in self.bodies.iter_mut().zip(&rows[first..]) {
            *body = unsorted[row as usize];
        }
        self.tiles.fill(Tile::default());
        let (mut other_crowds, mut largest) = (0, 0);
        for strip in self.strips.clone() {
            let run = start(strip) - first..start(strip + 1) - first;
            let tiles = &mut self.tiles[((strip - first_strip) >> down) * grid.tile_columns()..];
            let places = self.xs[run.clone()].iter_mut().zip(&mut self.ys[run.clone()]);
            let slots = self.bodies[run.clone()].iter().zip(places).zip(&mut self.labels[run]);
            for ((body, (x, y)), label) in slots {
                (*x, *y) = (body.position.x, body.position.y);
                *label = 1 << (body.team % 16) | 0x1_0000 << (body.kind % 16);
                tiles[grid.column(*x) >> across].labels |= *label;
                other_crowds |= body.crowd ^ crowd;
                largest = largest.max(body.radius.to_bits());
            }
        }
        (self.other_crowds, self.largest) = (other_crowds, largest);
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
