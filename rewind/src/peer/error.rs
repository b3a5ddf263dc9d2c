//! Why a peer refused a call.

use crate::input::PlayerId;

/// Why a [`Peer`](crate::Peer) refused a call. It is then as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PeerError {
    /// A number of the [`PeerConfig`](crate::PeerConfig) is out of range.
    #[error("`{name}` must be from {least} to {most}, not {value}")]
    #[allow(missing_docs, reason = "the fields are explained by the message")]
    Setting { name: &'static str, value: u32, least: u32, most: u32 },
    /// The bytes are not a whole packet, or say what no peer of this match could.
    #[error("the packet is damaged, or is not a peer's")]
    Damaged,
    /// The sender began with other rules, another state or another number of players.
    #[error("player {0} began with other rules, another state or another number of players")]
    OtherGame(PlayerId),
    /// The match has no such player.
    #[error("the match has no player {0}")]
    NoSuchPlayer(PlayerId),
    /// This peer has left, or another has dropped it.
    #[error("this peer is out of the match")]
    Out,
    /// The match is stalled, and too many inputs wait for it.
    #[error("{0} inputs are already waiting for the next tick")]
    Backlog(usize),
    /// The input's own encoding failed, or could not be read back.
    #[error("the input does not survive being encoded with postcard: {0}")]
    Encoding(String),
}
