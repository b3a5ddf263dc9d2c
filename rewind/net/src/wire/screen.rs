//! Keeps from renet the packets that it handles badly.
//!
//! renet 2.0 indexes by a slice's number unchecked, and charges nothing for an empty reliable
//! message that it keeps. This protocol sends neither.

const SMALL_RELIABLE: u8 = 0;
const ACK: u8 = 4;

pub(super) fn is_safe(packet: &[u8]) -> bool {
    match packet {
        [ACK, ..] => true,
        [SMALL_RELIABLE, rest @ ..] => holds_no_empty_message(rest).is_some(),
        _ => false,
    }
}

pub(super) fn is_ack(packet: &[u8]) -> bool {
    packet.first() == Some(&ACK)
}

fn holds_no_empty_message(mut bytes: &[u8]) -> Option<()> {
    let _sequence = varint(&mut bytes)?;
    let _channel_and_count = bytes.split_off(..3)?;
    while !bytes.is_empty() {
        let _id = varint(&mut bytes)?;
        let length = varint(&mut bytes).filter(|&length| length > 0)?;
        bytes.split_off(..usize::try_from(length).ok()?)?;
    }
    Some(())
}

/// QUIC's integer, which renet uses: the top two bits give the length.
fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let first = *bytes.split_off_first()?;
    let rest = bytes.split_off(..(1usize << (first >> 6)) - 1)?;
    Some(rest.iter().fold(u64::from(first & 0x3f), |value, byte| value << 8 | u64::from(*byte)))
}
