//! What a query does with each component that it names.

use crate::describe::{Component, ComponentType};
use crate::entity::Entity;
use crate::store::Moment;

/// How a term uses its component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    /// It reads the values, or when they changed.
    Read,
    /// It writes the values.
    Write,
    /// It only asks whether entities have it.
    Presence,
    /// It leaves out the entities that have it.
    Absence,
}

/// One component that a query names.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub(crate) component: ComponentType,
    pub(crate) usage: Usage,
    /// Whether the term holds for every entity that the query matches.
    pub(crate) binding: bool,
}

impl Term {
    #[inline]
    pub(super) fn of<C: Component>(usage: Usage, binding: bool) -> Self {
        Self { component: ComponentType::of::<C>(), usage, binding }
    }
}

/// The span of time in which a query looks for changes, and makes its own.
#[derive(Clone, Copy, Debug)]
pub struct Window<'w> {
    /// Changes after this are new.
    pub(crate) since: Moment,
    pub(crate) now: Moment,
    /// The entities whose changes are new from further back, in rising order.
    pub(crate) skipped: &'w [Skipped],
}

impl Window<'_> {
    #[inline]
    pub(crate) fn new(since: Moment, now: Moment) -> Self {
        Self { since, now, skipped: &[] }
    }
}

/// The bits of an entity that was disabled during a system's last run, and the moment of the run
/// before the first that skipped it.
pub(crate) type Skipped = [u64; 2];

/// The moment after which the changes of `entity` are new, if it is one of `skipped`.
pub(crate) fn skipped_since(skipped: &[Skipped], entity: Entity) -> Option<u64> {
    let found = skipped.binary_search_by_key(&entity.to_bits(), |&[bits, _]| bits);
    found.ok().map(|index| skipped[index][1])
}
