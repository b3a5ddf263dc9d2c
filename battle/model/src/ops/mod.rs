//! The checked operations on a fight. Each does its whole job, or refuses and changes nothing.
//!
//! They take the world, so they are for exclusive systems, seams, and the host between steps. Any
//! other system asks for them through [`BattleCommands`].

mod commands;
mod damage;
mod death;
mod items;
mod moves;
mod orders;
mod outcome;
mod queue_start;
mod queues;
mod revival;
mod seats;
mod shots;

pub use commands::BattleCommands;
pub use damage::{damage, heal, standard_damage};
pub use death::{kill, kill_by, remove, reward, settle_health, standard_rewards};
pub use items::{Bag, drop_item, edit_inventory, give, give_or_drop, pay, take};
pub use moves::{dash, interrupt, knock_back, recall, teleport};
pub use orders::{order, steer};
pub use outcome::set_outcome;
pub use queues::{advance_queue, give_spawn_orders, queue_order};
pub use revival::revive;
pub(crate) use seats::seat_player;
pub use seats::{enter, hand_over, leave};
pub use shots::{fire, run_custom_effect};

use retick::prelude::*;

use crate::events::Refusal;
use crate::math::Vec2;
use crate::unit::{Statuses, Unit};

/// The unit, if it is one and is alive.
fn living(world: &World, unit: Entity) -> Result<Unit, Refusal> {
    world.get::<Statuses>(unit).filter(|it| it.is_alive()).ok_or(Refusal::BadTarget)?;
    world.get(unit).copied().ok_or(Refusal::BadTarget)
}

/// A caller's direction at length 1, or `None` if it has no length. One that is already a unit vector
/// keeps its exact value.
fn unit_vector(direction: Vec2) -> Option<Vec2> {
    if (direction.length_squared() - 1.0).abs() < 1e-3 {
        return Some(direction);
    }
    Some(direction.normalize_or_zero()).filter(|&it| it != Vec2::ZERO)
}
