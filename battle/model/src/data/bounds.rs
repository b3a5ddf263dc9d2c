//! The ranges that numbers in tables must lie in.

use std::fmt::{Display, LowerExp};

use super::limits;

/// The least and the most that a number may be.
#[derive(Clone, Copy)]
pub(crate) struct Bounds(pub(crate) f64, pub(crate) f64);

const MOST: f64 = limits::AMOUNT as f64;

pub(crate) const AMOUNT: Bounds = Bounds(0.0, MOST);
pub(crate) const SIGNED_AMOUNT: Bounds = Bounds(-MOST, MOST);
pub(crate) const COUNT: Bounds = Bounds(1.0, MOST);
pub(crate) const SHARE: Bounds = Bounds(0.0, 1.0);
pub(crate) const FACTOR: Bounds = Bounds(0.0, 1000.0);
pub(crate) const LENGTH: Bounds = Bounds(0.0, limits::LENGTH as f64);
pub(crate) const OFFSET: Bounds = Bounds(-limits::LENGTH as f64, limits::LENGTH as f64);
/// A size or a speed with which nothing would ever happen if it were 0.
pub(crate) const EXTENT: Bounds = Bounds(0.01, limits::LENGTH as f64);
pub(crate) const SECONDS: Bounds = Bounds(0.0, limits::SECONDS as f64);
pub(crate) const SPAN: Bounds = Bounds(0.01, limits::SECONDS as f64);
pub(crate) const ACTION_SECONDS: Bounds = Bounds(0.0, limits::ACTION_SECONDS as f64);

impl Bounds {
    /// Says what is wrong with a number that lies outside.
    pub(crate) fn admit(self, number: f64) -> Result<(), String> {
        if (self.0..=self.1).contains(&number) { Ok(()) } else { Err(self.refusal(number)) }
    }

    /// As [`admit`](Self::admit), with the ends rounded as the number was.
    pub(crate) fn admit_f32(self, number: f32) -> Result<(), String> {
        let is_within = (self.0 as f32..=self.1 as f32).contains(&number);
        if is_within { Ok(()) } else { Err(self.refusal(number)) }
    }

    fn refusal(self, number: impl Into<f64> + Copy + Display + LowerExp) -> String {
        let (Self(least, most), size) = (self, number.into());
        let shown = if size.abs() < 1e15 { number.to_string() } else { format!("{number:e}") };
        let mut message = format!("{shown} is out of range; it must be from {least} to {most}");
        if most == 1.0 && (1.0..=100.0).contains(&size) {
            message += &format!(" (for a percentage, write {number}%)");
        }
        message
    }
}
