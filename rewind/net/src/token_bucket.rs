//! A token bucket, for rate limits and pacing.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Refills at a steady rate, up to a burst. It starts full.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct TokenBucket {
    per_second: u64,
    burst: Duration,
    /// When all that was spent so far will have been earned back.
    full_at: Duration,
}

impl TokenBucket {
    pub(crate) fn new(per_second: u64, burst: u64) -> Self {
        let per_second = per_second.max(1);
        Self { per_second, burst: time_to_earn(burst, per_second), full_at: Duration::ZERO }
    }

    /// Spends `amount` if that much is left.
    pub(crate) fn spend(&mut self, now: Duration, amount: usize) -> bool {
        let affordable = self.affords(now, amount);
        if affordable {
            self.charge(now, amount);
        }
        affordable
    }

    pub(crate) fn affords(&self, now: Duration, amount: usize) -> bool {
        self.full_after(now, amount) <= now + self.burst
    }

    /// Spends `amount`, even into debt.
    pub(crate) fn charge(&mut self, now: Duration, amount: usize) {
        self.full_at = self.full_after(now, amount);
    }

    fn full_after(&self, now: Duration, amount: usize) -> Duration {
        self.full_at.max(now) + time_to_earn(amount as u64, self.per_second)
    }

    #[cfg(feature = "server")]
    pub(crate) fn is_full(&self, now: Duration) -> bool {
        self.full_at <= now
    }
}

fn time_to_earn(amount: u64, per_second: u64) -> Duration {
    Duration::from_nanos(amount.saturating_mul(1_000_000_000) / per_second)
}
