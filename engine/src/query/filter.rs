//! Which entities a query leaves out.

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::terms::{Skipped, Term, Usage, Window, skipped_since};
use crate::describe::{Component, RowChanges, Tracked};
use crate::entity::Entity;
use crate::store::{ComponentId, Registry, Table};

mod sealed {
    pub trait Sealed {}
}

/// Narrows a [`Query`](crate::Query): [`With`], [`Without`], [`Added`], [`Changed`], [`Or`], or a
/// tuple of filters that must all hold.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter",
    note = "a filter is `With<T>`, `Without<T>`, `Added<T>`, `Changed<T>`, `Or<(..)>` or a tuple of those"
)]
pub trait Filter: sealed::Sealed {
    /// Whether it can differ between the rows of one archetype.
    #[doc(hidden)]
    const BY_ROW: bool;
    #[doc(hidden)]
    type Ids: Copy + Send + Sync + 'static;
    #[doc(hidden)]
    type Columns: Copy;

    #[doc(hidden)]
    fn terms(binding: bool, visit: &mut impl FnMut(Term));
    #[doc(hidden)]
    fn ids(registry: &Registry) -> Self::Ids;
    /// Finds its columns in an archetype, if any row of that could pass.
    #[doc(hidden)]
    fn columns(ids: Self::Ids, table: &Table, window: Window) -> Option<Self::Columns>;
    /// # Safety
    /// The row exists, no other thread is writing its changes, and the window is still alive.
    #[doc(hidden)]
    unsafe fn passes(columns: Self::Columns, row: usize) -> bool;
}

macro_rules! presence {
    ($(#[$doc:meta])* $Filter:ident, $usage:ident, $wanted:literal) => {
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $Filter<C>(PhantomData<C>);

        impl<C: Component> sealed::Sealed for $Filter<C> {}
        impl<C: Component> Filter for $Filter<C> {
            const BY_ROW: bool = false;
            type Ids = ComponentId;
            type Columns = ();

            #[inline]
            fn terms(binding: bool, visit: &mut impl FnMut(Term)) {
                visit(Term::of::<C>(Usage::$usage, binding));
            }
            #[inline]
            fn ids(registry: &Registry) -> ComponentId {
                registry.id::<C>()
            }
            #[inline]
            fn columns(id: ComponentId, table: &Table, _: Window) -> Option<()> {
                (table.has(id) == $wanted).then_some(())
            }
            #[inline]
            unsafe fn passes((): (), _: usize) -> bool {
                true
            }
        }
    };
}

presence!(
    /// Keeps the entities that have a `C`.
    With, Presence, true
);
presence!(
    /// Keeps the entities that have no `C`.
    Without, Absence, false
);

macro_rules! recency {
    ($(#[$doc:meta])* $Filter:ident, $field:ident) => {
        $(#[$doc])*
        ///
        /// `C` must opt in with `#[retick(track)]`. What a system missed while an entity was
        /// [`Disabled`](crate::Disabled), it sees once the entity is enabled.
        ///
        /// Outside a system, the filter looks back over
        /// the last step, with the host's edits just before it and since.
        #[derive(Debug)]
        pub struct $Filter<C>(PhantomData<C>);

        impl<C: Component<Tracking: Tracked>> sealed::Sealed for $Filter<C> {}
        impl<C: Component<Tracking: Tracked>> Filter for $Filter<C> {
            const BY_ROW: bool = true;
            type Ids = ComponentId;
            /// The changes, the window's start, and the entities with the skipped ones if there are any.
            type Columns = (NonNull<RowChanges>, u64, Option<(NonNull<Entity>, NonNull<[Skipped]>)>);

            #[inline]
            fn terms(binding: bool, visit: &mut impl FnMut(Term)) {
                visit(Term::of::<C>(Usage::Read, binding));
            }
            #[inline]
            fn ids(registry: &Registry) -> ComponentId {
                registry.id::<C>()
            }
            #[inline]
            fn columns(id: ComponentId, table: &Table, window: Window) -> Option<Self::Columns> {
                let entities = table.data(ComponentId::ENTITY).filter(|_| !window.skipped.is_empty());
                let skipped = entities.map(|entities| (entities.cast(), window.skipped.into()));
                Some((table.data(id.changes())?.cast(), window.since.0, skipped))
            }
            #[inline]
            unsafe fn passes((changes, since, skipped): Self::Columns, row: usize) -> bool {
                // SAFETY: the row exists, and no other thread is writing its changes.
                let moment = unsafe { (*changes.as_ptr().add(row)).$field };
                moment > since || skipped.is_some_and(|(entities, skipped)| {
                    // SAFETY: the row exists, and the window that lent `skipped` is alive.
                    let (entity, skipped) = unsafe { (entities.add(row).read(), skipped.as_ref()) };
                    skipped_since(skipped, entity).is_some_and(|since| moment > since)
                })
            }
        }
    };
}

recency!(
    /// Keeps the entities that got their `C` since the system last ran.
    Added, added
);
recency!(
    /// Keeps the entities whose `C` was added or written since the system last ran, but not by
    /// that run itself.
    Changed, changed
);

/// Keeps the entities that pass any filter of a tuple.
#[derive(Debug)]
pub struct Or<T>(PhantomData<T>);

macro_rules! tuple {
    ($($F:ident $i:tt),*) => {
        impl<$($F: Filter),*> sealed::Sealed for ($($F,)*) {}
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($F: Filter),*> Filter for ($($F,)*) {
            const BY_ROW: bool = false $(|| $F::BY_ROW)*;
            type Ids = ($($F::Ids,)*);
            type Columns = ($($F::Columns,)*);

            #[inline]
            fn terms(binding: bool, visit: &mut impl FnMut(Term)) {
                $($F::terms(binding, visit);)*
            }
            #[inline]
            fn ids(registry: &Registry) -> Self::Ids {
                ($($F::ids(registry),)*)
            }
            #[inline]
            fn columns(ids: Self::Ids, table: &Table, window: Window) -> Option<Self::Columns> {
                Some(($($F::columns(ids.$i, table, window)?,)*))
            }
            #[inline]
            unsafe fn passes(columns: Self::Columns, row: usize) -> bool {
                // SAFETY: the row exists, and no other thread is writing its changes in any
                // member's columns.
                true $(&& unsafe { $F::passes(columns.$i, row) })*
            }
        }

        impl<$($F: Filter),*> sealed::Sealed for Or<($($F,)*)> {}
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($F: Filter),*> Filter for Or<($($F,)*)> {
            const BY_ROW: bool = false $(|| $F::BY_ROW)*;
            type Ids = ($($F::Ids,)*);
            type Columns = ($(Option<$F::Columns>,)*);

            #[inline]
            fn terms(_: bool, visit: &mut impl FnMut(Term)) {
                $($F::terms(false, visit);)*
            }
            #[inline]
            fn ids(registry: &Registry) -> Self::Ids {
                ($($F::ids(registry),)*)
            }
            #[inline]
            fn columns(ids: Self::Ids, table: &Table, window: Window) -> Option<Self::Columns> {
                let columns = ($($F::columns(ids.$i, table, window),)*);
                (false $(|| columns.$i.is_some())*).then_some(columns)
            }
            #[inline]
            unsafe fn passes(columns: Self::Columns, row: usize) -> bool {
                // SAFETY: the row exists, and no other thread is writing its changes in any
                // member's columns.
                !Self::BY_ROW $(|| columns.$i.is_some_and(|found| unsafe { $F::passes(found, row) }))*
            }
        }
    };
}

for_each_tuple!(tuple);
