//! What a query does with each component that it names.

use super::data::QueryData;
use crate::describe::{Component, ComponentType};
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
pub struct Window {
    /// Changes after this are new.
    pub(crate) since: Moment,
    pub(crate) now: Moment,
}

/// A component that `D` would lend for writing and lend again, if there is one.
/// The compiler works this out, so it costs nothing.
#[inline]
pub(crate) fn aliased<D: QueryData>() -> Option<ComponentType> {
    let mut found = None;
    D::terms(true, &mut |written: Term| {
        let mut uses = 0;
        D::terms(true, &mut |term: Term| {
            let lends = matches!(term.usage, Usage::Read | Usage::Write);
            uses += usize::from(lends && term.component.id == written.component.id);
        });
        if written.usage == Usage::Write && uses > 1 {
            found = Some(written.component);
        }
    });
    found
}
