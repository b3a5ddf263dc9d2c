//! What a query yields for each entity.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

use super::terms::{Term, Usage, Window};
use crate::describe::{Component, ComponentType, RowChanges, Tracking, TrackingKind};
use crate::entity::Entity;
use crate::store::{ComponentId, Registry, Table};

pub(super) mod sealed {
    pub trait Sealed {}
}

/// What a [`Query`](crate::Query) yields: [`Entity`], `&T`, `&mut T`, `Option` of any of them,
/// [`Has<T>`], or a tuple.
#[diagnostic::on_unimplemented(
    message = "a query cannot yield `{Self}`",
    note = "it yields `Entity`, `&T` or `&mut T` for a component `T`, `Option`, `Has<T>`, or a tuple of those"
)]
pub trait QueryData: sealed::Sealed {
    /// What it yields for one entity.
    type Item<'w>;
    /// What it yields for a run of entities in one archetype.
    type Slice<'w>;
    /// The same, with `&T` for each `&mut T`.
    type ReadOnly: ReadOnlyData<Ids = Self::Ids>;
    /// The ids of its components in one world.
    #[doc(hidden)]
    type Ids: Copy + Send + Sync + 'static;
    /// The addresses of its columns in one archetype.
    #[doc(hidden)]
    type Columns: Copy;

    #[doc(hidden)]
    fn terms(binding: bool, visit: &mut impl FnMut(Term));
    #[doc(hidden)]
    fn ids(registry: &Registry) -> Self::Ids;
    /// Finds its columns in an archetype, if that matches.
    #[doc(hidden)]
    fn columns(ids: Self::Ids, table: &Table, window: Window) -> Option<Self::Columns>;
    /// Marks the columns that it writes, in an archetype that matches.
    #[doc(hidden)]
    #[inline]
    fn touch(_ids: Self::Ids, _table: &Table, _window: Window) {}

    /// # Safety
    /// The row exists, and for `'w` nothing else writes what this reads, or uses what it writes.
    #[doc(hidden)]
    unsafe fn item<'w>(columns: Self::Columns, row: usize) -> Self::Item<'w>;
    /// # Safety
    /// As for `item`, for each of the rows.
    #[doc(hidden)]
    unsafe fn slice<'w>(columns: Self::Columns, first: usize, len: usize) -> Self::Slice<'w>;
}

/// [`QueryData`] that writes nothing.
#[diagnostic::on_unimplemented(
    message = "`{Self}` writes to components",
    note = "use the method whose name ends in `_mut`"
)]
pub trait ReadOnlyData: QueryData<ReadOnly = Self> {}

/// The items of [`QueryData`] for a plain column of `$T`.
macro_rules! shared_column {
    ($T:ty) => {
        type Slice<'w> = &'w [$T];
        type ReadOnly = Self;
        type Ids = ComponentId;
        type Columns = NonNull<$T>;

        #[inline]
        fn columns(id: ComponentId, table: &Table, _: Window) -> Option<NonNull<$T>> {
            table.data(id).map(NonNull::cast)
        }
        #[inline]
        unsafe fn slice<'w>(values: NonNull<$T>, first: usize, len: usize) -> &'w [$T] {
            // SAFETY: the rows exist, and nothing writes them for `'w`.
            unsafe { slice::from_raw_parts(values.add(first).as_ptr(), len) }
        }
    };
}

impl sealed::Sealed for Entity {}
impl ReadOnlyData for Entity {}
impl QueryData for Entity {
    type Item<'w> = Entity;
    shared_column!(Entity);

    #[inline]
    fn terms(_: bool, _: &mut impl FnMut(Term)) {}
    #[inline]
    fn ids(_: &Registry) -> ComponentId {
        ComponentId::ENTITY
    }
    #[inline]
    unsafe fn item<'w>(entities: NonNull<Entity>, row: usize) -> Self::Item<'w> {
        // SAFETY: the row exists, and no system writes a column of entities.
        unsafe { entities.add(row).read() }
    }
}

impl<C: Component> sealed::Sealed for &C {}
impl<C: Component> ReadOnlyData for &C {}
impl<C: Component> QueryData for &C {
    type Item<'w> = &'w C;
    shared_column!(C);

    #[inline]
    fn terms(binding: bool, visit: &mut impl FnMut(Term)) {
        visit(Term::of::<C>(Usage::Read, binding));
    }
    #[inline]
    fn ids(registry: &Registry) -> ComponentId {
        registry.id::<C>()
    }
    #[inline]
    unsafe fn item<'w>(values: NonNull<C>, row: usize) -> &'w C {
        // SAFETY: the row exists, and nothing writes it for `'w`.
        unsafe { values.add(row).as_ref() }
    }
}

const fn is_tracked<C: Component>() -> bool {
    matches!(C::Tracking::KIND, TrackingKind::ByRow)
}

impl<C: Component> sealed::Sealed for &mut C {}
impl<'a, C: Component> QueryData for &'a mut C {
    type Item<'w> = <C::Tracking as Tracking>::Mut<'w, C>;
    type Slice<'w> = <C::Tracking as Tracking>::Slice<'w, C>;
    type ReadOnly = &'a C;
    type Ids = ComponentId;
    /// The values, their changes if they are tracked, and the present moment.
    type Columns = (NonNull<C>, NonNull<RowChanges>, u64);

    #[inline]
    fn terms(binding: bool, visit: &mut impl FnMut(Term)) {
        visit(Term::of::<C>(Usage::Write, binding));
    }
    #[inline]
    fn ids(registry: &Registry) -> ComponentId {
        registry.id::<C>()
    }
    #[inline]
    fn columns(id: ComponentId, table: &Table, window: Window) -> Option<Self::Columns> {
        let changes =
            if is_tracked::<C>() { table.data(id.changes())?.cast() } else { NonNull::dangling() };
        Some((table.data(id)?.cast(), changes, window.now.0))
    }
    #[inline]
    fn touch(id: ComponentId, table: &Table, _: Window) {
        table.touch(id);
        if is_tracked::<C>() {
            table.touch(id.changes());
        }
    }
    #[inline]
    unsafe fn item<'w>((values, changes, now): Self::Columns, row: usize) -> Self::Item<'w> {
        // SAFETY: the row exists, and for `'w` nothing else uses its value or its changes.
        unsafe {
            C::Tracking::lend(values.add(row).as_mut(), changes.as_ptr().wrapping_add(row), now)
        }
    }
    #[inline]
    unsafe fn slice<'w>(
        (values, changes, now): Self::Columns,
        first: usize,
        len: usize,
    ) -> Self::Slice<'w> {
        // SAFETY: the caller promises that the rows exist, and that for `'w` nothing else uses
        // their values or their changes.
        unsafe {
            if is_tracked::<C>() {
                (first..first + len).for_each(|row| changes.add(row).as_mut().changed = now);
            }
            C::Tracking::lend_slice(slice::from_raw_parts_mut(values.add(first).as_ptr(), len))
        }
    }
}

impl<D: QueryData> sealed::Sealed for Option<D> {}
impl<D: ReadOnlyData> ReadOnlyData for Option<D> {}
impl<D: QueryData> QueryData for Option<D> {
    type Item<'w> = Option<D::Item<'w>>;
    type Slice<'w> = Option<D::Slice<'w>>;
    type ReadOnly = Option<D::ReadOnly>;
    type Ids = D::Ids;
    type Columns = Option<D::Columns>;

    #[inline]
    fn terms(_: bool, visit: &mut impl FnMut(Term)) {
        D::terms(false, visit);
    }
    #[inline]
    fn ids(registry: &Registry) -> D::Ids {
        D::ids(registry)
    }
    #[inline]
    fn columns(ids: D::Ids, table: &Table, window: Window) -> Option<Self::Columns> {
        Some(D::columns(ids, table, window))
    }
    #[inline]
    fn touch(ids: D::Ids, table: &Table, window: Window) {
        if D::columns(ids, table, window).is_some() {
            D::touch(ids, table, window);
        }
    }
    #[inline]
    unsafe fn item<'w>(columns: Self::Columns, row: usize) -> Self::Item<'w> {
        // SAFETY: the row exists, and an option has the access of what it wraps.
        columns.map(|columns| unsafe { D::item(columns, row) })
    }
    #[inline]
    unsafe fn slice<'w>(columns: Self::Columns, first: usize, len: usize) -> Self::Slice<'w> {
        // SAFETY: the rows exist, and an option has the access of what it wraps.
        columns.map(|columns| unsafe { D::slice(columns, first, len) })
    }
}

/// Yields whether the entity has a `C`, without reading it.
#[derive(Debug)]
pub struct Has<C>(PhantomData<C>);

impl<C: Component> sealed::Sealed for Has<C> {}
impl<C: Component> ReadOnlyData for Has<C> {}
impl<C: Component> QueryData for Has<C> {
    type Item<'w> = bool;
    type Slice<'w> = bool;
    type ReadOnly = Self;
    type Ids = ComponentId;
    type Columns = bool;

    #[inline]
    fn terms(_: bool, visit: &mut impl FnMut(Term)) {
        visit(Term::of::<C>(Usage::Presence, false));
    }
    #[inline]
    fn ids(registry: &Registry) -> ComponentId {
        registry.id::<C>()
    }
    #[inline]
    fn columns(id: ComponentId, table: &Table, _: Window) -> Option<bool> {
        Some(table.has(id))
    }
    #[inline]
    unsafe fn item<'w>(has: bool, _: usize) -> Self::Item<'w> {
        has
    }
    #[inline]
    unsafe fn slice<'w>(has: bool, _: usize, _: usize) -> Self::Slice<'w> {
        has
    }
}

macro_rules! tuple {
    ($($D:ident $i:tt),*) => {
        impl<$($D: QueryData),*> sealed::Sealed for ($($D,)*) {}
        impl<$($D: ReadOnlyData),*> ReadOnlyData for ($($D,)*) {}

        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($D: QueryData),*> QueryData for ($($D,)*) {
            type Item<'w> = ($($D::Item<'w>,)*);
            type Slice<'w> = ($($D::Slice<'w>,)*);
            type ReadOnly = ($($D::ReadOnly,)*);
            type Ids = ($($D::Ids,)*);
            type Columns = ($($D::Columns,)*);

            #[inline]
            fn terms(binding: bool, visit: &mut impl FnMut(Term)) {
                $($D::terms(binding, visit);)*
            }
            #[inline]
            fn ids(registry: &Registry) -> Self::Ids {
                ($($D::ids(registry),)*)
            }
            #[inline]
            fn columns(ids: Self::Ids, table: &Table, window: Window) -> Option<Self::Columns> {
                Some(($($D::columns(ids.$i, table, window)?,)*))
            }
            #[inline]
            fn touch(ids: Self::Ids, table: &Table, window: Window) {
                $($D::touch(ids.$i, table, window);)*
            }
            #[inline]
            unsafe fn item<'w>(columns: Self::Columns, row: usize) -> Self::Item<'w> {
                // SAFETY: the row exists, and no member writes what another lends: see `aliased`.
                ($(unsafe { $D::item(columns.$i, row) },)*)
            }
            #[inline]
            unsafe fn slice<'w>(columns: Self::Columns, first: usize, len: usize) -> Self::Slice<'w> {
                // SAFETY: the rows exist, and no member writes what another lends: see `aliased`.
                ($(unsafe { $D::slice(columns.$i, first, len) },)*)
            }
        }
    };
}

for_each_tuple!(tuple);

/// A component that `D` would lend for writing and lend again, if there is one.
/// The compiler works this out, so it costs nothing.
#[inline]
pub(crate) fn aliased<D: QueryData>() -> Option<ComponentType> {
    let mut found = None;
    D::terms(true, &mut |written: Term| {
        let mut uses = 0;
        D::terms(true, &mut |term: Term| {
            let lends = matches!(term.usage, Usage::Read | Usage::Write);
            uses += usize::from(lends && term.component.id == written.component.id);
        });
        if written.usage == Usage::Write && uses > 1 {
            found = Some(written.component);
        }
    });
    found
}
