//! A query whose components are named at run time.

use smallvec::SmallVec;

use super::definition::Type;
use crate::describe::TrackingKind;
use crate::error::WorldError;
use crate::query::Usage;
use crate::store::{ComponentId, Registry, Table};

/// Whether values are only read, or also written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the type's line says it")]
pub enum Mode {
    Read,
    Write,
}

#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub(crate) ty: Type,
    pub(crate) usage: Usage,
    /// Whether the term holds for every entity that the query matches.
    pub(crate) binding: bool,
}

/// Which entities a query matches, and which of their columns it yields.
///
/// Terms are numbered from 0 in the order in which they are added, filters included. Like any
/// query, it skips [`Disabled`](crate::Disabled) entities unless a term names that component.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Terms(pub(crate) Vec<Term>);

impl Terms {
    /// A query that matches every entity, and yields no column.
    pub fn new() -> Self {
        Self::default()
    }

    fn push(mut self, ty: &Type, usage: Usage, binding: bool) -> Self {
        self.0.push(Term { ty: ty.clone(), usage, binding });
        self
    }

    /// Keeps the entities that have this component, and yields its column.
    pub fn column(self, ty: &Type, mode: Mode) -> Self {
        self.push(ty, mode.into(), true)
    }

    /// Yields this component's column where there is one.
    pub fn optional(self, ty: &Type, mode: Mode) -> Self {
        self.push(ty, mode.into(), false)
    }

    /// Keeps the entities that have this component.
    pub fn with(self, ty: &Type) -> Self {
        self.push(ty, Usage::Presence, true)
    }

    /// Keeps the entities that lack this component.
    pub fn without(self, ty: &Type) -> Self {
        self.push(ty, Usage::Absence, true)
    }

    pub(crate) fn resolve(&self, registry: &Registry) -> Result<Resolved, WorldError> {
        let terms = self.0.iter().map(|Term { ty, usage, binding }| {
            Ok((ty.id_for(registry, *usage == Usage::Write)?, *usage, *binding))
        });
        terms.collect::<Result<_, _>>().map(Resolved)
    }
}

impl From<Mode> for Usage {
    fn from(mode: Mode) -> Self {
        if mode == Mode::Write { Self::Write } else { Self::Read }
    }
}

impl Type {
    /// Its id in a world that knows it, and that lets it be written if it is to be.
    pub(crate) fn id_for(
        &self,
        registry: &Registry,
        writes: bool,
    ) -> Result<ComponentId, WorldError> {
        let ty = &self.description;
        if writes && ty.tracking == TrackingKind::Managed {
            return Err(WorldError::Managed { component: ty.name.clone() });
        }
        registry.find(ty)
    }
}

/// [`Terms`] with the ids of one world: each term's component, its usage, and whether it binds.
#[derive(Clone)]
pub(crate) struct Resolved(pub(super) SmallVec<[(ComponentId, Usage, bool); 8]>);

impl Resolved {
    fn sees_disabled(&self) -> bool {
        self.0.iter().any(|&(id, ..)| id == ComponentId::DISABLED)
    }

    /// The components that it filters by, and whether an entity must have each.
    fn filters(&self) -> impl Iterator<Item = (ComponentId, bool)> {
        let binding = self.0.iter().filter(|&&(.., binding)| binding);
        let implied = (!self.sees_disabled()).then_some((ComponentId::DISABLED, false));
        binding.map(|&(id, usage, _)| (id, usage != Usage::Absence)).chain(implied)
    }

    pub(super) fn matches(&self, table: &Table) -> bool {
        self.filters().all(|(id, has)| table.has(id) == has)
    }

    /// Whether it matches each entity that `other` matches and that has `component`.
    pub(super) fn covers(&self, other: &Self, component: ComponentId) -> bool {
        self.filters()
            .all(|ours| ours == (component, true) || other.filters().any(|theirs| theirs == ours))
    }

    /// Whether it yields a component's column for this usage.
    pub(super) fn lends(&self, component: ComponentId, usage: Usage) -> bool {
        self.0
            .iter()
            .any(|&(id, ours, _)| id == component && (ours == usage || ours == Usage::Write))
    }
}
