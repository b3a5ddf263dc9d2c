//! Copies into the arena that are gathered, and then shared between threads.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use retick::Workers;

/// The most bytes in one piece, which take a few microseconds.
const PIECE: usize = 32 << 10;

struct Piece {
    from: *const MaybeUninit<u8>,
    to: *mut MaybeUninit<u8>,
    len: usize,
}

// SAFETY: only `Transfers::run` follows the pointers, and each piece's once.
unsafe impl Send for Piece {}
// SAFETY: as above.
unsafe impl Sync for Piece {}

#[derive(Default)]
pub(super) struct Transfers(Vec<Piece>);

impl Transfers {
    /// Shows `gather` an `add(from, to)`, and then makes those copies on all of `workers`.
    ///
    /// # Safety
    /// Each `to` is valid for as many bytes as its `from`, and nothing else uses them until this
    /// returns.
    pub(super) unsafe fn run<'a>(
        &mut self,
        workers: Workers<'_>,
        gather: impl FnOnce(&mut dyn FnMut(&'a [MaybeUninit<u8>], *mut MaybeUninit<u8>)),
    ) {
        self.0.clear();
        gather(&mut |bytes, to| {
            self.0.extend(bytes.chunks(PIECE).enumerate().map(|(index, part)| Piece {
                from: part.as_ptr(),
                to: to.wrapping_add(index * PIECE),
                len: part.len(),
            }));
        });
        workers.for_each(self.0.chunks(self.0.len().div_ceil(64).max(1)), |pieces| {
            for piece in pieces {
                // SAFETY: the sources are borrowed for `'a`, and the caller's promise.
                unsafe { piece.to.copy_from_nonoverlapping(piece.from, piece.len) };
            }
        });
    }
}
