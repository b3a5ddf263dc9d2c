//! One provider over another.

use std::io;

use super::{Key, Provider};

/// Writes to the upper provider, and reads from the lower one only what the upper lacks.
///
/// Over a [`Generator`](super::Generator), it keeps a felled tree felled. Over a read-only provider,
/// it leaves that one untouched. An error from the upper is an error, never a reason to look below.
#[derive(Clone, Debug)]
pub struct Layered<U, L> {
    upper: U,
    lower: L,
}

impl<U: Provider, L: Provider> Layered<U, L> {
    /// `upper` over `lower`.
    pub fn new(upper: U, lower: L) -> Self {
        Self { upper, lower }
    }
}

impl<U: Provider, L: Provider> Provider for Layered<U, L> {
    fn read(&self, key: Key) -> io::Result<Option<Vec<u8>>> {
        self.upper.read(key)?.map_or_else(|| self.lower.read(key), |bytes| Ok(Some(bytes)))
    }

    fn write(&self, records: &[(Key, &[u8])]) -> io::Result<()> {
        self.upper.write(records)
    }
}
