//! What a failed verification tells.

use std::fmt;

use retick::{Difference, NanField, SaveError, StepError, Tick};

use crate::history::HistoryError;

/// Why a game failed verification.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    /// A tick gave another result when it was simulated again.
    #[error("{0}")]
    Mismatch(Box<Mismatch>),
    /// The state holds a NaN, whose bits differ between machines.
    #[error("the world holds a NaN at tick {}: {field}", .tick.0)]
    Nan {
        /// The first tick with a NaN.
        tick: Tick,
        /// Where it is.
        field: NanField,
    },
    /// A `#[retick(serde)]` field does not come back the same from its own encoding. A hash map
    /// does not, since each one has an order of its own.
    #[error(
        "at tick {}, {field} does not come back the same from a save; if it holds a hash map or \
         a hash set, replace that with `BTreeMap` or `BTreeSet`",
        .tick.0
    )]
    Unstable {
        /// The first tick at which it showed.
        tick: Tick,
        /// Where it is.
        field: String,
    },
    /// A step of the game failed.
    #[error(transparent)]
    Step(#[from] StepError),
    /// A frame could not be recorded or restored.
    #[error(transparent)]
    History(#[from] HistoryError),
    /// A tick differed, and the two states could not be compared.
    #[error("a tick came out differently, and the two states cannot be compared: {0}")]
    Compare(#[from] SaveError),
}

/// How two runs of one tick, from the same state and inputs, came apart.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub(super) tick: Tick,
    pub(super) system: Option<String>,
    pub(super) differences: Vec<Difference>,
}

impl Mismatch {
    /// The first tick whose state differed.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The first system whose output differed. It is `None` if the game does not implement
    /// [`Game::step_traced`](crate::Game::step_traced), or if the fault did not show again when
    /// the tick was run system by system.
    pub fn system(&self) -> Option<&str> {
        self.system.as_deref()
    }

    /// The first few differences at that tick, each with the first run's value and then the other.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {} came out differently when it was simulated again", self.tick.0)?;
        if let Some(system) = &self.system {
            write!(f, "; the first system whose output differed is `{system}`")?;
        }
        self.differences.iter().try_for_each(|found| write!(f, "\n  {found}"))
    }
}
