//! Time that runs both ways, for any game on the Retick engine.
//!
//! A [`History`] copies a world's columns into a ring arena, and brings any of its frames back.
//! What simulates again is generic over [`Game`], and a [`Session`] runs one in a host's main loop.

#![warn(missing_debug_implementations)]

mod corrections;
mod events;
mod game;
mod history;
mod input;
mod near;
mod observer;
mod peer;
mod replay;
mod rewinder;
mod rollback;
mod session;
mod trail;
mod verify;
mod worlds;

pub use crate::corrections::Correction;
pub use crate::events::{Delivery, Notice};
pub use crate::game::{Game, rules_of};
pub use crate::history::{History, HistoryError, HistoryStats};
pub use crate::input::{Action, Input, PlayerId};
pub use crate::near::{Near, View};
pub use crate::observer::Observer;
pub use crate::peer::{Peer, PeerConfig, PeerError};
pub use crate::replay::{
    Divergence, Pace, Player, Recorder, Recording, Replay, ReplayError, ReplayHeader, ReplayKind,
    ReplayWriter, Stopped, Viewer,
};
pub use crate::rewinder::{Easing, Phase, Rewind, RewindError, RewindEvent, Rewindable, Rewinder};
pub use crate::rollback::{
    Advance, DEFAULT_WINDOW, Rollback, RollbackError, RollbackStats, Settled, Smoother,
};
pub use crate::session::{
    Hooks, MatchClient, NextTick, PlayState, Session, SessionBuilder, SessionError,
};
pub use crate::trail::Trail;
pub use crate::verify::{FrameTime, Mismatch, Verifier, VerifyError};
pub use crate::worlds::Worlds;

/// What Retick's other crates use. It is not promised, and changes in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::events::Watches;
}
