//! The roles that a type can play in a world.

use std::any::TypeId;

use super::description::Description;
use super::state::{State, to_bytes};
use super::tracking::Tracking;
use crate::hash::digest;

/// Data that an entity can have. Derive it; [`State`] lists the field types and attributes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(Component)]` to `{Self}`"
)]
pub trait Component: State {
    /// Whether `&mut Self` in a query yields a plain reference or a [`Mut`](crate::Mut).
    #[doc(hidden)]
    type Tracking: Tracking;
}

impl Description {
    pub(crate) fn component<C: Component>() -> Self {
        Self { tracking: C::Tracking::KIND, ..Self::of::<C>() }
    }
}

/// State of which a world holds at most one value. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    note = "add `#[derive(Resource)]` to `{Self}`"
)]
pub trait Resource: State {}

/// A message from a system or the host, to later systems and the host. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    note = "add `#[derive(Event)]` to `{Self}`"
)]
pub trait Event: State {}

/// Data that is part of the rules, such as a map or a table.
///
/// Systems only read it, and a restore leaves it alone. Derive it, or implement it for a type that
/// cannot be [`State`].
pub trait Constant: Send + Sync + 'static {
    /// Its name in the [`Rules`](crate::Rules).
    fn name() -> String;

    /// A hash of all in it that can affect the simulation, the same on every platform.
    fn digest(&self) -> u64;

    /// What its part of the rules is called.
    #[doc(hidden)]
    fn part_name() -> String {
        format!("the constant `{}`", Self::name())
    }
}

/// The hash of a value's canonical bytes.
pub fn digest_of<T: State>(value: &T) -> u64 {
    digest(&to_bytes(value))
}

/// A component type, named at run time.
#[derive(Clone, Copy, Debug)]
pub struct ComponentType {
    pub(crate) id: TypeId,
    pub(crate) name: fn() -> String,
    pub(crate) describe: fn() -> Description,
}

impl ComponentType {
    #[inline]
    pub(crate) fn of<C: Component>() -> Self {
        Self { id: TypeId::of::<C>(), name: C::stable_name, describe: Description::component::<C> }
    }
}
