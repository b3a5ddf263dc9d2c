//! The components of a unit.
//!
//! All but a unit's own name and its spawn's orders are plain. What changes every tick is apart from
//! what seldom does, so that a snapshot copies little. The dead keep their components and their
//! archetype.

mod action;
mod animation;
mod avatar;
mod identity;
mod inventory;
mod mind;
mod order;
mod past;
mod secondary;
mod vitals;

pub use action::{Action, Caster, Step, Weapon};
pub use animation::{Animation, Clip, HealthBar};
pub use avatar::{Avatar, CastRequest, Direction, Target};
pub(crate) use identity::{Born, SpawnOrders};
pub use identity::{Facing, Hero, Legion, Lifetime, Monster, Names, Origin, Summoned, Unit};
pub use inventory::Inventory;
pub use mind::{Mind, Task};
pub use order::{ActiveOrder, Home, March, Order};
pub(crate) use past::Moment;
pub use past::Past;
pub(crate) use secondary::Formula;
pub use secondary::SecondaryStats;
pub use vitals::{Health, Remainders, Stats, Statuses};
