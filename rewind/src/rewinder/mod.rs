//! Backwards playback, of the whole world or of chosen entities.

mod chosen;
mod frames;
mod marker;
mod playback;
mod request;

pub use marker::Rewindable;
pub use playback::{Phase, RewindError, RewindEvent, Rewinder};
pub use request::{Easing, Rewind};
