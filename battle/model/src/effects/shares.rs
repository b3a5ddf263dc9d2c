//! Keeping the share of health or mana while the full amount changes.

/// What is left of an amount, as a player sees it and exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Gauge {
    pub(super) left: i32,
    pub(super) full: i32,
    /// The exact share less the one that shows.
    pub(super) remainder: f64,
}

impl Gauge {
    fn shown(self) -> f64 {
        if self.full == 0 { 1.0 } else { f64::from(self.left) / f64::from(self.full) }
    }

    /// The same share of another full amount, rounded down but to no less than `least`. What the
    /// rounding takes or gives is remembered, so any round of changes ends where it began.
    pub(super) fn resized(self, full: i32, least: i32) -> Self {
        /// Far more than the error in a share, and far less than one point of any amount.
        const SLACK: f64 = 1e-12;
        if full == self.full {
            return self;
        }
        // One that has since been filled up owes nothing.
        let is_filled = self.left >= self.full && self.full > least;
        let share = if is_filled { 1.0 } else { self.shown() + self.remainder };
        let left = (((share + SLACK) * f64::from(full)) as i32).clamp(least, full.max(least));
        let resized = Self { left, full, remainder: 0.0 };
        let remainder = share - resized.shown();
        Self { remainder: if remainder.abs() > 2.0 * SLACK { remainder } else { 0.0 }, ..resized }
    }
}
