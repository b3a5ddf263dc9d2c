//! Comparisons whose result for `0.0` against `-0.0` does not depend on the platform.

/// The lesser of two numbers, or `b` if neither is less.
#[inline]
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// The greater of two numbers, or `b` if neither is greater.
#[inline]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// `value` held between `low` and `high`. A NaN gives `low`.
#[inline]
pub fn clamp(value: f32, low: f32, high: f32) -> f32 {
    min(max(value, low), high)
}

/// Rounds down a number from 0 to 32,767 without the checks of a cast: after the addition, the
/// float's low bits are the number in 256ths. So one within 1/512 of the next integer gives that.
#[inline(always)]
pub(crate) fn whole(value: f32) -> usize {
    ((value + 32768.0).to_bits() >> 8 & 0x7fff) as usize
}

/// Rounds down, saturating at ±4,000,000. On baseline x86-64, `f32::floor` is a call and a cast
/// takes a dozen instructions.
#[inline]
pub fn floor(value: f32) -> i32 {
    /// Floats near this are one apart, so adding it leaves the nearest integer in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let value = clamp(value, -4e6, 4e6);
    let rounded = value + ROUNDER;
    rounded.to_bits() as i32 - ROUNDER.to_bits() as i32 - i32::from(rounded - ROUNDER > value)
}
