//! The component that lets an entity go back on its own.

use retick::prelude::*;

/// Marks an entity for [`Rewind::marked`](crate::Rewind::marked) and
/// [`Rewind::group`](crate::Rewind::group), and lists what of it goes back.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
#[retick(name = "retick::Rewindable")]
pub struct Rewindable {
    group: u32,
    parts: Vec<String>,
}

impl Rewindable {
    /// A marker in group 0. Each part is a component's stable name, such as `"Position"`, or that
    /// and a path of struct fields and array items, such as `"Health.current"`.
    pub fn new(parts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { group: 0, parts: parts.into_iter().map(Into::into).collect() }
    }

    /// Puts the entity in a group.
    #[must_use]
    pub fn in_group(mut self, group: u32) -> Self {
        self.group = group;
        self
    }

    /// The entity's group.
    pub fn group(&self) -> u32 {
        self.group
    }

    /// What of the entity goes back.
    pub fn parts(&self) -> &[String] {
        &self.parts
    }
}
