//! The store of a server that is one process.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Bound,
    sync::Mutex,
};

use super::{Backend, Commit, StoreError, Stored, Version};
use crate::lock;

#[derive(Default)]
pub(crate) struct Memory(Mutex<Data>);

#[derive(Default)]
struct Data {
    commits: u64,
    records: BTreeMap<String, Stored>,
    /// Each index's name, with one of its entries.
    entries: BTreeSet<(String, String)>,
    counters: BTreeMap<String, i64>,
}

impl Data {
    fn count(&self, counter: &str) -> i64 {
        self.counters.get(counter).copied().unwrap_or(0)
    }
}

impl Backend for Memory {
    fn get(&self, keys: &[String]) -> Result<Vec<Option<Stored>>, StoreError> {
        let data = lock(&self.0);
        Ok(keys.iter().map(|key| data.records.get(key).cloned()).collect())
    }

    fn count(&self, counter: &str) -> Result<i64, StoreError> {
        Ok(lock(&self.0).count(counter))
    }

    fn range(&self, index: &str, after: &str, limit: usize) -> Result<Vec<String>, StoreError> {
        let (data, start) = (lock(&self.0), Bound::Excluded((index.to_owned(), after.to_owned())));
        let entries = data.entries.range((start, Bound::Unbounded));
        Ok(entries.take_while(|it| it.0 == index).take(limit).map(|it| it.1.clone()).collect())
    }

    fn commit(&self, commit: Commit) -> Result<bool, StoreError> {
        let data = &mut *lock(&self.0);
        let version = |key| data.records.get(key).map(|stored: &Stored| stored.version);
        if commit.versions.iter().any(|(key, expected)| version(key) != *expected)
            || commit.ceilings.iter().any(|(counter, ceiling)| data.count(counter) > *ceiling)
        {
            return Ok(false);
        }
        data.commits += 1;
        let mut version = Version::default();
        version[..8].copy_from_slice(&data.commits.to_le_bytes());
        for (key, bytes) in commit.writes {
            match bytes {
                Some(bytes) => data.records.insert(key, Stored { version, bytes }),
                None => data.records.remove(&key),
            };
        }
        commit.unlisted.iter().for_each(|entry| _ = data.entries.remove(entry));
        data.entries.extend(commit.listed);
        for (counter, amount) in commit.counts {
            match data.count(&counter) + amount {
                0 => data.counters.remove(&counter),
                sum => data.counters.insert(counter, sum),
            };
        }
        Ok(true)
    }
}

#[cfg(test)]
impl Memory {
    /// The names of all that it holds.
    pub(crate) fn names(&self) -> Vec<String> {
        let data = lock(&self.0);
        let indexes = data.entries.iter().map(|entry| &entry.0);
        data.records.keys().chain(indexes).chain(data.counters.keys()).cloned().collect()
    }
}
