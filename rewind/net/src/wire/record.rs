//! The records of the two ordered streams. The order of every enum's variants is on the wire.

use retick_rewind::{Action, Input, PlayerId};
use serde::{Deserialize, Serialize};

use super::{Reason, decode, encode};

/// From a client to the relay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Up {
    /// An input for the frame `tick`, or for the first one after it that is still open.
    Input {
        tick: u64,
        bytes: Vec<u8>,
    },
    /// The checksum of the state that the frames before `tick` lead to.
    Checksum {
        tick: u64,
        #[serde(with = "postcard::fixint::le")]
        checksum: u64,
    },
    /// Answers a `Down::Seek` that named a snapshot.
    Loaded {
        matches: bool,
    },
    Leave,
}

/// From the relay to a client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Down {
    Frame(Vec<Entry>),
    /// `inputs` counts all that the relay ever received from this seat.
    Welcome {
        player: u32,
        spectator: bool,
        tick_rate: u32,
        checksum_every: u32,
        inputs: u64,
    },
    /// Tick 0 began at this reading of the relay's clock.
    Started {
        at_ms: u64,
    },
    /// The frames go on from where the greeting said.
    Resume,
    /// The frames go on from `tick`, whose state comes as a snapshot with this checksum.
    /// `inputs` counts those of this seat that are in frames by now.
    Seek {
        tick: u64,
        #[serde(with = "postcard::fixint::le")]
        checksum: u64,
        inputs: u64,
    },
    /// Asks for a snapshot of `tick`, before the client can have passed it.
    Save {
        tick: u64,
    },
    Presence {
        player: u32,
        connected: bool,
    },
    Desync {
        tick: u64,
        player: u32,
    },
}

/// One thing that one player did in a frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Entry {
    /// `number` counts the player's inputs from 0, so that the sender can tell which this is.
    Play {
        player: u32,
        number: u64,
        bytes: Vec<u8>,
    },
    Enter {
        player: u32,
        name: String,
        data: Vec<u8>,
    },
    Join {
        player: u32,
        name: String,
        data: Vec<u8>,
    },
    Leave {
        player: u32,
    },
}

impl Up {
    pub(crate) fn encode(&self) -> Vec<u8> {
        encode(self, Vec::new())
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, Reason> {
        decode(bytes, "an unreadable record")
    }
}

// Most frames are empty and each is repeated for a round trip, so an empty one is an empty record.
impl Down {
    pub(crate) fn encode(&self) -> Vec<u8> {
        match self {
            Self::Frame(entries) if entries.is_empty() => Vec::new(),
            _ => encode(self, Vec::new()),
        }
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, Reason> {
        match bytes {
            [] => Ok(Self::Frame(Vec::new())),
            _ => decode(bytes, "an unreadable record"),
        }
    }
}

impl Entry {
    /// The entry as a game sees it. `None` if `decode` makes nothing of an input's bytes.
    pub(crate) fn into_input<I>(
        self,
        decode: impl FnOnce(Vec<u8>) -> Option<I>,
    ) -> Option<Input<I>> {
        let (player, action) = match self {
            Self::Play { player, bytes, .. } => (player, Action::Play(decode(bytes)?)),
            Self::Enter { player, name, data } => (player, Action::Enter { name, data }),
            Self::Join { player, name, data } => (player, Action::Join { name, data }),
            Self::Leave { player } => (player, Action::Leave),
        };
        Some(Input { player: PlayerId(player), action })
    }
}
