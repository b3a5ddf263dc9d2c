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
    /// A part of the answer to `Down::Offer`. Together the parts are a list of frames' records.
    Tail {
        bytes: Vec<u8>,
        is_last: bool,
    },
}

/// Authenticates a frame, and through the tag before it all the earlier ones.
pub(crate) type Tag = [u8; 8];

/// All that a relay needs to know of the frames before `tick`, in order to go on from there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub(crate) epoch: u32,
    pub(crate) tick: u64,
    /// The tag of the last sealed frame.
    pub(crate) previous: Tag,
    /// Each player who is in the game, and how many of that player's inputs are in frames.
    pub(crate) seats: Vec<(u32, u64)>,
}

/// The relay's answer to a greeting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub(crate) player: u32,
    pub(crate) spectator: bool,
    pub(crate) tick_rate: u32,
    pub(crate) checksum_every: u32,
    /// Counts all that the match has ever received from this seat.
    pub(crate) inputs: u64,
    /// Goes up each time that the match moves to another relay.
    pub(crate) epoch: u32,
    /// The tick whose frame is open.
    pub(crate) tick: u64,
    /// Set if the client's frames are not known to be the match's: the tick of the last move.
    pub(crate) forked_at: Option<u64>,
}

/// From the relay to a client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Down {
    Frame(Vec<Entry>),
    Welcome(Welcome),
    /// `tick` began at this reading of the relay's clock.
    Started {
        at_ms: u64,
        tick: u64,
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
    /// A frame of a match that can move. The tag is the record's last bytes.
    Sealed {
        checkpoint: Option<Checkpoint>,
        entries: Vec<Entry>,
        tag: Tag,
    },
    /// The match has just moved here. Asks for the client's tail of frames.
    Offer,
    /// The relay cannot tell whether the match is still its own. The client should ask a hall.
    Isolated,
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
