//! The components of a unit.
//!
//! All but a unit's own name are plain, and what changes every tick is apart from what seldom
//! does, so that a snapshot copies little. The dead keep their components and their archetype.

mod action;
mod avatar;
mod identity;
mod inventory;
mod mind;
mod past;
mod vitals;

pub(crate) use action::{Action, Caster, Step, Weapon, is_walking};
pub(crate) use avatar::{Avatar, Wish};
pub use avatar::{Direction, Target};
pub(crate) use identity::{Born, Hero, Lifetime, Names, Origin, Summoned};
pub use identity::{Facing, Legion, Monster, Unit};
pub use inventory::Inventory;
pub(crate) use mind::{Duty, March, Post};
pub use mind::{Mind, Task};
pub(crate) use past::{Past, keep_trails};
pub(crate) use vitals::Remainders;
pub use vitals::{Health, Stats, Statuses};
