//! Parameters that lend one value: a resource, a constant, a cache or a local.

use std::any::{TypeId, type_name};
use std::fmt;
use std::ops::{Deref, DerefMut};

use super::access::{Access, Claim, Conflict, Subject};
use super::param::{Binder, Missing, Run, SystemParam};
use crate::describe::{Constant, Description, Resource, State};
use crate::error::WorldError;
use crate::store::TableId;

macro_rules! lender {
    ($(#[$doc:meta])* $Name:ident $($mut:ident)?) => {
        $(#[$doc])*
        pub struct $Name<'w, T>(&'w $($mut)? T);

        impl<T> Deref for $Name<'_, T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                self.0
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $Name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

lender!(
    /// A resource, for reading. The step fails if the world lacks it; take an `Option` to allow that.
    Res
);
lender!(
    /// A resource, for writing. The step fails if the world lacks it; take an `Option` to allow that.
    ResMut mut
);
lender!(
    /// A [`Constant`]. The step fails if the world lacks it; take an `Option` to allow that.
    Const
);
lender!(
    /// A cache, for reading. See [`CacheMut`].
    Cache
);
lender!(
    /// A cache, for writing: any `Default` type that stays out of snapshots and checksums.
    ///
    /// Between ticks it may be reset, or be left over from a future that was rolled back, and
    /// neither may change a result. So rebuild it each tick, or key it by the state that it came
    /// from. It is also the place for scratch memory.
    CacheMut mut
);
lender!(
    /// State of a system's own, which starts as `T::default()`.
    ///
    /// It is kept in the world under the system's name, so it is restored and saved with the rest.
    Local mut
);

macro_rules! writable {
    ($($Name:ident),*) => {$(
        impl<T> DerefMut for $Name<'_, T> {
            #[inline]
            fn deref_mut(&mut self) -> &mut T {
                self.0
            }
        }
    )*};
}

writable!(ResMut, CacheMut, Local);

/// The value of a resource or a local, marked as written.
///
/// # Safety
/// The table holds a `T` or nothing, and for `'w` nothing else uses that.
#[inline]
pub(super) unsafe fn value_mut<'w, T>(run: Run<'w>, table: TableId) -> Option<&'w mut T> {
    let table = run.world.store.table(table);
    let column = table.columns.first().filter(|_| table.len() > 0)?;
    column.touch();
    // SAFETY: the table's one row is an initialised `T`, which nothing else uses for `'w`.
    Some(unsafe { &mut *column.data().cast() })
}

// SAFETY: it claims the resource for reading.
unsafe impl<R: Resource> SystemParam for Option<Res<'_, R>> {
    type Kept = TableId;
    type Item<'w> = Option<Res<'w, R>>;

    fn declare(access: &mut Access) -> Result<(), Conflict> {
        access.takes("resource", &Description::of::<R>());
        access.claim(vec![Claim::whole(Subject::Resource(R::stable_name()), false)])
    }
    fn bind(binder: &mut Binder<'_>) -> Result<TableId, WorldError> {
        binder.world.store.resource_table::<R>()
    }
    #[inline]
    unsafe fn fetch<'w>(table: &'w mut TableId, run: Run<'w>) -> Result<Self::Item<'w>, Missing> {
        Ok(run.world.store.value(*table).map(Res))
    }
}

// SAFETY: it claims the resource for writing.
unsafe impl<R: Resource> SystemParam for Option<ResMut<'_, R>> {
    type Kept = TableId;
    type Item<'w> = Option<ResMut<'w, R>>;

    fn declare(access: &mut Access) -> Result<(), Conflict> {
        access.takes("resource", &Description::of::<R>());
        access.claim(vec![Claim::whole(Subject::Resource(R::stable_name()), true)])
    }
    fn bind(binder: &mut Binder<'_>) -> Result<TableId, WorldError> {
        binder.world.store.resource_table::<R>()
    }
    #[inline]
    unsafe fn fetch<'w>(table: &'w mut TableId, run: Run<'w>) -> Result<Self::Item<'w>, Missing> {
        // SAFETY: `bind` found the table of `R`, and `declare` claimed it for writing.
        Ok(unsafe { value_mut(run, *table) }.map(ResMut))
    }
}

// SAFETY: no system can write a constant.
unsafe impl<C: Constant> SystemParam for Option<Const<'_, C>> {
    type Kept = ();
    type Item<'w> = Option<Const<'w, C>>;

    fn bind(_: &mut Binder<'_>) -> Result<(), WorldError> {
        Ok(())
    }
    #[inline]
    unsafe fn fetch<'w>((): &'w mut (), run: Run<'w>) -> Result<Self::Item<'w>, Missing> {
        Ok(run.world.constant().map(Const))
    }
}

/// Makes a parameter that the world must have from its optional form.
macro_rules! required {
    ($Name:ident<$Role:ident> kept as $Kept:ty, $look_up:ident, $name:ident) => {
        // SAFETY: it declares, binds and fetches as the option does.
        unsafe impl<T: $Role> SystemParam for $Name<'_, T> {
            type Kept = $Kept;
            type Item<'w> = $Name<'w, T>;

            fn declare(access: &mut Access) -> Result<(), Conflict> {
                Option::<Self>::declare(access)
            }
            fn bind(binder: &mut Binder<'_>) -> Result<$Kept, WorldError> {
                let missing = Missing { kind: stringify!($look_up), name: T::$name };
                binder.needs.required.push((|world| world.$look_up::<T>().is_some(), missing));
                Option::<Self>::bind(binder)
            }
            #[inline]
            unsafe fn fetch<'w>(
                kept: &'w mut $Kept,
                run: Run<'w>,
            ) -> Result<Self::Item<'w>, Missing> {
                // SAFETY: the option was declared and bound in this parameter's place.
                let value = unsafe { Option::<Self>::fetch(kept, run)? };
                value.ok_or(Missing { kind: stringify!($look_up), name: T::$name })
            }
        }
    };
}

required!(Res<Resource> kept as TableId, resource, stable_name);
required!(ResMut<Resource> kept as TableId, resource, stable_name);
required!(Const<Constant> kept as (), constant, name);

macro_rules! cache {
    ($Name:ident, $writes:literal $(, $mut:ident)?) => {
        // SAFETY: it claims the cache as it uses it.
        unsafe impl<C: Default + Send + Sync + 'static> SystemParam for $Name<'_, C> {
            type Kept = usize;
            type Item<'w> = $Name<'w, C>;

            fn declare(access: &mut Access) -> Result<(), Conflict> {
                let subject = Subject::Cache(TypeId::of::<C>(), type_name::<C>());
                access.claim(vec![Claim::whole(subject, $writes)])
            }
            fn bind(binder: &mut Binder<'_>) -> Result<usize, WorldError> {
                Ok(binder.world.caches.index::<C>())
            }
            #[inline]
            unsafe fn fetch<'w>(index: &'w mut usize, run: Run<'w>) -> Result<Self::Item<'w>, Missing> {
                // SAFETY: `bind` found the index of `C`, and `declare` claimed this access to it.
                Ok($Name(unsafe { &$($mut)? *run.world.caches.address(*index) }))
            }
        }
    };
}

cache!(Cache, false);
cache!(CacheMut, true, mut);

// SAFETY: its table is this parameter's alone.
unsafe impl<T: State + Default> SystemParam for Local<'_, T> {
    type Kept = TableId;
    type Item<'w> = Local<'w, T>;

    fn declare(access: &mut Access) -> Result<(), Conflict> {
        access.takes("local", &Description::of::<T>());
        Ok(())
    }

    fn bind(binder: &mut Binder<'_>) -> Result<TableId, WorldError> {
        binder.local::<T>(&T::stable_name())
    }
    #[inline]
    unsafe fn fetch<'w>(table: &'w mut TableId, run: Run<'w>) -> Result<Self::Item<'w>, Missing> {
        // SAFETY: `bind` made the table for a `T`, under a name that no other parameter has.
        let value = unsafe { value_mut(run, *table) };
        value.map(Local).ok_or(Missing { kind: "local", name: T::stable_name })
    }
}
