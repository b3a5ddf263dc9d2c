//! The socket that GGRS is given, which shows a session its traffic.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ggrs::{Frame, Message, NULL_FRAME, NonBlockingSocket, PlayerHandle};

use crate::wire::{Body, Packet};

/// How many checksums are kept, of ours and of each peer's, while they wait to be compared.
pub(crate) const CHECKSUMS_KEPT: usize = 32;

/// Another machine in the session.
pub(crate) struct Peer<A> {
    pub(crate) address: A,
    /// The last frame of its inputs that GGRS has taken.
    pub(crate) received: Frame,
    /// Whether it is being dropped, or has been. GGRS then hears nothing more from it.
    pub(crate) is_muted: bool,
    /// The checksums that it has sent, if the session compares them and GGRS does not.
    pub(crate) checksums: BTreeMap<Frame, u128>,
    our_magic: u16,
    their_magic: u16,
}

pub(crate) struct Traffic<A> {
    pub(crate) peers: Vec<Peer<A>>,
    /// The players whom other peers have dropped, each with the earliest last frame reported.
    pub(crate) dropped: BTreeMap<PlayerHandle, Frame>,
    /// Whether the handshakes are over, which fixes each peer's magic number.
    pub(crate) is_running: bool,
    keeps_checksums: bool,
    outbox: Vec<(A, Message)>,
    inbox: Vec<(A, Message)>,
}

impl<A: Clone + PartialEq> Traffic<A> {
    pub(crate) fn peer(&mut self, address: &A) -> Option<&mut Peer<A>> {
        self.peers.iter_mut().find(|peer| peer.address == *address)
    }

    pub(crate) fn send_checksum(&mut self, to: &A, frame: Frame, checksum: u128) {
        if let Some(peer) = self.peer(to).filter(|peer| !peer.is_muted) {
            let packet =
                Packet { magic: peer.our_magic, body: Body::ChecksumReport { checksum, frame } };
            self.outbox.push((to.clone(), packet.into()));
        }
    }

    /// Notes a message from GGRS, and says whether to send it.
    fn outgoing(&mut self, to: &A, message: &Message) -> bool {
        let (Some(peer), Packet { magic, body }) = (self.peer(to), message.into()) else {
            return true;
        };
        peer.our_magic = magic;
        match body {
            Body::InputAck(frame) => peer.received = peer.received.max(frame),
            // No frame can be played before every handshake is over, so it is answered here.
            Body::SyncRequest(number) if peer.is_muted => {
                self.inbox
                    .push((to.clone(), Packet { magic, body: Body::SyncReply(number) }.into()));
                return false;
            }
            _ => {}
        }
        true
    }

    /// Notes a message from outside, and returns what GGRS is to hear of it.
    fn incoming(&mut self, from: &A, message: &Message) -> Option<Message> {
        let (mut packet, is_running, keeps_checksums) =
            (Packet::from(message), self.is_running, self.keeps_checksums);
        let peer = self.peer(from).filter(|peer| !peer.is_muted)?;
        if is_running && packet.magic != peer.their_magic {
            return None;
        }
        match &mut packet.body {
            Body::SyncReply(_) => peer.their_magic = packet.magic,
            &mut Body::ChecksumReport { checksum, frame } if keeps_checksums => {
                peer.checksums.insert(frame, checksum);
                if peer.checksums.len() > CHECKSUMS_KEPT {
                    peer.checksums.pop_first();
                }
                return None;
            }
            // GGRS would drop these players at once, whether or not it can.
            Body::Input { players, .. } => {
                for (handle, status) in players.iter_mut().enumerate() {
                    if std::mem::take(&mut status.disconnected) {
                        let earliest = self.dropped.entry(handle).or_insert(status.last_frame);
                        *earliest = status.last_frame.min(*earliest);
                    }
                }
            }
            _ => {}
        }
        Some(packet.into())
    }
}

/// The traffic, as the session and its socket share it.
#[derive(Clone)]
pub(crate) struct SharedTraffic<A>(Arc<Mutex<Traffic<A>>>);

impl<A> SharedTraffic<A> {
    pub(crate) fn new(addresses: impl Iterator<Item = A>, keeps_checksums: bool) -> Self {
        let peer = |address| Peer {
            address,
            received: NULL_FRAME,
            is_muted: false,
            checksums: BTreeMap::new(),
            our_magic: 0,
            their_magic: 0,
        };
        Self(Arc::new(Mutex::new(Traffic {
            peers: addresses.map(peer).collect(),
            dropped: BTreeMap::new(),
            is_running: false,
            keeps_checksums,
            outbox: Vec::new(),
            inbox: Vec::new(),
        })))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Traffic<A>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct Tap<A, S> {
    pub(crate) socket: S,
    pub(crate) traffic: SharedTraffic<A>,
}

impl<A: Clone + Eq + Hash + Send + Sync, S: NonBlockingSocket<A>> NonBlockingSocket<A>
    for Tap<A, S>
{
    fn send_to(&mut self, message: &Message, to: &A) {
        if self.traffic.lock().outgoing(to, message) {
            self.socket.send_to(message, to);
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(A, Message)> {
        let mut traffic = self.traffic.lock();
        traffic.outbox.drain(..).for_each(|(to, message)| self.socket.send_to(&message, &to));
        let mut heard = std::mem::take(&mut traffic.inbox);
        for (from, message) in self.socket.receive_all_messages() {
            heard.extend(traffic.incoming(&from, &message).map(|message| (from, message)));
        }
        heard
    }
}
