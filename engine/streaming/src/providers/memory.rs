//! Chunks kept in memory.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use super::{Key, Provider};
use crate::journal::lock;

/// Keeps chunks in memory, compressed. Its clones share them.
#[derive(Clone, Debug, Default)]
pub struct Memory(Arc<Mutex<BTreeMap<Key, Vec<u8>>>>);

impl Memory {
    /// One that holds nothing.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Provider for Memory {
    fn read(&self, key: Key) -> io::Result<Option<Vec<u8>>> {
        Ok(lock(&self.0).get(&key).cloned())
    }

    fn write(&self, records: &[(Key, &[u8])]) -> io::Result<()> {
        lock(&self.0).extend(records.iter().map(|&(key, bytes)| (key, bytes.to_vec())));
        Ok(())
    }
}
