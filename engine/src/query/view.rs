//! The query itself: the right to read and write the columns of a plan.

use super::data::{QueryData, ReadOnlyData, aliased};
use super::filter::Filter;
use super::iter::{Iter, Slices};
use super::plan::Plan;
use super::terms::Window;
use crate::entity::Entity;
use crate::error::WorldError;
use crate::executor::Workers;
use crate::store::Store;

/// What a query that writes would yield if it only read.
type Shared<'w, D> = <<D as QueryData>::ReadOnly as QueryData>::Item<'w>;

/// The entities that have the components in `D` and pass the filter `F`.
///
/// A system takes it as a parameter; the host gets one from [`World::query`](crate::World::query).
///
/// ```
/// # use retick::prelude::*;
/// # #[derive(Component)] struct Health(u32);
/// # #[derive(Component)] struct Poison(u32);
/// # #[derive(Component)] struct Immune;
/// fn suffer(mut sick: Query<(&mut Health, &Poison), Without<Immune>>) {
///     for (health, poison) in &mut sick {
///         health.0 = health.0.saturating_sub(poison.0);
///     }
/// }
/// ```
pub struct Query<'w, D: QueryData, F: Filter = ()> {
    pub(super) plan: Plan<'w, D, F>,
    pub(super) workers: Workers<'w>,
}

impl<'w, D: QueryData, F: Filter> Query<'w, D, F> {
    /// Panics, naming the component, if `D` would lend one for writing and lend it again.
    ///
    /// # Safety
    /// For `'w`, nothing else writes what the plan reads, or uses what it writes.
    #[inline]
    #[track_caller]
    pub(crate) unsafe fn new(plan: Plan<'w, D, F>, workers: Workers<'w>) -> Self {
        if let Some(component) = aliased::<D>() {
            panic!("a query writes `{}` and borrows it again; name it once", (component.name)());
        }
        Self { plan, workers }
    }

    #[inline]
    pub(crate) fn shared(store: &'w Store, window: Window<'w>, workers: Workers<'w>) -> Self
    where
        D: ReadOnlyData,
    {
        // SAFETY: it writes nothing, and nothing writes a store that safe code shares.
        unsafe { Self::new(Plan::new(store, window), workers) }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn exclusive(
        store: &'w mut Store,
        window: Window<'w>,
        workers: Workers<'w>,
    ) -> Self {
        // SAFETY: the store is borrowed exclusively for `'w`, so nothing else reads or writes it.
        unsafe { Self::new(Plan::new(store, window), workers) }
    }

    /// Goes through the items, reading only.
    #[inline]
    pub fn iter(&self) -> Iter<'_, D::ReadOnly, F> {
        // SAFETY: it only reads, while the query is shared.
        unsafe { Iter::new(self.plan.read_only()) }
    }

    /// Goes through the items.
    #[inline]
    pub fn iter_mut(&mut self) -> Iter<'_, D, F> {
        // SAFETY: the query holds the plan's access, and `&mut self` lends it to this iterator
        // alone.
        unsafe { Iter::new(self.plan) }
    }

    /// Goes through the columns as slices, reading only.
    #[inline]
    pub fn slices(&self) -> Slices<'_, D::ReadOnly, F> {
        // SAFETY: it only reads, while the query is shared.
        unsafe { Slices::new(self.plan.read_only()) }
    }

    /// Goes through the columns as slices. Every row of a tracked `&mut` slice counts as changed.
    #[inline]
    pub fn slices_mut(&mut self) -> Slices<'_, D, F> {
        // SAFETY: the query holds the plan's access, and `&mut self` lends it to this iterator
        // alone.
        unsafe { Slices::new(self.plan) }
    }

    /// The item of `entity`, reading only, if it is alive and matches.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<Shared<'_, D>> {
        // SAFETY: it only reads, while the query is shared.
        unsafe { look_up(&self.plan.read_only(), entity) }
    }

    /// The item of `entity`, if it is alive and matches.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<D::Item<'_>> {
        // SAFETY: the query holds the plan's access, and `&mut self` lends it to this item alone.
        unsafe { look_up(&self.plan, entity) }
    }

    /// As [`get_mut`](Self::get_mut), but gives the query up, so that the item can outlive it.
    ///
    /// It lends several components of one entity: `world.query_mut::<(&mut A, &B)>().into_item(e)`.
    #[inline]
    pub fn into_item(self, entity: Entity) -> Option<D::Item<'w>> {
        // SAFETY: the query holds the plan's access for `'w`, and is consumed, so only the item has
        // it.
        unsafe { look_up(&self.plan, entity) }
    }

    /// The items of several different entities at once.
    ///
    /// # Errors
    /// [`WorldError::RepeatedEntity`] or [`WorldError::NoMatch`].
    pub fn get_disjoint_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Result<[D::Item<'_>; N], WorldError> {
        for (index, &entity) in entities.iter().enumerate() {
            if entities[..index].contains(&entity) {
                return Err(WorldError::RepeatedEntity(entity));
            }
            if !self.contains(entity) {
                return Err(WorldError::NoMatch(entity));
            }
        }
        // SAFETY: the query is borrowed exclusively, and different entities have different rows.
        Ok(entities.map(|entity| unsafe { look_up(&self.plan, entity) }.expect("it matches")))
    }

    /// Whether `entity` is alive and matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.get(entity).is_some()
    }

    /// The item of the only entity that matches, reading only.
    ///
    /// # Errors
    /// [`WorldError::NotSingle`], with the number that match.
    pub fn single(&self) -> Result<Shared<'_, D>, WorldError> {
        only(self.count(), self.iter())
    }

    /// The item of the only entity that matches.
    ///
    /// # Errors
    /// [`WorldError::NotSingle`], with the number that match.
    pub fn single_mut(&mut self) -> Result<D::Item<'_>, WorldError> {
        only(self.count(), self.iter_mut())
    }

    /// As [`single_mut`](Self::single_mut), but gives the query up, so that the item can outlive it.
    ///
    /// # Errors
    /// [`WorldError::NotSingle`], with the number that match.
    pub fn into_single(self) -> Result<D::Item<'w>, WorldError> {
        only(self.count(), self.into_iter())
    }

    /// How many entities match. It visits rows only under `Added` or `Changed`.
    pub fn count(&self) -> usize {
        if F::BY_ROW { self.iter().count() } else { self.iter().size_hint().0 }
    }

    /// In a [partial copy](crate::World::partial_copy), how many of the entities that were left out
    /// have the query's components. In a whole world it is 0. Add it to [`count`](Self::count) where
    /// a budget follows the size of the world.
    pub fn left_out(&self) -> usize {
        let store = self.plan.store;
        if !store.is_partial() {
            return 0;
        }
        let candidates = self.plan.candidates.iter();
        let matching = candidates.filter(|&&id| self.plan.columns(store.table(id)).is_some());
        matching.map(|&id| store.left_out_of(id)).sum()
    }

    /// Whether no entity matches.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }
}

fn only<T>(found: usize, mut items: impl Iterator<Item = T>) -> Result<T, WorldError> {
    (found == 1).then(|| items.next()).flatten().ok_or(WorldError::NotSingle { found })
}

/// # Safety
/// The caller holds the plan's access to this entity for `'a`.
#[inline]
unsafe fn look_up<'a, D: QueryData, F: Filter>(
    plan: &Plan<'_, D, F>,
    entity: Entity,
) -> Option<D::Item<'a>> {
    let (table, row) = plan.store.row_of(entity)?;
    let (data, filter) = plan.open(table)?;
    // SAFETY: the row is the entity's, and the caller holds the plan's access to it for `'a`.
    unsafe { F::passes(filter, row).then(|| D::item(data, row)) }
}

impl<'w, D: QueryData, F: Filter> IntoIterator for Query<'w, D, F> {
    type Item = D::Item<'w>;
    type IntoIter = Iter<'w, D, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        // SAFETY: the query holds the plan's access for `'w`, and gives it up to the iterator.
        unsafe { Iter::new(self.plan) }
    }
}

impl<'a, D: QueryData, F: Filter> IntoIterator for &'a Query<'_, D, F> {
    type Item = Shared<'a, D>;
    type IntoIter = Iter<'a, D::ReadOnly, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, D: QueryData, F: Filter> IntoIterator for &'a mut Query<'_, D, F> {
    type Item = D::Item<'a>;
    type IntoIter = Iter<'a, D, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
