//! A game's main loop, for a local game, a replay or a match.

mod error;
mod hooks;
mod joining;
mod playing;
mod presentation;
mod recording;
mod seeking;
mod source;
mod state;
mod timeline;

pub use error::SessionError;
pub use hooks::{Hooks, NextTick};
pub use playing::PlayState;
pub use source::MatchClient;
pub use state::{Session, SessionBuilder};
