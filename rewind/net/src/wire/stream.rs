//! An ordered stream of records over packets that can be lost, repeated and reordered.
//!
//! The sender never waits to learn of a loss: each packet repeats all that is unacknowledged, so a
//! lost packet costs one sending interval rather than a round trip and a timer.

use std::{collections::VecDeque, ops::Range};

use super::Reason;

/// The most stream bytes in a packet. With all headers it fits the 1,280 bytes that IPv6 carries.
pub(super) const SEGMENT: u64 = 1100;
/// How far the sender may run ahead of the acknowledgement.
const WINDOW: u64 = 48 << 10;
/// With a backlog of several segments, how many of new bytes and of old ones go out at once.
const NEW_SEGMENTS: usize = 4;
const OLD_SEGMENTS: usize = 3;
#[cfg(test)]
const BURST: usize = NEW_SEGMENTS + OLD_SEGMENTS;

#[derive(Debug, Default)]
pub(super) struct Outgoing {
    /// The offset of the first of `bytes`.
    acked: u64,
    sent: u64,
    /// Where the repetition of old bytes goes on.
    cursor: u64,
    bytes: VecDeque<u8>,
}

impl Outgoing {
    pub(super) fn push(&mut self, record: &[u8]) {
        let mut length = [0; 10];
        self.bytes.extend(&*postcard::to_slice(&record.len(), &mut length).expect("a varint fits"));
        self.bytes.extend(record);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub(super) fn has_room(&self) -> bool {
        (self.bytes.len() as u64) < WINDOW
    }

    /// Returns whether the acknowledgement covers anything new.
    pub(super) fn acknowledge(&mut self, offset: u64) -> Result<bool, Reason> {
        if offset > self.sent {
            return Err(Reason::malformed("an acknowledgement of bytes never sent"));
        }
        let newly = offset.saturating_sub(self.acked);
        self.bytes.drain(..newly as usize);
        self.acked += newly;
        Ok(newly > 0)
    }

    /// Lists what to send now: at least one segment, which may be empty.
    pub(super) fn segments(&mut self, segments: &mut Vec<Range<u64>>) {
        let end = self.acked + WINDOW.min(self.bytes.len() as u64);
        let from = self.sent.min(end.saturating_sub(SEGMENT)).max(self.acked);
        let segment = |start: u64, end: u64| start..end.min(start + SEGMENT);
        segments.clear();
        segments.push(segment(from, end));
        self.sent = self.sent.max(segments[0].end);
        while self.sent < end && segments.len() < NEW_SEGMENTS {
            segments.push(segment(self.sent, end));
            self.sent = end.min(self.sent + SEGMENT);
        }
        if self.acked == from {
            return;
        }
        // The oldest bytes hold up all the others, so they go every time. The rest take turns.
        let oldest = segment(self.acked, from);
        let rest = oldest.end..from;
        segments.push(oldest);
        for _ in 0..(rest.end - rest.start).div_ceil(SEGMENT).min(OLD_SEGMENTS as u64 - 1) {
            let start = if rest.contains(&self.cursor) { self.cursor } else { rest.start };
            segments.push(segment(start, from));
            self.cursor = start + SEGMENT;
        }
    }

    pub(super) fn copy(&self, segment: Range<u64>, into: &mut Vec<u8>) {
        let index = |offset: u64| (offset - self.acked) as usize;
        into.extend(self.bytes.range(index(segment.start)..index(segment.end)));
    }
}

#[derive(Debug)]
pub(super) struct Incoming {
    max_record: usize,
    /// How many bytes have arrived with no gap.
    received: u64,
    ready: Vec<u8>,
    read: usize,
    /// The bytes from `received` on, with gaps.
    ahead: VecDeque<Option<u8>>,
}

impl Incoming {
    pub(super) fn new(max_record: usize) -> Self {
        Self { max_record, received: 0, ready: Vec::new(), read: 0, ahead: VecDeque::new() }
    }

    pub(super) fn received(&self) -> u64 {
        self.received
    }

    pub(super) fn insert(&mut self, offset: u64, bytes: &[u8]) -> Result<(), Reason> {
        let end = offset.saturating_add(bytes.len() as u64);
        if end > self.received + WINDOW {
            return Err(Reason::malformed("bytes beyond the stream's window"));
        }
        if end <= self.received {
            return Ok(());
        }
        let new = &bytes[self.received.saturating_sub(offset) as usize..];
        if offset <= self.received && self.ahead.is_empty() {
            self.ready.extend_from_slice(new);
            self.received = end;
            return Ok(());
        }
        let span = (end - self.received) as usize;
        self.ahead.resize(self.ahead.len().max(span), None);
        for (slot, byte) in self.ahead.range_mut(span - new.len()..).zip(new) {
            *slot = Some(*byte);
        }
        while let Some(&Some(byte)) = self.ahead.front() {
            self.ahead.pop_front();
            self.ready.push(byte);
            self.received += 1;
        }
        Ok(())
    }

    pub(super) fn next_record(&mut self) -> Result<Option<&[u8]>, Reason> {
        match postcard::take_from_bytes::<u32>(&self.ready[self.read..]) {
            Ok((length, _)) if length as usize > self.max_record => {
                return Err(Reason::Limit(format!("a message of {length} bytes")));
            }
            Ok((length, rest)) if length as usize <= rest.len() => {
                let start = self.ready.len() - rest.len();
                self.read = start + length as usize;
                return Ok(Some(&self.ready[start..self.read]));
            }
            Ok(_) | Err(postcard::Error::DeserializeUnexpectedEnd) => {}
            Err(_) => return Err(Reason::malformed("an unreadable record length")),
        }
        self.ready.drain(..std::mem::take(&mut self.read));
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends once, losing the segments that `lose` picks, and returns the records completed.
    fn exchange(
        from: &mut Outgoing,
        to: &mut Incoming,
        mut lose: impl FnMut() -> bool,
    ) -> Vec<Vec<u8>> {
        let mut segments = Vec::new();
        from.segments(&mut segments);
        assert!(segments.len() <= BURST);
        for segment in segments.into_iter().rev().filter(|_| !lose()) {
            let mut bytes = Vec::new();
            from.copy(segment.clone(), &mut bytes);
            assert!(bytes.len() as u64 <= SEGMENT);
            to.insert(segment.start, &bytes).unwrap();
        }
        std::iter::from_fn(|| to.next_record().unwrap().map(<[u8]>::to_vec)).collect()
    }

    #[test]
    fn the_next_packet_makes_up_for_a_lost_one_with_no_acknowledgement() {
        let (mut from, mut to) = (Outgoing::default(), Incoming::new(100));
        from.push(b"one");
        assert!(exchange(&mut from, &mut to, || true).is_empty());
        from.push(b"two");
        assert_eq!(exchange(&mut from, &mut to, || false), [b"one", b"two"]);
        assert!(exchange(&mut from, &mut to, || false).is_empty());
    }

    #[test]
    fn records_of_any_size_arrive_once_and_in_order_through_heavy_loss() {
        let records: Vec<Vec<u8>> = (0..60usize)
            .map(|i| (0..[0, 3, 1100, 70_000, 900][i % 5]).map(|j| (i + j) as u8).collect())
            .collect();
        let (mut from, mut to) = (Outgoing::default(), Incoming::new(70_000));
        let (mut got, mut acks, mut count) = (Vec::new(), VecDeque::from([0; 10]), 0u32);
        for round in 0..1500 {
            records.get(round).inspect(|record| from.push(record));
            got.extend(exchange(&mut from, &mut to, || {
                count += 1;
                count.wrapping_mul(0x9e37_79b9) < u32::MAX / 3
            }));
            acks.push_back(to.received());
            from.acknowledge(acks.pop_front().unwrap()).unwrap();
        }
        assert!(got == records && from.is_empty());
    }

    #[test]
    fn an_oversized_record_is_refused_from_its_length_alone() {
        let mut to = Incoming::new(100);
        to.insert(0, &[101]).unwrap();
        assert!(matches!(to.next_record(), Err(Reason::Limit(_))));
    }

    #[test]
    fn impossible_offsets_are_refused() {
        assert!(Incoming::new(100).insert(u64::MAX, &[1]).is_err());
        assert!(Outgoing::default().acknowledge(1).is_err());
    }
}
