//! The host's clock.

use std::time::Duration;

const NANOS_PER_SECOND: u128 = 1_000_000_000;

/// Turns the real time between a host's frames into whole ticks. It is not part of the world.
///
/// ```
/// # use std::time::Duration;
/// let mut clock = retick::FixedStep::new(50);
/// assert_eq!(clock.advance(Duration::from_millis(50)), 2);
/// assert_eq!(clock.fraction(), 0.5);
/// ```
#[derive(Clone, Debug)]
pub struct FixedStep {
    rate: u32,
    limit: u32,
    /// The part of a tick that is left over, in billionths.
    remainder: u32,
}

impl FixedStep {
    /// A clock for `rate` ticks a second, which catches up at most 8 ticks in one frame.
    pub fn new(rate: u32) -> Self {
        Self { rate, limit: 8, remainder: 0 }
    }

    /// Sets the most ticks that one frame may ask for. Time beyond that is dropped, so that a slow
    /// frame slows the game and does not make the next frame slower still.
    #[must_use]
    pub fn with_limit(self, limit: u32) -> Self {
        Self { limit, ..self }
    }

    /// Lets `elapsed` pass, and returns how many ticks to step now.
    pub fn advance(&mut self, elapsed: Duration) -> u32 {
        let due = elapsed.as_nanos() * u128::from(self.rate) + u128::from(self.remainder);
        self.remainder = (due % NANOS_PER_SECOND) as u32;
        (due / NANOS_PER_SECOND).min(self.limit.into()) as u32
    }

    /// Where to draw between the last two ticks, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        (f64::from(self.remainder) / NANOS_PER_SECOND as f64) as f32
    }
}
