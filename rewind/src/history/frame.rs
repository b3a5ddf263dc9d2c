//! One recorded tick.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use retick::__private::{ColumnCopy, Contents, Header, SavedColumn};
use retick::{Tick, World, WorldError};

use super::arena::Head;
use super::blocks::{Block, Blocks};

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

    pub(super) fn restore(&self, blocks: &Blocks, world: &mut World) -> Result<(), WorldError> {
        let contents = Held { handles: &self.columns.blocks, blocks };
        // SAFETY: the frame's invariant.
        unsafe { world.restore_capture(&self.header, &self.columns.saved, &contents) }
    }
}

struct Held<'a> {
    handles: &'a [Block],
    blocks: &'a Blocks,
}

impl Contents for Held<'_> {
    fn fill(&self, position: usize, memory: &mut [MaybeUninit<u8>]) {
        self.blocks.load(self.handles[position], memory);
    }

    fn copy(&self, position: usize) -> &ColumnCopy {
        self.blocks.deep(self.handles[position])
    }
}
