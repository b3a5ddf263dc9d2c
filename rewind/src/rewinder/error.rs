//! Why a rewind was refused.

use std::time::Duration;

use retick::{Entity, WorldError};

use super::request::MIN_SPEED;
use crate::history::HistoryError;

/// Why a [`Rewinder`](crate::Rewinder) refused a call.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RewindError {
    /// A rewind is under way.
    #[error("a rewind is under way; stop it first")]
    Busy,
    /// No frame is older than the present.
    #[error("there is nothing to rewind to; call `record` after every step")]
    NothingRecorded,
    /// The speed is below 0.1 or is not finite.
    #[error("a rewind's speed must be finite and at least {MIN_SPEED}, and {0} is not")]
    Speed(f32),
    /// The range would run forwards.
    #[error("a rewind cannot run from {from_ago:?} ago to {to_ago:?} ago, which is later")]
    Range {
        /// Where it was to begin.
        from_ago: Duration,
        /// Where it was to end.
        to_ago: Duration,
    },
    /// A marker lists something that cannot be rewound.
    #[error("entity {entity} cannot be rewound in `{part}`: {cause}")]
    Part {
        /// The entity with the marker.
        entity: Entity,
        /// The part as the marker has it.
        part: String,
        /// What is wrong with it.
        cause: WorldError,
    },
    /// A frame could not be recorded or restored.
    #[error(transparent)]
    History(#[from] HistoryError),
}
