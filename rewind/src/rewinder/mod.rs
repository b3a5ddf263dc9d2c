//! Backwards playback, of the whole world or of chosen entities.

mod chosen;
mod error;
mod frames;
mod marker;
mod playback;
mod request;

pub use error::RewindError;
pub use marker::Rewindable;
pub use playback::{Phase, RewindEvent, Rewinder};
pub use request::{Easing, Rewind};
