//! Where chunks come from and go to.

#[cfg(feature = "database")]
mod database;
mod generator;
mod layered;
mod memory;
#[cfg(feature = "database")]
mod untouched;

use std::io;
use std::sync::Arc;

#[cfg(feature = "database")]
pub use self::database::Database;
pub use self::generator::Generator;
pub use self::layered::Layered;
pub use self::memory::Memory;
use crate::coord::Coord;

/// What a provider keeps bytes under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    /// All that was in memory at the last commit, as a save.
    Resident,
    /// A chunk, as it was when it last unloaded.
    Chunk(Coord),
}

/// A store of bytes by key. Reads and writes come from two background threads, at the same time.
///
/// One provider serves one [`Streamer`](crate::Streamer) at a time.
pub trait Provider: Send + Sync + 'static {
    /// The bytes under `key`, or `None` if there are none. A chunk with none is empty.
    ///
    /// # Errors
    /// If it cannot tell. It must never give `None` instead, or the chunk would be overwritten.
    fn read(&self, key: Key) -> io::Result<Option<Vec<u8>>>;

    /// Stores all of `records` durably, or none of them, even if the process is killed.
    ///
    /// # Errors
    /// If it is not sure to have stored them. They, or later ones, will be written again.
    fn write(&self, records: &[(Key, &[u8])]) -> io::Result<()>;
}

impl<P: Provider + ?Sized> Provider for Arc<P> {
    fn read(&self, key: Key) -> io::Result<Option<Vec<u8>>> {
        P::read(self, key)
    }

    fn write(&self, records: &[(Key, &[u8])]) -> io::Result<()> {
        P::write(self, records)
    }
}
