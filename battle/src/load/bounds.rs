//! The ranges that numbers in tables and scenarios must lie in.

use super::names::Mistake;
use crate::data::limits;

#[derive(Clone, Copy)]
pub(super) struct Bounds(pub(super) f64, pub(super) f64);

/// Keeps a sum of two amounts within an `i32`.
const MOST: f64 = 1_000_000_000.0;

pub(super) const AMOUNT: Bounds = Bounds(0.0, MOST);
pub(super) const SIGNED_AMOUNT: Bounds = Bounds(-MOST, MOST);
pub(super) const COUNT: Bounds = Bounds(1.0, MOST);
pub(super) const SHARE: Bounds = Bounds(0.0, 1.0);
pub(super) const FACTOR: Bounds = Bounds(0.0, 1000.0);
pub(super) const LENGTH: Bounds = Bounds(0.0, limits::LENGTH as f64);
pub(super) const OFFSET: Bounds = Bounds(-limits::LENGTH as f64, limits::LENGTH as f64);
/// A size or a speed with which nothing would ever happen if it were 0.
pub(super) const EXTENT: Bounds = Bounds(0.01, limits::LENGTH as f64);
pub(super) const SECONDS: Bounds = Bounds(0.0, limits::SECONDS as f64);
pub(super) const SPAN: Bounds = Bounds(0.01, limits::SECONDS as f64);
pub(super) const ACTION_SECONDS: Bounds = Bounds(0.0, limits::ACTION_SECONDS as f64);

impl Bounds {
    pub(super) fn check(self, number: f64) -> Result<f64, Mistake> {
        let Self(least, most) = self;
        if (least..=most).contains(&number) {
            return Ok(number);
        }
        let shown = if number.abs() < 1e15 { number.to_string() } else { format!("{number:e}") };
        let mut message = format!("{shown} is out of range; it must be from {least} to {most}");
        if most == 1.0 && (1.0..=100.0).contains(&number) {
            message += &format!(" (for a percentage, write {number}%)");
        }
        Err(message.into())
    }
}
