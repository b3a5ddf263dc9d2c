//! Why a world refused a call.

use crate::describe::ValueError;
use crate::entity::Entity;
use crate::nearest::hint;
use crate::tick::Tick;

/// Why a [`World`](crate::World) or a [`Query`](crate::Query) refused a call. Nothing was changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are explained by their variants' messages")]
pub enum WorldError {
    /// The handle is stale, or from another world.
    #[error("entity {0} is not alive")]
    NoSuchEntity(Entity),
    /// The entity lacks a component that the call needs.
    #[error("entity {entity} has no `{component}`")]
    MissingComponent { entity: Entity, component: String },
    /// A bundle holds one component type twice.
    #[error("a bundle holds `{component}` twice")]
    DuplicateComponent { component: String },
    /// Two different types have the same stable name.
    #[error(
        "`{first}` and `{second}` are both named `{name}`; rename one with `#[retick(name = \"...\")]`"
    )]
    NameCollision { name: String, first: String, second: String },
    /// The world alone edits this component.
    #[error("`{component}` is kept by the world; use `set_parent` or `detach`")]
    Managed { component: String },
    /// The new parent is the child itself, or descends from it.
    #[error("entity {parent} cannot be the parent of {child}, which would be its own ancestor")]
    Cycle { child: Entity, parent: Entity },
    /// No component is registered under this name.
    #[error("no component is named `{name}`{}", hint(nearest))]
    UnknownComponent { name: String, nearest: Option<String> },
    /// A field does not exist, or a value does not fit it.
    #[error("in `{component}`: {cause}")]
    Field { component: String, cause: ValueError },
    /// The entity is dead, or the query leaves it out.
    #[error("entity {0} does not match the query")]
    NoMatch(Entity),
    /// One entity was asked for twice in a mutable look-up.
    #[error("entity {0} was asked for twice")]
    RepeatedEntity(Entity),
    /// A query that should match one entity matches none, or several.
    #[error("the query matches {found} entities, not one")]
    NotSingle { found: usize },
    /// The world is in the middle of a step.
    #[error("the world is in the middle of a step")]
    MidStep,
    /// A step or a restore failed midway.
    #[error("the world is unfit to go on, because {cause}; restore or load it")]
    Broken { cause: String },
    /// The world is streamed, and has been written to its store at a later tick.
    #[error("the world cannot go back to tick {tick}, since it was committed at tick {committed}")]
    Committed { tick: Tick, committed: Tick },
    /// The world is a partial copy, which lacks entities.
    #[error(
        "the world is a partial copy; save, record or copy the whole world that it is made from"
    )]
    Partial,
    /// The time scale is negative, too large or not a number.
    #[error("a time scale is from 0 to 65,535, not {0}")]
    TimeScale(f32),
}
