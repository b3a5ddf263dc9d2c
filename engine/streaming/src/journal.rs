//! The chunks that have been unloaded and not yet committed.
//!
//! A rewind can abandon unloads, a rollback can redo them differently, and a copy of the world can
//! make its own. So the journal is a tree, each entry named by a hash of all that led to it, and a
//! world finds its own branch by the [`Revision`] in its state. Nothing has to tell the journal of a
//! restore, and no world can read another future's chunk.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use retick::Tick;

use crate::coord::Coord;
use crate::error::StreamError;
use crate::revision::Revision;

struct Entry {
    parent: Revision,
    chunk: Coord,
    bytes: Arc<[u8]>,
}

#[derive(Default)]
pub(crate) struct Journal {
    entries: BTreeMap<Revision, Entry>,
    /// The tick at which each chunk last failed, so that simulating it again reports nothing.
    failed_at: BTreeMap<Coord, Tick>,
    failures: BTreeMap<Coord, StreamError>,
}

impl Journal {
    pub(crate) fn contains(&self, revision: Revision) -> bool {
        self.entries.contains_key(&revision)
    }

    pub(crate) fn add(&mut self, [parent, revision]: [Revision; 2], chunk: Coord, bytes: Vec<u8>) {
        self.entries.insert(revision, Entry { parent, chunk, bytes: bytes.into() });
    }

    /// The entries that led to `head`, newest first.
    fn branch(&self, head: Revision) -> impl Iterator<Item = &Entry> {
        std::iter::successors(self.entries.get(&head), |entry| self.entries.get(&entry.parent))
    }

    /// Whether the journal holds every step from `ancestor` to `head`.
    pub(crate) fn leads(&self, ancestor: Revision, head: Revision) -> bool {
        head == ancestor || self.branch(head).any(|entry| entry.parent == ancestor)
    }

    /// A chunk as of `head`, unless the provider has its latest form.
    pub(crate) fn read(&self, head: Revision, chunk: Coord) -> Option<Arc<[u8]>> {
        self.branch(head).find(|entry| entry.chunk == chunk).map(|entry| entry.bytes.clone())
    }

    /// All that must be written to bring the provider to `head`.
    pub(crate) fn changes(&self, head: Revision) -> BTreeMap<Coord, Arc<[u8]>> {
        let mut latest = BTreeMap::new();
        for entry in self.branch(head) {
            latest.entry(entry.chunk).or_insert_with(|| entry.bytes.clone());
        }
        latest
    }

    /// The provider now holds `revision`, as of `tick`. Drops what led to it, and every branch that
    /// does not go on from it.
    pub(crate) fn settle(&mut self, revision: Revision, tick: Tick) {
        // Parents sort before their children.
        for (child, entry) in std::mem::take(&mut self.entries) {
            if entry.parent == revision || self.contains(entry.parent) {
                self.entries.insert(child, entry);
            }
        }
        self.failed_at.retain(|_, failed| *failed >= tick);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.entries.values().map(|entry| entry.bytes.len()).sum()
    }

    pub(crate) fn report(&mut self, chunk: Coord, tick: Tick, error: StreamError) {
        if self.failed_at.insert(chunk, tick) != Some(tick) {
            self.failures.insert(chunk, error);
        }
    }

    pub(crate) fn take_failures(&mut self) -> impl Iterator<Item = StreamError> + use<> {
        std::mem::take(&mut self.failures).into_values()
    }
}

/// No lock here is held while a user's code runs, so a poisoned one guards sound data.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
