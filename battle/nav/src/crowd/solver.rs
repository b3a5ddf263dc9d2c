//! The velocity nearest to the one wanted that a set of half-planes allows, with a body in each lane.
//!
//! These are the incremental linear programs of van den Berg, Guy, Lin and Manocha, *Reciprocal
//! n-body Collision Avoidance* (2011), with masks in place of branches. A branch remains only where
//! it skips work that no lane needs, so a lane's result does not depend on the others.
//!
//! Vector minima and maxima differ between processors in the sign of a zero. No zero here is a
//! divisor, and the caller adds `0.0` to the result, which makes every zero positive.

use fearless_simd::prelude::*;

use super::lanes::Vec2s;
use super::neighbours::NEIGHBOURS;

/// Two borders are parallel if the sine of their angle is less.
const PARALLEL: f32 = 1e-5;
/// An offset that allows every velocity.
pub(super) const ALLOWS_ALL: f32 = -1e6;

/// The velocities `v` with `normal.dot(v) >= offset`.
#[derive(Clone, Copy)]
pub(super) struct HalfPlane<S: Simd> {
    pub(super) normal: Vec2s<S>,
    pub(super) offset: S::f32s,
}

impl<S: Simd> HalfPlane<S> {
    /// How far outside a velocity is. It is negative inside.
    #[inline(always)]
    pub(super) fn excess(&self, velocity: Vec2s<S>) -> S::f32s {
        self.offset - self.normal.dot(velocity)
    }

    /// The point of the border that is `along` from the one nearest to the origin.
    #[inline(always)]
    fn point(&self, along: S::f32s) -> Vec2s<S> {
        self.normal * self.offset + self.normal.perp() * along
    }

    /// The stretch of the border that is within `speed` and inside all of `others`, and the lanes
    /// in which there is one.
    #[inline(always)]
    fn stretch(&self, simd: S, others: &[Self], speed: S::f32s) -> (S::f32s, S::f32s, S::mask32s) {
        let room = speed * speed - self.offset * self.offset;
        let mut high = room.abs().sqrt();
        let mut low = -high;
        for other in others {
            let slope = self.normal.cross(other.normal);
            let falls = slope.simd_lt(-PARALLEL);
            // A parallel border is taken as barely rising, which rules out all or nothing.
            let slope = falls.select(slope, slope.max(S::f32s::splat(simd, PARALLEL)));
            let meeting = (other.offset - self.offset * self.normal.dot(other.normal)) / slope;
            high = falls.select(high.min(meeting), high);
            low = falls.select(low, low.max(meeting));
        }
        (low, high, room.simd_ge(0.0) & low.simd_le(high))
    }
}

/// The allowed velocity nearest to `wanted`, no faster than `speed`, and the lanes that have none.
#[inline(always)]
pub(super) fn nearest_allowed<S: Simd>(
    simd: S,
    planes: &[HalfPlane<S>],
    wanted: Vec2s<S>,
    speed: S::f32s,
) -> (Vec2s<S>, S::mask32s) {
    let (squared, limit) = (wanted.dot(wanted), speed * speed);
    let mut best =
        (wanted * (limit / squared.max(1e-30)).sqrt()).or(squared.simd_gt(limit), wanted);
    let mut stuck = S::mask32s::splat(simd, false);
    for (count, plane) in planes.iter().enumerate() {
        let outside = plane.excess(best).simd_gt(0.0) & !stuck;
        let (low, high, exists) = plane.stretch(simd, &planes[..count], speed);
        let along = plane.normal.cross(wanted).max(low).min(high);
        best = plane.point(along).or(outside & exists, best);
        stuck |= outside & !exists;
    }
    (best, stuck)
}

/// For the `stuck` lanes, the velocity whose worst excess is least. This is the fallback for a crowd
/// too dense for any velocity to be safe. `best` is what [`nearest_allowed`] gave.
#[inline(always)]
pub(super) fn least_harmful<S: Simd>(
    simd: S,
    planes: &[HalfPlane<S>],
    mut best: Vec2s<S>,
    speed: S::f32s,
    stuck: S::mask32s,
) -> Vec2s<S> {
    let mut worst = S::f32s::splat(simd, 1e-6);
    for (count, plane) in planes.iter().enumerate() {
        let worse = plane.excess(best).simd_gt(worst) & stuck;
        if worse.all_false() {
            continue;
        }
        // Go as deep into this plane as can be while no earlier one is exceeded by more.
        let mut bisectors = [*plane; NEIGHBOURS];
        let (mut candidate, mut possible) = (plane.normal * speed, worse);
        for (done, earlier) in planes[..count].iter().enumerate() {
            let normal = earlier.normal - plane.normal;
            let squared = normal.dot(normal);
            let inverse = S::f32s::splat(simd, 1.0) / squared.max(PARALLEL * PARALLEL).sqrt();
            let offset = ((earlier.offset - plane.offset) * inverse).max(ALLOWS_ALL);
            let offset = squared
                .simd_gt(PARALLEL * PARALLEL)
                .select(offset, S::f32s::splat(simd, ALLOWS_ALL));
            let bisector = HalfPlane { normal: normal * inverse, offset };
            let outside = bisector.excess(candidate).simd_gt(0.0);
            let (low, high, exists) = bisector.stretch(simd, &bisectors[..done], speed);
            let along = bisector.normal.cross(plane.normal).simd_gt(0.0).select(high, low);
            candidate = bisector.point(along).or(outside & exists, candidate);
            possible &= exists | !outside;
            bisectors[done] = bisector;
        }
        best = candidate.or(possible, best);
        worst = worse.select(plane.excess(best), worst);
    }
    best
}
