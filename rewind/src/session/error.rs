//! Why a session refused a call, or could not go on.

use retick::StepError;

use crate::history::HistoryError;
use crate::replay::{ReplayError, Stopped};
use crate::rewinder::RewindError;
use crate::rollback::RollbackError;

/// Why a [`Session`](crate::Session) refused a call, or could not go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SessionError {
    /// The world is being played backwards, and is a blend of two ticks.
    #[error("a rewind is under way; let it end, or stop it")]
    Rewinding,
    /// Only the replay may change the game.
    #[error("a replay is open; close it to play on")]
    Replaying,
    /// Only the match may change the game.
    #[error("one client cannot pause, rewind or edit a match: only its frames change the game")]
    InMatch,
    /// There is no replay to close.
    #[error("no replay is open")]
    NotReplaying,
    /// A recording has been started and not finished.
    #[error("a recording has been started; finish it first")]
    AlreadyRecording,
    /// There is no recording to finish.
    #[error("nothing is being recorded")]
    NotRecording,
    /// A state replay can only be watched, and can only be recorded from a local game.
    #[error("it is not a replay of inputs")]
    StateReplay,
    /// The session was built without a history.
    #[error("the session has no history to seek in; give it one with `SessionBuilder::history`")]
    NoHistory,
    /// The session was built without a rewinder.
    #[error("the session has no rewinder; give it one with `SessionBuilder::rewinder`")]
    NoRewinder,
    /// The speed is not finite.
    #[error("a game cannot be played at speed {0}")]
    Speed(f32),
    /// The match did not take an input.
    #[error(transparent)]
    NotSent(Box<dyn std::error::Error + Send + Sync>),
    /// The recording ended early. What was recorded until then still plays.
    #[error(transparent)]
    Stopped(#[from] Stopped),
    /// A step of a local game failed.
    #[error(transparent)]
    Step(#[from] StepError),
    /// A frame could not be recorded or restored.
    #[error(transparent)]
    History(#[from] HistoryError),
    /// A rewind was refused or failed.
    #[error(transparent)]
    Rewind(#[from] RewindError),
    /// A replay could not be written, opened or played.
    #[error(transparent)]
    Replay(#[from] ReplayError),
    /// A match could not be simulated.
    #[error(transparent)]
    Rollback(#[from] RollbackError),
}
