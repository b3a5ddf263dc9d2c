//! A room's recent frames, encoded once for all its clients.

use std::collections::VecDeque;

#[derive(Debug, Default)]
pub(super) struct Frames {
    first: u64,
    records: VecDeque<Box<[u8]>>,
    bytes: usize,
}

impl Frames {
    pub(super) fn starting_at(first: u64) -> Self {
        Self { first, ..Self::default() }
    }

    pub(super) fn first(&self) -> u64 {
        self.first
    }

    /// The tick whose frame is still open.
    pub(super) fn next(&self) -> u64 {
        self.first + self.records.len() as u64
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether a client at `tick` can be given all the frames from there on.
    pub(super) fn reaches(&self, tick: u64) -> bool {
        (self.first..=self.next()).contains(&tick)
    }

    pub(super) fn get(&self, tick: u64) -> Option<&[u8]> {
        let index = usize::try_from(tick.checked_sub(self.first)?).ok()?;
        self.records.get(index).map(|record| &**record)
    }

    pub(super) fn push(&mut self, record: Vec<u8>) {
        self.bytes += record.len();
        self.records.push_back(record.into());
    }

    pub(super) fn forget_oldest(&mut self) {
        if let Some(record) = self.records.pop_front() {
            self.bytes -= record.len();
            self.first += 1;
        }
    }
}
