//! The reads that are under way.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::worker::{Worker, guarded};
use crate::coord::Coord;
use crate::error::StreamError;
use crate::providers::{Key, Provider};
use crate::step::Delivery;

pub(super) fn read(provider: &dyn Provider, chunk: Coord) -> Delivery {
    match guarded(|| provider.read(Key::Chunk(chunk))) {
        Ok(bytes) => bytes.map_or(Delivery::Nothing, Delivery::Bytes),
        Err(cause) => Delivery::Error(cause),
    }
}

/// A ticket tells a read from an earlier one of the same chunk, whose answer may be out of date.
type Ticket = u64;

pub(super) struct Reads {
    worker: Worker<(Coord, Ticket), (Coord, Ticket, Delivery)>,
    open: BTreeMap<Coord, (Ticket, Option<Delivery>)>,
    last: Ticket,
}

impl Reads {
    pub(super) fn new(provider: Arc<dyn Provider>) -> Result<Self, StreamError> {
        let work = move |(chunk, ticket)| (chunk, ticket, read(&*provider, chunk));
        Ok(Self { worker: Worker::start("retick-reader", work)?, open: BTreeMap::new(), last: 0 })
    }

    /// Starts to read `chunk`, unless that is under way.
    pub(super) fn start(&mut self, chunk: Coord) {
        self.open.entry(chunk).or_insert_with(|| {
            self.last += 1;
            self.worker.give((chunk, self.last));
            (self.last, None)
        });
    }

    /// Gives up on the reads that `is_wanted` refuses.
    pub(super) fn retain(&mut self, is_wanted: impl Fn(Coord) -> bool) {
        self.open.retain(|&chunk, _| is_wanted(chunk));
    }

    /// What the provider has for `chunk`, if that is known or worth a `wait`.
    pub(super) fn take(&mut self, chunk: Coord, wait: bool) -> Option<Delivery> {
        self.start(chunk);
        while self.open[&chunk].1.is_none() {
            let (answered, ticket, delivery) = self.worker.take(wait)?;
            if let Some(read) = self.open.get_mut(&answered).filter(|read| read.0 == ticket) {
                read.1 = Some(delivery);
            }
        }
        self.open.remove(&chunk)?.1
    }
}
