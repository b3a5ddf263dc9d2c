//! Work on values whose type is known only by its description.

use std::mem::MaybeUninit;
use std::sync::Arc;

use super::Store;
use super::archetypes::Edit;
use super::birth::{birth_key, birth_seed};
use super::column::Column;
use super::registry::ComponentId;
use super::table::Table;
use crate::describe::{
    Component, DecodeError, Description, Reader, RowChanges, TrackingKind, Value,
};
use crate::entity::Entity;
use crate::error::WorldError;

impl Table {
    /// The canonical bytes of the column at `index`: its own memory, or else put in `buffer`.
    pub(crate) fn canonical<'a>(&'a self, index: usize, buffer: &'a mut Vec<u8>) -> &'a [u8] {
        let column = &self.columns[index];
        if column.ty.packed {
            // SAFETY: every byte of a packed value is initialised.
            return unsafe { std::slice::from_raw_parts(column.data(), self.len() * column.size) };
        }
        buffer.clear();
        // SAFETY: `len` rows are initialised.
        unsafe { column.ty.ops.encode(column.data(), self.len(), buffer) };
        buffer
    }

    /// The canonical bytes of one value.
    pub(crate) fn value_bytes(&self, column: usize, row: usize) -> Vec<u8> {
        assert!(row < self.len());
        let (column, mut bytes) = (&self.columns[column], Vec::new());
        // SAFETY: the row is initialised.
        unsafe { column.ty.ops.encode(column.at(row), 1, &mut bytes) };
        bytes
    }

    /// One value, as a tree.
    pub(crate) fn value(&self, column: usize, row: usize) -> Value {
        let bytes = self.value_bytes(column, row);
        Value::decode(&self.columns[column].ty.shape, &mut Reader::trusted(&bytes))
            .expect("a value has its type's shape")
    }

    /// What the canonical bytes of one value come to when they are read and written again, as by a
    /// load and a save.
    pub(crate) fn reencode(&self, column: usize, bytes: &[u8]) -> Result<Vec<u8>, DecodeError> {
        let owned = OwnedValue::decode(
            &self.columns[column].ty,
            ComponentId::ABSENT,
            &mut Reader::trusted(bytes),
        )?;
        let mut again = Vec::new();
        // SAFETY: `decode` initialised the one row.
        unsafe { owned.column.ty.ops.encode(owned.column.data(), 1, &mut again) };
        Ok(again)
    }

    /// The first row of a column that holds a NaN.
    pub(crate) fn first_nan(&self, column: usize) -> Option<usize> {
        let column = &self.columns[column];
        // SAFETY: `len` rows are initialised.
        unsafe { column.ty.ops.first_nan(column.data(), self.len()) }
    }
}

/// One component, outside any table.
pub(crate) struct OwnedValue {
    column: Column,
    /// Whether the column's one row is initialised.
    full: bool,
}

impl Drop for OwnedValue {
    fn drop(&mut self) {
        if self.full {
            // SAFETY: it is initialised, and owned.
            unsafe { self.column.ty.ops.destroy(self.column.data(), 1) }
        }
    }
}

impl OwnedValue {
    fn empty(ty: &Arc<Description>, component: ComponentId) -> Self {
        let mut column = Column::new(Arc::clone(ty), component);
        column.grow(1, 0);
        Self { column, full: false }
    }

    fn decode(
        ty: &Arc<Description>,
        component: ComponentId,
        reader: &mut Reader<'_>,
    ) -> Result<Self, DecodeError> {
        let mut owned = Self::empty(ty, component);
        // SAFETY: `empty` made room for one value.
        unsafe { ty.ops.decode(reader, owned.column.data())? };
        owned.full = true;
        Ok(owned)
    }
}

impl Store {
    /// Reads a component from its canonical bytes.
    pub(crate) fn decode(
        &self,
        component: ComponentId,
        reader: &mut Reader<'_>,
    ) -> Result<OwnedValue, DecodeError> {
        OwnedValue::decode(self.registry.describe(component), component, reader)
    }

    /// Takes in a component without the checks that a bundle gets.
    pub(crate) fn owned<C: Component>(&mut self, value: C) -> Result<OwnedValue, WorldError> {
        let component = self.registry.register_type::<C>()?;
        let mut owned = OwnedValue::empty(self.registry.describe(component), component);
        // SAFETY: there is room for one `C`.
        unsafe { owned.column.data().cast::<C>().write(value) };
        owned.full = true;
        Ok(owned)
    }

    /// Inserts or overwrites a component with a value that this store made.
    pub(crate) fn insert_owned(
        &mut self,
        entity: Entity,
        mut owned: OwnedValue,
    ) -> Result<(), WorldError> {
        let (slot, id, size) = (self.locate(entity)?, owned.column.component, owned.column.size);
        assert!(owned.full && self.registry.describe(id).same_type(&owned.column.ty));
        let had = self.table(slot.table).has(id);
        let (mut to, mut row) = (slot.table, slot.row as usize);
        if !had {
            to = self.edited(slot.table, Edit::Insert, &[id]);
            self.tables[to.index()].reserve(1);
            // SAFETY: there is room, and the new columns are filled next.
            row = unsafe { self.move_row(entity, slot, to) };
        }
        let (table, now) = (self.table(to), self.now.0);
        table.touch(id);
        // SAFETY: the table has the component and the row. The swap leaves the old value in
        // `owned`, which drops it only if there was one.
        unsafe {
            let place = table.data_unchecked(id).add(row * size).cast::<MaybeUninit<u8>>();
            std::ptr::swap_nonoverlapping(place, owned.column.data().cast(), size);
            owned.full = had;
            if owned.column.ty.tracking == TrackingKind::ByRow {
                table.touch(id.changes());
                let changes = table.data_unchecked(id.changes()).cast::<RowChanges>().add(row);
                changes.write(RowChanges {
                    added: if had { (*changes).added } else { now },
                    changed: now,
                });
            }
        }
        Ok(())
    }

    /// Spawns a copy of an entity, without `Disabled` or the components that the world manages.
    pub(crate) fn clone_entity(&mut self, original: Entity) -> Result<Entity, WorldError> {
        let slot = self.locate(original)?;
        let is_copied = |&id: &ComponentId| {
            id != ComponentId::DISABLED
                && self.registry.describe(id).tracking != TrackingKind::Managed
        };
        let ids: Vec<_> = self.components_in(slot.table).filter(is_copied).collect();
        let home = self.archetype(ids.iter().copied());
        self.tables[home.index()].reserve(1);

        let (source, target) = (self.table(slot.table), self.table(home));
        for column in ids.iter().filter_map(|&id| source.column(id)) {
            // SAFETY: the target has each of `ids` and room for a row, and the original's row exists.
            unsafe {
                target.copy_to_next_row(column.component, column.at(slot.row as usize), self.now)
            };
        }
        let birth = birth_key(birth_seed(target, self.now) ^ u64::from(slot.birth));
        // SAFETY: `home` is the archetype of just `ids`, each of which has been copied.
        Ok(unsafe { self.adopt_next_row(home, birth) })
    }
}
