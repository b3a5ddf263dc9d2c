//! The name of one state of all the stored chunks.

use std::fmt;

use retick::{State, digest};
use serde::{Deserialize, Serialize};

use crate::coord::Coord;

/// Names the contents of all stored chunks: how many were ever written, and a hash of each in turn.
/// It is part of a world's state, and so of every save.
#[derive(
    State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize,
)]
#[retick(name = "retick::Revision")]
#[repr(C)]
pub struct Revision {
    count: u64,
    hash: u64,
}

impl Revision {
    /// How many chunks have been unloaded or imported since the world began.
    pub fn count(self) -> u64 {
        self.count
    }

    /// The revision after `chunk` is given contents with this hash.
    pub(crate) fn then(self, chunk: Coord, contents: u64) -> Self {
        let words = [self.hash, contents, chunk.x as u64, chunk.y as u64].map(u64::to_le_bytes);
        Self { count: self.count.wrapping_add(1), hash: digest(words.as_flattened()) }
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:016x}", self.count, self.hash)
    }
}
