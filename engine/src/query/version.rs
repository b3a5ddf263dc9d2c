//! Telling that a query's columns have not been written, without reading their rows.

use super::data::QueryData;
use super::filter::Filter;
use super::terms::{Term, Usage};
use super::view::Query;
use crate::hash::fold;
use crate::store::ComponentId;

/// Names the entities and the components that a query yields. See [`Query::version`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueryVersion(u64);

impl<D: QueryData, F: Filter> Query<'_, D, F> {
    /// A name for the rows of the archetypes that match. Two equal versions of one kind of query
    /// mean the same entities with the same components, in any world and after any restore.
    ///
    /// Columns get their versions when a snapshot is recorded or the world is copied, so it is
    /// `None` if one may have been written since. Versions are not state: keep one in a cache, and
    /// use it only to skip work that would give the same result again.
    pub fn version(&self) -> Option<QueryVersion> {
        let registry = &self.plan.store.registry;
        let mut hash = Some(0);
        for (_, table) in self.plan.tables() {
            let mut add = |component| {
                if table.has(component) {
                    hash = hash.zip(table.version(component)).map(|(sum, own)| fold(sum, own));
                }
            };
            add(ComponentId::ENTITY);
            D::terms(true, &mut |term: Term| {
                if matches!(term.usage, Usage::Read | Usage::Write) {
                    add(registry.id_of(term.component.id));
                }
            });
        }
        hash.map(QueryVersion)
    }
}
