//! The nearest neighbours of eight bodies at once.
//!
//! The eight lie side by side in one strip, so they share their candidates. Each candidate is
//! offered to every lane as one integer, its distance above its slot, and a chain of minima and
//! maxima keeps the least six without a branch.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::SpatialIndex;
use super::index::{RANGE, SLOT_BITS, SMALL, growth};
use crate::math::{Vec2, max};

/// How many neighbours a body avoids.
pub(super) const NEIGHBOURS: usize = 6;
/// The rank of a squared distance that is out of range. Nearer ones are ranked from 0 up.
const FAR: u32 = (1 << (32 - SLOT_BITS)) - 1;
/// Added to a float below it, this leaves the nearest integer in the low bits.
const TO_INTEGER: f32 = (1 << 23) as f32;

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
    let [mut xs, mut ys] = [[0.0; GROUP]; 2];
    for lane in 0..GROUP {
        (xs[lane], ys[lane]) = (index.xs[slots[lane] as usize], index.ys[slots[lane] as usize]);
    }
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
    let scale = f32x8::splat(simd, FAR as f32 / (RANGE * RANGE));

    if index.is_one_crowd && largest == 0.0 {
        let [left, top, right, bottom] = index.grid.grow(own_bins, RANGE);
        for strip in top..bottom + 1 {
            let run = index.run(strip, left, right);
            let mut slot = u32x8::splat(simd, run.start as u32);
            for (&other_x, &other_y) in index.xs[run.clone()].iter().zip(&index.ys[run]) {
                let (dx, dy) = (x - other_x, y - other_y);
                offer(&mut least, (dx * dx + dy * dy) * scale, slot ^ own);
                slot += one;
            }
        }
    } else {
        let (mut crowds, mut growths) = ([0; GROUP], [0.0; GROUP]);
        for lane in 0..GROUP {
            let body = &index.bodies[slots[lane] as usize];
            (crowds[lane], growths[lane]) = (u32::from(body.crowd), growth(body.radius));
        }
        let (crowd, grown) = (u32x8::load_array(simd, crowds), f32x8::load_array(simd, growths));
        // Tiles tell only which large bodies a small one can notice.
        let most = grown.reduce_max();
        let reach = RANGE * most * growth(if most > 1.0 { index.largest_radius } else { largest });
        let scale = scale / (grown * grown);
        let [left, top, right, bottom] = index.grid.grow(own_bins, reach);
        for strip in top..bottom + 1 {
            let run = index.run(strip, left, right);
            let mut slot = u32x8::splat(simd, run.start as u32);
            for other in &index.bodies[run] {
                let (dx, dy) = (x - other.position.x, y - other.position.y);
                let mut rank = (dx * dx + dy * dy) * scale;
                if other.radius > SMALL {
                    rank /= growth(other.radius) * growth(other.radius);
                }
                let same = crowd.simd_eq(u32::from(other.crowd));
                offer(&mut least, same.select(rank, f32x8::splat(simd, FAR as f32)), slot ^ own);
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

/// Offers each lane a candidate. `pair` is the candidate's slot XOR the lane's own. That breaks ties
/// alike from both sides, and is 0 for the body itself, whose key then wraps to the greatest.
#[inline(always)]
fn offer<S: Simd>(least: &mut [u32x8<S>; NEIGHBOURS], rank: f32x8<S>, pair: u32x8<S>) {
    let mut key = ((rank.min(FAR as f32) + TO_INTEGER).to_bits() << SLOT_BITS | pair) - 1;
    for kept in least {
        (*kept, key) = (key.min(*kept), key.max(*kept));
    }
}
