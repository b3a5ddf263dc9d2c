//! Spawning, and resources, with types that are named at run time.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Store;
use super::birth::{Fingerprint, birth_seed};
use super::moment::Moment;
use super::registry::{ComponentId, Registry, check_same};
use super::table::{Table, TableId, TableKey, TableKind};
use crate::describe::{Description, Instance, RowChanges, TrackingKind};
use crate::entity::Entity;
use crate::error::WorldError;

const ROUND_TRIP: &str = "a value can be read back from its own encoding";

impl Registry {
    /// The id of a type that is already registered.
    pub(crate) fn find(&self, ty: &Arc<Description>) -> Result<ComponentId, WorldError> {
        let id = self.named(&ty.name)?;
        if !Arc::ptr_eq(self.describe(id), ty) {
            check_same(&ty.name, self.describe(id), ty)?;
        }
        Ok(id)
    }
}

impl Table {
    /// The address of a component in the first of `rows`, which are marked if they are to be written.
    ///
    /// # Safety
    /// The rows exist, and if they are to be written, nothing else is using them.
    pub(crate) unsafe fn lend(
        &self,
        component: ComponentId,
        rows: Range<usize>,
        written: Option<Moment>,
    ) -> Option<NonNull<u8>> {
        let column = self.column(component)?;
        if let Some(now) = written {
            column.touch();
            if column.ty.tracking == TrackingKind::ByRow {
                let changes = self.column(component.changes())?;
                changes.touch();
                for row in rows.clone() {
                    // SAFETY: the row exists, and nothing else is using it or its changes.
                    unsafe { (*changes.at(row).cast::<RowChanges>()).changed = now.0 };
                }
            }
        }
        NonNull::new(column.at(rows.start))
    }
}

impl Store {
    /// The id of a component that users may add and remove. It is registered if it is new.
    pub(crate) fn editable(&mut self, ty: &Arc<Description>) -> Result<ComponentId, WorldError> {
        if ty.tracking == TrackingKind::Managed {
            return Err(WorldError::Managed { component: ty.name.clone() });
        }
        self.registry.register(Arc::clone(ty))
    }

    pub(crate) fn spawn_dynamic(&mut self, values: &[Instance]) -> Result<Entity, WorldError> {
        let mut ids = SmallVec::<[ComponentId; 16]>::new();
        for value in values {
            let id = self.editable(&value.ty)?;
            if ids.contains(&id) {
                return Err(WorldError::DuplicateComponent { component: value.ty.name.clone() });
            }
            ids.push(id);
        }
        let (home, now) = (self.archetype(ids.iter().copied()), self.now);
        let table = &mut self.tables[home.index()];
        table.reserve(1);
        let (row, mut fingerprint) = (table.len(), Fingerprint::new(birth_seed(table, now)));
        for (value, &id) in values.iter().zip(&ids) {
            value.encode(&mut fingerprint);
            // SAFETY: the table has each of `ids`, and room for the row. The row does not count
            // until it is whole, so a panic only leaks.
            unsafe {
                let place = table.data_unchecked(id).add(row * value.ty.layout.size());
                value.ty.ops.decode(&mut value.reader(), place).expect(ROUND_TRIP);
                table.mark_added(id, row, now);
            }
        }
        // SAFETY: `home` is the archetype of just `ids`, each of which has been decoded into the row.
        Ok(unsafe { self.adopt_next_row(home, fingerprint.key()) })
    }

    /// Inserts or overwrites a component, and returns its id if the entity lacked it.
    pub(crate) fn insert_dynamic(
        &mut self,
        entity: Entity,
        value: &Instance,
    ) -> Result<Option<ComponentId>, WorldError> {
        let (slot, id) = (self.locate(entity)?, self.editable(&value.ty)?);
        let had = self.table(slot.table).has(id);
        let owned = self.decode(id, &mut value.reader()).expect(ROUND_TRIP);
        self.insert_owned(entity, owned)?;
        Ok((!had).then_some(id))
    }

    pub(crate) fn dynamic_resource_table(
        &mut self,
        ty: &Arc<Description>,
    ) -> Result<TableId, WorldError> {
        let key = TableKey::new(TableKind::Resource, ty.name.clone(), vec![Arc::clone(ty)]);
        self.table_for(&Arc::new(key))
    }

    pub(crate) fn find_dynamic_resource(
        &self,
        ty: &Description,
    ) -> Result<Option<TableId>, WorldError> {
        let mut tables = self.singles_of(TableKind::Resource);
        let Some((id, _)) = tables.find(|(_, name)| *name == ty.name) else { return Ok(None) };
        check_same(&ty.name, &self.table(id).columns[0].ty, ty).map(|()| Some(id))
    }

    pub(crate) fn set_dynamic_resource(&mut self, value: &Instance) -> Result<(), WorldError> {
        let id = self.dynamic_resource_table(&value.ty)?;
        let table = &mut self.tables[id.index()];
        table.clear();
        table.reserve(1);
        // SAFETY: the table's one column is of the value's type, and is empty with room for a row.
        unsafe {
            value.ty.ops.decode(&mut value.reader(), table.columns[0].data()).expect(ROUND_TRIP);
            table.set_len(1);
        }
        Ok(())
    }
}
