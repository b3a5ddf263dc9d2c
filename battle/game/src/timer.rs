//! The real time between a host's frames.

use std::time::{Duration, Instant};

pub(crate) struct FrameTimer(Instant);

impl FrameTimer {
    pub(crate) fn start() -> Self {
        Self(Instant::now())
    }

    /// The time since the last lap. Laps add up exactly, which a match's clock relies on.
    pub(crate) fn lap(&mut self) -> Duration {
        let before = std::mem::replace(&mut self.0, Instant::now());
        self.0 - before
    }
}
