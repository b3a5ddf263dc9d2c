//! What both ends of the UDP transport know about netcode.

pub(super) const MAC_BYTES: usize = 16;

/// Whether renetcode 2.0 can be trusted with a datagram from the open network.
///
/// Before it authenticates a packet, it slices by the length of the sequence number unchecked and
/// adds to that number unchecked, so a few bytes from anyone could make it panic.
pub(super) fn is_safe(datagram: &[u8]) -> bool {
    // renetcode adds the length of its window of 256 packets.
    sequence(datagram).is_some_and(|sequence| sequence.checked_add(256).is_some())
}

/// A packet's sequence number, which is its nonce. `None` if the packet is too short to be one.
pub(super) fn sequence(packet: &[u8]) -> Option<u64> {
    let (prefix, rest) = packet.split_first()?;
    let (length, mut bytes) = (usize::from(prefix >> 4), [0; 8]);
    let before_mac = &rest[..rest.len().checked_sub(MAC_BYTES)?];
    bytes.get_mut(..length)?.copy_from_slice(before_mac.get(..length)?);
    Some(u64::from_le_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use renetcode::{ClientAuthentication, NetcodeClient};

    #[test]
    fn a_sequence_number_of_eight_bytes_is_let_through() {
        let packet = |sequence: u64| [&[0x82][..], &sequence.to_le_bytes(), &[0; 16]].concat();
        assert!(super::is_safe(&packet(1 << 63)) && !super::is_safe(&packet(u64::MAX - 255)));
    }

    #[test]
    fn renetcode_survives_every_prefix_and_length_that_is_let_through() {
        let authentication = ClientAuthentication::Unsecure {
            protocol_id: 0,
            client_id: 0,
            server_addr: ([127, 0, 0, 1], 1).into(),
            user_data: None,
        };
        let mut netcode = NetcodeClient::new(Duration::ZERO, authentication).unwrap();
        for (prefix, length) in (0..=255).flat_map(|p| (0..40).map(move |length| (p, length))) {
            let mut datagram = [&[prefix][..], &vec![0xff; length]].concat();
            assert!(!super::is_safe(&datagram) || netcode.process_packet(&mut datagram).is_none());
        }
    }
}
