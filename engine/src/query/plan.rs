//! Binding a query's types to one world.

use std::any::TypeId;
use std::marker::PhantomData;

use super::data::QueryData;
use super::filter::Filter;
use super::terms::{Term, Window};
use crate::store::{Disabled, Moment, Store, Table, TableId};

/// A query's component ids in one store, and the archetypes to look through.
///
/// It gives no access by itself: [`Query`](super::Query) says who may read and write.
pub(crate) struct Plan<'w, D: QueryData, F: Filter> {
    pub(super) store: &'w Store,
    data: D::Ids,
    filter: F::Ids,
    /// In canonical order. It holds every archetype that matches, and may hold others.
    pub(super) candidates: &'w [TableId],
    window: Window<'w>,
    types: PhantomData<fn(D, F)>,
}

impl<D: QueryData, F: Filter> Clone for Plan<'_, D, F> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: QueryData, F: Filter> Copy for Plan<'_, D, F> {}

impl<'w, D: QueryData, F: Filter> Plan<'w, D, F> {
    /// A plan that tries every archetype.
    #[inline]
    pub(crate) fn new(store: &'w Store, window: Window<'w>) -> Self {
        let (data, filter) = (D::ids(&store.registry), F::ids(&store.registry));
        Self {
            store,
            data,
            filter,
            candidates: store.archetype_order(),
            window,
            types: PhantomData,
        }
    }

    /// Shows `visit` every term of the query.
    #[inline]
    pub(crate) fn terms(mut visit: impl FnMut(Term)) {
        D::terms(true, &mut visit);
        F::terms(true, &mut visit);
    }

    /// Whether the query asks about disabled entities. The compiler works this out.
    #[inline]
    pub(crate) fn mentions_disabled() -> bool {
        let mut found = false;
        Self::terms(|term| found |= term.component.id == TypeId::of::<Disabled>());
        found
    }

    #[inline]
    pub(super) fn read_only(self) -> Plan<'w, D::ReadOnly, F> {
        let Self { store, data, filter, candidates, window, .. } = self;
        Plan { store, data, filter, candidates, window, types: PhantomData }
    }

    /// The query's columns in an archetype, if it matches.
    #[inline]
    pub(super) fn columns(&self, table: &Table) -> Option<(D::Columns, F::Columns)> {
        if table.disabled && !Self::mentions_disabled() {
            return None;
        }
        let data = D::columns(self.data, table, self.window)?;
        // A query that sees disabled entities has skipped none.
        let skipped = if Self::mentions_disabled() { &[] } else { self.window.skipped };
        Some((data, F::columns(self.filter, table, Window { skipped, ..self.window })?))
    }

    /// As [`columns`](Self::columns), when rows are about to be lent.
    #[inline]
    pub(super) fn open(&self, table: &Table) -> Option<(D::Columns, F::Columns)> {
        let columns = self.columns(table)?;
        D::touch(self.data, table, self.window);
        Some(columns)
    }

    /// The archetypes that match and have rows.
    #[inline]
    pub(crate) fn tables(self) -> impl Iterator<Item = (TableId, &'w Table)> {
        let tables = self.candidates.iter().map(move |&id| (id, self.store.table(id)));
        tables.filter(move |(_, table)| table.len() > 0 && self.columns(table).is_some())
    }
}

/// The archetypes that match a query in one store, kept up to date as archetypes appear.
pub struct Matches<DataIds, FilterIds> {
    ids: Option<(DataIds, FilterIds)>,
    tables: Vec<TableId>,
    /// How many archetypes the store had at the last look.
    archetypes_seen: usize,
}

impl<D, F> Default for Matches<D, F> {
    fn default() -> Self {
        Self { ids: None, tables: Vec::new(), archetypes_seen: 0 }
    }
}

impl<DataIds: Copy, FilterIds: Copy> Matches<DataIds, FilterIds> {
    /// # Safety
    /// Every call on `self` passes the same store, and the same `D` and `F`.
    #[inline]
    pub(crate) unsafe fn plan<'w, D, F>(
        &'w mut self,
        store: &'w Store,
        window: Window<'w>,
    ) -> Plan<'w, D, F>
    where
        D: QueryData<Ids = DataIds>,
        F: Filter<Ids = FilterIds>,
    {
        let (data, filter) = match self.ids {
            Some(ids) if self.archetypes_seen == store.archetype_order().len() => ids,
            _ => self.refresh::<D, F>(store),
        };
        Plan { store, data, filter, candidates: &self.tables, window, types: PhantomData }
    }

    /// A type that is registered later matters only once an archetype has it, which brings us here.
    #[cold]
    fn refresh<D, F>(&mut self, store: &Store) -> (DataIds, FilterIds)
    where
        D: QueryData<Ids = DataIds>,
        F: Filter<Ids = FilterIds>,
    {
        let plan = Plan::<D, F>::new(store, Window::new(Moment(0), Moment(0)));
        self.tables.clear();
        self.tables
            .extend(plan.candidates.iter().filter(|&&id| plan.columns(store.table(id)).is_some()));
        self.archetypes_seen = plan.candidates.len();
        *self.ids.insert((plan.data, plan.filter))
    }
}
