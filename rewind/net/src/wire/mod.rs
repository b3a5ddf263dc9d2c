//! What a client and a relay say to each other. `docs/wire-protocol.md` specifies it.

// Each end uses half of the protocol, and only the `server` feature brings the relay's half.
#![cfg_attr(not(feature = "server"), allow(dead_code))]

mod datagram;
mod link;
mod pieces;
mod reason;
mod record;
mod screen;
mod stream;
mod transfer;

pub(crate) use datagram::{Datagram, Hello};
pub(crate) use link::{Link, Timing};
pub use reason::Reason;
#[cfg(feature = "server")]
pub(crate) use record::Checkpoint;
pub(crate) use record::{Down, Entry, Tag, Up, Welcome};
pub(crate) use transfer::Assembly;

/// The version of the wire protocol. A relay refuses a client of any other.
pub const PROTOCOL_VERSION: u16 = 2;

fn encode(value: &impl serde::Serialize, prefix: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, prefix).expect("wire types encode into a growing buffer")
}

/// Decodes a value that must fill `bytes`.
fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8], what: &str) -> Result<T, Reason> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(Reason::malformed(what)),
    }
}
