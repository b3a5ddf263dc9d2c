//! Points in time that are finer than a tick.

use std::fmt;

/// A tick and a position within it, which order every change and every event.
///
/// A system's position is its place in the declared order, so a moment does not depend on when a
/// thread got to it. It follows from the tick, so there is no separate clock to restore or to wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment(pub(crate) u64);

impl Moment {
    const POSITION_BITS: u32 = 16;
    /// The last tick that a world can reach: 148,000 years away at 60 ticks a second.
    pub(crate) const LAST_TICK: u64 = u64::MAX >> Self::POSITION_BITS;

    /// Earlier than anything that happens in `tick`, and later than all in the tick before.
    pub(crate) const fn opening(tick: u64) -> Self {
        Self(tick << Self::POSITION_BITS)
    }

    /// When the host edits a world that is about to step `tick`.
    pub(crate) const fn before(tick: u64) -> Self {
        Self(Self::opening(tick).0 + 1)
    }

    /// When the system or the end of a stage at `position` runs.
    pub(crate) const fn within(tick: u64, position: u16) -> Self {
        Self(Self::opening(tick).0 + 2 + position as u64)
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tick = self.0 >> Self::POSITION_BITS;
        write!(f, "tick {tick}, position {}", self.0 - Self::opening(tick).0)
    }
}
