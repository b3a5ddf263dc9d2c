//! A token bucket, for rate limits and pacing.

use std::time::Duration;

/// Refills at a steady rate, up to a burst. It starts full.
#[derive(Debug)]
pub(crate) struct Allowance {
    per_second: u64,
    burst: Duration,
    /// When all that was spent so far will have been earned back.
    full_at: Duration,
}

impl Allowance {
    pub(crate) fn new(per_second: u64, burst: u64) -> Self {
        let per_second = per_second.max(1);
        Self { per_second, burst: time_to_earn(burst, per_second), full_at: Duration::ZERO }
    }

    /// Spends `amount` if that much is left.
    pub(crate) fn spend(&mut self, now: Duration, amount: usize) -> bool {
        let full_at = self.full_at.max(now) + time_to_earn(amount as u64, self.per_second);
        let affordable = full_at <= now + self.burst;
        if affordable {
            self.full_at = full_at;
        }
        affordable
    }

    #[cfg(feature = "server")]
    pub(crate) fn is_full(&self, now: Duration) -> bool {
        self.full_at <= now
    }
}

fn time_to_earn(amount: u64, per_second: u64) -> Duration {
    Duration::from_nanos(amount.saturating_mul(1_000_000_000) / per_second)
}
