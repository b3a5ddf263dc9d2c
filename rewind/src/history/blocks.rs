//! Copies of columns, each shared by the frames in which the column was the same.

use std::mem::MaybeUninit;

use retick::__private::{ColumnCopy, ColumnKey, ColumnView};

use super::arena::{Arena, Stored, rounded};
use super::slab;

/// How many idle copies of one column are kept for their allocations. A rollback frees a window's
/// worth at once, and takes them back over its next records.
const SPARES_PER_COLUMN: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct BlockId(u32);

enum Values {
    Vacant,
    Plain(Stored),
    Deep(ColumnKey, ColumnCopy),
}

struct Block {
    frames: usize,
    size: usize,
    values: Values,
}

/// Bytes, apart by where they are held.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub(super) plain: usize,
    pub(super) deep: usize,
}

impl Size {
    pub(super) fn total(self) -> usize {
        self.plain + self.deep
    }

    pub(super) fn of(&mut self, is_plain: bool) -> &mut usize {
        if is_plain { &mut self.plain } else { &mut self.deep }
    }
}

#[derive(Default)]
pub(super) struct Blocks {
    pub(super) arena: Arena,
    blocks: Vec<Block>,
    vacant: Vec<u32>,
    /// Released copies, oldest first.
    spares: Vec<(ColumnKey, ColumnCopy)>,
    pub(super) held: Size,
}

impl Blocks {
    /// What a copy of `column` counts for.
    pub(super) fn size_for(column: &ColumnView<'_>) -> usize {
        column.plain_bytes().map_or_else(|| column.size(), |bytes| rounded(bytes.len()))
    }

    pub(super) fn size(&self, id: BlockId) -> usize {
        self.blocks[id.0 as usize].size
    }

    /// Whether another frame may use this copy. One that holds back memory is made anew instead.
    pub(super) fn can_share(&self, id: BlockId) -> bool {
        !matches!(&self.blocks[id.0 as usize].values, Values::Plain(stored) if self.arena.is_in_the_way(stored))
    }

    pub(super) fn share(&mut self, id: BlockId) {
        self.blocks[id.0 as usize].frames += 1;
    }

    fn add(&mut self, size: usize, values: Values) -> BlockId {
        *self.held.of(matches!(values, Values::Plain(_))) += size;
        BlockId(slab::insert(&mut self.blocks, &mut self.vacant, Block { frames: 1, size, values }))
    }

    /// Copies a plain column into the arena, which must have room.
    pub(super) fn add_plain(&mut self, bytes: &[MaybeUninit<u8>]) -> BlockId {
        let stored = self.arena.store(bytes);
        self.add(rounded(bytes.len()), Values::Plain(stored))
    }

    /// Copies a column that is not plain. It runs users' code, and changes nothing that counts.
    pub(super) fn copy_deep(&mut self, column: &ColumnView<'_>) -> ColumnCopy {
        let spare = self.spares.iter().rposition(|(key, _)| *key == column.key);
        let mut copy = spare.map(|index| self.spares.remove(index).1).unwrap_or_default();
        column.copy_into(&mut copy);
        copy
    }

    pub(super) fn add_deep(&mut self, key: ColumnKey, size: usize, copy: ColumnCopy) -> BlockId {
        self.add(size, Values::Deep(key, copy))
    }

    /// Ends one frame's use of a copy. It runs none of users' code.
    pub(super) fn release(&mut self, id: BlockId) {
        let block = &mut self.blocks[id.0 as usize];
        block.frames -= 1;
        if block.frames > 0 {
            return;
        }
        self.vacant.push(id.0);
        *self.held.of(matches!(block.values, Values::Plain(_))) -= block.size;
        match std::mem::replace(&mut block.values, Values::Vacant) {
            Values::Plain(stored) => self.arena.release(stored),
            Values::Deep(key, copy) => self.spares.push((key, copy)),
            Values::Vacant => {}
        }
    }

    /// Drops the idle copies that a frame with this many deep columns, of this size, has no use for
    /// or the budget has no room for. One for each column is always kept.
    pub(super) fn drop_spares(&mut self, deep_columns: usize, deep_size: usize, room: usize) {
        let frames = (room / deep_size.max(1)).clamp(1, SPARES_PER_COLUMN);
        self.spares.drain(..self.spares.len().saturating_sub(deep_columns * frames));
    }

    pub(super) fn load(&self, id: BlockId, memory: &mut [MaybeUninit<u8>]) {
        match &self.blocks[id.0 as usize].values {
            Values::Plain(stored) => self.arena.load(stored, memory),
            _ => unreachable!("a plain column is in the arena"),
        }
    }

    pub(super) fn deep(&self, id: BlockId) -> &ColumnCopy {
        match &self.blocks[id.0 as usize].values {
            Values::Deep(_, copy) => copy,
            _ => unreachable!("a column that is not plain has a copy of its own"),
        }
    }
}
