//! The container: a signature, then blocks that each carry their own hashes.

use std::io::{Read, Seek, SeekFrom, Write};

use retick::{Tick, digest};

use super::error::{ReplayError, within};

pub(super) const MAGIC: [u8; 8] = *b"RETICKRP";
pub(super) const VERSION: u32 = 1;
/// The magic and the version.
pub(super) const SIGNATURE_LEN: u64 = 12;
pub(super) const HEAD_LEN: usize = 33;
/// The part of a head that its check covers.
const CHECKED_LEN: usize = HEAD_LEN - 4;
/// The most ticks that one block covers.
pub(super) const MAX_TICKS: u32 = 4096;
/// No LZ4 block expands by more than this, so a head that claims more is refused unread.
const MAX_RATIO: u64 = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Header = 1,
    Keyframe = 2,
    Log = 3,
    Frames = 4,
    Cut = 5,
    End = 6,
}

impl Kind {
    fn from_byte(byte: u8) -> Option<Self> {
        [Self::Header, Self::Keyframe, Self::Log, Self::Frames, Self::Cut, Self::End]
            .into_iter()
            .find(|kind| *kind as u8 == byte)
    }

    /// Refuses a body that is too long for this kind of block.
    pub(super) fn admit(self, len: usize) -> Result<(), ReplayError> {
        match self {
            Self::Header => within("the header, in bytes,", len, 80 << 20),
            Self::Log => within("a block of inputs, in bytes,", len, 16 << 20),
            Self::Keyframe | Self::Frames => within("a block of state, in bytes,", len, 1 << 30),
            Self::Cut => within("a cut, in bytes,", len, 0),
            Self::End => within("the closing notice, in bytes,", len, 64 << 10),
        }
    }
}

/// A block's head, and where it is in the file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    pub(super) offset: u64,
    pub(super) kind: Kind,
    pub(super) tick: Tick,
    /// How many ticks it covers, from `tick`.
    pub(super) count: u32,
    stored_len: u32,
    raw_len: u32,
    hash: u64,
}

/// Covers the offset too, so that a whole block in the wrong place is noticed.
fn head_check(head: &[u8], offset: u64) -> [u8; 4] {
    let mut bytes = [0; CHECKED_LEN + 8];
    bytes[..CHECKED_LEN].copy_from_slice(&head[..CHECKED_LEN]);
    bytes[CHECKED_LEN..].copy_from_slice(&offset.to_le_bytes());
    (digest(&bytes) as u32).to_le_bytes()
}

fn zeroed(len: u32) -> Result<Vec<u8>, ReplayError> {
    let len = len as usize;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(len).map_err(|_| ReplayError::OutOfMemory(len))?;
    bytes.resize(len, 0);
    Ok(bytes)
}

impl Block {
    /// Compresses a body and writes it, as the block at `offset`. Returns the next offset.
    pub(super) fn write(
        out: &mut impl Write,
        offset: u64,
        (kind, tick, count): (Kind, Tick, u32),
        raw: &[u8],
    ) -> Result<u64, ReplayError> {
        kind.admit(raw.len())?;
        let compressed = lz4_flex::block::compress(raw);
        let stored = if compressed.len() < raw.len() { &compressed } else { raw };
        let mut bytes = Vec::with_capacity(HEAD_LEN + stored.len());
        bytes.push(kind as u8);
        bytes.extend(tick.0.to_le_bytes());
        bytes.extend(count.to_le_bytes());
        bytes.extend((stored.len() as u32).to_le_bytes());
        bytes.extend((raw.len() as u32).to_le_bytes());
        bytes.extend(digest(stored).to_le_bytes());
        bytes.extend(head_check(&bytes, offset));
        bytes.extend_from_slice(stored);
        out.write_all(&bytes)?;
        Ok(offset + bytes.len() as u64)
    }

    /// Whether a head is as it was written.
    pub(super) fn is_intact(head: &[u8; HEAD_LEN], offset: u64) -> bool {
        head[CHECKED_LEN..] == head_check(head, offset)
    }

    /// Reads a head, and checks all that can be checked without the body.
    pub(super) fn parse(head: &[u8; HEAD_LEN], offset: u64) -> Result<Self, ReplayError> {
        let corrupt = |cause| ReplayError::Corrupt { offset, cause };
        if !Self::is_intact(head, offset) {
            return Err(corrupt("a block's head does not match its hash"));
        }
        let u32_at = |at: usize| u32::from_le_bytes(std::array::from_fn(|i| head[at + i]));
        let u64_at = |at: usize| u64::from_le_bytes(std::array::from_fn(|i| head[at + i]));
        let block = Self {
            offset,
            kind: Kind::from_byte(head[0]).ok_or(corrupt("a block is of an unknown kind"))?,
            tick: Tick(u64_at(1)),
            count: u32_at(9),
            stored_len: u32_at(13),
            raw_len: u32_at(17),
            hash: u64_at(21),
        };
        block.kind.admit(block.raw_len as usize)?;
        within("a block, in ticks,", block.count as usize, MAX_TICKS as usize)?;
        let (stored, raw) = (u64::from(block.stored_len), u64::from(block.raw_len));
        if stored > raw || raw > stored * MAX_RATIO {
            return Err(corrupt("a block's two lengths do not fit together"));
        }
        if block.tick.0 > u64::MAX / 2 {
            return Err(corrupt("a block's tick is out of range"));
        }
        Ok(block)
    }

    /// The offset of the next block.
    pub(super) fn next_offset(&self) -> u64 {
        self.offset + HEAD_LEN as u64 + u64::from(self.stored_len)
    }

    /// The first tick after those that it covers.
    pub(super) fn until(&self) -> Tick {
        Tick(self.tick.0 + u64::from(self.count))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.raw_len == 0
    }

    pub(super) fn corrupt(&self, cause: &'static str) -> ReplayError {
        ReplayError::Corrupt { offset: self.offset, cause }
    }

    /// Reads the body as it is stored, and checks its hash.
    pub(super) fn stored(&self, file: &mut (impl Read + Seek)) -> Result<Vec<u8>, ReplayError> {
        let mut stored = zeroed(self.stored_len)?;
        file.seek(SeekFrom::Start(self.offset + HEAD_LEN as u64))?;
        file.read_exact(&mut stored)?;
        if digest(&stored) != self.hash {
            return Err(self.corrupt("a block's body does not match its hash"));
        }
        Ok(stored)
    }

    /// Reads, checks and decompresses the body.
    pub(super) fn body(&self, file: &mut (impl Read + Seek)) -> Result<Vec<u8>, ReplayError> {
        let stored = self.stored(file)?;
        if self.stored_len == self.raw_len {
            return Ok(stored);
        }
        let mut raw = zeroed(self.raw_len)?;
        match lz4_flex::block::decompress_into(&stored, &mut raw) {
            Ok(len) if len == raw.len() => Ok(raw),
            _ => Err(self.corrupt("a block's body does not decompress")),
        }
    }
}
