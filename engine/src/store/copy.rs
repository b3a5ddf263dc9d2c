//! Filling a store from another, wholly or with only some of its entities.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::Store;
use super::entities::Slot;
use super::table::{Table, TableId, TableKind};
use crate::error::WorldError;

/// Where an entity is in the store that is copied.
pub(crate) type Place = (TableId, u32);

impl Store {
    /// Whether it holds only some of the entities of the store that it was copied from.
    #[inline]
    pub(crate) fn is_partial(&self) -> bool {
        self.left_out.is_some()
    }

    /// How many rows of an archetype were not copied.
    pub(crate) fn left_out_of(&self, table: TableId) -> usize {
        self.left_out.as_ref().and_then(|counts| counts.get(table.index())).map_or(0, |&it| it)
    }

    /// Makes this store a copy of `source`, or with `part`, of those entities and all that is no
    /// entity. If a value's code panics, the store is left empty.
    pub(crate) fn copy_from(
        &mut self,
        source: &Self,
        part: Option<Vec<Place>>,
    ) -> Result<(), WorldError> {
        let ids = self.ids_for(source)?;
        source.assign_versions();
        self.emptied_on_panic(|store| {
            if part.is_some() {
                store.remove_entities(source.entities.slots.len());
            }
            let mut is_filled = vec![false; store.tables.len()];
            for (from, id) in source.tables.iter().zip(&ids).filter(|it| it.0.len() > 0) {
                is_filled[id.index()] = true;
                if part.is_none() || from.key.kind != TableKind::Archetype {
                    store.tables[id.index()].assign(from);
                }
            }
            let unfilled = store.tables.iter_mut().zip(is_filled).filter(|it| !it.1);
            unfilled.for_each(|(table, _)| table.clear());
            match part {
                Some(part) => store.add_part(source, &ids, part),
                None => store.copy_slots(source, &ids),
            }
            store.entities.free.clone_from(&source.entities.free);
            *store.entities.version.get_mut() = 0;
        });
        Ok(())
    }

    /// Our id for each table of `source` that has rows.
    fn ids_for(&mut self, source: &Self) -> Result<Vec<TableId>, WorldError> {
        let tables = source.tables.iter().enumerate();
        let id = |(index, table): (usize, &Table)| match self.catalog.get(index) {
            Some(key) if Arc::ptr_eq(key, &table.key) => Ok(TableId::new(index)),
            _ if table.len() == 0 => Ok(TableId::NONE),
            _ => self.table_for(&table.key),
        };
        tables.map(id).collect()
    }

    fn copy_slots(&mut self, source: &Self, ids: &[TableId]) {
        let translated = |&slot: &Slot| match slot.generation {
            0 => slot,
            _ => Slot { table: ids[slot.table.index()], ..slot },
        };
        self.entities.slots.clear();
        self.entities.slots.extend(source.entities.slots.iter().map(translated));
        self.left_out = None;
    }

    /// Leaves this many slots, all vacant. It visits only those that are taken.
    fn remove_entities(&mut self, slots: usize) {
        for id in &self.archetype_order {
            let table = &mut self.tables[id.index()];
            for entity in table.entities() {
                self.entities.slots[entity.index as usize] = Slot::VACANT;
            }
            table.clear();
        }
        self.entities.slots.resize(slots, Slot::VACANT);
    }

    /// The slots of the entities that are left out stay vacant and off the free list, so nothing
    /// that is spawned here takes one.
    fn add_part(&mut self, source: &Self, ids: &[TableId], mut part: Vec<Place>) {
        part.sort_unstable();
        part.dedup();
        for run in part.chunk_by(|a, b| a.0 == b.0 && a.1 + 1 == b.1) {
            let (from, id) = (source.table(run[0].0), ids[run[0].0.index()]);
            let (rows, table) = (run[0].1 as usize..run[0].1 as usize + run.len(), id.index());
            for (row, entity) in (self.tables[table].len()..).zip(&from.entities()[rows.clone()]) {
                let index = entity.index as usize;
                self.entities.slots[index] =
                    Slot { table: id, row: row as u32, ..source.entities.slots[index] };
            }
            self.tables[table].append(from, rows);
        }
        let mut left_out = self.left_out.take().unwrap_or_default();
        left_out.clear();
        left_out.resize(self.tables.len(), 0);
        for &id in source.archetype_order.iter().filter(|&&id| source.table(id).len() > 0) {
            let ours = ids[id.index()];
            left_out[ours.index()] = source.table(id).len() - self.table(ours).len();
        }
        self.left_out = Some(left_out);
    }
}

impl Table {
    fn check_same_columns(&self, other: &Self) {
        let mut pairs = self.columns.iter().zip(&other.columns);
        assert!(
            Arc::ptr_eq(&self.key, &other.key)
                || self.columns.len() == other.columns.len()
                    && pairs.all(|(ours, theirs)| ours.ty.same_type(&theirs.ty))
        );
    }

    /// Takes the rows of a table of the same key, whose columns have their versions, and skips the
    /// columns that already match.
    fn assign(&mut self, from: &Self) {
        self.check_same_columns(from);
        let (len, rows) = (self.len(), from.len());
        self.settle();
        self.fit(rows);
        // SAFETY: the columns have the same types, and there is room. The table counts no rows until
        // all are filled, so a panic only leaks.
        unsafe {
            self.set_len(0);
            for (ours, theirs) in self.columns.iter_mut().zip(&from.columns) {
                let version = theirs.version.load(Ordering::Relaxed);
                if len != rows || *ours.version.get_mut() != version {
                    ours.assign(len, theirs.data(), rows);
                    *ours.version.get_mut() = version;
                }
            }
            self.set_len(rows);
        }
        *self.reshaped.get_mut() = false;
    }

    /// Adds copies of some rows of a table of the same key.
    fn append(&mut self, from: &Self, rows: std::ops::Range<usize>) {
        self.check_same_columns(from);
        assert!(rows.start <= rows.end && rows.end <= from.len());
        self.reserve(rows.len());
        let len = self.len();
        // SAFETY: the columns have the same types, the rows are initialised, and there is room past
        // the end. The new rows count only once they are whole, so a panic only leaks.
        unsafe {
            for (ours, theirs) in self.columns.iter().zip(&from.columns) {
                ours.ty.ops.copy(theirs.at(rows.start), ours.at(len), rows.len());
            }
            self.set_len(len + rows.len());
        }
    }
}
