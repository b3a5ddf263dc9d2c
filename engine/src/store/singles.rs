//! The tables that are not archetypes: resources, systems' locals and queues of events.

use std::any::TypeId;
use std::sync::Arc;

use super::Store;
use super::moment::Moment;
use super::registry::{ComponentId, check_same};
use super::table::{Table, TableId, TableKey, TableKind};
use crate::describe::{Description, RowChanges, State};
use crate::entity::Entity;
use crate::error::WorldError;

impl Store {
    /// The table that `key` identifies here, which is made if it is new.
    pub(crate) fn table_for(&mut self, key: &Arc<TableKey>) -> Result<TableId, WorldError> {
        if key.kind == TableKind::Archetype {
            // The hidden columns come back with the components that they belong to.
            let visible = key.columns[1..].iter().filter(|ty| !ty.is::<RowChanges>());
            let ids = visible.map(|ty| self.registry.register(Arc::clone(ty)));
            let ids = ids.collect::<Result<Vec<_>, _>>()?;
            return Ok(self.archetype(ids));
        }
        let ty = key.value_type();
        let name = (key.kind, key.name.clone());
        if let Some(&id) = self.singles.get(&name) {
            let known = self.table(id).key.value_type();
            return check_same(&key.name, known, ty).map(|()| id);
        }
        let id = self.add_table(Table::new(Arc::clone(key), &[]));
        self.singles.insert(name, id);
        match (key.kind, ty.rust.filter(|_| key.name == ty.name)) {
            (TableKind::Resource, Some((rust, _))) => self.resources.insert(rust, id),
            (TableKind::Events, Some((rust, _))) => self.event_queues.insert(rust, id),
            _ => {}
        }
        Ok(id)
    }

    fn single<T: State>(&mut self, kind: TableKind, name: String) -> Result<TableId, WorldError> {
        let moments = (kind == TableKind::Events).then(Description::of::<u64>);
        let columns = moments.into_iter().chain([Description::of::<T>()]).map(Arc::new).collect();
        self.table_for(&Arc::new(TableKey::new(kind, name, columns)))
    }

    pub(crate) fn find_single(&self, kind: TableKind, name: &str) -> Option<TableId> {
        self.singles.get(&(kind, name.to_owned())).copied()
    }

    /// The tables of one kind that is not an archetype, with their names.
    pub(crate) fn singles_of(&self, kind: TableKind) -> impl Iterator<Item = (TableId, &str)> {
        let keys = self.single_order.iter().map(|&id| (id, &self.table(id).key));
        keys.filter(move |(_, key)| key.kind == kind).map(|(id, key)| (id, &*key.name))
    }

    #[inline]
    pub(crate) fn find_resource<R: State>(&self) -> Option<TableId> {
        self.resources.get(TypeId::of::<R>())
    }

    pub(crate) fn resource_table<R: State>(&mut self) -> Result<TableId, WorldError> {
        match self.find_resource::<R>() {
            Some(id) => Ok(id),
            None => self.single::<R>(TableKind::Resource, R::stable_name()),
        }
    }

    pub(crate) fn local_table<T: State>(&mut self, name: String) -> Result<TableId, WorldError> {
        self.single::<T>(TableKind::Local, name)
    }

    #[inline]
    pub(crate) fn find_events<E: State>(&self) -> Option<TableId> {
        self.event_queues.get(TypeId::of::<E>())
    }

    pub(crate) fn event_table<E: State>(&mut self) -> Result<TableId, WorldError> {
        match self.find_events::<E>() {
            Some(id) => Ok(id),
            None => self.single::<E>(TableKind::Events, E::stable_name()),
        }
    }

    /// The queue of the entities that have lost a tracked component.
    pub(crate) fn removal_table(&mut self, component: ComponentId) -> Result<TableId, WorldError> {
        if let Some(&id) = self.removals.get(&component) {
            return Ok(id);
        }
        let name = format!("{}#removed", self.registry.describe(component).name);
        let id = self.single::<Entity>(TableKind::Events, name)?;
        self.removals.insert(component, id);
        Ok(id)
    }

    /// A table of one column that is not an archetype, for writing.
    fn single_mut(&mut self, id: TableId) -> &mut Table {
        let table = &mut self.tables[id.index()];
        assert!(matches!(table.key.kind, TableKind::Resource | TableKind::Local));
        table
    }

    /// The value of a resource or a local.
    #[inline]
    pub(crate) fn value<T: 'static>(&self, id: TableId) -> Option<&T> {
        self.table(id).values(0).first()
    }

    pub(crate) fn value_mut<T: 'static>(&mut self, id: TableId) -> Option<&mut T> {
        self.single_mut(id).values_mut(0).first_mut()
    }

    pub(crate) fn take_value<T: 'static>(&mut self, id: TableId) -> Option<T> {
        let table = self.single_mut(id);
        let value: *const T = table.values(0).first()?;
        // SAFETY: the value is moved out of a table that no longer counts it.
        unsafe {
            table.set_len(0);
            Some(value.read())
        }
    }

    /// Sets a resource or a local, and returns the value that it had.
    pub(crate) fn set_value<T: 'static>(&mut self, id: TableId, value: T) -> Option<T> {
        let old = self.take_value::<T>(id);
        let table = self.single_mut(id);
        table.reserve(1);
        // SAFETY: `take_value` checked the type and left the table empty, and there is room.
        unsafe {
            table.columns[0].data().cast::<T>().write(value);
            table.set_len(1);
        }
        old
    }

    pub(crate) fn clear_value(&mut self, id: TableId) {
        self.single_mut(id).clear();
    }

    /// Queues events at the present moment.
    pub(crate) fn push_events<E: 'static>(
        &mut self,
        id: TableId,
        events: impl ExactSizeIterator<Item = E>,
    ) {
        let table = &mut self.tables[id.index()];
        assert!(table.key.kind == TableKind::Events && table.columns[1].ty.is::<E>());
        table.reserve(events.len());
        for event in events.take(table.room()) {
            let row = table.len();
            // SAFETY: the columns hold moments and `E`s, and there is room.
            unsafe {
                table.columns[0].data().cast::<u64>().add(row).write(self.now.0);
                table.columns[1].data().cast::<E>().add(row).write(event);
                table.set_len(row + 1);
            }
        }
    }

    /// The events that were queued after `since`, and no later than `until`.
    pub(crate) fn events<E: 'static>(&self, id: TableId, since: Moment, until: Moment) -> &[E] {
        let table = self.table(id);
        let count_by =
            |moment: Moment| table.values::<u64>(0).partition_point(|&at| at <= moment.0);
        table.values(1).get(count_by(since)..count_by(until)).unwrap_or_default()
    }

    /// Drops from each queue the events from before the moment that `oldest` gives for it.
    pub(crate) fn expire_events(&mut self, oldest: impl Fn(TableId) -> Moment) {
        for &id in &self.single_order {
            let table = &mut self.tables[id.index()];
            if table.len() == 0 || table.key.kind != TableKind::Events {
                continue;
            }
            let oldest = oldest(id).0;
            let (len, expired) =
                (table.len(), table.values::<u64>(0).partition_point(|&at| at < oldest));
            if expired == 0 {
                continue;
            }
            // SAFETY: the table counts no rows while some are dropped, so a panic only leaks. The
            // rest then move to the front.
            unsafe {
                table.set_len(0);
                table.drop_rows(expired);
                for column in &table.columns {
                    column.data().copy_from(column.at(expired), (len - expired) * column.size);
                }
                table.set_len(len - expired);
            }
        }
    }
}
