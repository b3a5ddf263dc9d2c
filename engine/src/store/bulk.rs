//! Spawning, despawning and moving whole runs of entities.

use std::mem::ManuallyDrop;
use std::num::NonZeroU32;

use super::Store;
use super::archetypes::Edit;
use super::birth::birth_seed;
use super::bundle::{Bundle, BundleId};
use super::entities::Slot;
use super::moment::Moment;
use super::registry::ComponentId;
use super::rows::{Cursor, Write, push_entity, write_row};
use super::table::{Table, TableId};
use crate::entity::Entity;

/// The most bytes of rows to reserve on the word of an iterator, which may be wrong.
const TRUSTED_BYTES: usize = 256 << 20;

/// Rows and slots that were written past the ends of their lists, and count once this is dropped.
struct FreshRun<'a> {
    table: &'a mut Table,
    slots: &'a mut Vec<Slot>,
    count: usize,
}

impl FreshRun<'_> {
    /// # Safety
    /// As for [`push_entity`], with room for a row and a slot for each bundle. It is called once.
    #[inline(always)]
    unsafe fn fill<B: Bundle>(
        &mut self,
        home: TableId,
        (ids, bundles): (&[ComponentId], impl Iterator<Item = B>),
        moment: (Moment, u64),
    ) {
        let (first_row, first_slot) = (self.table.len(), self.slots.len());
        let slots = self.slots.as_mut_ptr();
        for bundle in bundles {
            let (row, index) = (first_row + self.count, first_slot + self.count);
            // SAFETY: the table is the bundle's archetype, and this row and this slot are within
            // the capacity and past the length.
            unsafe {
                write_row((self.table, row), (ids, bundle), moment, |birth| {
                    slots.add(index).write(Slot {
                        generation: 1,
                        table: home,
                        row: row as u32,
                        birth,
                    });
                    Entity { index: index as u32, generation: NonZeroU32::MIN }
                });
            }
            self.count += 1;
        }
    }
}

impl Drop for FreshRun<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `fill` counted only the rows and slots that it had written whole.
        unsafe {
            self.table.set_len(self.table.len() + self.count);
            self.slots.set_len(self.slots.len() + self.count);
        }
    }
}

impl Store {
    /// Spawns each bundle. The store is whole between items, so the iterator may panic or lie.
    pub(crate) fn spawn_batch<B: Bundle>(
        &mut self,
        id: BundleId<B>,
        mut bundles: impl Iterator<Item = B>,
    ) -> &[Entity] {
        let home = self.home(id);
        let (table, entities) = (&mut self.tables[home.index()], &mut self.entities);
        let expected = bundles.size_hint().0.min(TRUSTED_BYTES / (size_of::<B>() + 32));
        table.reserve(expected);

        let (first, moment) = (table.len(), (self.now, birth_seed(table, self.now)));
        let ids = &*self.bundles.info(id).components;
        // Each round spawns one entity the general way, and then all that need only a new slot and
        // a row that there is room for.
        while let Some(bundle) = bundles.next() {
            table.reserve(1);
            // SAFETY: `home` is the bundle's archetype, and room was just made.
            unsafe { push_entity(entities, (home, table), (ids, bundle), moment) };
            if entities.free.is_empty() {
                let room =
                    table.room().min((u32::MAX as usize).saturating_sub(entities.slots.len()));
                entities.slots.reserve(room.min(expected));
                let room = room.min(entities.slots.capacity() - entities.slots.len());
                let mut run = FreshRun { table, slots: &mut entities.slots, count: 0 };
                // SAFETY: `home` is the bundle's archetype, and there is room for this many rows
                // and slots.
                unsafe { run.fill(home, (ids, bundles.by_ref().take(room)), moment) };
                if run.count < room {
                    break;
                }
            }
        }
        &table.entities()[first..]
    }

    /// Despawns every entity of an archetype, in row order.
    pub(crate) fn despawn_table(&mut self, id: TableId) {
        let table = &mut self.tables[id.index()];
        table.entities().iter().for_each(|&entity| self.entities.vacate(entity));
        table.clear();
    }

    /// Whether [`insert_table`](Self::insert_table) can take this bundle.
    pub(crate) fn is_plain<B>(&self, id: BundleId<B>) -> bool {
        self.bundles.info(id).plain
    }

    /// Inserts a copy of a plain bundle on every entity of an archetype.
    pub(crate) fn insert_table<B: Bundle>(&mut self, from: TableId, id: BundleId<B>, bundle: &B) {
        assert!(self.is_plain(id));
        let to = self.follow(from, Edit::Insert, id);
        // SAFETY: the loop below fills the new columns, and plain values cannot panic.
        let first = if to == from { 0 } else { unsafe { self.move_table(from, to) } };
        let (ids, before, table) =
            (&*self.bundles.info(id).components, self.table(from), self.table(to));
        for row in first..table.len() {
            // SAFETY: the table has the row and all of `ids`, which are those of `B`. A plain value
            // can be copied bit by bit, and those that it overwrites need no drop.
            let (at, copy) = unsafe { (Cursor::new(ids, table, row), std::ptr::read(bundle)) };
            let mut write = Write { at, before: Some(before), now: self.now };
            B::visit(&mut ManuallyDrop::new(copy), &mut write);
        }
    }

    /// Removes and drops whichever components of the bundle an archetype's entities have.
    pub(crate) fn remove_table<B>(&mut self, from: TableId, id: BundleId<B>) {
        let (to, count) = (self.follow(from, Edit::Remove, id), self.table(from).len());
        if to != from {
            // SAFETY: the move adds no component, and leaves the others past the end of `from`.
            unsafe {
                self.move_table(from, to);
                self.drop_left_behind(from, to, count);
            }
        }
    }

    /// Moves every row of one archetype to the end of another, and returns the first of them there.
    ///
    /// # Safety
    /// The caller initialises the components that are new before anything can panic.
    unsafe fn move_table(&mut self, from: TableId, to: TableId) -> usize {
        let [source, target] = (self.tables.get_disjoint_mut([from.index(), to.index()]))
            .expect("a move is between two tables");
        let (count, first) = (source.len(), target.len());
        target.reserve(count);
        for (offset, &entity) in source.entities().iter().enumerate() {
            self.entities.relocate(entity, to, first + offset);
        }
        // SAFETY: there is room, and a column has the same type in both tables.
        unsafe {
            for column in &source.columns {
                if let Some(moved) = target.column(column.component) {
                    moved.at(first).copy_from_nonoverlapping(column.data(), count * column.size);
                }
            }
            source.set_len(0);
            target.set_len(first + count);
        }
        first
    }
}
