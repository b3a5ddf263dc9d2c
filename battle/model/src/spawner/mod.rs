//! How units come into the fight.

mod armies;
mod arrivals;
mod birth;
mod plots;
mod production;
mod revival;
mod siting;
mod spawn;

pub(crate) use armies::muster;
pub use arrivals::Arrivals;
pub use birth::{Recruit, Spawner};
pub use production::spawn_beside;
pub use spawn::{Sites, spawn};
