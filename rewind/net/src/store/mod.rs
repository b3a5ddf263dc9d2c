//! Where halls and relays keep all that they share: in memory, or in Valkey.
//!
//! The store holds records, and the sorted indexes and counters that follow from them. A
//! [`Transaction`] is optimistic: it is committed only if no record that it read has changed.

mod memory;
#[cfg(all(test, feature = "cluster"))]
pub(crate) mod testing;
mod transaction;
#[cfg(feature = "cluster")]
mod valkey;

use std::{sync::Arc, time::Duration};

pub(crate) use memory::Memory;
use serde::{Serialize, de::DeserializeOwned};
pub(crate) use transaction::Transaction;
#[cfg(feature = "cluster")]
pub use valkey::{BadStoreUrl, StoreUrl};

use crate::api::{Refusal, RefusalKind};

/// How often a transaction is tried before it gives way to the others.
const ATTEMPTS: u64 = 40;

/// The store did not do what it was asked. A commit may have happened all the same.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct StoreError(pub(crate) String);

impl From<StoreError> for Refusal {
    /// The cause is for the operator's log, since it may name the store's address.
    fn from(_: StoreError) -> Self {
        Self { retry: true, ..Self::new(RefusalKind::Unavailable, "the store is unavailable") }
    }
}

/// A value with a key of its own. It is stored as JSON, so that a later version can add fields.
pub(crate) trait Record: Serialize + DeserializeOwned {
    /// The beginning of its keys.
    const KIND: &str;

    /// Adds what it contributes to indexes and counters. A commit keeps those in step with it.
    fn derive(&self, _into: &mut Derived) {}
}

/// A record's entries in indexes, and its shares of counters.
#[derive(Debug, Default)]
pub(crate) struct Derived {
    entries: Vec<(String, String)>,
    counts: Vec<(String, i64)>,
}

impl Derived {
    pub(crate) fn list(&mut self, index: impl Into<String>, entry: impl ToString) {
        self.entries.push((index.into(), entry.to_string()));
    }

    pub(crate) fn count(&mut self, counter: impl Into<String>, amount: usize) {
        self.counts.push((counter.into(), amount as i64));
    }
}

/// Differs for each write of a record.
pub(crate) type Version = [u8; 24];

#[derive(Clone, Debug)]
pub(crate) struct Stored {
    version: Version,
    bytes: Vec<u8>,
}

/// Changes that are made together, and only if the versions and the ceilings hold.
#[derive(Debug, Default)]
pub(crate) struct Commit {
    versions: Vec<(String, Option<Version>)>,
    /// The most that each of these counters may be beforehand.
    ceilings: Vec<(String, i64)>,
    writes: Vec<(String, Option<Vec<u8>>)>,
    unlisted: Vec<(String, String)>,
    listed: Vec<(String, String)>,
    counts: Vec<(String, i64)>,
}

/// Records, indexes and counters each have names of their own.
pub(crate) trait Backend: Send + Sync {
    fn get(&self, keys: &[String]) -> Result<Vec<Option<Stored>>, StoreError>;

    fn count(&self, counter: &str) -> Result<i64, StoreError>;

    /// The first entries after `after`, in the order of their bytes.
    fn range(&self, index: &str, after: &str, limit: usize) -> Result<Vec<String>, StoreError>;

    /// Returns false, having changed nothing, if a condition does not hold.
    fn commit(&self, commit: Commit) -> Result<bool, StoreError>;
}

/// Clones share the store.
#[derive(Clone)]
pub(crate) struct Store(pub(crate) Arc<dyn Backend>);

impl Store {
    pub(crate) fn in_memory() -> Self {
        Self(Arc::new(Memory::default()))
    }

    /// Runs `work` until its changes can be committed. An error from it changes nothing.
    pub(crate) fn transact<T, E: From<StoreError>>(
        &self,
        mut work: impl FnMut(&mut Transaction) -> Result<T, E>,
    ) -> Result<T, E> {
        for attempt in 0..ATTEMPTS {
            let mut transaction = Transaction::new(self);
            let value = work(&mut transaction)?;
            if transaction.commit()? {
                return Ok(value);
            }
            // A random pause keeps the same rivals from meeting again.
            let [random] = renetcode::generate_random_bytes();
            std::thread::sleep(Duration::from_micros(4 * attempt * u64::from(random)));
        }
        Err(StoreError("too many are changing the same records".to_owned()).into())
    }

    /// Reads records outside any transaction.
    pub(crate) fn peek<R: Record>(
        &self,
        ids: impl IntoIterator<Item: ToString>,
    ) -> Result<Vec<Option<R>>, StoreError> {
        let keys: Vec<_> = ids.into_iter().map(key::<R>).collect();
        let stored = if keys.is_empty() { Vec::new() } else { self.0.get(&keys)? };
        stored.into_iter().map(|stored| stored.map(|it| decode(&it.bytes)).transpose()).collect()
    }

    pub(crate) fn peek_one<R: Record>(&self, id: impl ToString) -> Result<Option<R>, StoreError> {
        Ok(self.peek([id])?.pop().flatten())
    }

    pub(crate) fn count(&self, counter: &str) -> Result<usize, StoreError> {
        Ok(self.0.count(counter)?.try_into().unwrap_or(0))
    }

    pub(crate) fn range(
        &self,
        index: &str,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>, StoreError> {
        self.0.range(index, after, limit)
    }
}

fn key<R: Record>(id: impl ToString) -> String {
    format!("{}:{}", R::KIND, id.to_string())
}

fn decode<R: Record>(bytes: &[u8]) -> Result<R, StoreError> {
    serde_json::from_slice(bytes).map_err(|_| {
        tracing::error!(kind = R::KIND, "a record in the store is from another version");
        StoreError(format!("a record of the kind `{}` is unreadable", R::KIND))
    })
}
