//! Who decides what for whom.
//!
//! A decision reads the world as the last `survey` saw it and writes only the deciding unit's own
//! components, so all units decide in parallel and no order among them can matter.

mod agent;
mod breaches;
mod heroes;
mod legions;
mod march;
mod monsters;
mod order_queues;
mod orders;
mod senses;

pub use agent::AgentColumns;
pub use breaches::{Sieges, breaches};
pub use heroes::{PlayersHeroes, heroes};
pub use legions::legions;
pub use monsters::{HelpCalls, monsters};
pub use order_queues::{QueueColumns, order_queues};
pub use orders::{SettledOrders, orders};
pub use senses::Perception;
