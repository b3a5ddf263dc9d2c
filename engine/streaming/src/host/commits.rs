//! The commit that is being written, and the one that waits.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use retick::{Tick, World};

use super::worker::{Worker, guarded};
use crate::coord::Coord;
use crate::error::StreamError;
use crate::journal::{Journal, lock};
use crate::providers::{Key, Provider};
use crate::revision::Revision;

/// Calls of [`Commits::pump`] between a failure and the next try.
const RETRY_AFTER: u32 = 60;

/// One consistent moment. Its chunks are in the journal.
struct Moment {
    resident: World,
    revision: Revision,
}

type Changes = BTreeMap<Coord, Arc<[u8]>>;

pub(super) struct Commits {
    worker: Worker<(Moment, Changes), (Moment, Result<(), String>)>,
    journal: Arc<Mutex<Journal>>,
    /// The latest moment that is still to be written. It includes any that it has replaced.
    waiting: Option<Moment>,
    is_writing: bool,
    pause: u32,
    /// The tick that the provider is known to hold.
    pub(super) durable: Option<Tick>,
    /// The last failure, until the host has heard of it.
    pub(super) failure: Option<StreamError>,
}

fn write(provider: &dyn Provider, moment: &Moment, changes: &Changes) -> io::Result<()> {
    let resident = moment.resident.save().map_err(io::Error::other)?;
    let chunks = changes.iter().map(|(&chunk, bytes)| (Key::Chunk(chunk), &**bytes));
    provider.write(&chunks.chain([(Key::Resident, &*resident)]).collect::<Vec<_>>())
}

impl Commits {
    pub(super) fn new(
        provider: Arc<dyn Provider>,
        journal: Arc<Mutex<Journal>>,
    ) -> Result<Self, StreamError> {
        let worker = Worker::start("retick-writer", move |(moment, changes)| {
            let outcome = guarded(|| write(&*provider, &moment, &changes));
            (moment, outcome)
        })?;
        let (waiting, durable, failure) = (None, None, None);
        Ok(Self { worker, journal, waiting, is_writing: false, pause: 0, durable, failure })
    }

    pub(super) fn add(&mut self, resident: World, revision: Revision) {
        (self.waiting, self.pause) = (Some(Moment { resident, revision }), 0);
        self.pump();
    }

    /// Takes in the result of a write that has ended, and starts the next.
    pub(super) fn pump(&mut self) {
        self.collect(false);
        self.pause = self.pause.saturating_sub(1);
        if self.pause == 0 {
            self.start();
        }
    }

    /// Waits for the write under way, and then for one more try at whatever is left.
    pub(super) fn flush(&mut self) -> Result<(), StreamError> {
        self.collect(true);
        self.start();
        self.collect(true);
        self.failure.take_if(|_| self.waiting.is_some()).map_or(Ok(()), Err)
    }

    fn start(&mut self) {
        if let Some(moment) = self.waiting.take_if(|_| !self.is_writing) {
            let changes = lock(&self.journal).changes(moment.revision);
            self.worker.give((moment, changes));
            self.is_writing = true;
        }
    }

    fn collect(&mut self, wait: bool) {
        let Some((moment, outcome)) = self.worker.take(wait && self.is_writing) else { return };
        let tick = moment.resident.tick();
        self.is_writing = false;
        match outcome {
            Ok(()) => {
                lock(&self.journal).settle(moment.revision, tick);
                self.durable = Some(tick);
            }
            Err(cause) => {
                self.failure = Some(StreamError::Commit { tick, cause });
                self.waiting.get_or_insert(moment);
                self.pause = RETRY_AFTER;
            }
        }
    }
}

impl Drop for Commits {
    fn drop(&mut self) {
        // A host that wants to hear of a failure calls `flush` itself.
        _ = self.flush();
    }
}
