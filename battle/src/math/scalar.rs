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

/// Rounds down, saturating. Baseline x86-64 has no such instruction, so `f32::floor` is a call.
#[inline]
pub(crate) fn floor(value: f32) -> i32 {
    let toward_zero = value as i32;
    toward_zero.saturating_sub(i32::from(value < toward_zero as f32))
}
