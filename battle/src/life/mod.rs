//! How units and items come into the fight and leave it.

mod armies;
mod arrivals;
mod birth;
mod clean_up;
mod loot;
mod revival;
mod row_order;
mod siting;
mod spawn;

pub(crate) use armies::muster;
pub(crate) use arrivals::{Arrivals, arrive};
pub(crate) use birth::Nursery;
pub(crate) use clean_up::{Fallen, clean_up};
pub use loot::Loot;
pub(crate) use loot::pick_up;
pub(crate) use revival::revive;
pub(crate) use row_order::{SORT_PERIOD, sort_rows};
pub use spawn::{Sites, spawn};
