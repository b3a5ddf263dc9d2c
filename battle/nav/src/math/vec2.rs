//! A point or a direction on the map.

use std::f32::consts::TAU;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use retick::State;
use serde::{Deserialize, Serialize};

/// A point or a direction, in map cells. Serde writes it as `[x, y]`.
#[derive(
    State,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Serialize,
    Deserialize,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[retick(name = "battle::Vec2")]
#[serde(from = "[f32; 2]", into = "[f32; 2]")]
#[repr(C)]
pub struct Vec2 {
    /// Grows to the right.
    pub x: f32,
    /// Grows downward.
    pub y: f32,
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0);
    /// One cell to the right.
    pub const X: Self = Self::new(1.0, 0.0);
    /// One cell down.
    pub const Y: Self = Self::new(0.0, 1.0);

    /// The vector with these coordinates.
    #[inline]
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// The vector with both coordinates equal to `value`.
    #[inline]
    pub const fn splat(value: f32) -> Self {
        Self::new(value, value)
    }

    /// The unit vector at `radians` from +x, turning toward +y.
    pub fn from_angle(radians: f32) -> Self {
        let (y, x) = libm::sincosf(radians);
        Self { x, y }
    }

    /// The angle from +x, from -π to π.
    pub fn angle(self) -> f32 {
        libm::atan2f(self.y, self.x)
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    /// The cross product: positive when `other` lies on the side of [`perp`](Self::perp).
    #[inline]
    pub fn cross(self, other: Self) -> f32 {
        self.x * other.y - self.y * other.x
    }

    /// This vector after a quarter turn from +x toward +y.
    #[inline]
    pub fn perp(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// The square of the length.
    #[inline]
    pub fn length_squared(self) -> f32 {
        self.dot(self)
    }

    /// The length.
    #[inline]
    pub fn length(self) -> f32 {
        self.length_squared().sqrt()
    }

    /// The square of the distance to `other`.
    #[inline]
    pub fn distance_squared(self, other: Self) -> f32 {
        (other - self).length_squared()
    }

    /// The distance to `other`.
    #[inline]
    pub fn distance(self, other: Self) -> f32 {
        (other - self).length()
    }

    /// The unit vector in this direction, or `fallback` if the length is zero or not finite.
    #[inline]
    pub fn normalize_or(self, fallback: Self) -> Self {
        let length = self.length();
        if length > 1e-15 && length.is_finite() { self / length } else { fallback }
    }

    /// The unit vector in this direction, or zero if there is none.
    #[inline]
    pub fn normalize_or_zero(self) -> Self {
        self.normalize_or(Self::ZERO)
    }

    /// This vector, shortened to `limit` if it is longer.
    #[inline]
    pub fn clamp_length(self, limit: f32) -> Self {
        let squared = self.length_squared();
        if squared > limit * limit { self * (limit / squared.sqrt()) } else { self }
    }

    /// Whether this point is in a box or on its edge.
    #[inline]
    pub(crate) fn is_in_box(self, [low, high]: [Self; 2]) -> bool {
        (low.x <= self.x) & (self.x <= high.x) & (low.y <= self.y) & (self.y <= high.y)
    }

    /// The point `fraction` of the way to `other`.
    #[inline]
    pub fn lerp(self, other: Self, fraction: f32) -> Self {
        self + (other - self) * fraction
    }

    /// Turns this vector by the angle of the unit vector `facing`.
    #[inline]
    pub fn rotate(self, facing: Self) -> Self {
        facing * self.x + facing.perp() * self.y
    }

    /// This vector as seen by one who looks along the unit vector `facing`: x is ahead.
    #[inline]
    pub fn unrotate(self, facing: Self) -> Self {
        Self::new(facing.dot(self), facing.cross(self))
    }

    /// Whether neither coordinate is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }

    /// `[x, y]`.
    #[inline]
    pub const fn to_array(self) -> [f32; 2] {
        [self.x, self.y]
    }
}

/// The unit vector at `turn` / 65,536 of a full turn from +x. The four axes are exact.
pub fn direction_from_u16(turn: u16) -> Vec2 {
    let Vec2 { x, y } = Vec2::from_angle(f32::from(turn % 0x4000) * (TAU / 65536.0));
    match turn / 0x4000 {
        0 => Vec2::new(x, y),
        1 => Vec2::new(0.0 - y, x),
        2 => Vec2::new(0.0 - x, 0.0 - y),
        _ => Vec2::new(y, 0.0 - x),
    }
}

/// The angle of `direction`, to the nearest 1/65,536 of a turn.
pub fn direction_to_u16(direction: Vec2) -> u16 {
    super::floor(direction.angle() * (65536.0 / TAU) + 0.5) as u16
}

impl From<[f32; 2]> for Vec2 {
    #[inline]
    fn from([x, y]: [f32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Vec2> for [f32; 2] {
    #[inline]
    fn from(vector: Vec2) -> Self {
        vector.to_array()
    }
}

impl Add for Vec2 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vec2 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Vec2 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Div<f32> for Vec2 {
    type Output = Self;
    #[inline]
    fn div(self, divisor: f32) -> Self {
        Self::new(self.x / divisor, self.y / divisor)
    }
}

impl Neg for Vec2 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl AddAssign for Vec2 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec2 {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl MulAssign<f32> for Vec2 {
    #[inline]
    fn mul_assign(&mut self, factor: f32) {
        *self = *self * factor;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_quantised_direction_survives_a_round_trip() {
        for turn in 0..=u16::MAX {
            assert_eq!(direction_to_u16(direction_from_u16(turn)), turn);
        }
        assert_eq!(direction_from_u16(0x4000), Vec2::Y);
        assert_eq!(direction_from_u16(0x8000), -Vec2::X);
    }

    #[test]
    fn a_vector_with_no_direction_normalises_to_the_fallback() {
        for vector in [Vec2::ZERO, Vec2::splat(f32::NAN), Vec2::splat(f32::MAX)] {
            assert_eq!(vector.normalize_or(Vec2::Y), Vec2::Y);
        }
        assert_eq!(Vec2::new(3.0, 4.0).normalize_or_zero(), Vec2::new(0.6, 0.8));
    }

    #[test]
    fn unrotate_undoes_rotate() {
        let turned = Vec2::new(2.0, 1.0).rotate(Vec2::Y);
        assert_eq!(turned, Vec2::new(-1.0, 2.0));
        assert_eq!(turned.unrotate(Vec2::Y), Vec2::new(2.0, 1.0));
    }
}
