//! The reliable channel that carries the pieces of snapshots. It is silent while it has none.

use std::{sync::Arc, time::Duration};

use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};

use super::{
    Reason,
    datagram::PIECES,
    screen,
    transfer::{Fragmenter, PIECE, Piece},
};
use crate::{limits, token_bucket::TokenBucket};

const SNAPSHOT_CHANNEL: u8 = 1;

const SNAPSHOT_BYTES_PER_SECOND: u64 = 512 << 10;
const SNAPSHOT_BURST: u64 = 20 << 10;
const SNAPSHOT_IN_FLIGHT: usize = 256 << 10;
/// Packets share a datagram up to this size, which with all headers fits the 1,280 bytes that
/// tunnels and IPv6 always carry. The relay's datagrams may not be fragmented.
const SHARED_DATAGRAM_BYTES: usize = 1200;
/// Room for the headers of a piece.
const HEADER: usize = 48;
/// The most packets read between two flushes. The rest count as lost. renet keeps an unbounded list
/// of the numbers that came out of order and searches it for each packet, so one client's burst of
/// tiny packets would otherwise hold up every room.
const PACKETS_PER_FLUSH: usize = 1024;

#[derive(Debug)]
pub(super) struct PieceChannel {
    /// renet's connection is symmetric, so the relay holds one for each client too.
    renet: RenetClient,
    now: Duration,
    fragmenter: Option<Fragmenter>,
    pace: TokenBucket,
    packets_left: usize,
    /// renet acknowledges even acknowledgements, so left to itself it would never fall silent.
    owes_ack: bool,
}

impl PieceChannel {
    pub(super) fn new(now: Duration) -> Self {
        // Unordered, because an ordered receiver holds all that follows a lost piece, and renet
        // disconnects when that overflows.
        let channels = vec![ChannelConfig {
            channel_id: SNAPSHOT_CHANNEL,
            max_memory_usage_bytes: SNAPSHOT_IN_FLIGHT,
            send_type: SendType::ReliableUnordered { resend_time: Duration::from_millis(300) },
        }];
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: SNAPSHOT_BURST + SNAPSHOT_BURST / 2,
            server_channels_config: channels.clone(),
            client_channels_config: channels,
        });
        renet.set_connected();
        Self {
            renet,
            now,
            fragmenter: None,
            pace: TokenBucket::new(SNAPSHOT_BYTES_PER_SECOND, SNAPSHOT_BURST),
            packets_left: PACKETS_PER_FLUSH,
            owes_ack: false,
        }
    }

    /// Whether a flush would send nothing.
    pub(super) fn is_idle(&self) -> bool {
        !self.owes_ack
            && self.fragmenter.is_none()
            && self.renet.channel_available_memory(SNAPSHOT_CHANNEL) == SNAPSHOT_IN_FLIGHT
    }

    pub(super) fn send_snapshot(&mut self, tick: u64, snapshot: Arc<[u8]>) {
        self.fragmenter = Some(Fragmenter::new(tick, snapshot));
    }

    pub(super) fn next_piece(&mut self) -> Result<Option<Piece>, Reason> {
        self.renet.receive_message(SNAPSHOT_CHANNEL).map(|piece| Piece::parse(&piece)).transpose()
    }

    pub(super) fn receive(&mut self, now: Duration, mut body: &[u8]) -> Result<(), Reason> {
        self.pass_time(now);
        while !body.is_empty() && self.packets_left > 0 {
            self.packets_left -= 1;
            let packet = split_packet(&mut body)
                .filter(|packet| screen::is_safe(packet))
                .ok_or_else(|| Reason::malformed("an unreadable packet"))?;
            self.owes_ack |= !screen::is_ack(packet);
            self.renet.process_packet(packet);
        }
        match self.renet.disconnect_reason() {
            Some(cause) => Err(Reason::Malformed(format!("a bad packet ({cause})"))),
            None => Ok(()),
        }
    }

    pub(super) fn flush(&mut self, now: Duration, mut send: impl FnMut(&[u8])) {
        self.packets_left = PACKETS_PER_FLUSH;
        if self.is_idle() {
            return;
        }
        self.owes_ack = false;
        self.pass_time(now);
        self.queue_pieces();
        let mut datagram = vec![PIECES];
        for packet in self.renet.get_packets_to_send() {
            if 3 + packet.len() > limits::DATAGRAM_BYTES {
                // Only a list of acknowledgements that the other end has bloated gets this long.
                continue;
            }
            if datagram.len() > 1 && datagram.len() + 2 + packet.len() > SHARED_DATAGRAM_BYTES {
                send(&datagram);
                datagram.truncate(1);
            }
            datagram.extend_from_slice(&(packet.len() as u16).to_le_bytes());
            datagram.extend_from_slice(&packet);
        }
        if datagram.len() > 1 {
            send(&datagram);
        }
    }

    fn queue_pieces(&mut self) {
        // Asking first matters: a reliable channel that overflows disconnects.
        while let Some(fragmenter) = &mut self.fragmenter
            && self.renet.can_send_message(SNAPSHOT_CHANNEL, PIECE + HEADER)
            && self.pace.spend(self.now, PIECE)
        {
            match fragmenter.next_piece() {
                Some(piece) => self.renet.send_message(SNAPSHOT_CHANNEL, piece),
                None => self.fragmenter = None,
            }
        }
    }

    fn pass_time(&mut self, now: Duration) {
        if now > self.now {
            self.renet.update(now - self.now);
            self.now = now;
        }
    }
}

fn split_packet<'a>(body: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u16::from_le_bytes(body.split_off(..2)?.try_into().ok()?);
    body.split_off(..usize::from(length))
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Duration = Duration::ZERO;

    fn receive(packet: &[u8]) -> Result<(), Reason> {
        let body = [&(packet.len() as u16).to_le_bytes(), packet].concat();
        let mut channel = PieceChannel::new(NOW);
        channel.receive(NOW, &body)?;
        while channel.next_piece()?.is_some() {}
        Ok(())
    }

    #[test]
    fn a_slice_numbered_past_its_count_is_refused_before_renet_indexes_by_it() {
        assert!(matches!(receive(&[2, 0, 1, 0, 9, 1, 1, 7]), Err(Reason::Malformed(_))));
    }

    #[test]
    fn packets_past_a_burst_count_as_lost_until_the_next_flush() {
        let [mut sender, mut channel] = [(); 2].map(|()| PieceChannel::new(NOW));
        sender.send_snapshot(3, Arc::from(&b"snapshot"[..]));
        let mut piece = Vec::new();
        sender.flush(NOW, |datagram| piece = datagram[1..].to_vec());
        let empty_packet = [5, 0, 0, 0, SNAPSHOT_CHANNEL, 0, 0];
        channel.receive(NOW, &empty_packet.repeat(PACKETS_PER_FLUSH)).unwrap();
        for is_read in [false, true] {
            channel.receive(NOW, &piece).unwrap();
            assert_eq!(channel.next_piece().unwrap().is_some(), is_read);
            channel.flush(NOW, |_| {});
        }
    }

    #[test]
    fn both_ends_fall_silent_once_a_snapshot_is_acknowledged() {
        let [mut sender, mut channel] = [(); 2].map(|()| PieceChannel::new(NOW));
        sender.send_snapshot(3, Arc::from(&b"snapshot"[..]));
        assert!(!sender.is_idle());
        sender.flush(NOW, |datagram| channel.receive(NOW, &datagram[1..]).unwrap());
        channel.flush(NOW, |datagram| sender.receive(NOW, &datagram[1..]).unwrap());
        assert!(sender.is_idle() && channel.is_idle());
    }

    #[test]
    fn an_empty_reliable_message_is_refused() {
        assert!(matches!(receive(&[0, 0, 1, 0, 1, 5, 0]), Err(Reason::Malformed(_))));
    }

    #[test]
    fn an_unknown_channel_is_refused_by_name() {
        let reason = receive(&[0, 0, 9, 0, 1, 0, 1, 7]).unwrap_err();
        assert!(reason.to_string().contains("channel"), "{reason}");
    }

    #[test]
    fn a_snapshot_that_is_never_acknowledged_does_not_overflow_the_reliable_channel() {
        let mut sender = PieceChannel::new(NOW);
        sender.send_snapshot(0, vec![7; 4 * SNAPSHOT_IN_FLIGHT].into());
        for frame in 0..200 {
            sender.flush(Duration::from_millis(16 * frame), |datagram| {
                assert!(datagram.len() <= limits::DATAGRAM_BYTES);
            });
        }
        assert!(sender.renet.channel_available_memory(SNAPSHOT_CHANNEL) < PIECE + HEADER);
        assert_eq!(sender.renet.disconnect_reason(), None);
    }
}
