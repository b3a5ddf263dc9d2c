//! The handshakes under way, kept so that no two packets are sent under one key and nonce.
//!
//! A packet's nonce is its sequence number, and its key comes from the ticket. renetcode numbers
//! its answers to a handshake from a counter of the whole server, so a connection's own numbers
//! begin after those. It also takes a ticket again once its connection has ended, so here a ticket
//! begins only one handshake.

use std::{collections::BTreeMap, net::SocketAddr};

use super::{cipher::Cipher, netcode::MAC_BYTES};

pub(super) const TICKET_SECONDS: u64 = 30;
/// A client asks four times a second, for 5 s.
const MAX_ANSWERS: u32 = 64;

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

pub(super) struct Handshakes {
    /// A ticket from before this second may have been used with an earlier process.
    started_at: u64,
    /// Every unexpired ticket that was answered, and who brought it.
    tickets: BTreeMap<Request, SocketAddr>,
    /// The handshakes under way, with how many answers each has had.
    open: BTreeMap<SocketAddr, (Request, u32, Cipher)>,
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
            if self.open.get(&from).is_some_and(|(open, ..)| *open == request) {
                self.open.remove(&from);
            }
        }
    }

    pub(super) fn admits(&self, from: SocketAddr, request: Request) -> bool {
        match self.open.get(&from) {
            Some((open, answers, _)) => *open == request && *answers < MAX_ANSWERS,
            None => {
                request.expires_at >= self.started_at + TICKET_SECONDS
                    && !self.tickets.contains_key(&request)
            }
        }
    }

    /// Notes that a request has a valid ticket, with these keys.
    pub(super) fn begin(&mut self, from: SocketAddr, request: Request, cipher: Cipher) {
        self.tickets.insert(request, from);
        self.open.entry(from).or_insert((request, 0, cipher));
    }

    pub(super) fn answer(&mut self, to: SocketAddr, packet: &[u8]) {
        if let Some((_, answers, cipher)) = self.open.get_mut(&to) {
            *answers += 1;
            cipher.skip_past(packet);
        }
    }

    pub(super) fn finish(&mut self, from: SocketAddr) -> Option<Cipher> {
        self.open.remove(&from).map(|(.., cipher)| cipher)
    }
}
