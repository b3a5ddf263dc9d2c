//! What can go wrong.

use retick::{State, Tick, WorldError};
use retick_rewind::HistoryError;

use crate::coord::Coord;
use crate::revision::Revision;

/// Why a chunk failed to load.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "retick::Fault")]
#[non_exhaustive]
pub enum Fault {
    /// The provider gave an error. The chunk is asked for again.
    Unreadable,
    /// Its bytes are damaged, or are not those of this chunk.
    Corrupt,
    /// A later version of the game or of this crate wrote it.
    Newer,
    /// It is intact, but holds what this game cannot load, such as an unknown component.
    Incompatible,
}

/// Why a call was refused, or what went wrong in the background.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are explained by their variants' messages")]
pub enum StreamError {
    /// [`Streaming::install`](crate::Streaming::install) was not called on this world.
    #[error("the world is not streamed; call `Streaming::install` first")]
    NotInstalled,
    /// The world is served by another [`Streamer`](crate::Streamer).
    #[error("the world is served by another streamer")]
    OtherStreamer,
    /// A setting is out of range.
    #[error("{name} must be from {least} to {most}, and is {value}")]
    Setting { name: &'static str, value: u32, least: u32, most: u32 },
    /// A chunk could not be loaded. What is stored of it is left alone.
    #[error("chunk {chunk} failed to load: {cause}")]
    Chunk { chunk: Coord, fault: Fault, cause: String },
    /// A chunk is more than a save can hold. Its entities stay in the world, and it is tried again.
    #[error("chunk {chunk} cannot be stored, so it stays in memory: {cause}")]
    Unload { chunk: Coord, cause: String },
    /// The stored resident world, or a save, could not be loaded.
    #[error("the saved world cannot be opened: {cause}")]
    Open { cause: String },
    /// The world, or a save of it, does not go with the stored chunks.
    #[error("the world names revision {world} of its chunks, and the store is at revision {store}")]
    Revision { world: Revision, store: Revision },
    /// The world's state was made under other settings, as when a save is loaded past the streamer.
    #[error(
        "the world's {name} is {world}, and the game's is {game}; \
         set it in the first `Streaming::install`, and load saves with `Streamer::load`"
    )]
    OtherSettings { name: &'static str, world: u32, game: u32 },
    /// A commit was not written. All of it is still in memory, and it will be tried again.
    #[error("the commit of tick {tick} failed: {cause}")]
    Commit { tick: Tick, cause: String },
    /// A commit was asked for through a tick that the world has not reached.
    #[error("tick {tick} cannot be committed, since the world stands at tick {present}")]
    Future { tick: Tick, present: Tick },
    /// A chunk cannot be replaced while its entities are in the world.
    #[error("chunk {chunk} is loaded, so it cannot be replaced")]
    Loaded { chunk: Coord },
    /// The text is not a chunk of this game.
    #[error("the JSON cannot be imported: {cause}")]
    Json { cause: String },
    /// A thread for the I/O could not be started.
    #[error("cannot start a thread: {cause}")]
    Thread { cause: String },
    /// The world refused.
    #[error(transparent)]
    World(#[from] WorldError),
    /// The history refused.
    #[error(transparent)]
    History(#[from] HistoryError),
}

impl StreamError {
    pub(crate) fn chunk(chunk: Coord, fault: Fault, cause: impl ToString) -> Self {
        Self::Chunk { chunk, fault, cause: cause.to_string() }
    }

    pub(crate) fn open(cause: impl ToString) -> Self {
        Self::Open { cause: cause.to_string() }
    }

    #[cfg(feature = "json")]
    pub(crate) fn json(cause: impl ToString) -> Self {
        Self::Json { cause: cause.to_string() }
    }
}
