//! Sealing frames, so that clients can hold a match's log and cannot change it.
//!
//! A frame's tag covers the room, the tick, the frame and the tag before it. An empty frame has no
//! tag, since the next tag proves it empty. Each checksum tick has a checkpoint, and so a tag.

use std::collections::BTreeMap;

use super::frames::Frames;
use crate::{
    RoomId,
    secret::Secret,
    wire::{Checkpoint, Down, Entry, Hello, Tag},
};

const PURPOSE: &str = "frame";
const TAG_BYTES: usize = size_of::<Tag>();

#[derive(Debug)]
pub(super) struct Sealer {
    secret: Secret,
    room: RoomId,
    /// The tag of the last sealed frame.
    pub(super) previous: Tag,
}

impl Sealer {
    pub(super) fn new(secret: Secret, room: RoomId) -> Self {
        Self { secret, room, previous: Tag::default() }
    }

    /// The record of a frame.
    pub(super) fn seal(
        &mut self,
        tick: u64,
        checkpoint: Option<Checkpoint>,
        entries: Vec<Entry>,
    ) -> Vec<u8> {
        if checkpoint.is_none() && entries.is_empty() {
            return Vec::new();
        }
        let mut record = Down::Sealed { checkpoint, entries, tag: Tag::default() }.encode();
        let length = record.len() - TAG_BYTES;
        let signature = self.secret.sign(PURPOSE, &self.message(tick, self.previous, &record));
        self.previous.copy_from_slice(&signature[..TAG_BYTES]);
        record[length..].copy_from_slice(&self.previous);
        record
    }

    fn message(&self, tick: u64, previous: Tag, record: &[u8]) -> Vec<u8> {
        let frame = &record[..record.len() - TAG_BYTES];
        [&self.room.0.to_le_bytes(), &tick.to_le_bytes(), &previous, frame].concat()
    }

    /// Reads a tail that a client offers. `None` unless relays of this room made all of it.
    pub(super) fn verify(&self, records: Vec<Vec<u8>>, checksum_every: u32) -> Option<Log> {
        let Ok(Down::Sealed { checkpoint: Some(start), .. }) = Down::decode(records.first()?)
        else {
            return None;
        };
        let (mut tag, mut epoch, mut sealed) = (start.previous, start.epoch, start.tick);
        let mut seats: BTreeMap<_, _> = start.seats.iter().map(|&(p, n)| (p, Some(n))).collect();
        for (index, record) in (0..).zip(&records) {
            let tick = start.tick.checked_add(index)?;
            if record.is_empty() && !tick.is_multiple_of(checksum_every.into()) {
                continue;
            }
            let Ok(Down::Sealed { checkpoint, entries, tag: next }) = Down::decode(record) else {
                return None;
            };
            self.secret
                .verify_prefix(PURPOSE, &self.message(tick, tag, record), &next)
                .then_some(())?;
            (tag, sealed, epoch) = (next, tick, checkpoint.map_or(epoch, |it| it.epoch));
            seats.extend(entries.into_iter().map(|entry| match entry {
                Entry::Play { player, number, .. } => (player, Some(number + 1)),
                Entry::Enter { player, .. } | Entry::Join { player, .. } => (player, Some(0)),
                Entry::Leave { player } => (player, None),
            }));
        }
        Some(Log {
            first: start.tick,
            previous: start.previous,
            records,
            epoch,
            sealed,
            tag,
            seats,
        })
    }
}

/// Consecutive frames that are known to be a relay's.
#[derive(Debug)]
pub(super) struct Log {
    pub(super) first: u64,
    previous: Tag,
    pub(super) records: Vec<Vec<u8>>,
    /// The epoch, the tick and the tag of the last sealed frame.
    epoch: u32,
    sealed: u64,
    pub(super) tag: Tag,
    /// How many inputs of each player are in frames, or `None` for one who has left.
    pub(super) seats: BTreeMap<u32, Option<u64>>,
}

impl Log {
    /// The greatest wins. A later epoch comes first, since a relay that was cut off may have made
    /// any number of frames. Empty frames at the end come last, since anyone can add those.
    pub(super) fn rank(&self) -> (u32, u64, u64) {
        (self.epoch, self.sealed, self.first + self.records.len() as u64)
    }

    /// Reaches further back with another log's frames, if they lead to this one's.
    pub(super) fn extend_back(&mut self, mut older: Self) {
        let count = self.first.saturating_sub(older.first) as usize;
        older.records.truncate(count);
        let last_tag = older.records.iter().rev().find_map(|record| record.last_chunk());
        if last_tag == Some(&self.previous) {
            older.records.resize(count, Vec::new());
            older.records.append(&mut self.records);
            (self.first, self.previous, self.records) =
                (older.first, older.previous, older.records);
        }
    }
}

/// Whether the frames that a client has applied are a beginning of these.
pub(super) fn leads_to(hello: Hello, frames: &Frames) -> bool {
    match (hello.next_frame, hello.seal) {
        (None | Some(0), _) => true,
        (Some(next), Some((tick, tag))) => {
            frames.get(tick).is_some_and(|record| record.ends_with(&tag))
                && (tick + 1..next).all(|tick| frames.get(tick).is_some_and(<[u8]>::is_empty))
        }
        (Some(_), None) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Frames 0 to 11, with a checkpoint in every fourth and inputs in frames 1, 2 and 9.
    fn records(sealer: &mut Sealer) -> Vec<Vec<u8>> {
        let frame = |tick: u64| {
            let (previous, seats) = (sealer.previous, Vec::new());
            let checkpoint =
                tick.is_multiple_of(4).then_some(Checkpoint { epoch: 1, tick, previous, seats });
            let number = [1, 2, 9].iter().position(|&at| at == tick);
            let play = number.map(|n| Entry::Play { player: 0, number: n as u64, bytes: vec![7] });
            sealer.seal(tick, checkpoint, play.into_iter().collect())
        };
        (0..12).map(frame).collect()
    }

    #[test]
    fn no_frame_can_be_changed_dropped_doubled_moved_or_taken_from_another_room() {
        let secret = Secret::random();
        let mut sealer = Sealer::new(secret.clone(), RoomId(1));
        let good = records(&mut sealer);
        let is_taken = |change: &dyn Fn(&mut Vec<Vec<u8>>)| {
            let mut records = good.clone();
            change(&mut records);
            sealer.verify(records, 4).is_some()
        };
        assert!(is_taken(&|_| {}) && is_taken(&|records| _ = records.drain(..4)));
        for (frame, record) in good.iter().enumerate() {
            for index in 0..record.len() {
                assert!(!is_taken(&|records| records[frame][index] ^= 1), "{frame} {index}");
            }
        }
        assert!(!is_taken(&|records| records[2].clear()));
        assert!(!is_taken(&|records| records[3] = records[2].clone()));
        assert!(!is_taken(&|records| records.swap(1, 2)));
        assert!(!is_taken(&|records| records.swap(9, 10)));
        assert!(!is_taken(&|records| records.push(Vec::new())));
        assert!(Sealer::new(secret, RoomId(2)).verify(good.clone(), 4).is_none());
        assert!(Sealer::new(Secret::random(), RoomId(1)).verify(good, 4).is_none());
    }

    #[test]
    fn empty_frames_in_place_of_the_last_input_lose_to_a_shorter_log_that_has_it() {
        let mut sealer = Sealer::new(Secret::random(), RoomId(1));
        let mut records = records(&mut sealer);
        let honest = sealer.verify(records[..10].to_vec(), 4).unwrap();
        records[9].clear();
        assert!(honest.rank() > sealer.verify(records, 4).unwrap().rank());
        assert_eq!(honest.seats[&0], Some(3));
    }

    #[test]
    fn a_short_tail_is_extended_only_by_frames_that_lead_to_it() {
        let mut sealer = Sealer::new(Secret::random(), RoomId(1));
        let records = records(&mut sealer);
        let log =
            |frames: std::ops::Range<usize>| sealer.verify(records[frames].to_vec(), 4).unwrap();
        let mut best = log(4..12);
        best.extend_back(log(0..2));
        assert_eq!(best.first, 4);
        best.extend_back(log(0..3));
        assert_eq!((best.first, &best.records), (0, &records));
    }
}
