//! Keeps renetcode 2.0 from sending two packets under one key and nonce.
//!
//! A packet's nonce is its sequence number, and its key comes from the ticket. renetcode numbers
//! its answers to a handshake from a counter of the whole server, and the connection's packets from
//! 0, so the two meet. It also takes a ticket again once its connection has ended, and then numbers
//! from 0 again. So a connection withholds the packets whose numbers its handshake used, which
//! costs what losing them would, and a ticket begins only one handshake.

use std::{collections::BTreeMap, net::SocketAddr};

use super::netcode::{self, MAC_BYTES};

pub(super) const TICKET_SECONDS: u64 = 30;
/// A client asks four times a second, for 5 s.
const MAX_ANSWERS: usize = 64;

/// What a connection request shows in the clear. Both are authenticated with the ticket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Request {
    expires_at: u64,
    mac: [u8; MAC_BYTES],
}

impl Request {
    /// The prefix, the version and the protocol come before the expiry, and a nonce and 1,024
    /// private bytes, which end in the MAC, after it.
    const EXPIRY: usize = 1 + 13 + 8;
    const END: usize = Self::EXPIRY + 8 + 24 + 1024;

    pub(super) fn read(datagram: &[u8]) -> Option<Self> {
        let request = datagram.get(..Self::END).filter(|request| request[0] & 0xf == 0)?;
        let expires_at = u64::from_le_bytes(*request[Self::EXPIRY..].first_chunk()?);
        Some(Self { expires_at, mac: *request.last_chunk()? })
    }
}

#[derive(Debug)]
pub(super) struct Handshakes {
    /// A ticket from before this second may have been used with an earlier process.
    started_at: u64,
    /// Every unexpired ticket that was answered, and who brought it.
    tickets: BTreeMap<Request, SocketAddr>,
    /// The handshakes under way, with the sequence numbers of their answers.
    open: BTreeMap<SocketAddr, (Request, Vec<u64>)>,
}

impl Handshakes {
    pub(super) fn new(now: u64) -> Self {
        Self { started_at: now, tickets: BTreeMap::new(), open: BTreeMap::new() }
    }

    /// Forgets a ticket at the same second as renetcode forgets its handshake.
    pub(super) fn expire(&mut self, now: u64) {
        self.started_at = self.started_at.min(now);
        while let Some(oldest) = self.tickets.first_entry().filter(|e| e.key().expires_at < now) {
            let (request, from) = oldest.remove_entry();
            if self.open.get(&from).is_some_and(|(open, _)| *open == request) {
                self.open.remove(&from);
            }
        }
    }

    pub(super) fn admits(&self, from: SocketAddr, request: Request) -> bool {
        match self.open.get(&from) {
            Some((open, answers)) => *open == request && answers.len() < MAX_ANSWERS,
            None => {
                request.expires_at >= self.started_at + TICKET_SECONDS
                    && !self.tickets.contains_key(&request)
            }
        }
    }

    /// Notes an answer to `request`, or with none to a later step of the handshake.
    pub(super) fn answer(&mut self, to: SocketAddr, request: Option<Request>, packet: &[u8]) {
        if let Some(request) = request {
            self.tickets.insert(request, to);
            self.open.entry(to).or_insert((request, Vec::new()));
        }
        if let Some((_, answers)) = self.open.get_mut(&to) {
            answers.extend(netcode::sequence(packet));
        }
    }

    /// Ends a handshake, and returns the sequence numbers that its connection must not use.
    pub(super) fn finish(&mut self, from: SocketAddr) -> Vec<u64> {
        self.open.remove(&from).map(|(_, answers)| answers).unwrap_or_default()
    }
}
