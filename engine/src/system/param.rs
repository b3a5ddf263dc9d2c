//! The trait of system parameters, and what they are bound to and fetched from.

use std::any::Any;

use super::access::{Access, Conflict};
use crate::describe::State;
use crate::error::WorldError;
use crate::executor::Workers;
use crate::query::Window;
use crate::store::{ComponentId, Store, TableId, TableKind};
use crate::world::World;

/// What a system can take as a parameter.
///
/// | Parameter | Gives |
/// |---|---|
/// | [`Query`](crate::Query) | entities and their components |
/// | [`Res`](crate::Res), [`ResMut`](crate::ResMut), or an `Option` of either | a resource |
/// | [`Const`](crate::Const), or an `Option` of it | a constant |
/// | [`Cache`](crate::Cache), [`CacheMut`](crate::CacheMut) | a cache |
/// | [`Local`](crate::Local) | state of the system's own |
/// | [`Commands`](crate::Commands) | edits for the end of the stage |
/// | [`EventWriter`](crate::EventWriter), [`EventReader`](crate::EventReader) | events |
/// | [`Removed`](crate::Removed) | the entities that lost a tracked component |
/// | [`Tick`](crate::Tick), [`Random`](crate::Random), [`Workers`] | the tick, its random numbers, the threads |
/// | [`Lookup`](crate::Lookup) | any state that the system does not write |
/// | [`ParamSet`](crate::ParamSet) | parameters that conflict, in turn |
/// | a tuple, or a struct with `#[derive(SystemParam)]` | its fields |
///
/// ```
/// # use retick::prelude::*;
/// # #[derive(Component)] struct Health(u32);
/// #[derive(SystemParam)]
/// struct Hospital<'w> {
///     patients: Query<'w, &'static mut Health>,
///     time: Res<'w, Time>,
/// }
/// # Schedule::new().add("heal", |_: Hospital| {}).unwrap();
/// ```
///
/// # Safety
/// `declare` claims all that `fetch` reads or writes and that another system could reach. The
/// derive sees to it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a system's parameter",
    note = "see `retick::SystemParam` for the list; `&mut World` must be a system's only parameter"
)]
pub unsafe trait SystemParam {
    /// What the schedule keeps for it from tick to tick: ids and spare memory, never state.
    #[doc(hidden)]
    type Kept: Send + Sync + 'static;
    /// The parameter, with the lifetime of one run.
    type Item<'w>;

    #[doc(hidden)]
    fn declare(_access: &mut Access) -> Result<(), Conflict> {
        Ok(())
    }

    #[doc(hidden)]
    fn bind(binder: &mut Binder<'_>) -> Result<Self::Kept, WorldError>;

    /// # Safety
    /// `kept` was bound to this world, and for `'w` nothing that conflicts with what was declared
    /// is in use.
    #[doc(hidden)]
    unsafe fn fetch<'w>(kept: &'w mut Self::Kept, run: Run<'w>) -> Result<Self::Item<'w>, Missing>;

    /// Applies what was queued, or drops it if there is no world. The world may be any at all.
    #[doc(hidden)]
    #[inline]
    fn flush(_kept: &mut Self::Kept, _world: Option<&mut World>) {}
}

/// One run of one system.
#[derive(Clone, Copy)]
pub struct Run<'w> {
    pub(crate) world: &'w World,
    pub(crate) window: Window<'w>,
    pub(crate) workers: Workers<'w>,
}

/// A resource or a constant that a system takes and the world lacks.
#[derive(Clone, Copy, Debug)]
pub struct Missing {
    pub(crate) kind: &'static str,
    pub(crate) name: fn() -> String,
}

/// A local's table, and how to give it its first value.
pub(crate) type LocalSlot = (TableId, fn(&mut Store, TableId));
/// Whether a world has a thing, and what to report if not.
pub(crate) type Requirement = (fn(&World) -> bool, Missing);

/// What a system needs of its world before a tick starts.
#[derive(Default)]
pub(crate) struct Needs {
    pub(crate) locals: Vec<LocalSlot>,
    /// The locals that start with no value.
    pub(crate) optional_locals: Vec<TableId>,
    pub(crate) queues_read: Vec<TableId>,
    pub(crate) required: Vec<Requirement>,
}

/// Registers a function's parameters in a world.
pub struct Binder<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) needs: &'a mut Needs,
    /// All that the function's parameters claim.
    pub(super) access: Access,
    /// What the names of the function's locals start with.
    pub(crate) owner: &'a str,
    /// Whether a parameter looks at what is new since the function last ran.
    pub(super) looks_back: bool,
    /// The components whose changes a parameter looks for on enabled entities only.
    pub(super) watched: Vec<ComponentId>,
}

impl<'a> Binder<'a> {
    pub(crate) fn new(world: &'a mut World, needs: &'a mut Needs, owner: &'a str) -> Self {
        Self {
            world,
            needs,
            access: Access::default(),
            owner,
            looks_back: false,
            watched: Vec::new(),
        }
    }

    /// A table for a local that starts with no value.  A function has at most one with each label.
    pub(super) fn optional_local<T: State>(&mut self, label: &str) -> Result<TableId, WorldError> {
        let table = self.world.store.local_table::<T>(format!("{}#{label}#0", self.owner))?;
        self.needs.optional_locals.push(table);
        Ok(table)
    }

    /// A table for a local that is named for its owner and `label`, and numbered if those repeat.
    pub(super) fn local<T: State + Default>(&mut self, label: &str) -> Result<TableId, WorldError> {
        let (store, locals) = (&mut self.world.store, &mut self.needs.locals);
        let is_free = |name: &String| {
            let table = store.find_single(TableKind::Local, name);
            !locals.iter().any(|&(taken, _)| Some(taken) == table)
        };
        let name = (0_u32..).map(|number| format!("{}#{label}#{number}", self.owner)).find(is_free);
        let table = store.local_table::<T>(name.expect("a system has few locals"))?;
        locals.push((table, |store, table| drop(store.set_value(table, T::default()))));
        Ok(table)
    }
}

/// Unwraps what a derived parameter keeps.
#[inline]
pub fn kept<T: 'static>(kept: &mut dyn Any) -> &mut T {
    kept.downcast_mut().expect("`bind` made it")
}

macro_rules! tuple {
    ($($P:ident $i:tt),*) => {
        // SAFETY: it declares, binds and fetches exactly what its fields do.
        #[allow(unused_variables, unused_mut, clippy::unused_unit)]
        unsafe impl<$($P: SystemParam),*> SystemParam for ($($P,)*) {
            type Kept = ($($P::Kept,)*);
            type Item<'w> = ($($P::Item<'w>,)*);

            fn declare(access: &mut Access) -> Result<(), Conflict> {
                $($P::declare(access)?;)*
                Ok(())
            }
            fn bind(binder: &mut Binder<'_>) -> Result<Self::Kept, WorldError> {
                Ok(($($P::bind(binder)?,)*))
            }
            #[inline]
            unsafe fn fetch<'w>(kept: &'w mut Self::Kept, run: Run<'w>) -> Result<Self::Item<'w>, Missing> {
                // SAFETY: each field was bound to this world, and `declare` found no conflict among
                // them.
                Ok(($(unsafe { $P::fetch(&mut kept.$i, run)? },)*))
            }
            #[inline]
            fn flush(kept: &mut Self::Kept, mut world: Option<&mut World>) {
                $($P::flush(&mut kept.$i, world.as_deref_mut());)*
            }
        }
    };
}

for_each_tuple!(tuple);
