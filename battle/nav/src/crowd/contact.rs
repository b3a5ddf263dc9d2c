//! The last word on a step: no body walks into another, unless one of them presses.
//!
//! Avoidance assumes that the other does its half, which fails in a pressed crowd and beside a wall.
//! So each step is also kept to the body's own half of the gap. Standing still always meets that.

use fearless_simd::prelude::*;

use super::lanes::Vec2s;
use super::solver::HalfPlane;
use super::{Body, Filter, SpatialIndex};
use crate::math::{Vec2, max};

/// Two friends whose centres are nearer than this share of their radii are in a pile, which only avoidance can
/// sort out.
pub(super) const PILED: f32 = 0.9;
/// A speed toward another that rounding can leave, in cells a tick.
const ROUNDING: f32 = 1e-5;

/// `velocity`, turned and then slowed until all of `bounds` allow it. Each must allow standing still.
#[inline(always)]
pub(super) fn keep_within<S: Simd>(
    simd: S,
    bounds: &[HalfPlane<S>],
    mut velocity: Vec2s<S>,
) -> Vec2s<S> {
    for bound in bounds {
        velocity = velocity + bound.normal * bound.excess(velocity).max(0.0);
    }
    let mut share = S::f32s::splat(simd, 1.0);
    for bound in bounds {
        let (speed, most) = (-bound.normal.dot(velocity), -bound.offset + ROUNDING);
        share = share.min(most / speed.max(most));
    }
    velocity * share
}

/// Whether a step that a wall has turned takes more than its half of the gap to some other body.
/// `may_press` is given the other's row in the index, and their distance in their radii.
pub(super) fn intrudes(
    index: &SpatialIndex,
    body: &Body,
    [from, to]: [Vec2; 2],
    give: f32,
    may_press: impl Fn(usize, f32) -> bool,
) -> bool {
    let (step, mut intrudes) = (to - from, false);
    let reach = body.radius + 2.0 * step.length();
    index.for_some_touching(
        from,
        reach,
        Filter::ALL,
        |_| 0,
        |other| {
            let (apart, touch) = (other.position - from, body.radius + other.radius);
            let distance = apart.length();
            let room = 0.5 * max(distance - touch * (1.0 - give), 0.0) + ROUNDING;
            intrudes |= other.crowd == body.crowd
                && step.dot(apart) > room * distance
                && index.row_of(other.entity).is_some_and(|row| !may_press(row, distance / touch));
        },
    );
    intrudes
}
