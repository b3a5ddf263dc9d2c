//! GGRS 0.13's messages, with their fields.
//!
//! A [`Message`] keeps its fields private, but it can be serialised, so these types have the same
//! layout and a message is turned into one through its encoding.

use ggrs::{Frame, Message};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct Packet {
    /// Tells the sender's session from an earlier one at the same address.
    pub(crate) magic: u16,
    pub(crate) body: Body,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input {
        /// What the sender knows of each player.
        players: Vec<PlayerStatus>,
        disconnect_requested: bool,
        start_frame: Frame,
        ack_frame: Frame,
        bytes: Vec<u8>,
    },
    InputAck(Frame),
    QualityReport(i16, u128),
    QualityReply(u128),
    ChecksumReport {
        checksum: u128,
        frame: Frame,
    },
    KeepAlive,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PlayerStatus {
    pub(crate) disconnected: bool,
    pub(crate) last_frame: Frame,
}

fn convert<T: DeserializeOwned>(value: &impl Serialize) -> T {
    let converted = postcard::to_stdvec(value).and_then(|bytes| postcard::from_bytes(&bytes));
    converted.expect("a packet has the layout of a GGRS 0.13 message")
}

impl From<&Message> for Packet {
    fn from(message: &Message) -> Self {
        convert(message)
    }
}

impl From<Packet> for Message {
    fn from(packet: Packet) -> Self {
        convert(&packet)
    }
}
