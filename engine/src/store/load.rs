//! Replacing all of a store's contents with values that were decoded beforehand.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::Store;
use super::column::Column;
use super::entities::{Entities, Slot};
use super::registry::ComponentId;
use super::table::{Table, TableId, TableKind};
use crate::describe::{DecodeError, Description, Link, Reader, Relinker};
use crate::entity::Entity;

/// Values of one type, outside any table.
pub(crate) struct Batch {
    column: Column,
    /// How many are initialised.
    len: usize,
}

impl Batch {
    /// Reads exactly `rows` values from `bytes`.
    pub(crate) fn decode(
        ty: &Arc<Description>,
        rows: usize,
        bytes: &[u8],
    ) -> Result<Self, DecodeError> {
        let column = Column::new(Arc::clone(ty), ComponentId::ABSENT);
        let (mut batch, mut reader) = (Self { column, len: 0 }, Reader::new(bytes));
        while batch.len < rows {
            // Memory follows the values that have been read, and not the number that is claimed.
            let room = rows.min((2 * batch.len).max(bytes.len() / ty.layout.size().max(1) + 1));
            batch.column.grow(room, batch.len);
            while batch.len < room {
                // SAFETY: there is room for this row, which counts only once it is initialised.
                unsafe { ty.ops.decode(&mut reader, batch.column.at(batch.len))? };
                batch.len += 1;
            }
        }
        if reader.rest().is_empty() { Ok(batch) } else { Err(DecodeError::Invalid("length")) }
    }

    /// The canonical bytes of the values with what `map` makes of their links, if it changes any.
    pub(crate) fn relinked(&self, map: &mut dyn FnMut(Link) -> Link) -> Option<Vec<u8>> {
        let Self { column, len } = self;
        // SAFETY: `len` values are initialised.
        Relinker::run(map, |sink| unsafe { column.ty.ops.relink(column.data(), *len, sink) })
    }

    /// How many canonical bytes the values have.
    pub(crate) fn canonical_len(&self) -> usize {
        let mut bytes = Vec::new();
        // SAFETY: `len` values are initialised.
        unsafe { self.column.ty.ops.encode(self.column.data(), self.len, &mut bytes) };
        bytes.len()
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        // SAFETY: `len` values are initialised, and owned.
        unsafe { self.column.ty.ops.destroy(self.column.data(), self.len) }
    }
}

/// Rows to append to one archetype.
pub(crate) struct ArchetypeRows {
    pub(crate) entities: Vec<Entity>,
    pub(crate) births: Vec<u32>,
    /// Every column but the entities', with the hidden ones.
    pub(crate) columns: BTreeMap<ComponentId, Batch>,
}

/// A table that is not an archetype, and may not have been made yet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Home {
    Table(TableId),
    Removals(ComponentId),
}

/// All that a store is to hold.
pub(crate) struct Replacement {
    /// A slot that is neither in an archetype nor free is retired.
    pub(crate) slots: usize,
    pub(crate) free: Vec<Entity>,
    pub(crate) archetypes: Vec<ArchetypeRows>,
    /// The columns of each, in order.
    pub(crate) singles: Vec<(Home, Vec<Batch>)>,
}

impl Store {
    /// Drops all that the store holds, and takes in `new`. Stamps are all fresh afterwards.
    /// If a value panics as it is dropped, the store is left empty.
    pub(crate) fn replace_contents(&mut self, new: Replacement) {
        self.entities.clear();
        let mut first_panic = None;
        for table in &mut self.tables {
            let cleared = catch_unwind(AssertUnwindSafe(|| table.clear()));
            first_panic = first_panic.or(cleared.err());
        }
        if let Some(panic) = first_panic {
            resume_unwind(panic);
        }

        self.entities = Entities { slots: vec![Slot::VACANT; new.slots], ..Entities::default() };
        new.archetypes.into_iter().for_each(|rows| self.append_entities(rows));
        for (home, columns) in new.singles {
            let id = match home {
                Home::Table(id) => id,
                Home::Removals(id) => self.removal_table(id).expect("only removals have its name"),
            };
            let table = &mut self.tables[id.index()];
            assert!(table.key.kind != TableKind::Archetype);
            // SAFETY: the batches are for all the columns.
            unsafe { append(table, 0, columns[0].len, columns) };
        }
        let slots = &self.entities.slots;
        assert!(new.free.iter().all(|entity| slots[entity.index as usize].generation == 0));
        self.entities.free = new.free;
    }

    fn append_entities(&mut self, rows: ArchetypeRows) {
        let ArchetypeRows { entities, births, mut columns } = rows;
        let visible: Vec<_> =
            columns.keys().copied().filter(|&id| self.registry.is_visible(id)).collect();
        let id = self.archetype(visible);
        let table = &mut self.tables[id.index()];
        let batches =
            table.columns[1..].iter().filter_map(|column| columns.remove(&column.component));
        let (first, batches) = (table.len(), batches.collect());
        table.reserve(entities.len());
        // SAFETY: there is room for the entities, and the batches are for the other columns.
        unsafe {
            table
                .entity_data()
                .add(first)
                .copy_from_nonoverlapping(entities.as_ptr(), entities.len());
            append(table, 1, entities.len(), batches);
        }
        for ((entity, birth), row) in entities.into_iter().zip(births).zip(first as u32..) {
            let slot = &mut self.entities.slots[entity.index as usize];
            assert!(slot.generation == 0, "an entity has one row");
            *slot = Slot { generation: entity.generation(), table: id, row, birth };
        }
    }
}

/// Moves `rows` values to the end of each column from `first` on.
///
/// # Safety
/// The columns before `first` have room for the new rows, and hold them already.
unsafe fn append(table: &mut Table, first: usize, rows: usize, mut batches: Vec<Batch>) {
    table.reserve(rows);
    let (len, columns) = (table.len(), &table.columns[first..]);
    let fits = |(column, batch): (&Column, &Batch)| {
        batch.len == rows && column.ty.same_type(&batch.column.ty)
    };
    assert!(columns.len() == batches.len() && columns.iter().zip(&batches).all(fits));
    for (column, batch) in columns.iter().zip(&mut batches) {
        batch.len = 0;
        // SAFETY: the types match and there is room. The batch no longer counts the values.
        unsafe { column.at(len).copy_from_nonoverlapping(batch.column.data(), rows * column.size) };
    }
    // SAFETY: every column now holds the new rows.
    unsafe { table.set_len(len + rows) };
}
