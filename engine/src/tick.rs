//! Counts of ticks: points in time, and spans.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

use retick_derive::State;
use serde::{Deserialize, Serialize};

/// How many steps a world has taken. A system can take it as a parameter.
#[derive(
    State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[retick(name = "retick::Tick")]
#[repr(transparent)]
pub struct Tick(pub u64);

impl fmt::Display for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A span of game time, in whole 65,536ths of a tick, so that slow motion loses nothing to rounding.
///
/// Its arithmetic saturates, the same in debug and release.
#[derive(
    State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[retick(name = "retick::Ticks")]
#[repr(transparent)]
pub struct Ticks(u64);

impl Ticks {
    /// No time.
    pub const ZERO: Self = Self(0);
    /// One tick at full speed.
    pub const ONE: Self = Self(1 << 16);
    /// The longest span, which can stand for "never".
    pub const MAX: Self = Self(u64::MAX);

    /// A whole number of ticks.
    #[inline]
    pub const fn whole(ticks: u64) -> Self {
        Self(ticks.saturating_mul(Self::ONE.0))
    }

    /// A number of 65,536ths of a tick.
    #[inline]
    pub const fn from_raw(raw: u64) -> Self {
        Self(raw)
    }

    /// The span in 65,536ths of a tick.
    #[inline]
    pub const fn raw(self) -> u64 {
        self.0
    }

    /// Milliseconds at `rate` ticks a second, rounded to the nearest.
    #[inline]
    pub const fn from_millis(millis: u64, rate: u32) -> Self {
        let raw = (millis as u128 * rate as u128 * Self::ONE.0 as u128 + 500) / 1000;
        Self(if raw > u64::MAX as u128 { u64::MAX } else { raw as u64 })
    }

    /// Seconds at `rate` ticks a second. A negative number or a NaN gives zero.
    ///
    /// An `f32` holds most decimals inexactly, so a result that is within its precision of a whole
    /// number of ticks is that number: 0.3 s at 60 is 18 ticks, and not a little more.
    pub fn from_seconds(seconds: f32, rate: u32) -> Self {
        let ticks = f64::from(seconds) * f64::from(rate);
        let is_whole = (ticks - ticks.round()).abs() <= ticks * f64::from(f32::EPSILON);
        Self((if is_whole { ticks.round() } else { ticks } * Self::ONE.0 as f64).round() as u64)
    }

    /// The span in seconds, at `rate` ticks a second.
    #[inline]
    pub fn seconds(self, rate: u32) -> f32 {
        self.as_f32() / rate as f32
    }

    /// The difference, or zero if `other` is longer. `-` does the same.
    #[inline]
    pub const fn saturating_sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    /// The span in ticks.
    #[inline]
    pub fn as_f32(self) -> f32 {
        self.0 as f32 / Self::ONE.0 as f32
    }
}

impl Add for Ticks {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Ticks {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self.saturating_sub(other)
    }
}

impl Mul<u64> for Ticks {
    type Output = Self;
    #[inline]
    fn mul(self, times: u64) -> Self {
        Self(self.0.saturating_mul(times))
    }
}

impl AddAssign for Ticks {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Ticks {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
