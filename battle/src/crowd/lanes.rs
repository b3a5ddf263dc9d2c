//! Vectors with a body in each lane, and the choice of instructions that work on them.
//!
//! A kernel takes the same number of bodies at a time on every processor, and uses only operations
//! that IEEE 754 defines exactly. The width decides how many instructions a vector takes, and
//! nothing else.

use std::ops::{Add, Mul, Sub};
use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x4, f32x16, mask32x16};

/// The lanes of a vector. That is two registers even with AVX2: the kernels are long chains of
/// dependent steps, and a second chain fills the waits in the first.
pub(super) const LANES: usize = 16;

/// The widest vector instructions that the crowd's kernels may use. All give the same bits.
///
/// The default is the widest that the processor has, unless the environment variable
/// `RETICK_VECTOR_BITS` is `32` or `128`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorWidth {
    /// One number at a time.
    Scalar,
    /// SSE2 or NEON.
    Bits128,
    /// AVX2.
    Bits256,
}

impl Default for VectorWidth {
    fn default() -> Self {
        static FROM_ENVIRONMENT: OnceLock<VectorWidth> = OnceLock::new();
        *FROM_ENVIRONMENT.get_or_init(|| match std::env::var("RETICK_VECTOR_BITS").as_deref() {
            Ok("32") => Self::Scalar,
            Ok("128") => Self::Bits128,
            _ => Self::Bits256,
        })
    }
}

/// The instructions chosen for a [`VectorWidth`] on this processor.
#[derive(Clone, Copy, Debug)]
pub(super) struct Instructions(pub(super) Level);

impl From<VectorWidth> for Instructions {
    fn from(width: VectorWidth) -> Self {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let (narrow, wide) = (best.as_sse2().map(Level::Sse2), best.as_avx2().map(Level::Avx2));
        #[cfg(not(target_arch = "x86_64"))]
        let (narrow, wide) = (Some(best), None);
        let chosen = match width {
            VectorWidth::Scalar => None,
            VectorWidth::Bits128 => narrow,
            VectorWidth::Bits256 => wide.or(narrow),
        };
        Self(chosen.unwrap_or(Level::fallback()))
    }
}

impl Default for Instructions {
    fn default() -> Self {
        VectorWidth::default().into()
    }
}

/// Evaluates an expression with `$simd` bound to the chosen instructions. Everything that it calls
/// must be `#[inline(always)]`, or it is compiled without them.
macro_rules! with_lanes {
    ($instructions:expr, $simd:ident => $work:expr) => {
        match $instructions.0 {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2($simd) => with_lanes!(@run $simd => $work),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Sse2($simd) => with_lanes!(@run $simd => $work),
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::Neon($simd) => with_lanes!(@run $simd => $work),
            _ => {
                let $simd = fearless_simd::Fallback::new();
                with_lanes!(@run $simd => $work)
            }
        }
    };
    (@run $simd:ident => $work:expr) => {
        fearless_simd::Simd::vectorize($simd, #[inline(always)] || $work)
    };
}
pub(super) use with_lanes;

/// Sixteen vectors of the plane.
#[derive(Clone, Copy)]
pub(super) struct Vec2s<S: Simd> {
    pub(super) x: f32x16<S>,
    pub(super) y: f32x16<S>,
}

impl<S: Simd> Vec2s<S> {
    #[inline(always)]
    pub(super) fn new(x: f32x16<S>, y: f32x16<S>) -> Self {
        Self { x, y }
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> f32x16<S> {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub(super) fn cross(self, other: Self) -> f32x16<S> {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub(super) fn perp(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// `self` in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub(super) fn or(self, mask: mask32x16<S>, other: Self) -> Self {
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

impl<S: Simd> Mul<f32x16<S>> for Vec2s<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32x16<S>) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

/// Turns sixteen records of four numbers into four vectors.
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, records: &[&[f32; 4]; LANES]) -> [f32x16<S>; 4] {
    #[inline(always)]
    fn quarter<S: Simd>(simd: S, records: &[&[f32; 4]]) -> [f32x4<S>; 4] {
        let (a, b) =
            (f32x4::load_array_ref(simd, records[0]), f32x4::load_array_ref(simd, records[1]));
        let (c, d) =
            (f32x4::load_array_ref(simd, records[2]), f32x4::load_array_ref(simd, records[3]));
        let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
        let ((first, second), (third, fourth)) =
            (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
        [first, second, third, fourth]
    }
    let (a, b) = (quarter(simd, &records[..4]), quarter(simd, &records[4..8]));
    let (c, d) = (quarter(simd, &records[8..12]), quarter(simd, &records[12..]));
    let mut fields = [f32x16::splat(simd, 0.0); 4];
    for (n, field) in fields.iter_mut().enumerate() {
        *field = a[n].combine(b[n]).combine(c[n].combine(d[n]));
    }
    fields
}
