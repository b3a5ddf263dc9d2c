//! Columns that share a length.

use std::cmp::Ordering as Order;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::column::{Column, copy_value};
use super::moment::Moment;
use super::registry::ComponentId;
use crate::describe::{Description, RowChanges, TrackingKind};
use crate::entity::Entity;
use crate::hash::{digest, fold};

/// A table's index in its store. It depends on the order of creation, so it is never hashed or saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct TableId(pub(super) u32);

impl TableId {
    pub(super) const NONE: Self = Self(u32::MAX);

    pub(super) fn new(index: usize) -> Self {
        assert!(index < u32::MAX as usize, "a world has fewer than 2^32 - 1 tables");
        Self(index as u32)
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a table's rows are. The numbers are part of the checksum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum TableKind {
    /// Entities. The columns are the entity, and then its components in the order of their names.
    Archetype = 0,
    /// One value, or none.
    Resource = 1,
    /// Events, oldest first. The columns are the moment and the event.
    Events = 2,
    /// One value that belongs to a system, or none.
    Local = 3,
}

/// What identifies a table in any world.
#[derive(Debug)]
pub(crate) struct TableKey {
    pub(crate) kind: TableKind,
    /// Empty for an archetype, which its columns identify.
    pub(crate) name: String,
    pub(crate) columns: Vec<Arc<Description>>,
    /// A hash of the kind and all the names.
    pub(crate) hash: u64,
}

impl TableKey {
    pub(crate) fn new(kind: TableKind, name: String, columns: Vec<Arc<Description>>) -> Self {
        let names = std::iter::once(&name).chain(columns.iter().map(|ty| &ty.name));
        let hash = names.fold(kind as u64, |hash, name| fold(hash, digest(name.as_bytes())));
        Self { kind, name, columns, hash }
    }

    /// The type of a resource, an event or a local.
    pub(crate) fn value_type(&self) -> &Description {
        self.columns.last().expect("a table has a column")
    }

    /// The canonical order of tables.
    pub(super) fn precedes(&self, other: &Self) -> bool {
        let columns =
            || self.columns.iter().map(|ty| &ty.name).cmp(other.columns.iter().map(|ty| &ty.name));
        (self.kind, &self.name).cmp(&(other.kind, &other.name)).then_with(columns) == Order::Less
    }
}

/// Where an archetype keeps a component.
#[derive(Clone, Copy)]
struct Place {
    /// The column's data, or null if the archetype lacks the component.
    data: *mut u8,
    /// How many bytes into `columns` its column is, which spares each write a multiplication.
    offset: usize,
}

impl Place {
    const NONE: Self = Self { data: ptr::null_mut(), offset: 0 };
}

/// The places of components with lower ids than this are in the table itself. That takes a load off
/// the chain from a handle to its component.
const NEAR: usize = 48;

/// Columns of one length. Every row below `len` is initialised in each of them.
// In this order, the fields that every use reads share a cache line.
#[repr(C, align(64))]
pub struct Table {
    len: usize,
    capacity: usize,
    pub(crate) columns: Box<[Column]>,
    /// Whether rows were added, removed or moved since the columns were last given versions.
    pub(super) reshaped: AtomicBool,
    pub(super) needs_drop: bool,
    /// Whether its entities are [`Disabled`](super::Disabled).
    pub(crate) disabled: bool,
    /// Whether the world must hear of a component of it coming or going.
    pub(crate) watched: bool,
    /// Where inserting, and removing, each bundle leads.
    pub(super) edges: Vec<[TableId; 2]>,
    pub(crate) key: Arc<TableKey>,
    /// The places from id `NEAR` on.
    far: Box<[Place]>,
    near: [Place; NEAR],
}

// SAFETY: the pointers in `near` and `far` only repeat those of `columns`, which are `Send + Sync`.
unsafe impl Send for Table {}
// SAFETY: the pointers in `near` and `far` lead only to `columns`, which are `Sync`.
unsafe impl Sync for Table {}

impl Table {
    /// `components` holds the id of each column of an archetype, and is empty for other tables.
    pub(super) fn new(key: Arc<TableKey>, components: &[ComponentId]) -> Self {
        let ids = components.iter().copied().chain(std::iter::repeat(ComponentId::ABSENT));
        let places = components.iter().map(|id| id.index() + 1).max().unwrap_or(0);
        let mut table = Self {
            near: [Place::NONE; NEAR],
            far: vec![Place::NONE; places.saturating_sub(NEAR)].into(),
            len: 0,
            capacity: 0,
            columns: key
                .columns
                .iter()
                .zip(ids)
                .map(|(ty, id)| Column::new(ty.clone(), id))
                .collect(),
            reshaped: AtomicBool::new(false),
            needs_drop: key.columns.iter().any(|ty| ty.needs_drop),
            disabled: components.contains(&ComponentId::DISABLED),
            watched: false,
            edges: Vec::new(),
            key,
        };
        (0..table.columns.len()).for_each(|column| table.refresh_place(column));
        table
    }

    fn refresh_place(&mut self, column: usize) {
        let (id, data) = (self.columns[column].component.index(), self.columns[column].data());
        if let Some(place) = self.near.get_mut(id).or_else(|| self.far.get_mut(id - NEAR)) {
            *place = Place { data, offset: column * size_of::<Column>() };
        }
    }

    #[inline]
    fn place(&self, component: ComponentId) -> Place {
        match component.index().checked_sub(NEAR) {
            None => self.near[component.index()],
            Some(far) => self.far.get(far).copied().unwrap_or(Place::NONE),
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The start of a component's column, if this archetype has it.
    #[inline]
    pub(crate) fn data(&self, component: ComponentId) -> Option<NonNull<u8>> {
        NonNull::new(self.place(component).data)
    }

    /// # Safety
    /// This archetype has the component.
    #[inline]
    pub(super) unsafe fn data_unchecked(&self, component: ComponentId) -> *mut u8 {
        self.place(component).data
    }

    #[inline]
    pub(crate) fn has(&self, component: ComponentId) -> bool {
        self.data(component).is_some()
    }

    #[inline]
    pub(crate) fn column(&self, component: ComponentId) -> Option<&Column> {
        let place = Some(self.place(component)).filter(|place| !place.data.is_null())?;
        // SAFETY: `refresh_place` took the offset from an index into `columns`.
        Some(unsafe { &*self.columns.as_ptr().byte_add(place.offset) })
    }

    /// The version of a component's column, unless it has been written since it got one.
    pub(crate) fn version(&self, component: ComponentId) -> Option<u64> {
        // `Acquire` pairs with the `Release` in `settle`, which clears the versions first.
        let is_settled = !self.reshaped.load(Ordering::Acquire);
        let version = self.column(component)?.version.load(Ordering::Relaxed);
        (is_settled && version != 0).then_some(version)
    }

    /// Notes that a component's column, if there is one, is about to be written.
    #[inline]
    pub(crate) fn touch(&self, component: ComponentId) {
        if let Some(column) = self.column(component) {
            column.touch();
        }
    }

    /// The values of the column at `index`. Panics unless they are `T`s.
    #[inline]
    pub(crate) fn values<T: 'static>(&self, index: usize) -> &[T] {
        let column = &self.columns[index];
        assert!(column.ty.is::<T>());
        // SAFETY: the type matches, and `len` rows are initialised.
        unsafe { std::slice::from_raw_parts(column.data().cast(), self.len) }
    }

    /// As [`values`](Self::values), for writing.
    #[inline]
    pub(super) fn values_mut<T: 'static>(&mut self, index: usize) -> &mut [T] {
        let column = &self.columns[index];
        assert!(column.ty.is::<T>());
        column.touch();
        // SAFETY: the type was just checked, `len` rows are initialised, and the table is borrowed
        // exclusively.
        unsafe { std::slice::from_raw_parts_mut(column.data().cast(), self.len) }
    }

    /// The memory of the values in the column at `index`, with their padding.
    #[inline]
    pub(super) fn memory(&self, index: usize) -> &[MaybeUninit<u8>] {
        let column = &self.columns[index];
        // SAFETY: the allocation holds `len` values, and any byte is a valid `MaybeUninit`.
        unsafe { std::slice::from_raw_parts(column.data().cast(), self.len * column.size) }
    }

    /// Marks a component as added at `now`, if it is tracked.
    ///
    /// # Safety
    /// This archetype has the component and room for the row, which nothing else is using.
    pub(super) unsafe fn mark_added(&self, component: ComponentId, row: usize, now: Moment) {
        if self.column(component).is_some_and(|column| column.ty.tracking == TrackingKind::ByRow) {
            let changes = RowChanges { added: now.0, changed: now.0 };
            // SAFETY: a tracked component's archetype has its column of changes, with the same room.
            unsafe {
                self.data_unchecked(component.changes())
                    .cast::<RowChanges>()
                    .add(row)
                    .write(changes)
            };
        }
    }

    /// Initialises a component of the row just past the end, as a copy of the value at `from`.
    ///
    /// # Safety
    /// This archetype has the component and room for a row, and `from` points to such a value.
    pub(super) unsafe fn copy_to_next_row(
        &self,
        component: ComponentId,
        from: *const u8,
        now: Moment,
    ) {
        let column = self.column(component).expect("the archetype has the component");
        // SAFETY: the types match, and the row is within the capacity and not yet counted.
        unsafe {
            column.ty.ops.copy(from, column.at(self.len), 1);
            self.mark_added(component, self.len, now);
        }
    }

    /// The entities of an archetype.
    pub(crate) fn entities(&self) -> &[Entity] {
        self.values(0)
    }

    /// The start of an archetype's column of entities.
    #[inline]
    pub(super) fn entity_data(&self) -> *mut Entity {
        self.near[ComponentId::ENTITY.index()].data.cast()
    }

    /// Makes room for `additional` more rows.
    #[inline]
    pub(super) fn reserve(&mut self, additional: usize) {
        if self.capacity - self.len < additional {
            self.grow(additional);
        }
    }

    /// How many more rows fit.
    pub(super) fn room(&self) -> usize {
        self.capacity - self.len
    }

    #[cold]
    fn grow(&mut self, additional: usize) {
        let needed = self.len.saturating_add(additional);
        assert!(needed <= u32::MAX as usize, "a table has fewer than 2^32 rows");
        self.set_capacity(needed.max(self.capacity.saturating_mul(2).min(u32::MAX as usize)));
    }

    /// Makes room for `rows` in all, and for a few more. A copy of a table grows no faster than the
    /// table does, and doubling a large one would leave most of the new memory unused.
    pub(super) fn fit(&mut self, rows: usize) {
        if self.capacity < rows {
            self.set_capacity(
                rows.saturating_add((rows / 16).max(self.capacity.min(64))).min(u32::MAX as usize),
            );
        }
    }

    fn set_capacity(&mut self, capacity: usize) {
        for index in 0..self.columns.len() {
            self.columns[index].grow(capacity, self.len);
            // At once, so that a panic in the next column leaves no stale pointer.
            self.refresh_place(index);
        }
        self.capacity = capacity;
    }

    /// # Safety
    /// `len` rows are initialised. Rows that are cut off are leaked, unless the caller drops them.
    #[inline]
    pub(super) unsafe fn set_len(&mut self, len: usize) {
        self.len = len;
        *self.reshaped.get_mut() = true;
    }

    /// Removes `row` and drops nothing: the last row takes its place.
    ///
    /// # Safety
    /// `row` is below `len`.
    #[inline]
    pub(super) unsafe fn forget_row(&mut self, row: usize) {
        let last = self.len - 1;
        if row != last {
            for column in &self.columns {
                // SAFETY: both rows are below `len`, and they differ.
                unsafe { copy_value(column.at(last), column.at(row), column.size) };
            }
        }
        // SAFETY: the rows below `last` are initialised.
        unsafe { self.set_len(last) };
    }

    /// Swaps `row` with the last row, and leaves it just past the end, for [`drop_rows`].
    ///
    /// # Safety
    /// `row` is below `len`.
    ///
    /// [`drop_rows`]: Self::drop_rows
    pub(super) unsafe fn retire_row(&mut self, row: usize) {
        let last = self.len - 1;
        if row != last {
            for column in &self.columns {
                // SAFETY: both rows are below `len`, and they differ.
                unsafe { ptr::swap_nonoverlapping(column.at(last), column.at(row), column.size) };
            }
        }
        // SAFETY: the rows below `last` are initialised.
        unsafe { self.set_len(last) };
    }

    /// Drops the `count` rows that lie just past the end. A panic leaks the columns that follow.
    ///
    /// # Safety
    /// Those rows are initialised.
    pub(super) unsafe fn drop_rows(&mut self, count: usize) {
        for column in self.columns.iter().filter(|column| column.ty.needs_drop) {
            // SAFETY: the rows are initialised and lie past `len`, where nothing reaches them
            // again.
            unsafe { column.ty.ops.destroy(column.at(self.len), count) };
        }
    }

    /// Drops every row. The caller sees to the slots of an archetype's entities.
    pub(super) fn clear(&mut self) {
        let count = self.len;
        if count > 0 {
            // SAFETY: no rows remain, and those cut off were initialised.
            unsafe {
                self.set_len(0);
                self.drop_rows(count);
            }
        }
    }

    /// Takes the versions from the columns of a table whose rows have moved.
    pub(super) fn settle(&self) {
        if self.reshaped.load(Ordering::Relaxed) {
            self.columns.iter().for_each(Column::touch);
            self.reshaped.store(false, Ordering::Release);
        }
    }
}

impl Table {
    /// An empty table of the same columns, for a store with the same ids.
    pub(super) fn without_rows(&self) -> Self {
        let ids = self.columns.iter().map(|column| column.component);
        let ids: Vec<_> = ids.filter(|&id| id != ComponentId::ABSENT).collect();
        let mut copy = Self::new(Arc::clone(&self.key), &ids);
        copy.watched = self.watched;
        copy.edges.clone_from(&self.edges);
        copy
    }
}

impl Clone for Table {
    fn clone(&self) -> Self {
        let mut copy = self.without_rows();
        copy.reserve(self.len);
        for (to, from) in copy.columns.iter_mut().zip(&self.columns) {
            // SAFETY: the types are the same, and there is room. On a panic `copy.len` is still 0.
            unsafe { to.assign(0, from.data(), self.len) };
            to.version = AtomicU64::new(from.version.load(Ordering::Relaxed));
        }
        copy.len = self.len;
        copy
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        self.clear();
    }
}
