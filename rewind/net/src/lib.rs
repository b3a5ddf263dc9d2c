//! Frame sync for any Retick game: several players share one simulation by sharing only its inputs.
//!
//! - A [`HallClient`] logs in and finds a room, over HTTP.
//! - A [`Client`] plays the room's match through a relay, in lockstep or with rollback.
//! - With the `server` feature, `server::Server` runs the hall and the relay, and `relay::Relay` is
//!   the relay alone, for a game to host over a [`transport`] of its own.
//! - `referee::Referee` follows matches for their operator, and reports their results.
//! - With the `cluster` feature, `server::HallServer` and `server::RelayServer` run on many machines.
//!
//! `docs/hosting.md` is the manual, and `docs/wire-protocol.md` specifies the protocol.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

pub mod api;
mod client;
#[cfg(feature = "server")]
mod hall;
mod hall_client;
mod http_client;
mod id;
pub mod limits;
#[cfg(feature = "server")]
pub mod referee;
#[cfg(feature = "server")]
pub mod relay;
#[cfg(feature = "server")]
mod secret;
#[cfg(feature = "server")]
pub mod server;
mod snapshot;
#[cfg(feature = "server")]
mod store;
pub mod text;
mod token_bucket;
pub mod transport;
mod wire;

pub use client::{
    Client, ClientConfig, ClientEvent, ClientState, ClientStats, MatchRecorder, MatchRefusal,
    SendError,
};
pub use hall_client::{HallClient, HallError, Pending};
pub use id::{Digest, RoomId, UserId};
use retick_rewind::PlayerId;
pub use wire::{PROTOCOL_VERSION, Reason};

/// A thread that panicked has left nothing half done behind any of this crate's locks.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
