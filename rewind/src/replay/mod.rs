//! Replays: one container for a game's inputs or for chosen parts of its state.
//!
//! `docs/replay-format.md` specifies the file.

mod bake;
mod block;
mod divergence;
mod error;
mod frames;
mod header;
mod log;
mod output;
mod player;
mod reader;
mod recorder;
mod simulation;
mod sink;
mod writer;

pub use divergence::Divergence;
pub use error::ReplayError;
pub use header::{ReplayHeader, ReplayKind};
pub use player::{Pace, Player, Viewer};
pub use reader::Replay;
pub use recorder::{Recorder, Recording, Stopped};
pub use writer::ReplayWriter;
