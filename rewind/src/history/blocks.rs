//! Copies of columns, each shared by the frames in which the column was the same.

use retick::__private::{ColumnCopy, ColumnKey, ColumnView};

use super::arena::{Arena, Stored, rounded};
use super::slab;

/// How many idle copies of one column are kept for their allocations. A rollback frees a window's
/// worth at once, and takes them back over its next records.
const SPARES_PER_COLUMN: usize = 16;

/// A frame's handle to a copy. It says where the values are, so that a record or a restore reads
/// its frames from end to end and little else.
#[derive(Clone, Copy)]
pub(super) struct Block {
    /// Its place in [`Blocks::users`].
    id: u32,
    pub(super) size: usize,
    values: Values,
}

impl Block {
    /// Where it is in the arena, if it is plain.
    #[inline]
    pub(super) fn stored(&self) -> Option<Stored> {
        if let Values::Plain(stored) = self.values { Some(stored) } else { None }
    }
}

#[derive(Clone, Copy)]
enum Values {
    Plain(Stored),
    /// Its place in [`Blocks::deep`].
    Deep(u32),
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
    /// How many frames use each copy.
    users: Vec<u32>,
    vacant: Vec<u32>,
    deep: Vec<(ColumnKey, ColumnCopy)>,
    vacant_deep: Vec<u32>,
    /// Released copies, oldest first.
    spares: Vec<(ColumnKey, ColumnCopy)>,
    pub(super) held: Size,
}

impl Blocks {
    /// What a copy of `column` counts for.
    #[inline]
    pub(super) fn size_for(column: &ColumnView<'_>) -> usize {
        column.plain_bytes().map_or_else(|| column.size(), |bytes| rounded(bytes.len()))
    }

    /// Whether another frame may use this copy. One that holds back memory is made anew instead.
    #[inline]
    pub(super) fn can_share(&self, block: Block) -> bool {
        !matches!(block.values, Values::Plain(stored) if self.arena.is_in_the_way(stored))
    }

    #[inline]
    pub(super) fn share(&mut self, block: Block) {
        self.users[block.id as usize] += 1;
    }

    #[inline]
    fn add(&mut self, size: usize, values: Values) -> Block {
        *self.held.of(matches!(values, Values::Plain(_))) += size;
        Block { id: slab::insert(&mut self.users, &mut self.vacant, 1), size, values }
    }

    /// Takes room in the arena, which must have it, for [`Arena::store`] to fill.
    #[inline]
    pub(super) fn add_plain(&mut self, size: usize) -> Block {
        let stored = self.arena.allocate(size);
        self.add(size, Values::Plain(stored))
    }

    /// Copies a column that is not plain. It runs users' code, and changes nothing that counts.
    pub(super) fn copy_deep(&mut self, column: &ColumnView<'_>) -> ColumnCopy {
        let spare = self.spares.iter().rposition(|(key, _)| *key == column.key);
        let mut copy = spare.map(|index| self.spares.remove(index).1).unwrap_or_default();
        column.copy_into(&mut copy);
        copy
    }

    pub(super) fn add_deep(&mut self, key: ColumnKey, size: usize, copy: ColumnCopy) -> Block {
        let place = slab::insert(&mut self.deep, &mut self.vacant_deep, (key, copy));
        self.add(size, Values::Deep(place))
    }

    /// Ends one frame's use of a copy. It runs none of users' code.
    #[inline]
    pub(super) fn release(&mut self, block: Block) {
        let users = &mut self.users[block.id as usize];
        *users -= 1;
        if *users > 0 {
            return;
        }
        self.vacant.push(block.id);
        *self.held.of(matches!(block.values, Values::Plain(_))) -= block.size;
        match block.values {
            Values::Plain(stored) => self.arena.release(stored),
            Values::Deep(place) => {
                let (key, copy) = &mut self.deep[place as usize];
                self.spares.push((*key, std::mem::take(copy)));
                self.vacant_deep.push(place);
            }
        }
    }

    /// Drops the idle copies that a frame with this many deep columns, of this size, has no use for
    /// or the budget has no room for. One for each column is always kept.
    pub(super) fn drop_spares(&mut self, deep_columns: usize, deep_size: usize, room: usize) {
        let frames = (room / deep_size.max(1)).clamp(1, SPARES_PER_COLUMN);
        self.spares.drain(..self.spares.len().saturating_sub(deep_columns * frames));
    }

    pub(super) fn deep(&self, block: Block) -> &ColumnCopy {
        match block.values {
            Values::Deep(place) => &self.deep[place as usize].1,
            Values::Plain(_) => unreachable!("a column that is not plain has a copy of its own"),
        }
    }
}
