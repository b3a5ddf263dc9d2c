//! Reading and changing several records as one.

use std::collections::{BTreeMap, BTreeSet};

use super::{Commit, Derived, Record, Store, StoreError, Stored, decode, key};

/// A record that has been read.
struct Slot {
    stored: Option<Stored>,
    derived: Derived,
    /// What is to take its place, which for a deletion has no bytes.
    change: Option<(Option<Vec<u8>>, Derived)>,
}

impl Slot {
    fn bytes(&self) -> Option<&[u8]> {
        match &self.change {
            Some((bytes, _)) => bytes.as_deref(),
            None => self.stored.as_ref().map(|stored| &stored.bytes[..]),
        }
    }
}

/// It sees its own changes to records and counters. Indexes are read through `store`, unguarded.
pub(crate) struct Transaction<'a> {
    pub(crate) store: &'a Store,
    slots: BTreeMap<String, Slot>,
    ceilings: Vec<(String, i64)>,
}

impl<'a> Transaction<'a> {
    pub(super) fn new(store: &'a Store) -> Self {
        Self { store, slots: BTreeMap::new(), ceilings: Vec::new() }
    }

    pub(crate) fn get<R: Record>(&mut self, id: impl ToString) -> Result<Option<R>, StoreError> {
        Ok(self.get_all([id])?.pop().flatten())
    }

    /// Reads records in one round trip.
    pub(crate) fn get_all<R: Record>(
        &mut self,
        ids: impl IntoIterator<Item: ToString>,
    ) -> Result<Vec<Option<R>>, StoreError> {
        let keys: Vec<_> = ids.into_iter().map(key::<R>).collect();
        let new: Vec<_> = keys.iter().filter(|k| !self.slots.contains_key(*k)).cloned().collect();
        let stored = if new.is_empty() { Vec::new() } else { self.store.0.get(&new)? };
        for (key, stored) in new.into_iter().zip(stored) {
            self.slots.insert(key, Slot { stored, derived: Derived::default(), change: None });
        }
        let read = |key: &String| {
            let Some(slot) = self.slots.get_mut(key) else { return Ok(None) };
            let record = slot.bytes().map(decode::<R>).transpose()?;
            if slot.change.is_none() {
                slot.derived = derived(record.as_ref());
            }
            Ok(record)
        };
        keys.iter().map(read).collect()
    }

    pub(crate) fn put<R: Record>(
        &mut self,
        id: impl ToString,
        record: &R,
    ) -> Result<(), StoreError> {
        self.set(id.to_string(), Some(record))
    }

    pub(crate) fn delete<R: Record>(&mut self, id: impl ToString) -> Result<(), StoreError> {
        self.set::<R>(id.to_string(), None)
    }

    fn set<R: Record>(&mut self, id: String, record: Option<&R>) -> Result<(), StoreError> {
        let key = key::<R>(&id);
        if !self.slots.contains_key(&key) {
            self.get::<R>(id)?;
        }
        let bytes = record.map(|it| serde_json::to_vec(it).expect("records have only string keys"));
        self.slots.entry(key).and_modify(|slot| slot.change = Some((bytes, derived(record))));
        Ok(())
    }

    /// Whether a counter can take `amount` more within `limit`. If so, it still can at the commit.
    pub(crate) fn has_room(
        &mut self,
        counter: &str,
        amount: usize,
        limit: usize,
    ) -> Result<bool, StoreError> {
        let own = self.count_changes().get(counter).copied().unwrap_or(0);
        // Valkey's scripts count in doubles.
        let ceiling = limit.min(1 << 52) as i64 - amount as i64 - own;
        let has_room = self.store.0.count(counter)? <= ceiling;
        self.ceilings.extend(has_room.then(|| (counter.to_owned(), ceiling)));
        Ok(has_room)
    }

    fn changes(&self) -> impl Iterator<Item = (&Derived, &Derived)> {
        self.slots.values().filter_map(|slot| Some((&slot.derived, &slot.change.as_ref()?.1)))
    }

    fn count_changes(&self) -> BTreeMap<String, i64> {
        let mut sums = BTreeMap::<String, i64>::new();
        for (old, new) in self.changes() {
            for (sign, derived) in [(-1, old), (1, new)] {
                for (counter, amount) in &derived.counts {
                    *sums.entry(counter.clone()).or_default() += sign * amount;
                }
            }
        }
        sums
    }

    pub(super) fn commit(self) -> Result<bool, StoreError> {
        let old: BTreeSet<_> = self.changes().flat_map(|(old, _)| &old.entries).collect();
        let new: BTreeSet<_> = self.changes().flat_map(|(_, new)| &new.entries).collect();
        let mut commit = Commit {
            unlisted: old.difference(&new).map(|&entry| entry.clone()).collect(),
            listed: new.difference(&old).map(|&entry| entry.clone()).collect(),
            counts: self.count_changes().into_iter().filter(|(_, sum)| *sum != 0).collect(),
            ceilings: self.ceilings,
            ..Commit::default()
        };
        for (key, Slot { stored, change, .. }) in self.slots {
            commit.versions.push((key.clone(), stored.as_ref().map(|stored| stored.version)));
            let old = stored.map(|stored| stored.bytes);
            commit.writes.extend(change.filter(|(new, _)| *new != old).map(|(new, _)| (key, new)));
        }
        match commit.writes.is_empty() && commit.versions.len() <= 1 {
            true => Ok(true),
            false => self.store.0.commit(commit),
        }
    }
}

fn derived<R: Record>(record: Option<&R>) -> Derived {
    let mut derived = Derived::default();
    record.inspect(|record| record.derive(&mut derived));
    derived
}
