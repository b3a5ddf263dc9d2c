//! Searches of the spatial index.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::index::RANGE;
use super::lanes::{LANES, with_lanes};
use super::{Filter, Found, SpatialIndex};
use crate::math::{Vec2, max, min, segment_hits_circle};

/// Covers the rounding in the edge of a box, in cells.
const SLACK: f32 = 0.01;

/// About the most bodies that a search of a sample looks at.
const SAMPLE: usize = 256;

/// A disc in which to look for the centres of some bodies.
#[derive(Clone, Copy)]
struct Disc {
    centre: Vec2,
    squared: f32,
    filter: Filter,
}

impl SpatialIndex {
    /// The body whose centre is nearest to `point`, within `range`, among those that pass `filter`
    /// and `accept`.
    ///
    /// `accept` is asked about the nearest first, and then only about bodies nearer than the best so
    /// far, so it can afford a costly test such as line of sight.
    pub fn nearest(
        &self,
        point: Vec2,
        range: f32,
        filter: Filter,
        mut accept: impl FnMut(&Found) -> bool,
    ) -> Option<Found> {
        let first = *self.body(self.nearest_labelled(point, range, filter)?);
        if filter.passes(&first) && accept(&first) {
            return Some(first);
        }
        let mut is_wanted = |found: &Found| found.entity != first.entity && accept(found);
        self.nearest_accepted(point, range, filter, &mut is_wanted)
    }

    /// Visits each body whose centre is within `range` of `point`, in a repeatable order.
    pub fn for_each_within(
        &self,
        point: Vec2,
        range: f32,
        filter: Filter,
        mut visit: impl FnMut(Found),
    ) {
        let reach = Vec2::splat(range);
        let disc = Disc { centre: point, squared: range * range, filter };
        self.visit_box(point - reach, point + reach, disc, &mut |found| visit(*found));
    }

    /// Visits each body whose centre is in a box, in a repeatable order.
    pub(crate) fn for_each_in_box(&self, [low, high]: [Vec2; 2], mut visit: impl FnMut(&Found)) {
        let disc = Disc { centre: low, squared: f32::MAX, filter: Filter::ALL };
        self.visit_box(low, high, disc, &mut |found| {
            if found.position.is_in_box([low, high]) {
                visit(found);
            }
        });
    }

    /// Visits each body that touches the circle, in a repeatable order.
    pub fn for_each_touching(
        &self,
        centre: Vec2,
        radius: f32,
        filter: Filter,
        mut visit: impl FnMut(Found),
    ) {
        self.for_each_within(centre, radius + self.largest_radius, filter, |found| {
            if centre.distance(found.position) <= radius + found.radius {
                visit(found);
            }
        });
    }

    /// Visits each body that a circle touches on its way from `from` to `to`, with the fraction of
    /// the way at which it first does. The order is repeatable, but is not that of the fractions.
    pub fn for_each_along(
        &self,
        from: Vec2,
        to: Vec2,
        radius: f32,
        filter: Filter,
        mut visit: impl FnMut(Found, f32),
    ) {
        let (low, high, disc) = self.around_way(from, to, radius, filter);
        self.visit_box(low, high, disc, &mut |found| {
            if let Some(t) = segment_hits_circle(from, to, found.position, radius + found.radius) {
                visit(*found, t);
            }
        });
    }

    /// The first body that `accept` takes of those that a circle touches on its way from `from` to
    /// `to`, and the fraction of the way at which it does. Of a pile, it tries only a sample.
    pub fn first_along(
        &self,
        from: Vec2,
        to: Vec2,
        radius: f32,
        filter: Filter,
        mut accept: impl FnMut(&Found) -> bool,
    ) -> Option<(Found, f32)> {
        let ((low, high, disc), mut first) = (self.around_way(from, to, radius, filter), None);
        self.sample_box(low, high, disc, &mut |found| {
            let met = segment_hits_circle(from, to, found.position, radius + found.radius);
            let met = met.filter(|&t| first.is_none_or(|(_, least)| t < least) && accept(found));
            first = met.map(|t| (*found, t)).or(first);
            met != Some(0.0)
        });
        first
    }

    /// As [`for_each_touching`](Self::for_each_touching), but of a crowd it visits only an even
    /// sample of about 256. `pick` is told how many such samples there are, and chooses one. A caller
    /// that varies its choice comes to see every body.
    pub fn for_some_touching(
        &self,
        centre: Vec2,
        radius: f32,
        filter: Filter,
        pick: impl FnOnce(usize) -> usize,
        mut visit: impl FnMut(Found),
    ) {
        let range = radius + self.largest_radius;
        let samples = self.bodies_around(centre, range).div_ceil(SAMPLE);
        if samples <= 1 {
            return self.for_each_touching(centre, radius, filter, visit);
        }
        let reach = Vec2::splat(range);
        let [left, top, right, bottom] = self.grid.cover(centre - reach, centre + reach);
        let slots = (top..bottom + 1).flat_map(|strip| self.run(strip, left, right));
        for found in slots.skip(pick(samples)).step_by(samples).map(|slot| self.body(slot)) {
            if filter.passes(found) && centre.distance(found.position) <= radius + found.radius {
                visit(*found);
            }
        }
    }

    /// A box and a disc that hold the centre of any body that a circle touches on its way.
    #[inline]
    fn around_way(&self, from: Vec2, to: Vec2, radius: f32, filter: Filter) -> (Vec2, Vec2, Disc) {
        let reach = radius + self.largest_radius + SLACK;
        let low = Vec2::new(min(from.x, to.x), min(from.y, to.y)) - Vec2::splat(reach);
        let high = Vec2::new(max(from.x, to.x), max(from.y, to.y)) + Vec2::splat(reach);
        let range = from.distance(to) / 2.0 + reach;
        (low, high, Disc { centre: from.lerp(to, 0.5), squared: range * range, filter })
    }

    /// How many bodies a search within `range` of a point has to look at.
    #[inline]
    pub fn bodies_around(&self, point: Vec2, range: f32) -> usize {
        if self.is_empty() {
            return 0;
        }
        let reach = Vec2::splat(max(range, 0.0));
        let [left, top, right, bottom] = self.grid.cover(point - reach, point + reach);
        (top..bottom + 1).map(|strip| self.run(strip, left, right).len()).sum()
    }

    /// The bins over a box, unless their tiles show that no body there can pass.
    #[inline(always)]
    fn bins_with(&self, low: Vec2, high: Vec2, filter: Filter) -> Option<[usize; 4]> {
        if self.is_empty() || !(low.x <= high.x && low.y <= high.y) {
            return None;
        }
        let (bins, mut labels) = (self.grid.cover(low, high), 0);
        for row in self.grid.tiles(bins) {
            for tile in &self.tiles[row] {
                labels |= tile.labels;
            }
        }
        filter.may_pass_among(labels).then_some(bins)
    }

    // The callback is a trait object, so that the vector code is not compiled again for each caller.
    fn visit_box(&self, low: Vec2, high: Vec2, disc: Disc, visit: &mut dyn FnMut(&Found)) {
        let Some([left, top, right, bottom]) = self.bins_with(low, high, disc.filter) else {
            return;
        };
        with_lanes!(self.instructions, simd => for strip in top..bottom + 1 {
            let run = self.run(strip, left, right);
            for first in run.clone().step_by(LANES) {
                let (squares, labelled) = self.measure(simd, first, disc.centre, disc.filter);
                let inside = (squares.simd_le(disc.squared) & labelled).to_bitmask();
                let mut inside = inside & ((1 << (run.end - first).min(LANES)) - 1);
                while inside != 0 {
                    let body = self.body(first + inside.trailing_zeros() as usize);
                    inside &= inside - 1;
                    if disc.filter.passes(body) {
                        visit(body);
                    }
                }
            }
        });
    }

    /// As `visit_box`, for as long as `visit` says to go on. It leaves a bin that holds a pile after
    /// a bounded number of bodies, among which one outside the disc counts for little.
    fn sample_box(&self, low: Vec2, high: Vec2, disc: Disc, visit: &mut dyn FnMut(&Found) -> bool) {
        /// The bodies that can be measured in the time of one visit.
        const VISIT: u32 = 8;
        let Some([left, top, right, bottom]) = self.bins_with(low, high, disc.filter) else {
            return;
        };
        let most = 4 * self.grid.sample();
        with_lanes!(self.instructions, simd => 'search: for strip in top..bottom + 1 {
            let bins = if self.run(strip, left, right).len() > most { 1 } else { right + 1 - left };
            let mut column = left;
            while column <= right {
                let (run, mut cost) = (self.run(strip, column, column + bins - 1), 0);
                column += bins;
                for first in run.clone().step_by(LANES) {
                    let (squares, labelled) = self.measure(simd, first, disc.centre, disc.filter);
                    let labelled = labelled.to_bitmask() & ((1 << (run.end - first).min(LANES)) - 1);
                    let mut inside = squares.simd_le(disc.squared).to_bitmask() & labelled;
                    cost += (labelled.count_ones() + (VISIT - 1) * inside.count_ones()) as usize;
                    while inside != 0 {
                        let body = self.body(first + inside.trailing_zeros() as usize);
                        inside &= inside - 1;
                        if disc.filter.passes(body) && !visit(body) {
                            break 'search;
                        }
                    }
                    if cost > most * VISIT as usize {
                        break;
                    }
                }
            }
        });
    }

    /// It goes outward from the point's own strip, and each body that is accepted narrows the search.
    fn nearest_accepted(
        &self,
        point: Vec2,
        range: f32,
        filter: Filter,
        accept: &mut dyn FnMut(&Found) -> bool,
    ) -> Option<Found> {
        let around =
            |reach| self.grid.cover(point - Vec2::splat(reach), point + Vec2::splat(reach));
        let (mut best, mut least) = (None, min(range * range, f32::MAX).next_up());
        let ([mut left, mut top, mut right, mut bottom], own) =
            (around(range), self.grid.strip(point.y));
        with_lanes!(self.instructions, simd => for turn in 0_usize.. {
            let rise = turn.div_ceil(2);
            if own + rise > bottom && top + rise > own {
                break;
            }
            let strip = if turn % 2 == 0 { own + rise } else { own.wrapping_sub(rise) };
            let run = if (top..=bottom).contains(&strip) { self.run(strip, left, right) } else { 0..0 };
            for first in run.clone().step_by(LANES) {
                let (squares, labelled) = self.measure(simd, first, point, filter);
                let inside = (squares.simd_lt(least) & labelled).to_bitmask();
                let mut inside = inside & ((1 << (run.end - first).min(LANES)) - 1);
                while inside != 0 {
                    let lane = inside.trailing_zeros() as usize;
                    let body = self.body(first + lane);
                    inside &= inside - 1;
                    if filter.passes(body) && accept(body) {
                        (best, least) = (Some(*body), squares[lane]);
                        inside &= squares.simd_lt(least).to_bitmask();
                        [left, top, right, bottom] = around(least.sqrt() + SLACK);
                    }
                }
            }
        });
        best
    }

    /// The slot of the nearest body in range whose label could pass.
    ///
    /// It looks close by first, and then as far as it must. Each look is a running minimum with no
    /// branch on the data. Lanes past the end of a run hold other bodies, which do no harm.
    fn nearest_labelled(&self, point: Vec2, range: f32, filter: Filter) -> Option<usize> {
        with_lanes!(self.instructions, simd => {
            let limit = min(range * range, f32::MAX).next_up();
            let (mut least, mut firsts) = (f32x16::splat(simd, limit), u32x16::splat(simd, 0));
            let (mut reach, mut squared) = (min(range, RANGE), limit);
            for is_last in [false, true] {
                let (low, high) = (point - Vec2::splat(reach), point + Vec2::splat(reach));
                if let Some([left, top, right, bottom]) = self.bins_with(low, high, filter) {
                    for strip in top..bottom + 1 {
                        let run = self.run(strip, left, right);
                        let mut first = run.start;
                        loop {
                            let (squares, labelled) = self.measure(simd, first, point, filter);
                            let nearer = squares.simd_lt(least) & labelled;
                            least = nearer.select(squares, least);
                            firsts = nearer.select(u32x16::splat(simd, first as u32), firsts);
                            first += LANES;
                            if first >= run.end {
                                break;
                            }
                        }
                    }
                    squared = least.reduce_min();
                }
                if is_last || squared <= reach * reach || reach == range {
                    break;
                }
                reach = min(squared.sqrt() + SLACK, range);
            }
            let lane = least.simd_eq(squared).to_bitmask().trailing_zeros() as usize;
            (squared < limit).then(|| firsts[lane] as usize + lane).filter(|&slot| slot < self.len())
        })
    }

    /// The squared distances of the slots from `first` on, and which have a label that could pass.
    #[inline(always)]
    fn measure<S: Simd>(
        &self,
        simd: S,
        first: usize,
        point: Vec2,
        filter: Filter,
    ) -> (f32x16<S>, mask32x16<S>) {
        let x = f32x16::from_slice(simd, &self.xs[first..first + LANES]) - point.x;
        let y = f32x16::from_slice(simd, &self.ys[first..first + LANES]) - point.y;
        let labels = u32x16::from_slice(simd, &self.labels[first..first + LANES]);
        (x * x + y * y, (labels & filter.excluded_labels()).simd_eq(0))
    }
}
