//! Snapshots, cut into pieces and put together again.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{Reason, encode};
use crate::limits;

pub(super) const PIECE: usize = 1024;

#[derive(Debug, Serialize, Deserialize)]
struct Header {
    tick: u64,
    index: u32,
    count: u32,
}

#[derive(Debug)]
pub(crate) struct Piece {
    header: Header,
    bytes: Vec<u8>,
}

impl Piece {
    pub(super) fn parse(message: &[u8]) -> Result<Self, Reason> {
        let (header, bytes) = postcard::take_from_bytes::<Header>(message)
            .ok()
            .filter(|(header, bytes)| header.index < header.count && bytes.len() <= PIECE)
            .ok_or_else(|| Reason::malformed("an unreadable piece of a snapshot"))?;
        if header.count as usize > Assembly::MAX_PIECES {
            return Err(Reason::Limit(format!("a snapshot over {} bytes", limits::SNAPSHOT_BYTES)));
        }
        Ok(Self { header, bytes: bytes.to_vec() })
    }

    pub(crate) fn tick(&self) -> u64 {
        self.header.tick
    }
}

/// A snapshot on its way out.
#[derive(Debug)]
pub(super) struct Fragmenter {
    tick: u64,
    snapshot: Arc<[u8]>,
    next: usize,
}

impl Fragmenter {
    pub(super) fn new(tick: u64, snapshot: Arc<[u8]>) -> Self {
        Self { tick, snapshot, next: 0 }
    }

    pub(super) fn next_piece(&mut self) -> Option<Vec<u8>> {
        let bytes = self.snapshot.chunks(PIECE).nth(self.next)?;
        let count = self.snapshot.len().div_ceil(PIECE) as u32;
        let header = Header { tick: self.tick, index: self.next as u32, count };
        self.next += 1;
        let mut message = encode(&header, Vec::with_capacity(PIECE + 16));
        message.extend_from_slice(bytes);
        Some(message)
    }
}

/// A snapshot on its way in. It keeps to the latest tick that it has seen.
#[derive(Debug, Default)]
pub(crate) struct Assembly {
    tick: u64,
    count: u32,
    pieces: BTreeMap<u32, Vec<u8>>,
}

impl Assembly {
    pub(crate) const MAX_PIECES: usize = limits::SNAPSHOT_BYTES / PIECE;

    pub(crate) fn insert(&mut self, piece: Piece) -> Result<(), Reason> {
        let Header { tick, index, count } = piece.header;
        if tick < self.tick {
            return Ok(());
        }
        if tick > self.tick || self.pieces.is_empty() {
            *self = Self { tick, count, pieces: BTreeMap::new() };
        }
        if count != self.count || self.pieces.insert(index, piece.bytes).is_some() {
            return Err(Reason::malformed("pieces of a snapshot that do not fit together"));
        }
        Ok(())
    }

    /// Takes the snapshot of `tick`, once it is whole.
    pub(crate) fn take(&mut self, tick: u64) -> Option<Vec<u8>> {
        let whole = tick == self.tick && self.count > 0 && self.pieces.len() == self.count as usize;
        whole.then(|| std::mem::take(&mut self.pieces).into_values().collect::<Vec<_>>().concat())
    }
}
