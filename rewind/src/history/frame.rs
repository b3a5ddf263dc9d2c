//! One recorded tick.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::mem::MaybeUninit;

use retick::__private::{ColumnCopy, Contents, Header, SavedColumn};
use retick::{Tick, Workers, World, WorldError};

use super::arena::Head;
use super::blocks::{Block, Blocks};
use super::transfers::Transfers;

/// A frame's columns, and the copy of each. The lists are reused from frame to frame.
#[derive(Default)]
pub(super) struct Columns {
    pub(super) saved: Vec<SavedColumn>,
    pub(super) blocks: Vec<Block>,
}

/// Invariant: the header and the columns are those of one capture, and each block holds the values
/// that its column had then.
pub(super) struct Frame {
    pub(super) header: Header,
    pub(super) columns: Columns,
    /// Where the arena's head stood before the frame was written.
    pub(super) head: Head,
}

impl Frame {
    pub(super) fn tick(&self) -> Tick {
        self.header.tick()
    }

    pub(super) fn restore(
        &self,
        blocks: &Blocks,
        transfers: &mut Transfers,
        world: &mut World,
    ) -> Result<(), WorldError> {
        world.with_helpers(|world, workers| {
            let size = || self.columns.blocks.iter().map(|block| block.size).sum::<usize>();
            let helpers = workers.filter(|_| size() >= Transfers::WORTH_SHARING).map(|workers| {
                transfers.clear();
                (workers, RefCell::new(transfers))
            });
            let contents = Held { handles: &self.columns.blocks, blocks, helpers };
            // SAFETY: a frame's header and columns are those of one capture, and each of its blocks
            // holds the values that its column had then.
            unsafe { world.restore_capture(&self.header, &self.columns.saved, &contents) }
        })
    }
}

struct Held<'a> {
    handles: &'a [Block],
    blocks: &'a Blocks,
    /// The threads that share the copies, which are put off until all are known.
    helpers: Option<(Workers<'a>, RefCell<&'a mut Transfers>)>,
}

impl Contents for Held<'_> {
    unsafe fn fill(&self, position: usize, memory: *mut [MaybeUninit<u8>]) {
        let stored = self.handles[position].stored().expect("a plain column is in the arena");
        self.blocks.arena.read(stored, memory.len(), |part, offset| {
            let to = memory.cast::<MaybeUninit<u8>>().wrapping_add(offset);
            match &self.helpers {
                Some((_, transfers)) => transfers.borrow_mut().add(part, to),
                // SAFETY: the part lies within `memory`, which is valid for writes and not in use.
                None => unsafe { to.copy_from_nonoverlapping(part.as_ptr(), part.len()) },
            }
        });
    }

    fn finish(&self) {
        if let Some((workers, transfers)) = &self.helpers {
            let mut transfers = transfers.borrow_mut();
            // SAFETY: the arena is still borrowed, and each `memory` that `fill` was given is valid
            // and unused until now.
            unsafe { transfers.run(*workers) };
            transfers.clear();
        }
    }

    fn copy(&self, position: usize) -> &ColumnCopy {
        self.blocks.deep(self.handles[position])
    }
}
