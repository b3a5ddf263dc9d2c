//! The nearest neighbours of eight bodies at once.
//!
//! The eight lie side by side in one strip, so they share their candidates. Each candidate is
//! offered to every lane as one integer, its distance above its slot, and a chain of minima and
//! maxima keeps the least six without a branch.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, u32x8, u32x16, u64x8};

use super::index::{RANGE, SLOT_BITS, SMALL, growth};
use super::lanes::lanes_of;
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

/// Puts each of these pairs of a list's vectors in order, lane by lane.
macro_rules! order {
    ($list:ident: $($a:literal $b:literal),*) => {
        $(($list[$a], $list[$b]) = ($list[$a].min($list[$b]), $list[$a].max($list[$b]));)*
    };
}

/// The slots of the neighbours of the bodies in `slots`, nearest first. Where a body has no more,
/// the slot is its own.
#[inline(always)]
pub(super) fn find<S: Simd>(
    simd: S,
    index: &SpatialIndex,
    slots: &[u32; GROUP],
) -> [u32x8<S>; NEIGHBOURS] {
    let own = u32x8::load_array_ref(simd, slots);
    let ([mut xs, mut ys, mut radii], mut crowds) = ([[0.0; GROUP]; 3], [0; GROUP]);
    for lane in 0..GROUP {
        let Found { position, radius, crowd, .. } = *index.body(slots[lane] as usize);
        crowds[lane] = crowd.into();
        (xs[lane], ys[lane], radii[lane]) = (position.x, position.y, radius);
    }
    let (radius, crowd) = (f32x8::load_array(simd, radii), u32x8::load_array(simd, crowds));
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
        least = least_of_small::<S, false>(simd, near, [x, y], [own, own]);
    } else if are_alike {
        least = least_of_small::<S, true>(simd, near, [x, y], [own, crowd]);
    } else {
        let grown = f32x8::load_array(simd, radii.map(growth));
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

/// The least keys of each body, when none is large or tiny. If they are `MIXED`, only candidates of its
/// own crowd count.
///
/// With 16 lanes, each body has two, which take the candidates in turn and are merged at the end.
#[inline(always)]
fn least_of_small<S: Simd, const MIXED: bool>(
    simd: S,
    runs: Runs,
    [x, y]: [f32x8<S>; 2],
    [own, crowd]: [u32x8<S>; 2],
) -> [u32x8<S>; NEIGHBOURS] {
    if lanes_of(simd) < 2 * GROUP {
        return offer_small::<S, f32x8<S>, MIXED>(simd, runs, [x, y], [own, crowd]);
    }
    macro_rules! twice {
        ($lanes:ident) => {{
            let (low, high) = $lanes.interleave($lanes);
            low.combine(high)
        }};
    }
    let (place, who) = ([twice!(x), twice!(y)], [twice!(own), twice!(crowd)]);
    let both = offer_small::<S, f32x16<S>, MIXED>(simd, runs, place, who);
    let [mut least, mut others] = [[own; NEIGHBOURS]; 2];
    for rank in 0..NEIGHBOURS {
        let (low, high) = both[rank].split();
        (least[rank], others[rank]) = low.deinterleave(high);
    }
    merge(&mut least, others);
    least
}

/// Offers the candidates to vectors that have one lane for each body, or two side by side.
#[inline(always)]
fn offer_small<S: Simd, F: SimdFloat<S, Element = f32>, const MIXED: bool>(
    simd: S,
    runs: Runs,
    [x, y]: [F; 2],
    [own, crowd]: [F::Bits; 2],
) -> [F::Bits; NEIGHBOURS] {
    let (index, ways) = (runs.index, F::LEN / GROUP);
    let (none, turns) =
        (F::Bits::splat(simd, u32::MAX), F::Bits::from_fn(simd, |n| (n % ways) as u32));
    let mut least = [none; NEIGHBOURS];
    for run in runs {
        let (mut slot, end) = (turns + run.start as u32, F::Bits::splat(simd, run.end as u32));
        // What is read past the end of a run does not count. That is quicker than a loop over a remainder.
        let padded = run.start..run.start + run.len().next_multiple_of(4 * ways);
        let (xs, ys) = (&index.xs[padded.clone()], &index.ys[padded.clone()]);
        let crowds = index.crowds[padded].chunks_exact(4 * ways);
        for ((xs, ys), crowds) in
            xs.chunks_exact(4 * ways).zip(ys.chunks_exact(4 * ways)).zip(crowds)
        {
            let mut keys = [none; 4];
            for (n, kept) in keys.iter_mut().enumerate() {
                let dx =
                    x - F::from_bits(spread::<S, F>(simd, &bytemuck::cast_slice(xs)[n * ways..]));
                let dy =
                    y - F::from_bits(spread::<S, F>(simd, &bytemuck::cast_slice(ys)[n * ways..]));
                let mut counts = slot.simd_lt(end);
                if MIXED {
                    counts &= crowd.simd_eq(spread::<S, F>(simd, &crowds[n * ways..]));
                }
                let squared = counts.select(dx * dx + dy * dy, F::splat(simd, RANGE * RANGE));
                *kept = key::<S, F>(squared, slot ^ own);
                slot += ways as u32;
            }
            offer_four(&mut least, keys);
        }
    }
    least
}

/// The first of `values` in the lane of each body, or the first two in its two lanes.
#[inline(always)]
fn spread<S: Simd, F: SimdFloat<S, Element = f32>>(simd: S, values: &[u32]) -> F::Bits {
    if F::LEN == GROUP {
        return F::Bits::splat(simd, values[0]);
    }
    let pair = u64x8::splat(simd, bytemuck::cast([values[0], values[1]]));
    F::Bits::from_slice(simd, pair.bitcast::<u32x16<S>>().as_slice())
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
fn key<S: Simd, F: SimdFloat<S, Element = f32>>(squared: F, pair: F::Bits) -> F::Bits {
    ((squared.min(FAR as f32 * GRAIN) + TO_RANK).to_bits() << SLOT_BITS | pair) - 1
}

#[inline(always)]
fn offer<S: Simd>(least: &mut [u32x8<S>; NEIGHBOURS], mut key: u32x8<S>) {
    for kept in least {
        (*kept, key) = (key.min(*kept), key.max(*kept));
    }
}

/// The same as four offers, in 28 operations for their 44.
#[inline(always)]
fn offer_four<S: Simd, K: SimdInt<S>>(least: &mut [K; NEIGHBOURS], mut keys: [K; 4]) {
    order!(keys: 0 1, 2 3, 0 2, 1 3, 1 2);
    merge(least, keys);
}

/// Offers up to six keys that are in order. It sets them in reverse against the last that are kept.
/// The lesser of each pair then leaves the least six rising and falling, which a bitonic merge sorts.
#[inline(always)]
fn merge<S: Simd, K: SimdInt<S>, const N: usize>(least: &mut [K; NEIGHBOURS], keys: [K; N]) {
    for (kept, key) in least.iter_mut().rev().zip(keys) {
        *kept = key.min(*kept);
    }
    order!(least: 0 4, 1 5, 0 1, 2 4, 3 5, 2 3, 4 5);
}
