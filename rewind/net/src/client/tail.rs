//! The last sealed frames of a match, from which another relay can go on if this one is lost.

use std::collections::VecDeque;

use crate::wire::{Tag, Up};

/// How much of the match is kept, so that the others can be given what they missed.
const SECONDS: u64 = 10;
/// Less is kept of a busy match, since it must be offered within a few seconds.
const BYTES: usize = 256 << 10;
const PART_BYTES: usize = 16 << 10;

/// The records of consecutive frames. The first of them has a checkpoint.
#[derive(Debug, Default)]
pub(super) struct Tail {
    records: VecDeque<Vec<u8>>,
    bytes: usize,
    /// The ticks of the records that have a checkpoint.
    checkpoints: VecDeque<u64>,
    /// The tick after the last record's.
    end: u64,
    seal: Option<(u64, Tag)>,
}

impl Tail {
    /// Takes the frame of `tick`. An empty record is an empty frame, which has no seal.
    pub(super) fn push(&mut self, tick: u64, record: Vec<u8>, has_checkpoint: bool, rate: u32) {
        if tick != self.end {
            *self = Self::default();
        }
        self.checkpoints.extend(has_checkpoint.then_some(tick));
        if self.checkpoints.is_empty() {
            return;
        }
        self.seal = record.last_chunk().map(|&tag| (tick, tag)).or(self.seal);
        (self.end, self.bytes) = (tick.saturating_add(1), self.bytes + record.len());
        self.records.push_back(record);
        while let Some(&second) = self.checkpoints.get(1)
            && (self.bytes > BYTES || tick - second > SECONDS * u64::from(rate))
        {
            let old = self.records.drain(..(second - self.checkpoints[0]) as usize);
            self.bytes -= old.map(|record| record.len()).sum::<usize>();
            self.checkpoints.pop_front();
        }
    }

    /// The last seal, if the tail ends just before `next_frame`.
    pub(super) fn seal(&self, next_frame: Option<u64>) -> Option<(u64, Tag)> {
        self.seal.filter(|_| next_frame == Some(self.end))
    }

    /// The records that offer the tail to a relay.
    pub(super) fn offer(&self) -> Vec<Up> {
        let bytes = postcard::to_stdvec(&self.records).expect("a vector takes any write");
        let count = bytes.len().div_ceil(PART_BYTES);
        let parts = (1..).zip(bytes.chunks(PART_BYTES));
        parts.map(|(n, part)| Up::Tail { bytes: part.to_vec(), is_last: n == count }).collect()
    }
}
