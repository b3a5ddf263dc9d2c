//! Spawning, despawning and moving whole runs of entities.

use std::mem::ManuallyDrop;

use super::Store;
use super::archetypes::Edit;
use super::bundle::{Bundle, BundleId};
use super::rows::{Cursor, Write, birth_seed, push_entity};
use super::table::TableId;
use crate::entity::Entity;

/// The most bytes of rows to reserve on the word of an iterator, which may be wrong.
const TRUSTED_BYTES: usize = 256 << 20;

impl Store {
    /// Spawns each bundle. The store is whole between items, so the iterator may panic or lie.
    pub(crate) fn spawn_batch<B: Bundle>(
        &mut self,
        id: BundleId<B>,
        bundles: impl Iterator<Item = B>,
    ) -> &[Entity] {
        let home = self.home(id);
        let (table, entities) = (&mut self.tables[home.index()], &mut self.entities);
        let expected = bundles.size_hint().0.min(TRUSTED_BYTES / (size_of::<B>() + 32));
        table.reserve(expected);
        entities.reserve(expected);

        let (first, moment) = (table.len(), (self.now, birth_seed(table, self.now)));
        let ids = &*self.bundles.info(id).components;
        bundles.for_each(|bundle| {
            table.reserve(1);
            // SAFETY: `home` is the bundle's archetype, and room was just made.
            unsafe { push_entity(entities, (home, table), (ids, bundle), moment) };
        });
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
            // SAFETY: the table has all of the bundle, and the row. A plain value can be copied
            // bit by bit, and those that it overwrites need no drop.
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
