//! What to rewind, how far and how.

use std::time::Duration;

pub(super) const MIN_SPEED: f32 = 0.1;

/// How playback moves from one recorded frame to the next, and how its progress is reported.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Easing {
    /// Slow at both ends.
    #[default]
    InOut,
    /// At an even pace.
    Linear,
    /// A curve of your own, from 0 at 0 to 1 at 1. What it returns is clamped to that range.
    Custom(fn(f32) -> f32),
}

impl Easing {
    pub(super) fn apply(self, share: f32) -> f32 {
        let eased = match self {
            Self::InOut => share * share * (3.0 - 2.0 * share),
            Self::Linear => share,
            Self::Custom(curve) => curve(share),
        };
        if eased.is_nan() { share } else { eased.clamp(0.0, 1.0) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    World,
    Marked { group: Option<u32> },
}

/// One rewind, for [`Rewinder::start`](crate::Rewinder::start). Unless told otherwise it covers
/// the whole span, at speed 1, easing in and out.
#[derive(Clone, Debug)]
pub struct Rewind {
    pub(super) scope: Scope,
    pub(super) speed: f32,
    pub(super) from_ago: Duration,
    pub(super) to_ago: Duration,
    pub(super) easing: Easing,
}

impl Rewind {
    /// The whole world: the dead return, and what was born later is gone.
    pub fn world() -> Self {
        Self {
            scope: Scope::World,
            speed: 1.0,
            from_ago: Duration::ZERO,
            to_ago: Duration::MAX,
            easing: Easing::default(),
        }
    }

    /// Every enabled entity with a [`Rewindable`](crate::Rewindable), in the parts that it lists.
    pub fn marked() -> Self {
        Self { scope: Scope::Marked { group: None }, ..Self::world() }
    }

    /// As [`marked`](Self::marked), for one group.
    pub fn group(group: u32) -> Self {
        Self { scope: Scope::Marked { group: Some(group) }, ..Self::world() }
    }

    /// Sets how much game time goes back in a second of the host's time. It is at least 0.1.
    #[must_use]
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Goes back by this much game time, or as far as the frames reach.
    #[must_use]
    pub fn back(self, to_ago: Duration) -> Self {
        self.range(Duration::ZERO, to_ago)
    }

    /// Jumps back by `from_ago` of game time, and plays from there to `to_ago`.
    #[must_use]
    pub fn range(self, from_ago: Duration, to_ago: Duration) -> Self {
        Self { from_ago, to_ago, ..self }
    }

    pub(crate) fn is_of_world(&self) -> bool {
        self.scope == Scope::World
    }

    /// Sets the curve.
    #[must_use]
    pub fn easing(self, easing: Easing) -> Self {
        Self { easing, ..self }
    }
}
