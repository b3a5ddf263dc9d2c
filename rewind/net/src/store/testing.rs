//! Stores for tests.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use super::{Backend, Commit, Store, StoreError, Stored};
use crate::secret::Secret;

/// An empty store: the Valkey server that `RETICK_TEST_STORE` names, or else memory. A new secret
/// has keys of its own, so tests can share a server.
pub(crate) fn store(secret: &Secret) -> Store {
    match std::env::var("RETICK_TEST_STORE") {
        Ok(url) => Store::valkey(&url.parse().unwrap(), secret),
        Err(_) => Store::in_memory(),
    }
}

/// One machine's way to a store, which can be cut.
pub(crate) struct Cable {
    store: Store,
    is_cut: AtomicBool,
}

impl Cable {
    pub(crate) fn to(store: &Store) -> (Arc<Self>, Store) {
        let cable = Arc::new(Self { store: store.clone(), is_cut: AtomicBool::new(false) });
        (cable.clone(), Store(cable))
    }

    pub(crate) fn set_cut(&self, is_cut: bool) {
        self.is_cut.store(is_cut, Ordering::Relaxed);
    }

    fn far_end(&self) -> Result<&dyn Backend, StoreError> {
        match self.is_cut.load(Ordering::Relaxed) {
            true => Err(StoreError("the cable is cut".to_owned())),
            false => Ok(&*self.store.0),
        }
    }
}

impl Backend for Cable {
    fn get(&self, keys: &[String]) -> Result<Vec<Option<Stored>>, StoreError> {
        self.far_end()?.get(keys)
    }

    fn count(&self, counter: &str) -> Result<i64, StoreError> {
        self.far_end()?.count(counter)
    }

    fn range(&self, index: &str, after: &str, limit: usize) -> Result<Vec<String>, StoreError> {
        self.far_end()?.range(index, after, limit)
    }

    fn commit(&self, commit: Commit) -> Result<bool, StoreError> {
        self.far_end()?.commit(commit)
    }
}
