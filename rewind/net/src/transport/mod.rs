//! How datagrams travel between a client and a relay.
//!
//! A transport may lose, repeat and reorder datagrams, which hold at most
//! [`DATAGRAM_BYTES`](crate::limits::DATAGRAM_BYTES). It must never block, and it answers for who is
//! at the other end: the relay believes what it says.

#[cfg(feature = "server")]
mod cipher;
#[cfg(feature = "server")]
mod handshakes;
mod memory;
mod netcode;
#[cfg(feature = "server")]
mod socket;
mod udp;
#[cfg(feature = "server")]
mod udp_listener;

use std::time::Duration;

pub use memory::{Conditions, MemoryListener, MemoryNetwork, MemoryTransport};
use serde::{Deserialize, Serialize};
pub use udp::UdpTransport;
#[cfg(feature = "server")]
pub use udp_listener::{TicketOffice, UdpListener};

use crate::{PlayerId, RoomId};

/// A client's end.
pub trait Transport: Send {
    /// Begins a connection, in place of any earlier one. It is called again to reconnect. No
    /// datagram of one connection may ever arrive on another, since each counts its bytes anew.
    fn open(&mut self, now: Duration);

    /// Returns the next thing that happened, or `None` when there is no more for now.
    fn poll(&mut self, now: Duration) -> Option<TransportEvent>;

    /// Sends a datagram, or drops it if there is no connection yet.
    fn send(&mut self, datagram: &[u8]);

    /// Ends the connection.
    fn close(&mut self);

    /// Says that the match may be at another relay by now. A transport that can find out does so,
    /// and if it is, reports the connection as [lost](TransportEvent::Lost).
    fn suspect_move(&mut self) {}
}

/// What happened at a client's end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TransportEvent {
    /// A datagram arrived.
    Datagram(Vec<u8>),
    /// The connection failed for this cause, and another may succeed.
    Lost(String),
    /// No connection will ever succeed, for this cause.
    Refused(String),
}

/// A relay's end.
pub trait Listener {
    /// Returns the next thing that happened, or `None` when there is no more for now.
    fn poll(&mut self, now: Duration) -> Option<ListenerEvent>;

    /// Sends a datagram, or drops it if the connection is gone.
    fn send(&mut self, connection: ConnectionId, datagram: &[u8]);

    /// Ends a connection, if it still exists.
    fn close(&mut self, connection: ConnectionId);

    /// Sends whatever was held back to go in one batch. The relay calls it after each update.
    fn flush(&mut self) {}
}

/// What happened at a relay's end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ListenerEvent {
    /// Someone connected who has the right to this seat.
    Connected(ConnectionId, Pass),
    /// A datagram arrived.
    Datagram(ConnectionId, Vec<u8>),
    /// The other end is gone.
    Disconnected(ConnectionId),
}

/// Tells a listener's connections apart. It is never used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

/// The right to one seat in one room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pass {
    /// The room.
    pub room: RoomId,
    /// The seat.
    pub player: PlayerId,
    /// The room's epoch when a hall gave this pass, or 0 if no hall did.
    #[serde(default)]
    pub(crate) epoch: u32,
}

impl Pass {
    /// The right to be `player` in `room`.
    pub fn new(room: RoomId, player: PlayerId) -> Self {
        Self { room, player, epoch: 0 }
    }
}
