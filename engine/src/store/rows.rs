//! Spawning, despawning and moving one entity.
//!
//! Users' code can panic in a `Drop`, so every function here makes the store whole first and drops
//! last. A panic may then leak a value, but nothing is dropped twice or seen after its drop.

use std::mem::{ManuallyDrop, needs_drop};
use std::ptr;

use super::Store;
use super::archetypes::Edit;
use super::birth::{Fingerprint, birth_seed};
use super::bundle::{Bundle, BundleId, Supplier, Visitor};
use super::column::copy_value;
use super::entities::{Entities, Slot};
use super::moment::Moment;
use super::registry::ComponentId;
use super::table::{Table, TableId};
use crate::describe::{Component, RowChanges, Tracking, TrackingKind};
use crate::entity::Entity;
use crate::error::WorldError;

/// Walks a bundle's components and their places in one row together.
pub(super) struct Cursor<'a> {
    ids: std::slice::Iter<'a, ComponentId>,
    table: &'a Table,
    row: usize,
}

impl<'a> Cursor<'a> {
    /// # Safety
    /// The table has all of `ids`, and has room for `row`. The cursor is used for one visit or
    /// assembly of the bundle that has these ids, so that each component meets its own column.
    #[inline(always)]
    pub(super) unsafe fn new(ids: &'a [ComponentId], table: &'a Table, row: usize) -> Self {
        Self { ids: ids.iter(), table, row }
    }

    /// The id and the address of the next component.
    ///
    /// # Safety
    /// The bundle has a next component, and it is a `C`.
    #[inline(always)]
    unsafe fn next<C>(&mut self) -> (ComponentId, *mut C) {
        // SAFETY: there is an id for each of the bundle's components, which debug builds check.
        // `new`'s caller promised that the table has each of them, and room for `row`.
        unsafe {
            let id = *self.ids.next().unwrap_unchecked();
            (id, self.table.data_unchecked(id).cast::<C>().add(self.row))
        }
    }

    /// # Safety
    /// `tracked` is one of the cursor's ids, and its component tracks changes by row.
    #[inline(always)]
    unsafe fn changes(&self, tracked: ComponentId) -> *mut RowChanges {
        // SAFETY: a table with a tracked component has its column of changes.
        unsafe { self.table.data_unchecked(tracked.changes()).cast::<RowChanges>().add(self.row) }
    }
}

/// Moves a bundle's components into a row. Where the entity had one already, the old value is left
/// in the bundle in its place, for [`DropOld`].
pub(super) struct Write<'a> {
    pub(super) at: Cursor<'a>,
    /// The archetype that the entity was in before, if any.
    pub(super) before: Option<&'a Table>,
    pub(super) now: Moment,
}

impl Visitor for Write<'_> {
    #[inline(always)]
    fn visit<C: Component>(&mut self, component: &mut C) {
        // SAFETY: a cursor sees only its own bundle, which visits each component once, in order.
        let (id, place) = unsafe { self.at.next::<C>() };
        let had = self.before.is_some_and(|before| before.has(id));
        // SAFETY: the place is valid for a `C`, and holds one if the entity had it. The bundle is
        // not dropped, so the value is moved. `changes` is asked only for a tracked component.
        unsafe {
            if had {
                self.at.table.touch(id);
            }
            if had && needs_drop::<C>() {
                ptr::swap_nonoverlapping(place, component, 1);
            } else {
                place.write(ptr::read(component));
            }
            if C::Tracking::KIND == TrackingKind::ByRow {
                self.at.table.touch(id.changes());
                let changes = self.at.changes(id);
                let added = if had { (*changes).added } else { self.now.0 };
                changes.write(RowChanges { added, changed: self.now.0 });
            }
        }
    }
}

/// Drops the old values that [`Write`] left in a bundle.
struct DropOld<'a> {
    ids: std::slice::Iter<'a, ComponentId>,
    before: &'a Table,
}

impl Visitor for DropOld<'_> {
    #[inline(always)]
    fn visit<C: Component>(&mut self, component: &mut C) {
        if self.ids.next().is_some_and(|&id| self.before.has(id)) {
            // SAFETY: `Write` swapped the old value here, and the bundle itself is not dropped.
            unsafe { ptr::drop_in_place(component) }
        }
    }
}

/// Moves a bundle's components out of a row.
struct Take<'a>(Cursor<'a>);

impl Supplier for Take<'_> {
    #[inline(always)]
    fn supply<C: Component>(&mut self) -> C {
        // SAFETY: a cursor sees only its own bundle, which asks for each component once, in order.
        // The row is initialised, and the caller then forgets these values in it.
        unsafe { self.0.next::<C>().1.read() }
    }
}

/// Fills `row` with `bundle`, and with the entity that `occupy` gives for the bundle's birth key.
///
/// # Safety
/// `table` is the archetype of just the bundle's `ids`. It has room for `row`, which is vacant and
/// which nothing else uses.
#[inline(always)]
pub(super) unsafe fn write_row<B: Bundle>(
    (table, row): (&Table, usize),
    (ids, mut bundle): (&[ComponentId], B),
    (now, seed): (Moment, u64),
    occupy: impl FnOnce(u32) -> Entity,
) -> Entity {
    let mut fingerprint = Fingerprint::new(seed);
    B::visit(&mut bundle, &mut fingerprint);
    let entity = occupy(fingerprint.key());
    // SAFETY: the row is vacant and within the capacity, and the table's columns are just the
    // bundle's and the entity's. `ids` are those of `B`, which is visited once.
    unsafe {
        let mut write = Write { at: Cursor::new(ids, table, row), before: None, now };
        B::visit(&mut ManuallyDrop::new(bundle), &mut write);
        table.entity_data().add(row).write(entity);
    }
    entity
}

/// Appends an entity with `bundle` to `table`.
///
/// # Safety
/// `table` is `home`, the archetype of just the bundle's `ids`, and has room for a row.
#[inline(always)]
pub(super) unsafe fn push_entity<B: Bundle>(
    entities: &mut Entities,
    (home, table): (TableId, &mut Table),
    bundle: (&[ComponentId], B),
    moment: (Moment, u64),
) -> Entity {
    let row = table.len();
    // SAFETY: the table is the bundle's archetype with room for a row, which is whole before it
    // counts.
    unsafe {
        let entity =
            write_row((table, row), bundle, moment, |birth| entities.occupy(home, row, birth));
        table.set_len(row + 1);
        entity
    }
}

impl Store {
    #[inline]
    pub(crate) fn locate(&self, entity: Entity) -> Result<Slot, WorldError> {
        match self.entities.get(entity) {
            Some(&slot) => Ok(slot),
            None => Err(WorldError::NoSuchEntity(entity)),
        }
    }

    /// Makes an entity of the row just past the end of `home`.
    ///
    /// # Safety
    /// That row is within the capacity, and every column of it but the entities' is
    /// initialised.
    pub(super) unsafe fn adopt_next_row(&mut self, home: TableId, birth: u32) -> Entity {
        let table = &mut self.tables[home.index()];
        let row = table.len();
        let entity = self.entities.occupy(home, row, birth);
        // SAFETY: there is room, and with the entity the row is whole.
        unsafe {
            table.entity_data().add(row).write(entity);
            table.set_len(row + 1);
        }
        entity
    }

    /// The table and the row of `entity`, if it is alive.
    #[inline]
    pub(crate) fn row_of(&self, entity: Entity) -> Option<(&Table, usize)> {
        let slot = self.entities.get(entity)?;
        // SAFETY: a living entity's slot names a table.
        Some((unsafe { self.table_unchecked(slot.table) }, slot.row as usize))
    }

    #[inline]
    pub(crate) fn get<C: Component>(&self, entity: Entity) -> Option<&C> {
        let (table, row) = self.row_of(entity)?;
        // SAFETY: the column holds `C`s, and the row is initialised.
        Some(unsafe { table.data(self.registry.id::<C>())?.cast::<C>().add(row).as_ref() })
    }

    /// Lends a component for writing, with its changes if it is tracked, and marks no row.
    #[inline]
    fn parts_mut<C: Component>(&mut self, entity: Entity) -> Option<(&mut C, *mut RowChanges)> {
        let (id, (table, row)) = (self.registry.id::<C>(), self.row_of(entity)?);
        let column = table.column(id)?;
        column.touch();
        let mut changes = ptr::null_mut();
        if C::Tracking::KIND == TrackingKind::ByRow {
            let column = table.column(id.changes())?;
            column.touch();
            changes = column.at(row).cast();
        }
        // SAFETY: the column holds `C`s, a living entity's row is initialised, and the store is
        // borrowed exclusively.
        Some((unsafe { &mut *column.data().cast::<C>().add(row) }, changes))
    }

    #[inline]
    pub(crate) fn get_mut<C: Component>(
        &mut self,
        entity: Entity,
    ) -> Option<<C::Tracking as Tracking>::Mut<'_, C>> {
        let now = self.now.0;
        let (value, changes) = self.parts_mut::<C>(entity)?;
        // SAFETY: the changes are the row's own, under the same exclusive borrow.
        Some(unsafe { C::Tracking::lend(value, changes, now) })
    }

    /// Writes even a component that users may only read.
    pub(crate) fn get_managed<C: Component>(&mut self, entity: Entity) -> Option<&mut C> {
        Some(self.parts_mut(entity)?.0)
    }

    #[inline]
    pub(crate) fn spawn<B: Bundle>(&mut self, id: BundleId<B>, bundle: B) -> Entity {
        let home = self.home(id);
        let table = &mut self.tables[home.index()];
        table.reserve(1);
        let moment = (self.now, birth_seed(table, self.now));
        let ids = &self.bundles.info(id).components;
        // SAFETY: `home` is the bundle's archetype, and room was just made.
        unsafe { push_entity(&mut self.entities, (home, table), (ids, bundle), moment) }
    }

    #[inline]
    pub(crate) fn despawn(&mut self, entity: Entity) -> Result<(), WorldError> {
        let slot = self.locate(entity)?;
        let (table, row) = (&mut self.tables[slot.table.index()], slot.row as usize);
        self.entities.vacate(entity);
        // SAFETY: the row is the entity's, so it is below the length. After its removal, `row`
        // holds the former last entity if it is still below the length.
        unsafe {
            if table.needs_drop {
                table.retire_row(row)
            } else {
                table.forget_row(row)
            }
            if row < table.len() {
                self.entities.relocate(table.entity_data().add(row).read(), slot.table, row);
            }
            if table.needs_drop {
                table.drop_rows(1);
            }
        }
        Ok(())
    }

    /// Moves an entity to the end of another archetype, and returns its row there. Components that
    /// `to` lacks are forgotten.
    ///
    /// # Safety
    /// `slot` is the entity's, `to` is another archetype with room for a row, and the caller
    /// initialises the components that are new before anything can panic.
    #[inline(always)]
    pub(super) unsafe fn move_row(&mut self, entity: Entity, slot: Slot, to: TableId) -> usize {
        // SAFETY: the slot's table and `to` are two different tables of this store.
        let [source, target] =
            unsafe { self.tables.get_disjoint_unchecked_mut([slot.table.index(), to.index()]) };
        let (row, last, new_row) = (slot.row as usize, source.len() - 1, target.len());
        // SAFETY: `row` and `last` are initialised, `new_row` is within the capacity, and a column
        // has the same type in both tables. Every archetype's first column is its entities.
        unsafe {
            let filler = source.entity_data().add(last).read();
            source.entity_data().add(row).write(filler);
            target.entity_data().add(new_row).write(entity);
            for column in source.columns.get_unchecked(1..) {
                let (size, hole) = (column.size, column.at(row));
                if let Some(data) = target.data(column.component) {
                    copy_value(hole, data.as_ptr().add(new_row * size), size);
                }
                if row != last {
                    copy_value(column.at(last), hole, size);
                }
            }
            source.set_len(last);
            target.set_len(new_row + 1);
            self.entities.relocate(filler, slot.table, row);
        }
        self.entities.relocate(entity, to, new_row);
        new_row
    }

    #[inline]
    pub(crate) fn insert<B: Bundle>(
        &mut self,
        entity: Entity,
        id: BundleId<B>,
        bundle: B,
    ) -> Result<(), WorldError> {
        let slot = self.locate(entity)?;
        let to = self.follow(slot.table, Edit::Insert, id);
        let mut row = slot.row as usize;
        if to != slot.table {
            self.tables[to.index()].reserve(1);
            // SAFETY: there is room, and `Write` fills the new columns next.
            row = unsafe { self.move_row(entity, slot, to) };
        }
        let mut bundle = ManuallyDrop::new(bundle);
        let (ids, before) = (&self.bundles.info(id).components, self.table(slot.table));
        // SAFETY: the edge leads to a table with all of the bundle, and the row is the entity's.
        // `ids` are those of `B`, which visits the cursor once.
        let at = unsafe { Cursor::new(ids, self.table(to), row) };
        B::visit(&mut bundle, &mut Write { at, before: Some(before), now: self.now });
        if needs_drop::<B>() {
            B::visit(&mut bundle, &mut DropOld { ids: ids.iter(), before });
        }
        Ok(())
    }

    /// Refuses unless the entity is alive and has all of the bundle.
    #[inline]
    pub(crate) fn check_has<B>(&self, entity: Entity, id: BundleId<B>) -> Result<Slot, WorldError> {
        let slot = self.locate(entity)?;
        let table = self.table(slot.table);
        match self.bundles.info(id).components.iter().find(|&&id| !table.has(id)) {
            None => Ok(slot),
            Some(&missing) => Err(self.missing(entity, missing)),
        }
    }

    #[cold]
    pub(crate) fn missing(&self, entity: Entity, component: ComponentId) -> WorldError {
        let component = self.registry.describe(component).name.clone();
        WorldError::MissingComponent { entity, component }
    }

    #[inline]
    pub(crate) fn remove<B: Bundle>(
        &mut self,
        entity: Entity,
        id: BundleId<B>,
    ) -> Result<B, WorldError> {
        let slot = self.check_has(entity, id)?;
        let to = self.follow(slot.table, Edit::Remove, id);
        self.tables[to.index()].reserve(1);
        let ids = &self.bundles.info(id).components;
        // SAFETY: the table has all of `ids`, which are those of `B`. What is taken is just what the
        // move forgets, and the move adds no component.
        unsafe {
            let bundle =
                B::assemble(&mut Take(Cursor::new(ids, self.table(slot.table), slot.row as usize)));
            if to != slot.table {
                self.move_row(entity, slot, to);
            }
            Ok(bundle)
        }
    }

    /// Removes and drops whichever components of the bundle the entity has.
    #[inline]
    pub(crate) fn discard<B>(&mut self, entity: Entity, id: BundleId<B>) -> Result<(), WorldError> {
        let slot = self.locate(entity)?;
        let to = self.follow(slot.table, Edit::Remove, id);
        self.shed(entity, slot, to);
        Ok(())
    }

    /// Removes and drops one component, if the entity has it.
    pub(crate) fn discard_one(
        &mut self,
        entity: Entity,
        component: ComponentId,
    ) -> Result<(), WorldError> {
        let slot = self.locate(entity)?;
        let to = self.edited(slot.table, Edit::Remove, &[component]);
        self.shed(entity, slot, to);
        Ok(())
    }

    /// Moves an entity to an archetype with some of its components, and drops the others.
    fn shed(&mut self, entity: Entity, mut slot: Slot, to: TableId) {
        if to == slot.table {
            return;
        }
        self.tables[to.index()].reserve(1);
        let source = &mut self.tables[slot.table.index()];
        let (row, last) = (slot.row as usize, source.len() - 1);
        // SAFETY: the slot is the entity's, and the move adds no component. Swapping the row to the
        // end first leaves the values to drop just past the end afterwards.
        unsafe {
            if source.needs_drop && row != last {
                source.retire_row(row);
                source.set_len(last + 1);
                self.entities.relocate(source.entity_data().add(row).read(), slot.table, row);
                slot.row = last as u32;
            }
            self.move_row(entity, slot, to);
            self.drop_left_behind(slot.table, to, 1);
        }
    }

    /// Drops the `count` values past the end of `from`, in the columns that `to` lacks.
    ///
    /// # Safety
    /// Those values are initialised.
    pub(super) unsafe fn drop_left_behind(&mut self, from: TableId, to: TableId, count: usize) {
        let (source, target) = (self.table(from), self.table(to));
        if source.needs_drop {
            for column in source.columns.iter().filter(|column| !target.has(column.component)) {
                // SAFETY: these values are initialised and lie past the end, where nothing reaches
                // them again.
                unsafe { column.ty.ops.destroy(column.at(source.len()), count) };
            }
        }
    }
}
