//! Rollback between peers, over a transport of the game's own.

mod error;
mod ledger;
mod packet;
mod playing;
mod recording;

pub use error::PeerError;
pub use playing::{Peer, PeerConfig};
