//! One end of a connection: a stream of records each way, and snapshots beside them.

use std::{sync::Arc, time::Duration};

use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};
use serde::{Deserialize, Serialize};

use super::{
    Reason,
    datagram::DATA,
    encode, screen,
    stream::{BURST, Incoming, Outgoing, SEGMENT},
    transfer::{Fragmenter, PIECE, Piece},
};
use crate::{limits, token_bucket::TokenBucket};

const STREAM_CHANNEL: u8 = 0;
const SNAPSHOT_CHANNEL: u8 = 1;

const SNAPSHOT_BYTES_PER_SECOND: u64 = 512 << 10;
const SNAPSHOT_BURST: u64 = 20 << 10;
const SNAPSHOT_IN_FLIGHT: usize = 256 << 10;
/// Packets share a datagram up to this size, which with all headers fits the 1,280 bytes that
/// tunnels and IPv6 always carry. The relay's datagrams may not be fragmented.
const SHARED_DATAGRAM_BYTES: usize = 1200;
/// Room for the headers of a segment or a piece.
const HEADER: usize = 48;
/// The most packets read between two flushes. The rest count as lost. renet keeps an unbounded list
/// of the numbers that came out of order and searches it for each packet, so one client's burst of
/// tiny packets would otherwise hold up every room.
const PACKETS_PER_FLUSH: usize = 1024;

/// Comes before the stream's bytes in each message of the unreliable channel.
#[derive(Serialize, Deserialize)]
struct Header {
    received: u64,
    offset: u64,
    clock_ms: u64,
    /// The last clock reading heard from the other end, plus the time since it was heard.
    echo_ms: Option<u64>,
}

/// What one packet tells of the other end's clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    pub(crate) clock: Duration,
    pub(crate) round_trip: Duration,
}

#[derive(Debug)]
pub(crate) struct Link {
    /// renet's connection is symmetric, so the relay holds one for each client too.
    renet: RenetClient,
    /// The time at which this end's clock read 0.
    origin: Duration,
    now: Duration,
    outgoing: Outgoing,
    incoming: Incoming,
    /// When the other end last had nothing to acknowledge, or acknowledged something.
    read_at: Duration,
    /// The other end's latest clock reading, and when it arrived.
    heard: Option<(u64, Duration)>,
    fragmenter: Option<Fragmenter>,
    pace: TokenBucket,
    packets_left: usize,
}

impl Link {
    pub(crate) fn new(origin: Duration, now: Duration, max_record: usize) -> Self {
        let stream_bytes = BURST * (SEGMENT as usize + HEADER);
        // The stream comes first, so a snapshot gets only the bytes that the frames leave.
        let channels = vec![
            ChannelConfig {
                channel_id: STREAM_CHANNEL,
                max_memory_usage_bytes: stream_bytes,
                send_type: SendType::Unreliable,
            },
            // Unordered, because an ordered receiver holds all that follows a lost piece, and
            // renet disconnects when that overflows.
            ChannelConfig {
                channel_id: SNAPSHOT_CHANNEL,
                max_memory_usage_bytes: SNAPSHOT_IN_FLIGHT,
                send_type: SendType::ReliableUnordered { resend_time: Duration::from_millis(300) },
            },
        ];
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: stream_bytes as u64 + SNAPSHOT_BURST,
            server_channels_config: channels.clone(),
            client_channels_config: channels,
        });
        renet.set_connected();
        Self {
            renet,
            origin,
            now,
            outgoing: Outgoing::default(),
            incoming: Incoming::new(max_record),
            read_at: now,
            heard: None,
            fragmenter: None,
            pace: TokenBucket::new(SNAPSHOT_BYTES_PER_SECOND, SNAPSHOT_BURST),
            packets_left: PACKETS_PER_FLUSH,
        }
    }

    pub(crate) fn push(&mut self, record: &[u8]) {
        self.outgoing.push(record);
    }

    /// Whether more records would be sent soon, rather than only queued.
    pub(crate) fn has_room(&self) -> bool {
        self.outgoing.has_room()
    }

    pub(crate) fn is_acknowledged(&self) -> bool {
        self.outgoing.is_empty()
    }

    /// For how long the other end has acknowledged nothing of what waits for it.
    pub(crate) fn unread_for(&self) -> Duration {
        self.now - self.read_at
    }

    pub(crate) fn packet_loss(&self) -> f64 {
        self.renet.packet_loss()
    }

    /// Starts sending a snapshot, in place of any that is still on its way.
    pub(crate) fn send_snapshot(&mut self, tick: u64, snapshot: Arc<[u8]>) {
        self.fragmenter = Some(Fragmenter::new(tick, snapshot));
    }

    pub(crate) fn next_record(&mut self) -> Result<Option<&[u8]>, Reason> {
        self.incoming.next_record()
    }

    pub(crate) fn next_piece(&mut self) -> Result<Option<Piece>, Reason> {
        self.renet.receive_message(SNAPSHOT_CHANNEL).map(|piece| Piece::parse(&piece)).transpose()
    }

    /// Takes in the body of a data datagram.
    pub(crate) fn receive(
        &mut self,
        now: Duration,
        mut body: &[u8],
    ) -> Result<Option<Timing>, Reason> {
        self.pass_time(now);
        while !body.is_empty() && self.packets_left > 0 {
            self.packets_left -= 1;
            let packet = split_packet(&mut body)
                .filter(|packet| screen::is_safe(packet))
                .ok_or_else(|| Reason::malformed("an unreadable packet"))?;
            self.renet.process_packet(packet);
        }
        if let Some(cause) = self.renet.disconnect_reason() {
            return Err(Reason::Malformed(format!("a bad packet ({cause})")));
        }
        let mut timing = None;
        while let Some(message) = self.renet.receive_message(STREAM_CHANNEL) {
            let (header, bytes) = postcard::take_from_bytes::<Header>(&message)
                .map_err(|_| Reason::malformed("an unreadable segment"))?;
            if self.outgoing.acknowledge(header.received)? {
                self.read_at = self.now;
            }
            self.incoming.insert(header.offset, bytes)?;
            timing = self.time(&header).or(timing);
        }
        Ok(timing)
    }

    fn time(&mut self, header: &Header) -> Option<Timing> {
        if self.heard.is_some_and(|(clock_ms, _)| clock_ms >= header.clock_ms) {
            return None;
        }
        self.heard = Some((header.clock_ms, self.now));
        Some(Timing {
            clock: Duration::from_millis(header.clock_ms),
            round_trip: Duration::from_millis(self.clock_ms().saturating_sub(header.echo_ms?)),
        })
    }

    /// Sends all that is due, which is one datagram unless there is a backlog or a snapshot.
    pub(crate) fn flush(&mut self, now: Duration, mut send: impl FnMut(&[u8])) {
        self.pass_time(now);
        self.packets_left = PACKETS_PER_FLUSH;
        self.queue_segments();
        self.queue_pieces();
        // renet acknowledges in a packet of its own. Sharing a datagram halves the system calls.
        let mut datagram = vec![DATA];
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
        send(&datagram);
    }

    fn queue_segments(&mut self) {
        if self.outgoing.is_empty() {
            self.read_at = self.now;
        }
        let echo_ms = (self.heard)
            .map(|(clock_ms, at)| clock_ms.saturating_add((self.now - at).as_millis() as u64));
        let (received, clock_ms) = (self.incoming.received(), self.clock_ms());
        for segment in self.outgoing.segments() {
            let header = Header { received, offset: segment.start, clock_ms, echo_ms };
            let capacity = HEADER + (segment.end - segment.start) as usize;
            let mut message = encode(&header, Vec::with_capacity(capacity));
            self.outgoing.copy(segment, &mut message);
            self.renet.send_message(STREAM_CHANNEL, message);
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

    fn clock_ms(&self) -> u64 {
        self.now.saturating_sub(self.origin).as_millis() as u64
    }
}

fn split_packet<'a>(body: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u16::from_le_bytes(body.split_off(..2)?.try_into().ok()?);
    body.split_off(..usize::from(length))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn receive(packet: &[u8]) -> Result<(), Reason> {
        let body = [&(packet.len() as u16).to_le_bytes(), packet].concat();
        let mut link = Link::new(Duration::ZERO, Duration::ZERO, 100);
        link.receive(Duration::ZERO, &body)?;
        while link.next_piece()?.is_some() || link.next_record()?.is_some() {}
        Ok(())
    }

    #[test]
    fn a_slice_numbered_past_its_count_is_refused_before_renet_indexes_by_it() {
        assert!(matches!(receive(&[2, 0, 1, 0, 9, 1, 1, 7]), Err(Reason::Malformed(_))));
    }

    #[test]
    fn packets_past_a_burst_count_as_lost_until_the_next_flush() {
        let now = Duration::ZERO;
        let [mut sender, mut link] = [(); 2].map(|()| Link::new(now, now, 100));
        sender.push(b"record");
        let mut deliver = |link: &mut Link| {
            sender.flush(now, |datagram| _ = link.receive(now, &datagram[1..]).unwrap());
            link.next_record().unwrap().map(<[u8]>::to_vec)
        };
        let empty_packet = [5, 0, 1, 0, STREAM_CHANNEL, 0, 0];
        link.receive(now, &empty_packet.repeat(PACKETS_PER_FLUSH)).unwrap();
        assert_eq!(deliver(&mut link), None);
        link.flush(now, |_| {});
        assert_eq!(deliver(&mut link).unwrap(), b"record");
    }

    #[test]
    fn an_empty_reliable_message_is_refused() {
        assert!(matches!(receive(&[0, 0, 1, 0, 1, 5, 0]), Err(Reason::Malformed(_))));
    }

    #[test]
    fn an_unknown_channel_is_refused_by_name() {
        let reason = receive(&[1, 0, 9, 0, 1, 1, 7]).unwrap_err();
        assert!(reason.to_string().contains("channel"), "{reason}");
    }

    #[test]
    fn a_snapshot_that_is_never_acknowledged_does_not_overflow_the_reliable_channel() {
        let mut sender = Link::new(Duration::ZERO, Duration::ZERO, 100);
        sender.send_snapshot(0, vec![7; 4 * SNAPSHOT_IN_FLIGHT].into());
        for frame in 0..200 {
            sender.flush(Duration::from_millis(16 * frame), |datagram| {
                assert!(datagram.len() <= limits::DATAGRAM_BYTES);
            });
        }
        assert!(sender.renet.channel_available_memory(SNAPSHOT_CHANNEL) < PIECE + HEADER);
        assert_eq!(sender.renet.disconnect_reason(), None);
    }

    #[test]
    fn a_good_packet_with_any_one_byte_changed_is_read_or_refused_without_a_panic() {
        let mut sender = Link::new(Duration::ZERO, Duration::ZERO, 100);
        sender.push(b"record");
        sender.send_snapshot(3, Arc::from(&b"snapshot"[..]));
        let mut good = Vec::new();
        sender.flush(Duration::ZERO, |datagram| good = datagram[1..].to_vec());
        let mut refused = 0;
        for (index, value) in (0..good.len()).flat_map(|i| (0..=255).map(move |v| (i, v))) {
            let mut body = good.clone();
            body[index] = value;
            let mut link = Link::new(Duration::ZERO, Duration::ZERO, 100);
            refused += usize::from(link.receive(Duration::ZERO, &body).is_err());
            let _ = (link.next_piece(), link.next_record());
            link.flush(Duration::ZERO, |_| {});
        }
        assert!(refused > 0 && refused < good.len() * 256);
    }
}
