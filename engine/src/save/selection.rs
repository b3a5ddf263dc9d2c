//! Which types a partial save holds.

use std::collections::BTreeSet;

use crate::describe::{Component, Event, Resource, State};
use crate::store::{Disabled, TableKind};
use crate::time::Time;

/// The types that [`World::save_only`](crate::World::save_only) writes.
#[derive(Clone, Debug)]
pub struct Selection(BTreeSet<(TableKind, String)>);

impl Selection {
    /// Only [`Time`] and [`Disabled`], without which the rest would be misread.
    pub fn new() -> Self {
        Self(BTreeSet::new()).resource::<Time>().component::<Disabled>()
    }

    /// Adds a component.
    #[must_use]
    pub fn component<C: Component>(self) -> Self {
        self.with::<C>(TableKind::Archetype)
    }

    /// Adds a resource.
    #[must_use]
    pub fn resource<R: Resource>(self) -> Self {
        self.with::<R>(TableKind::Resource)
    }

    /// Adds the pending events of one type.
    #[must_use]
    pub fn event<E: Event>(self) -> Self {
        self.with::<E>(TableKind::Events)
    }

    fn with<T: State>(mut self, kind: TableKind) -> Self {
        self.0.insert((kind, T::stable_name()));
        self
    }

    pub(crate) fn has(&self, kind: TableKind, name: &str) -> bool {
        self.0.iter().any(|chosen| chosen.0 == kind && chosen.1 == name)
    }
}

impl Default for Selection {
    fn default() -> Self {
        Self::new()
    }
}
