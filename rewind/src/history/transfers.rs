//! Copies into or out of the arena that are gathered, and then shared between threads.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use retick::Workers;

/// A column is cut into pieces of about this many bytes, or more if there are too few batches.
const PIECE: usize = 16 << 10;
/// A column of fewer bytes is not cut.
const WHOLE: usize = 2 << 10;
const BATCHES: usize = 32;
const CACHE_LINE: usize = 64;

struct Piece {
    from: *const MaybeUninit<u8>,
    to: *mut MaybeUninit<u8>,
    len: usize,
}

// SAFETY: only `Transfers::run` follows the pointers, and each piece's once.
unsafe impl Send for Piece {}
// SAFETY: a shared piece only shows its pointers, and `Transfers::run` follows each once.
unsafe impl Sync for Piece {}

/// The pieces, by how far into its column each lies. A parallel loop gives the fronts of the columns
/// to one thread and the backs to another, so each copies the rows that its cache holds.
#[derive(Default)]
pub(super) struct Transfers([Vec<Piece>; BATCHES]);

impl Transfers {
    /// Fewer bytes than this are copied sooner by one thread.
    pub(super) const WORTH_SHARING: usize = 256 << 10;

    /// Forgets the copies that were added.
    pub(super) fn clear(&mut self) {
        self.0.iter_mut().for_each(Vec::clear);
    }

    /// Notes a copy for [`run`](Self::run) to make.
    pub(super) fn add(&mut self, bytes: &[MaybeUninit<u8>], to: *mut MaybeUninit<u8>) {
        let count = match bytes.len() {
            0 => return,
            1..WHOLE => 1,
            len => len.div_ceil(PIECE).next_power_of_two().clamp(2, BATCHES),
        };
        let size = bytes.len().div_ceil(count).next_multiple_of(CACHE_LINE);
        for (index, part) in bytes.chunks(size).enumerate() {
            let (from, to) = (part.as_ptr(), to.wrapping_add(index * size));
            let batch = (2 * index + 1) * BATCHES / (2 * count);
            self.0[batch].push(Piece { from, to, len: part.len() });
        }
    }

    /// Makes the copies that were added since it was last cleared, on all of `workers`.
    ///
    /// # Safety
    /// Each source is still there, each `to` is valid for as many bytes, and nothing else writes the
    /// one or uses the other until this returns.
    pub(super) unsafe fn run(&self, workers: Workers<'_>) {
        workers.for_each(&self.0, |pieces| {
            for piece in pieces {
                // SAFETY: the source is still there, `to` is valid for as many bytes, and no two
                // pieces overlap.
                unsafe { piece.to.copy_from_nonoverlapping(piece.from, piece.len) };
            }
        });
    }
}
