//! Vectors with a body in each lane, and the choice of instructions that work on them.
//!
//! A kernel uses only operations that IEEE 754 defines exactly, and no lane's result depends on
//! another's. So the width decides how many bodies go at once, and nothing else.

use std::ops::{Add, Mul, Sub};
use std::sync::OnceLock;

use fearless_simd::Level;
use fearless_simd::prelude::*;

/// The lanes of the widest vector.
pub(super) const LANES: usize = 16;

/// The widest vector instructions that the crowd's kernels may use. All give the same bits.
///
/// The default is the widest that the processor has, unless the environment variable
/// `RETICK_VECTOR_BITS` is `128` or `256`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorWidth {
    /// SSE2 or NEON, which every x86-64 or AArch64 processor has. Others use plain arithmetic.
    Bits128,
    /// AVX2.
    Bits256,
    /// AVX-512.
    Bits512,
}

impl Default for VectorWidth {
    fn default() -> Self {
        static FROM_ENVIRONMENT: OnceLock<VectorWidth> = OnceLock::new();
        *FROM_ENVIRONMENT.get_or_init(|| match std::env::var("RETICK_VECTOR_BITS").as_deref() {
            Ok("128") => Self::Bits128,
            Ok("256") => Self::Bits256,
            _ => Self::Bits512,
        })
    }
}

/// The instructions chosen for a [`VectorWidth`] on this processor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instructions(pub(crate) Level);

impl From<VectorWidth> for Instructions {
    #[cfg(target_arch = "x86_64")]
    fn from(width: VectorWidth) -> Self {
        let best = Level::new();
        let widest = best.as_avx512().filter(|_| width == VectorWidth::Bits512).map(Level::Avx512);
        let wide = best.as_avx2().filter(|_| width != VectorWidth::Bits128).map(Level::Avx2);
        Self(widest.or(wide).or(best.as_sse2().map(Level::Sse2)).unwrap_or(best))
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn from(_: VectorWidth) -> Self {
        Self(Level::new())
    }
}

impl Default for Instructions {
    fn default() -> Self {
        VectorWidth::default().into()
    }
}

/// Evaluates an expression with `$simd` bound to the chosen instructions. Everything that it calls
/// must be `#[inline(always)]`, or it is compiled without them.
///
/// Each arm is another copy of a kernel to compile, so x86-64 has only one for each width.
#[cfg(target_arch = "x86_64")]
macro_rules! with_lanes {
    ($instructions:expr, $simd:ident => $work:expr) => {
        match $instructions.0 {
            fearless_simd::Level::Avx512($simd) => with_lanes!(@run $simd => $work),
            fearless_simd::Level::Avx2($simd) => with_lanes!(@run $simd => $work),
            level => {
                let $simd = level.as_sse2().expect("every x86-64 processor has SSE2");
                with_lanes!(@run $simd => $work)
            }
        }
    };
    (@run $simd:ident => $work:expr) => {
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work)
    };
}
#[cfg(not(target_arch = "x86_64"))]
macro_rules! with_lanes {
    ($instructions:expr, $simd:ident => $work:expr) => {
        fearless_simd::dispatch!($instructions.0, $simd => $work)
    };
}
pub(crate) use with_lanes;

/// A vector of the plane in each lane.
#[derive(Clone, Copy)]
pub(super) struct Vec2s<S: Simd> {
    pub(super) x: S::f32s,
    pub(super) y: S::f32s,
}

impl<S: Simd> Vec2s<S> {
    #[inline(always)]
    pub(super) fn new(x: S::f32s, y: S::f32s) -> Self {
        Self { x, y }
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> S::f32s {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub(super) fn cross(self, other: Self) -> S::f32s {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub(super) fn perp(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// `self` in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub(super) fn or(self, mask: S::mask32s, other: Self) -> Self {
        Self::new(mask.select(self.x, other.x), mask.select(self.y, other.y))
    }
}

impl<S: Simd> Add for Vec2s<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl<S: Simd> Sub for Vec2s<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl<S: Simd> Mul<S::f32s> for Vec2s<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: S::f32s) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

/// The lanes of a vector with these instructions.
#[inline(always)]
pub(super) fn lanes_of<S: Simd>(_: S) -> usize {
    S::f32s::LEN
}

/// Turns a record of four numbers for each lane into four vectors.
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, records: &[[f32; 4]; LANES]) -> [S::f32s; 4] {
    let (all, lanes) = (records.as_flattened(), S::f32s::LEN);
    let a = S::f32s::from_slice(simd, &all[..lanes]);
    let b = S::f32s::from_slice(simd, &all[lanes..2 * lanes]);
    let c = S::f32s::from_slice(simd, &all[2 * lanes..3 * lanes]);
    let d = S::f32s::from_slice(simd, &all[3 * lanes..4 * lanes]);
    let ((ab_even, ab_odd), (cd_even, cd_odd)) = (a.deinterleave(b), c.deinterleave(d));
    let ((first, third), (second, fourth)) =
        (ab_even.deinterleave(cd_even), ab_odd.deinterleave(cd_odd));
    [first, second, third, fourth]
}
