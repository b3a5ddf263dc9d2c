//! The local player's inputs, from being sent until they come back in a frame.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use super::SendError;
use crate::{limits, token_bucket::TokenBucket, wire::Up};

#[derive(Debug)]
struct Sent<I> {
    tick: u64,
    input: I,
    size: usize,
    record: Vec<u8>,
}

#[derive(Debug)]
pub(super) struct Outbox<I> {
    /// The number that the relay gives to the first of `waiting`.
    first: u64,
    waiting: VecDeque<Sent<I>>,
    bytes: usize,
    /// The last of those that came back, and their bytes. A relay that had lost the match without
    /// knowing it may have framed them, and then they must be sent again.
    framed: (VecDeque<Sent<I>>, usize),
    /// The tick of the last input, and how many were sent for it.
    run: (u64, usize),
    /// The relay's pace for this seat, as far as the frames have shown it.
    pace: TokenBucket,
}

impl<I> Outbox<I> {
    /// `first` counts what the relay has from this seat, perhaps from an earlier process.
    pub(super) fn new(first: u64) -> Self {
        let pace = TokenBucket::new(limits::INPUT_BYTES_PER_SECOND, limits::INPUT_BURST_BYTES);
        let framed = (VecDeque::new(), 0);
        Self { first, waiting: VecDeque::new(), bytes: 0, framed, run: (0, 0), pace }
    }

    pub(super) fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Keeps an input for `tick`, or for the last input's tick if that is later. These are the
    /// relay's limits, so a client that is refused here is never dropped there, and an input that
    /// is taken here is not held back there.
    pub(super) fn push(
        &mut self,
        now: Duration,
        tick: u64,
        input: I,
        bytes: Vec<u8>,
    ) -> Result<(u64, &[u8]), SendError> {
        let (tick, size) = (tick.max(self.run.0), bytes.len());
        let waiting = self.bytes + size + (self.len() + 1) * limits::INPUT_OVERHEAD_BYTES;
        let run = if tick == self.run.0 { self.run.1 + 1 } else { 1 };
        if size > limits::INPUT_BYTES {
            return Err(SendError::TooLarge(size));
        } else if run > limits::INPUTS_PER_TICK {
            return Err(SendError::TooMany);
        } else if self.len() == limits::WAITING_INPUTS || !self.pace.affords(now, waiting) {
            return Err(SendError::Backlog);
        }
        (self.run, self.bytes) = ((tick, run), self.bytes + size);
        self.waiting.push_back(Sent {
            tick,
            input,
            size,
            record: Up::Input { tick, bytes }.encode(),
        });
        Ok((tick, &self.waiting[self.len() - 1].record))
    }

    /// Forgets the inputs numbered below `count`, which are in frames.
    pub(super) fn confirm(&mut self, now: Duration, count: u64) {
        while self.first < count
            && let Some(sent) = self.waiting.pop_front()
        {
            self.bytes -= sent.size;
            self.pace.charge(now, sent.size + limits::INPUT_OVERHEAD_BYTES);
            self.first += 1;
            self.framed.1 += sent.size;
            self.framed.0.push_back(sent);
        }
        while (self.framed.0.len() > limits::WAITING_INPUTS
            || self.framed.1 > limits::WAITING_INPUT_BYTES)
            && let Some(oldest) = self.framed.0.pop_front()
        {
            self.framed.1 -= oldest.size;
        }
    }

    /// Follows a match to a relay that has `count` of these inputs, and whose open frame is `open`.
    /// All the others are sent again, for the first frames there, as far as the limits allow.
    pub(super) fn follow_move(&mut self, count: u64, open: u64) {
        while self.first > count
            && self.len() < limits::WAITING_INPUTS
            && let Some(sent) = (self.framed.0)
                .pop_back_if(|sent| self.bytes + sent.size <= limits::WAITING_INPUT_BYTES)
        {
            (self.bytes, self.framed.1) = (self.bytes + sent.size, self.framed.1 - sent.size);
            self.waiting.push_front(sent);
            self.first -= 1;
        }
        if self.first > count {
            (self.first, self.framed) = (count, (VecDeque::new(), 0));
        }
        self.run = (open, 0);
        for sent in &mut self.waiting {
            let (tick, run) = self.run;
            let is_full = run == limits::INPUTS_PER_TICK;
            self.run = if is_full { (tick.saturating_add(1), 1) } else { (tick, run + 1) };
            if let Ok(Up::Input { bytes, .. }) = Up::decode(&sent.record) {
                sent.tick = self.run.0;
                sent.record = Up::Input { tick: sent.tick, bytes }.encode();
            }
        }
    }

    /// The records that a new connection must carry, when the relay has received `count` inputs.
    /// `None` if that count cannot be this client's.
    pub(super) fn unreceived(&self, count: u64) -> Option<impl Iterator<Item = &[u8]>> {
        let skip = usize::try_from(count.checked_sub(self.first)?).ok()?;
        (skip <= self.len()).then(|| self.waiting.range(skip..).map(|sent| &sent.record[..]))
    }

    /// Where each input is expected, now that the frames before `open` are closed.
    pub(super) fn guesses(&self, open: u64) -> BTreeMap<u64, Vec<&I>> {
        let mut guesses = BTreeMap::<u64, Vec<&I>>::new();
        for sent in &self.waiting {
            guesses.entry(sent.tick.max(open)).or_default().push(&sent.input);
        }
        guesses
    }
}
