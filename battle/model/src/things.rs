//! What lies on the map and is no unit.

use retick::prelude::*;

use crate::data::ItemId;

/// An item on the ground. It also has a [`Position`](crate::crowd::Position).
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::Loot")]
#[repr(C)]
pub struct Loot {
    /// Which.
    pub item: ItemId,
}

/// A portal. It also has a [`Position`](crate::crowd::Position).
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::Gate")]
#[non_exhaustive]
pub struct Gate {
    /// Its index in the scenario.
    #[retick(refers_to = "battle::portals")]
    pub portal: u16,
    /// Whether it has opened.
    pub open: bool,
}
