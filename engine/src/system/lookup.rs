//! Reading types that a system's signature does not name.

use std::any::type_name;
use std::fmt;

use super::access::{Access, Claim, Conflict, Subject};
use super::param::{Binder, Missing, Run, SystemParam};
use crate::describe::{Component, Constant, Resource};
use crate::entity::Entity;
use crate::error::WorldError;
use crate::store::{ComponentId, Store, Table, TableId, TableKind};
use crate::world::World;

/// Reads any component, resource or constant, except what its own system writes.
///
/// It is for a system that calls a function which a game can swap, and so cannot know what that
/// will read. Such a system overlaps with none that writes state, and its own loops stay parallel.
///
/// ```
/// # use retick::prelude::*;
/// # use retick::Lookup;
/// # #[derive(Component)] struct Speed(f32);
/// # #[derive(Component)] struct Tired;
/// fn slow_down(mut runners: Query<(Entity, &mut Speed)>, lookup: Lookup) {
///     runners.par_for_each(|(runner, speed)| {
///         if lookup.get::<Tired>(runner).is_some() {
///             speed.0 /= 2.0;
///         }
///     });
/// }
/// # Schedule::new().add("slow_down", slow_down).unwrap();
/// ```
#[derive(Clone, Copy)]
pub struct Lookup<'w> {
    pub(crate) world: &'w World,
    pub(crate) written: &'w Written,
}

/// What the system of a [`Lookup`] writes.
#[derive(Default)]
pub struct Written {
    /// The claims that are yet to be turned into ids. A later parameter may register their types.
    claims: Vec<Claim>,
    /// Each component, with those that an entity must have for the system to reach it.
    components: Vec<(ComponentId, Vec<ComponentId>)>,
    resources: Vec<TableId>,
}

impl Written {
    /// Whether the system writes this component in this archetype.
    #[inline]
    pub(crate) fn has_component(&self, id: ComponentId, table: &Table) -> bool {
        let reaches = |with: &[ComponentId]| with.iter().all(|&id| table.has(id));
        self.components.iter().any(|(written, with)| *written == id && reaches(with))
    }

    #[inline]
    pub(crate) fn has_resource(&self, table: TableId) -> bool {
        self.resources.contains(&table)
    }

    fn resolve(&mut self, store: &Store) {
        let id = |name: &String| store.registry.named(name).expect("its query registered it");
        for Claim { subject, with, .. } in self.claims.drain(..) {
            match subject {
                Subject::Component(name) => {
                    self.components.push((id(&name), with.iter().map(id).collect()));
                }
                Subject::Resource(name) => {
                    let table = store.find_single(TableKind::Resource, &name);
                    self.resources.push(table.expect("its parameter registered it"));
                }
                Subject::Cache(..) => {}
            }
        }
    }
}

impl World {
    /// A [`Lookup`] that may read everything, to call from the host what a system would call.
    pub fn lookup(&self) -> Lookup<'_> {
        static NOTHING: Written =
            Written { claims: Vec::new(), components: Vec::new(), resources: Vec::new() };
        Lookup { world: self, written: &NOTHING }
    }
}

impl<'w> Lookup<'w> {
    /// A component of an entity, if that is alive and has one.
    ///
    /// # Panics
    /// If the system writes `C` on entities such as this one.
    #[inline]
    #[track_caller]
    pub fn get<C: Component>(self, entity: Entity) -> Option<&'w C> {
        let store = &self.world.store;
        let (id, (table, _)) = (store.registry.id::<C>(), store.row_of(entity)?);
        if self.written.has_component(id, table) {
            refuse::<C>();
        }
        store.get(entity)
    }

    /// A resource, if the world has it.
    ///
    /// # Panics
    /// If the system writes `R`.
    #[inline]
    #[track_caller]
    pub fn resource<R: Resource>(self) -> Option<&'w R> {
        let table = self.world.store.find_resource::<R>()?;
        if self.written.has_resource(table) {
            refuse::<R>();
        }
        self.world.store.value(table)
    }

    /// A constant, if the world has it.
    #[inline]
    pub fn constant<C: Constant>(self) -> Option<&'w C> {
        self.world.constant()
    }
}

#[cold]
#[track_caller]
fn refuse<T>() -> ! {
    panic!("`{}` cannot be looked up here, since this system writes it", type_name::<T>())
}

impl fmt::Debug for Lookup<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Lookup")
    }
}

// SAFETY: `reads_all` keeps every other writer of state from running beside it, and each read is
// checked against all that its own function may write.
unsafe impl SystemParam for Lookup<'_> {
    type Kept = Written;
    type Item<'w> = Lookup<'w>;

    fn declare(access: &mut Access) -> Result<(), Conflict> {
        access.reads_all = true;
        Ok(())
    }

    fn bind(binder: &mut Binder<'_>) -> Result<Written, WorldError> {
        Ok(Written { claims: binder.access.writes().cloned().collect(), ..Written::default() })
    }

    #[inline]
    unsafe fn fetch<'w>(written: &'w mut Written, run: Run<'w>) -> Result<Lookup<'w>, Missing> {
        written.resolve(&run.world.store);
        Ok(Lookup { world: run.world, written })
    }
}
