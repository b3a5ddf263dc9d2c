//! The relay's side of a netcode connection, once its handshake is over.
//!
//! renetcode would search all connections for each packet, and its cipher takes four times as long
//! over a short one. The packets are the same, and clients read them with renetcode.

use orion::hazardous::aead::{
    chacha20poly1305::{self, Nonce, SecretKey},
    xchacha20poly1305,
};

use super::netcode::{self, MAC_BYTES};

const VERSION: &[u8; 13] = b"NETCODE 1.02\0";
/// The same in every version of the protocol: netcode would refuse another silently, whereas the
/// relay refuses a greeting of another version with a reason.
pub(super) const PROTOCOL: u64 = u64::from_le_bytes(*b"retick\0\0");

pub(super) const KEEP_ALIVE: u8 = 4;
pub(super) const PAYLOAD: u8 = 5;
pub(super) const DISCONNECT: u8 = 6;

pub(super) struct Cipher {
    receive_key: SecretKey,
    send_key: SecretKey,
    /// The number of the next packet, which is its nonce.
    sequence: u64,
    /// The highest number that has come, and a bit for it and each of the 127 before it.
    received: (u64, u128),
}

impl Cipher {
    /// Takes the keys from the ticket in a connection request.
    pub(super) fn from_request(relay_key: [u8; 32], request: &[u8]) -> Option<Self> {
        // After the prefix come the version, the protocol and the expiry, and then the nonce.
        let (header, rest) = request.get(1..)?.split_at_checked(VERSION.len() + 16)?;
        let ((nonce, rest), mut token) = (rest.split_first_chunk::<24>()?, [0; 1024 - MAC_BYTES]);
        let (key, sealed) = (relay_key.into(), rest.get(..1024)?);
        xchacha20poly1305::open(&key, &(*nonce).into(), sealed, Some(header), &mut token).ok()?;
        // The keys follow the client's id, its timeout, and a list of one IPv4 or IPv6 address.
        let keys = match token[12..17] {
            [1, 0, 0, 0, 1] => &token[17 + 6..],
            [1, 0, 0, 0, 2] => &token[17 + 18..],
            _ => return None,
        };
        let key = |at: usize| SecretKey::from_slice(&keys[at..at + 32]).ok();
        Some(Self { receive_key: key(0)?, send_key: key(32)?, sequence: 0, received: (0, 0) })
    }

    /// Passes over the number of a packet that renetcode has sent under the same key.
    pub(super) fn skip_past(&mut self, packet: &[u8]) {
        let used = netcode::sequence(packet).unwrap_or(0);
        self.sequence = self.sequence.max(used + 1);
    }

    /// Appends a packet to `out`.
    pub(super) fn seal(&mut self, kind: u8, payload: &[u8], out: &mut Vec<u8>) {
        let length = (8 - self.sequence.leading_zeros() as usize / 8).max(1);
        let prefix = kind | (length as u8) << 4;
        out.push(prefix);
        out.extend_from_slice(&self.sequence.to_le_bytes()[..length]);
        let start = out.len();
        out.resize(start + payload.len() + MAC_BYTES, 0);
        let (nonce, header) = (nonce(self.sequence), header(prefix));
        chacha20poly1305::seal(&self.send_key, &nonce, payload, Some(&header), &mut out[start..])
            .expect("there is room for the MAC");
        self.sequence += 1;
    }

    /// A packet's kind and payload, if it is the client's and has not come before.
    pub(super) fn open(&mut self, packet: &[u8]) -> Option<(u8, Vec<u8>)> {
        let (sequence, prefix, (highest, seen)) =
            (netcode::sequence(packet)?, packet[0], self.received);
        let age = highest.saturating_sub(sequence);
        if prefix & 0xf < KEEP_ALIVE || sequence <= highest && (age > 127 || seen >> age & 1 == 1) {
            return None;
        }
        let sealed = &packet[1 + usize::from(prefix >> 4)..];
        let (nonce, header, mut payload) =
            (nonce(sequence), header(prefix), vec![0; sealed.len() - MAC_BYTES]);
        chacha20poly1305::open(&self.receive_key, &nonce, sealed, Some(&header), &mut payload)
            .ok()?;
        let ahead = sequence.saturating_sub(highest).min(128) as u32;
        self.received = (highest.max(sequence), seen.unbounded_shl(ahead) | 1 << age);
        Some((prefix & 0xf, payload))
    }
}

fn nonce(sequence: u64) -> Nonce {
    let mut nonce = [0; 12];
    nonce[4..].copy_from_slice(&sequence.to_le_bytes());
    nonce.into()
}

/// What is authenticated along with a packet.
fn header(prefix: u8) -> [u8; 22] {
    let mut header = [prefix; 22];
    header[..13].copy_from_slice(VERSION);
    header[13..21].copy_from_slice(&PROTOCOL.to_le_bytes());
    header
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packet_is_read_once_in_any_order_unless_it_is_changed_or_too_old() {
        let [mut sender, mut receiver] = [(); 2].map(|()| Cipher {
            receive_key: [1; 32].into(),
            send_key: [1; 32].into(),
            sequence: 0,
            received: (0, 0),
        });
        let mut seal = |_| {
            let mut packet = Vec::new();
            sender.seal(PAYLOAD, b"abc", &mut packet);
            packet
        };
        let packets: Vec<_> = (0..300).map(&mut seal).collect();
        for index in 0..packets[9].len() {
            let mut changed = packets[9].clone();
            changed[index] ^= 1;
            assert_eq!(receiver.open(&changed), None);
            assert_eq!(receiver.open(&packets[9][..index]), None);
        }
        let order = [0, 0, 5, 3, 3, 5, 0, 299, 172, 172, 171, 299];
        let read: Vec<_> =
            order.into_iter().filter(|&n| receiver.open(&packets[n]).is_some()).collect();
        assert_eq!(read, [0, 5, 3, 299, 172]);
    }
}
