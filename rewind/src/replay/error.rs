//! What can go wrong with a replay.

use retick::{Checksum, SaveError, StepError, Tick};

use crate::history::HistoryError;

/// Why a replay could not be written, opened or played.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file does not begin as a replay does.
    #[error("not a Retick replay")]
    NotAReplay,
    /// The file is of a format that this build does not know.
    #[error("the replay has format version {found}, and this build reads version {supported}")]
    Version {
        /// The file's version.
        found: u32,
        /// The version that this build reads.
        supported: u32,
    },
    /// The file ends before there is anything to play.
    #[error("the replay is cut short before its first state")]
    Truncated,
    /// A block is damaged or out of place.
    #[error("the replay is corrupt at byte {offset}: {cause}")]
    Corrupt {
        /// Where the block starts.
        offset: u64,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// A state is not of the tick under which the file has it.
    #[error("the replay's state for tick {} is of tick {}", .filed.0, .found.0)]
    Misfiled {
        /// The tick that the file gives.
        filed: Tick,
        /// The tick of the state.
        found: Tick,
    },
    /// Something is past one of the format's limits.
    #[error("{what} is too large for a replay: {size}, where the limit is {limit}")]
    TooLarge {
        /// What is too large, and in which unit.
        what: &'static str,
        /// Its size.
        size: u64,
        /// The most that is allowed.
        limit: u64,
    },
    /// There is no memory for a block.
    #[error("not enough memory for a block of {0} bytes of the replay")]
    OutOfMemory(usize),
    /// The tick is not one that the replay holds, or not one that can be written now.
    #[error("tick {} is out of range: it must be from {} to {}", .tick.0, .first.0, .last.0)]
    OutOfRange {
        /// The tick asked for.
        tick: Tick,
        /// The first tick that would do.
        first: Tick,
        /// The last tick that would do.
        last: Tick,
    },
    /// The game's rules are not those of the recording. Each entry names one difference.
    #[error("the replay was recorded under other rules: {}", .0.join("; "))]
    RulesDiffer(Vec<String>),
    /// The simulation did not reach the recorded state.
    #[error(
        "the replay went out of sync by tick {}: its checksum is {recorded}, and the world's {found}",
        .tick.0
    )]
    Desync {
        /// The first tick at which a checksum differed.
        tick: Tick,
        /// The checksum in the file.
        recorded: Checksum,
        /// The checksum of the simulated world.
        found: Checksum,
    },
    /// A replay is baked into a state replay, and the recording asks for inputs.
    #[error("a replay can only be baked with a recording of state")]
    NotState,
    /// A speed must be a finite number.
    #[error("a replay cannot be played at speed {0}")]
    Speed(f32),
    /// An input could not be serialized.
    #[error("an input cannot be recorded: {0}")]
    Input(String),
    /// A state could not be saved or loaded.
    #[error(transparent)]
    Save(#[from] SaveError),
    /// A step of the game failed.
    #[error(transparent)]
    Step(#[from] StepError),
    /// A frame could not be recorded or restored.
    #[error(transparent)]
    History(#[from] HistoryError),
}

/// Refuses a size past its limit.
pub(super) fn within(what: &'static str, size: usize, limit: usize) -> Result<(), ReplayError> {
    if size > limit {
        return Err(ReplayError::TooLarge { what, size: size as u64, limit: limit as u64 });
    }
    Ok(())
}

/// Refuses a tick outside `first..=last`.
pub(super) fn in_range(tick: Tick, first: Tick, last: Tick) -> Result<(), ReplayError> {
    if tick < first || tick > last {
        return Err(ReplayError::OutOfRange { tick, first, last });
    }
    Ok(())
}
