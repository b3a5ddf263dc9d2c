//! The addresses of a world's values, within what a system declared.

use std::ptr::NonNull;

use smallvec::SmallVec;

use super::definition::Type;
use super::error::DynamicError;
use super::terms::{Mode, Resolved, Terms};
use crate::entity::{Birth, Entity};
use crate::error::WorldError;
use crate::query::Usage;
use crate::store::{ComponentId, Moment, Store, Table, TableId};
use crate::system::{Lookup, Written};

/// What a system declared, with the ids of the world that it is bound to.
#[derive(Default)]
pub(crate) struct Permits {
    pub(crate) queries: Vec<Resolved>,
    pub(crate) resources: Vec<(TableId, Mode)>,
}

/// Hands out the addresses of components and resources. A system gets one that keeps to its
/// [`Declaration`](super::Declaration), and the host one from [`World::view`](crate::World::view).
///
/// An address may be used in the [`Mode`] that it was asked for. In a system it is valid until the
/// system returns. From the host it is valid until the world is next changed by other means; one
/// for writing also ends when the world is recorded or copied, since asking for it is what marks its
/// column as written. Addresses may overlap, so take care in making references from them.
#[derive(Clone, Copy)]
pub struct View<'w> {
    store: &'w Store,
    now: Moment,
    /// `None` allows everything.
    permits: Option<&'w Permits>,
    /// In the view of a [`Lookup`], what its system writes. Such a view only reads, and not those.
    shared: Option<&'w Written>,
    /// Writing marks a tracked component's rows, which two threads must not do at once.
    one_thread: std::marker::PhantomData<*const ()>,
}

/// The entities of one archetype that a query matches, with their columns.
#[derive(Clone, Debug)]
pub struct Batch<'w> {
    entities: &'w [Entity],
    columns: SmallVec<[Option<NonNull<u8>>; 8]>,
}

impl<'w> Batch<'w> {
    /// The entities, of which there is at least one.
    pub fn entities(&self) -> &'w [Entity] {
        self.entities
    }

    /// The start of a term's column, which has a value for each entity and is aligned to 64 bytes.
    /// A filter has none, nor has an optional component that these entities lack.
    pub fn column(&self, term: usize) -> Option<NonNull<u8>> {
        self.columns.get(term).copied().flatten()
    }
}

fn undeclared(ty: &Type, usage: Usage) -> DynamicError {
    DynamicError::Undeclared { name: ty.description.name.clone(), writes: usage == Usage::Write }
}

#[allow(unsafe_code, reason = "a view vouches for its access, as a system parameter does")]
impl<'w> View<'w> {
    /// # Safety
    /// For `'w`, nothing else writes what `permits` reads, or uses what it writes.
    pub(crate) unsafe fn new(store: &'w Store, now: Moment, permits: Option<&'w Permits>) -> Self {
        Self { store, now, permits, shared: None, one_thread: std::marker::PhantomData }
    }

    fn allows(self, test: impl Fn(&Resolved) -> bool) -> bool {
        self.permits.is_none_or(|permits| permits.queries.iter().any(test))
    }

    /// Whether this is a [`Lookup`]'s view, and may not use a column so.
    fn withholds(self, id: ComponentId, table: &Table, usage: Usage) -> bool {
        self.shared.is_some_and(|it| usage == Usage::Write || it.has_component(id, table))
    }

    /// The birth key of `entity`, if it is alive.
    pub fn birth(self, entity: Entity) -> Option<Birth> {
        self.store.entities.get(entity).map(|slot| Birth(slot.birth))
    }

    /// Whether `entity` is alive and has this component. Asking needs no access.
    pub fn has(self, entity: Entity, ty: &Type) -> bool {
        let found = self.store.row_of(entity).zip(ty.id_for(&self.store.registry, false).ok());
        found.is_some_and(|((table, _), id)| table.has(id))
    }

    /// The address of one component of `entity`. In a system, a declared query must match the
    /// entity and yield that component.
    ///
    /// # Errors
    /// [`DynamicError::Undeclared`], or if the entity is dead or lacks the component, or the world
    /// does not know the type.
    pub fn get(self, entity: Entity, ty: &Type, mode: Mode) -> Result<NonNull<u8>, DynamicError> {
        let (id, usage) = (ty.id_for(&self.store.registry, mode == Mode::Write)?, mode.into());
        if !self.allows(|query| query.lends(id, usage)) {
            return Err(undeclared(ty, usage));
        }
        let (table, row) = self.store.row_of(entity).ok_or(WorldError::NoSuchEntity(entity))?;
        let is_declared = self.allows(|query| query.lends(id, usage) && query.matches(table));
        if table.has(id) && (!is_declared || self.withholds(id, table, usage)) {
            return Err(undeclared(ty, usage));
        }
        let written = (mode == Mode::Write).then_some(self.now);
        // SAFETY: the row is the entity's, and the access was checked.
        let address = unsafe { table.lend(id, row..row + 1, written) };
        Ok(address.ok_or_else(|| self.store.missing(entity, id))?)
    }

    /// The archetypes that match and have entities, in the order in which any query visits them.
    /// In a system, each column must be yielded by a declared query that matches no less.
    ///
    /// # Errors
    /// [`DynamicError::Undeclared`], or if the world does not know a type.
    pub fn batches(
        self,
        terms: &Terms,
    ) -> Result<impl Iterator<Item = Batch<'w>> + use<'w>, DynamicError> {
        let query = terms.resolve(&self.store.registry)?;
        let is_lent = |usage| matches!(usage, Usage::Read | Usage::Write);
        let tables = self.store.archetype_order().iter().map(move |&id| self.store.table(id));
        for (term, &(id, usage, _)) in terms.0.iter().zip(&query.0) {
            let is_declared = self.allows(|own| own.lends(id, usage) && own.covers(&query, id));
            let is_withheld = self.shared.is_some()
                && tables.clone().any(|it| query.matches(it) && self.withholds(id, it, usage));
            if is_lent(usage) && (!is_declared || is_withheld) {
                return Err(undeclared(&term.ty, usage));
            }
        }
        Ok(tables.filter_map(move |table| {
            let column = |&(id, usage, _)| {
                let written = (usage == Usage::Write).then_some(self.now);
                // SAFETY: these are the table's rows, and the access was checked.
                is_lent(usage).then(|| unsafe { table.lend(id, 0..table.len(), written) })?
            };
            (table.len() > 0 && query.matches(table)).then(|| Batch {
                entities: table.entities(),
                columns: query.0.iter().map(column).collect(),
            })
        }))
    }

    /// The address of a resource.
    ///
    /// # Errors
    /// [`DynamicError::Undeclared`] or [`DynamicError::MissingResource`], or if the world has
    /// another type by that name.
    pub fn resource(self, ty: &Type, mode: Mode) -> Result<NonNull<u8>, DynamicError> {
        let table = self.store.find_dynamic_resource(&ty.description)?;
        let covers = |&(id, own): &(TableId, Mode)| Some(id) == table && own >= mode;
        let withholds =
            |it: &Written| mode == Mode::Write || table.is_some_and(|id| it.has_resource(id));
        if self.permits.is_some_and(|permits| !permits.resources.iter().any(covers))
            || self.shared.is_some_and(withholds)
        {
            return Err(undeclared(ty, mode.into()));
        }
        let table = table.map(|id| self.store.table(id)).filter(|table| table.len() > 0);
        let address = table.and_then(|table| {
            if mode == Mode::Write {
                table.columns[0].touch();
            }
            NonNull::new(table.columns[0].data())
        });
        address.ok_or_else(|| DynamicError::MissingResource { name: ty.description.name.clone() })
    }
}

impl<'w> Lookup<'w> {
    /// The addresses of all that this may read. Asking for one to write, or for what the system
    /// writes, gives [`DynamicError::Undeclared`]. `world.lookup().view()` reads a shared world.
    pub fn view(self) -> View<'w> {
        let (store, one_thread) = (&self.world.store, std::marker::PhantomData);
        View { store, now: store.now, permits: None, shared: Some(self.written), one_thread }
    }
}
