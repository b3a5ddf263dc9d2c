//! What both ends of the UDP transport know about netcode.

/// Whether renetcode 2.0 can be trusted with a datagram from the open network.
///
/// Before it authenticates a packet, it slices by the length of the sequence number unchecked and
/// adds to that number unchecked, so a few bytes from anyone could make it panic.
pub(super) fn is_safe(datagram: &[u8]) -> bool {
    const MAC_BYTES: usize = 16;
    datagram.first().is_some_and(|prefix| {
        // No connection lasts for the 2^56 packets that would need an eighth byte.
        let sequence_bytes = usize::from(prefix >> 4);
        sequence_bytes < 8 && datagram.len() > sequence_bytes + MAC_BYTES
    })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use renetcode::{ClientAuthentication, NetcodeClient};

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
