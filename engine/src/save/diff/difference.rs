//! One thing in which two saves differ.

use std::fmt;

use crate::entity::Entity;
use crate::text::Escaped;

/// What a [`Difference`] is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// The tick.
    Tick,
    /// The seed.
    Seed,
    /// The digest of a constant: the two worlds had different rules.
    Constant,
    /// An entity is alive in only one save. Its value lists its components.
    Entity,
    /// A component of an entity.
    Component,
    /// When a tracked component was `added` or last `changed`.
    Stamp,
    /// A resource.
    Resource,
    /// A pending event. The path starts with its place in the queue.
    Event,
    /// State that a system keeps.
    Local,
    /// The order in which queries visit an archetype, whose components the name lists. The path is
    /// the first place in that order at which the entities differ.
    RowOrder,
    /// The handles that spawns will get. The path counts the spawns that come before.
    FreeList,
    /// How many slots for entities there are.
    Slots,
}

impl fmt::Display for DifferenceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Tick => "tick",
            Self::Seed => "seed",
            Self::Constant => "constant",
            Self::Entity => "entity",
            Self::Component => "component",
            Self::Stamp => "stamp",
            Self::Resource => "resource",
            Self::Event => "event",
            Self::Local => "local",
            Self::RowOrder => "row order",
            Self::FreeList => "free list",
            Self::Slots => "slots",
        })
    }
}

/// One thing in which two saves differ. It is shown as a line such as
/// ``entity 7v1, component `Health.points`: 40 against 35``.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// What it is in.
    pub kind: DifferenceKind,
    /// The entity, if it concerns one.
    pub entity: Option<Entity>,
    /// The stable name of the component, resource, event, local or constant. Otherwise empty.
    pub name: String,
    /// The path of the field within that, or empty for the whole.
    pub path: String,
    /// The value in the first save, as text, unless that save lacks it. A large value is shown by
    /// its size and hash.
    pub first: Option<String>,
    /// The value in the second save.
    pub second: Option<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, name, path) = (self.kind, Escaped(&self.name), Escaped(&self.path));
        match (self.entity, kind) {
            (Some(entity), DifferenceKind::Entity) => write!(f, "entity {entity}")?,
            (Some(entity), _) => write!(f, "entity {entity}, {kind}")?,
            (None, _) => kind.fmt(f)?,
        }
        match (self.name.is_empty(), self.path.is_empty()) {
            (true, true) => {}
            (true, false) => write!(f, " at {path}")?,
            (false, true) => write!(f, " `{name}`")?,
            _ if kind == DifferenceKind::RowOrder => write!(f, " of `{name}` at {path}")?,
            (false, false) => write!(f, " `{name}.{path}`")?,
        }
        let [first, second] =
            [&self.first, &self.second].map(|value| Escaped(value.as_deref().unwrap_or("absent")));
        write!(f, ": {first} against {second}")
    }
}
