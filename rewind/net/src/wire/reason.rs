//! Why a connection ended.

use retick::printable;
use serde::{Deserialize, Serialize};

use crate::Digest;

/// Why a client is no longer in its match.
// The order of the variants is on the wire, and `Version` is first in every version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// The two ends speak different versions of the protocol.
    #[error("the relay speaks protocol version {relay}, and this client version {client}")]
    Version {
        /// The relay's version.
        relay: u16,
        /// The client's version.
        client: u16,
    },
    /// The client's rules are not the room's.
    #[error("the room plays under rules {room}, and this client under rules {client}")]
    Rules {
        /// The room's digest.
        room: Digest,
        /// The client's digest.
        client: Digest,
    },
    /// The room has ended, or the player's seat in it is gone.
    #[error("the relay has no such room, or no seat in it for this player")]
    NoSeat,
    /// The same player connected again.
    #[error("the same player connected from somewhere else")]
    Replaced,
    /// Something arrived that the protocol does not allow.
    #[error("the protocol was broken by {}", printable(.0))]
    Malformed(String),
    /// A limit was exceeded.
    #[error("a limit was exceeded: {}", printable(.0))]
    Limit(String),
    /// Nothing arrived from the client for too long.
    #[error("the relay heard nothing from this client for too long")]
    Silent,
    /// The client acknowledged none of what it was sent for too long.
    #[error("this client stopped reading what the relay sent")]
    NotReading,
    /// The client's simulation fell too far behind the match.
    #[error("this client's simulation fell too far behind the match")]
    Behind,
    /// Nobody supplied a snapshot with the agreed checksum.
    #[error("no player supplied a snapshot that matches the agreed checksum")]
    NoSnapshot,
    /// The client's checksum kept differing from the room's, in spite of recoveries.
    #[error("this client's state kept diverging from the other players'")]
    Diverged,
    /// The player chose to leave.
    #[error("the player left")]
    Left,
    /// The room was dismissed.
    #[error("the room was dismissed")]
    Dismissed,
    /// No player is left in the room to watch.
    #[error("all the players have left")]
    Deserted,
    /// The server is shutting down.
    #[error("the server is shutting down")]
    Shutdown,
    /// The relay could not be reached, or refused the ticket.
    #[error("the relay cannot be reached: {}", printable(.0))]
    Unreachable(String),
    /// The players' states differed and none had a majority. The match has no result, and nobody
    /// is to blame for that.
    #[error(
        "the match is void: the players' states differed by tick {tick}, and none had a majority"
    )]
    Void {
        /// The first compared tick that differed, counted from the match's start.
        tick: u64,
    },
    /// This client's game could not load the snapshots that it was sent.
    #[error("this client cannot load the match's state: {}", printable(.0))]
    Unloadable(String),
    /// The match is at another relay. A client follows it there by itself.
    #[error("the match is at another relay")]
    Moved,
}

impl Reason {
    pub(crate) fn malformed(what: &str) -> Self {
        Self::Malformed(what.to_owned())
    }

    /// Whether a new connection may do better, so that the client tries one by itself.
    pub(crate) fn is_transient(&self) -> bool {
        matches!(self, Self::Silent | Self::NotReading | Self::Moved)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{Refusal, RefusalKind};

    #[test]
    fn what_a_server_says_cannot_steer_a_terminal() {
        let text = "a\u{1b}[2J\nb".to_owned();
        let refusal = Refusal::new(RefusalKind::Other, text.clone());
        assert_eq!(refusal.to_string(), "a [2J b");
        assert!(Reason::Limit(text).to_string().ends_with("a [2J b"));
    }
}
