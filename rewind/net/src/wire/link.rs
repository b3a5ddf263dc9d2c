//! One end of a connection: a stream of records each way, and snapshots beside them.

use std::{ops::Range, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};

use super::{
    Reason,
    datagram::{PIECES, SEGMENT},
    encode,
    pieces::PieceChannel,
    stream::{Incoming, Outgoing},
    transfer::Piece,
};

/// The other end repeats all that is unacknowledged, so this much is acknowledged without delay.
const UNACKNOWLEDGED_BYTES: u64 = 256;
/// About how many segments the measure of loss rests on.
const LOSS_WINDOW: u32 = 256;

/// Comes before the stream's bytes in each segment.
#[derive(Serialize, Deserialize)]
struct Header {
    /// Counts the segments, so that the other end can tell how many are lost.
    serial: u8,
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

/// How many of the other end's recent segments were sent, and how many came.
#[derive(Debug, Default)]
struct Loss {
    latest: u8,
    sent: u32,
    arrived: u32,
}

impl Loss {
    fn count(&mut self, serial: u8) {
        if let ahead @ 1..128 = serial.wrapping_sub(self.latest) {
            (self.latest, self.sent) = (serial, self.sent + u32::from(ahead));
        }
        self.arrived = self.sent.min(self.arrived + 1);
        if self.sent > LOSS_WINDOW {
            (self.sent, self.arrived) = (self.sent / 2, self.arrived / 2);
        }
    }
}

#[derive(Debug)]
pub(crate) struct Link {
    /// The time at which this end's clock read 0.
    origin: Duration,
    now: Duration,
    outgoing: Outgoing,
    incoming: Incoming,
    /// What the last flush acknowledged.
    acknowledged: u64,
    /// When the other end last had nothing to acknowledge, or acknowledged something.
    read_at: Duration,
    /// The other end's latest clock reading, and when it arrived.
    heard: Option<(u64, Duration)>,
    serial: u8,
    loss: Loss,
    /// Most connections never carry a snapshot.
    pieces: Option<Box<PieceChannel>>,
    /// Kept between flushes for their allocations.
    segments: Vec<Range<u64>>,
    datagram: Vec<u8>,
}

impl Link {
    pub(crate) fn new(origin: Duration, now: Duration, max_record: usize) -> Self {
        Self {
            origin,
            now,
            outgoing: Outgoing::default(),
            incoming: Incoming::new(max_record),
            acknowledged: 0,
            read_at: now,
            heard: None,
            serial: 0,
            loss: Loss::default(),
            pieces: None,
            segments: Vec::new(),
            datagram: Vec::new(),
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

    /// Whether a flush would say nothing that cannot wait.
    pub(crate) fn is_idle(&self) -> bool {
        self.outgoing.is_empty()
            && self.incoming.received() < self.acknowledged + UNACKNOWLEDGED_BYTES
            && self.pieces.as_ref().is_none_or(|pieces| pieces.is_idle())
    }

    /// For how long the other end has acknowledged nothing of what waits for it.
    pub(crate) fn unread_for(&self) -> Duration {
        self.now - self.read_at
    }

    pub(crate) fn packet_loss(&self) -> f64 {
        f64::from(self.loss.sent - self.loss.arrived) / f64::from(self.loss.sent.max(1))
    }

    /// Starts sending a snapshot, in place of any that is still on its way.
    pub(crate) fn send_snapshot(&mut self, tick: u64, snapshot: Arc<[u8]>) {
        self.pieces().send_snapshot(tick, snapshot);
    }

    pub(crate) fn next_record(&mut self) -> Result<Option<&[u8]>, Reason> {
        self.incoming.next_record()
    }

    pub(crate) fn next_piece(&mut self) -> Result<Option<Piece>, Reason> {
        self.pieces.as_mut().map_or(Ok(None), |pieces| pieces.next_piece())
    }

    /// Takes in a data datagram.
    pub(crate) fn receive(
        &mut self,
        now: Duration,
        datagram: &[u8],
    ) -> Result<Option<Timing>, Reason> {
        self.now = self.now.max(now);
        let segment = match datagram {
            [PIECES, packets @ ..] => return self.pieces().receive(now, packets).map(|()| None),
            [SEGMENT, segment @ ..] => postcard::take_from_bytes::<Header>(segment).ok(),
            _ => None,
        };
        let (header, bytes) = segment.ok_or_else(|| Reason::malformed("an unreadable segment"))?;
        if self.outgoing.acknowledge(header.received)? {
            self.read_at = self.now;
        }
        self.incoming.insert(header.offset, bytes)?;
        self.loss.count(header.serial);
        Ok(self.time(&header))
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
        self.now = self.now.max(now);
        if self.outgoing.is_empty() {
            self.read_at = self.now;
        }
        let echo_ms = (self.heard)
            .map(|(clock_ms, at)| clock_ms.saturating_add((self.now - at).as_millis() as u64));
        let (received, clock_ms) = (self.incoming.received(), self.clock_ms());
        self.acknowledged = received;
        self.outgoing.segments(&mut self.segments);
        for segment in self.segments.drain(..) {
            self.serial = self.serial.wrapping_add(1);
            let header =
                Header { serial: self.serial, received, offset: segment.start, clock_ms, echo_ms };
            self.datagram.clear();
            self.datagram = encode(&(SEGMENT, header), std::mem::take(&mut self.datagram));
            self.outgoing.copy(segment, &mut self.datagram);
            send(&self.datagram);
        }
        if let Some(pieces) = &mut self.pieces {
            pieces.flush(self.now, send);
        }
    }

    fn pieces(&mut self) -> &mut PieceChannel {
        self.pieces.get_or_insert_with(|| Box::new(PieceChannel::new(self.now)))
    }

    fn clock_ms(&self) -> u64 {
        self.now.saturating_sub(self.origin).as_millis() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Duration = Duration::ZERO;

    #[test]
    fn the_share_of_lost_segments_is_measured() {
        let [mut sender, mut link] = [(); 2].map(|()| Link::new(NOW, NOW, 100));
        for number in 0..1000 {
            sender.flush(NOW, |datagram| {
                if number % 4 != 0 {
                    link.receive(NOW, datagram).unwrap();
                }
            });
        }
        assert!((link.packet_loss() - 0.25).abs() < 0.02, "{}", link.packet_loss());
    }

    #[test]
    fn a_good_datagram_with_any_one_byte_changed_is_read_or_refused_without_a_panic() {
        let mut sender = Link::new(NOW, NOW, 100);
        sender.push(b"record");
        sender.send_snapshot(3, Arc::from(&b"snapshot"[..]));
        sender.flush(NOW, |good| {
            let mut refused = 0;
            for (index, value) in (0..good.len()).flat_map(|i| (0..=255).map(move |v| (i, v))) {
                let mut datagram = good.to_vec();
                datagram[index] = value;
                let mut link = Link::new(NOW, NOW, 100);
                refused += usize::from(link.receive(NOW, &datagram).is_err());
                let _ = (link.next_piece(), link.next_record());
                link.flush(NOW, |_| {});
            }
            assert!(refused > 0 && refused < good.len() * 256);
        });
    }
}
