//! Where chunks come from and go to.

#[cfg(feature = "database")]
mod database;
mod generator;
mod layered;
mod memory;
#[cfg(feature = "database")]
mod untouched;

use std::sync::Arc;
use std::{fmt, io};

#[cfg(feature = "database")]
pub use self::database::Database;
pub use self::generator::Generator;
pub use self::layered::Layered;
pub use self::memory::Memory;
use crate::coord::Coord;

/// What a provider keeps bytes under.
///
/// A later release may add kinds, and a provider must keep those too. So go by the key itself, or
/// by its text: `resident`, or for a chunk `chunk_-1_3`. Each key has a text of its own, which never
/// changes and is fit for a file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Key {
    /// All that was in memory at the last commit, as a save.
    Resident,
    /// A chunk, as it was when it last unloaded.
    Chunk(Coord),
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resident => f.write_str("resident"),
            Self::Chunk(Coord { x, y }) => write!(f, "chunk_{x}_{y}"),
        }
    }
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
