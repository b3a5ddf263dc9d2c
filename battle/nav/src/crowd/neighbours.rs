//! The nearest neighbours of eight bodies at once.
//!
//! The eight lie side by side in one strip, so they share their candidates. Each candidate is
//! offered to every lane as one integer, its distance above its slot, and a chain of minima and
//! maxima keeps the least six without a branch.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::index::{RANGE, SLOT_BITS, SMALL, growth};
use super::{Found, SpatialIndex};
use crate::math::{Vec2, max};

/// How many neighbours a body avoids.
pub(super) const NEIGHBOURS: usize = 6;
/// The rank of a squared distance that is out of range. Nearer ones are ranked from 0 up.
const FAR: u32 = (1 << (32 - SLOT_BITS)) - 1;
/// The squared distance from one rank to the next. It is a power of two.
const GRAIN: f32 = RANGE * RANGE / (FAR + 1) as f32;
/// Added to a squared distance, this leaves its rank in the low bits.
const TO_RANK: f32 = (1 << 23) as f32 * GRAIN;

/// Below this radius, six bodies of its own size can be nearer to a body than a small one that it touches.
const TINY: f32 = 0.35;

/// The bodies that search together. More would share fewer of their candidates.
pub(super) const GROUP: usize = 8;

/// The slots of the neighbours of the bodies in `slots`, nearest first. Where a body has no more,
/// the slot is its own.
#[inline(always)]
pub(super) fn find<S: Simd>(
    simd: S,
    index: &SpatialIndex,
    slots: &[u32; GROUP],
) -> [u32x8<S>; NEIGHBOURS] {
    let own = u32x8::load_array_ref(simd, slots);
    let [mut xs, mut ys, mut radii] = [[0.0; GROUP]; 3];
    for lane in 0..GROUP {
        let Found { position, radius, .. } = *index.body(slots[lane] as usize);
        (xs[lane], ys[lane], radii[lane]) = (position.x, position.y, radius);
    }
    let radius = f32x8::load_array(simd, radii);
    let (x, y) = (f32x8::load_array(simd, xs), f32x8::load_array(simd, ys));
    let (low, high) = (Vec2::new(xs[0], ys[0]), Vec2::new(xs[GROUP - 1], ys[0]));
    let own_bins = index.grid.cover(low, high);
    let mut largest = 0.0;
    if index.largest_radius > SMALL {
        for row in index.grid.tiles(own_bins) {
            for tile in &index.tiles[row] {
                largest = max(largest, tile.largest);
            }
        }
    }
    let mut least = [u32x8::splat(simd, u32::MAX); NEIGHBOURS];
    let one = u32x8::splat(simd, 1);

    let near = Runs::new(index, index.grid.grow(own_bins, RANGE), slots[0]);
    let are_alike = largest == 0.0 && radius.simd_lt(TINY).all_false();
    if index.is_one_crowd && are_alike {
        offer_small::<S, false>(simd, &mut least, near, [x, y], [own, own]);
    } else if are_alike {
        offer_small::<S, true>(simd, &mut least, near, [x, y], [own, crowds(simd, index, slots)]);
    } else {
        let (crowd, grown) =
            (crowds(simd, index, slots), f32x8::load_array(simd, radii.map(growth)));
        // Tiles tell only which large bodies a small one can notice.
        let most = grown.reduce_max();
        let reach = RANGE * most * growth(if most > 1.0 { index.largest_radius } else { largest });
        let scale = f32x8::splat(simd, 1.0) / (grown * grown);
        for run in Runs::new(index, index.grid.grow(own_bins, reach), slots[0]) {
            let mut slot = u32x8::splat(simd, run.start as u32);
            for other in run.map(|slot| index.body(slot)) {
                let (dx, dy) = (x - other.position.x, y - other.position.y);
                let plain = (dx * dx + dy * dy) * scale;
                let (mut squared, mut is_dwarfed) = (plain, radius.simd_lt(TINY));
                if other.radius > SMALL {
                    squared /= growth(other.radius) * growth(other.radius);
                    is_dwarfed = radius.simd_lt(other.radius);
                }
                let counts = crowd.simd_eq(u32::from(other.crowd)) & squared.simd_lt(RANGE * RANGE);
                if is_dwarfed.any_true() {
                    // A larger body that it touches ranks with one of its own size that it touches.
                    // By their centres, a ring of small ones would crowd the large one out.
                    let share = (radius + radius) / (radius + other.radius).max(f32::MIN_POSITIVE);
                    squared = is_dwarfed.select(squared.min(plain * share * share), squared);
                }
                let squared = counts.select(squared, f32x8::splat(simd, RANGE * RANGE));
                offer(&mut least, key(squared, slot ^ own));
                slot += one;
            }
        }
    }

    for key in &mut least {
        let exists = key.simd_lt((FAR << SLOT_BITS) - 1);
        *key = exists.select((*key + 1) & ((1 << SLOT_BITS) - 1) ^ own, own);
    }
    least
}

#[inline(always)]
fn crowds<S: Simd>(simd: S, index: &SpatialIndex, slots: &[u32; GROUP]) -> u32x8<S> {
    let mut crowds = [0; GROUP];
    for lane in 0..GROUP {
        crowds[lane] = u32::from(index.body(slots[lane] as usize).crowd);
    }
    u32x8::load_array(simd, crowds)
}

/// Offers each lane the candidates, when no body is large or tiny. If they are `MIXED`, only those of the
/// lane's own crowd count.
#[inline(always)]
fn offer_small<S: Simd, const MIXED: bool>(
    simd: S,
    least: &mut [u32x8<S>; NEIGHBOURS],
    runs: Runs,
    [x, y]: [f32x8<S>; 2],
    [own, crowd]: [u32x8<S>; 2],
) {
    let (index, one) = (runs.index, u32x8::splat(simd, 1));
    for run in runs {
        let (mut slot, mut next) = (u32x8::splat(simd, run.start as u32), run.start);
        // A closure might not be inlined, and would then lose the vector instructions.
        macro_rules! next_key {
            ($x:expr, $y:expr) => {{
                let (dx, dy) = (x - $x, y - $y);
                let mut squared = dx * dx + dy * dy;
                if MIXED {
                    let same = crowd.simd_eq(u32::from(index.body(next).crowd));
                    squared = same.select(squared, f32x8::splat(simd, RANGE * RANGE));
                }
                let key = key(squared, slot ^ own);
                (slot, next) = (slot + one, next + 1);
                key
            }};
        }
        let ((xs, last_xs), (ys, last_ys)) =
            (index.xs[run.clone()].as_chunks::<4>(), index.ys[run].as_chunks::<4>());
        for (xs, ys) in xs.iter().zip(ys) {
            let mut keys = [slot; 4];
            for (n, kept) in keys.iter_mut().enumerate() {
                *kept = next_key!(xs[n], ys[n]);
            }
            offer_four(least, keys);
        }
        for (&other_x, &other_y) in last_xs.iter().zip(last_ys) {
            offer(least, next_key!(other_x, other_y));
        }
    }
}

/// The runs of slots that are candidates: all of some bins, but only a sample of each bin of a pile.
struct Runs<'a> {
    index: &'a SpatialIndex,
    bins: [usize; 4],
    /// The next column of a strip that is being taken bin by bin.
    column: Option<usize>,
    /// A slot to keep in the sample, with those beside it.
    own: usize,
}

impl<'a> Runs<'a> {
    /// A stretch of a strip with more bodies than this may hold a pile.
    const LONG: usize = 64;

    #[inline(always)]
    fn new(index: &'a SpatialIndex, bins: [usize; 4], own: u32) -> Self {
        Self { index, bins, column: None, own: own as usize }
    }
}

impl Iterator for Runs<'_> {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        let [left, strip, right, bottom] = self.bins;
        if strip > bottom {
            return None;
        }
        let whole = self.index.run(strip, left, right);
        if whole.len() <= Self::LONG {
            self.bins[1] += 1;
            return Some(whole);
        }
        let column = self.column.unwrap_or(left);
        self.column = (column < right).then_some(column + 1);
        self.bins[1] += usize::from(column == right);
        let bin = self.index.run(strip, column, column);
        let size = bin.len().min(self.index.grid.sample());
        let start =
            (self.own + GROUP / 2).saturating_sub(size / 2).clamp(bin.start, bin.end - size);
        Some(start..start + size)
    }
}

/// A candidate's key for each lane. `pair` is its slot XOR the lane's own. That breaks ties alike
/// from both sides, and is 0 for the body itself, whose key then wraps to the greatest.
#[inline(always)]
fn key<S: Simd>(squared: f32x8<S>, pair: u32x8<S>) -> u32x8<S> {
    ((squared.min(FAR as f32 * GRAIN) + TO_RANK).to_bits() << SLOT_BITS | pair) - 1
}

#[inline(always)]
fn offer<S: Simd>(least: &mut [u32x8<S>; NEIGHBOURS], mut key: u32x8<S>) {
    for kept in least {
        (*kept, key) = (key.min(*kept), key.max(*kept));
    }
}

/// The same as four offers, in 28 operations for their 44. It sorts the four, and sets them in
/// reverse against the last four that are kept. The lesser of each pair then leaves the least six
/// rising and falling, which a bitonic merge sorts.
#[inline(always)]
fn offer_four<S: Simd>(least: &mut [u32x8<S>; NEIGHBOURS], mut keys: [u32x8<S>; 4]) {
    macro_rules! order {
        ($list:ident: $($a:literal $b:literal),*) => {
            $(($list[$a], $list[$b]) = ($list[$a].min($list[$b]), $list[$a].max($list[$b]));)*
        };
    }
    order!(keys: 0 1, 2 3, 0 2, 1 3, 1 2);
    for (kept, key) in least.iter_mut().rev().zip(keys) {
        *kept = key.min(*kept);
    }
    order!(least: 0 4, 1 5, 0 1, 2 4, 3 5, 2 3, 4 5);
}
