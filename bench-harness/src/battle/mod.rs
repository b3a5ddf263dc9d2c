//! The `battle` group: the whole `stress` fight, and its two costliest kernels by themselves.

#[cfg(feature = "peers")]
mod avoidance;
mod growth;
mod hitches;
mod near;
mod own_systems;
#[cfg(feature = "peers")]
mod paths;
#[cfg(feature = "peers")]
mod scenes;
mod shapes;
#[cfg(feature = "peers")]
mod stack;
mod stress;
mod ticks;
mod war;

pub use growth::memory_of;
pub use near::memory_of_client;
pub use shapes::memory_of_shape;
pub use stress::Stress;

use crate::race::Report;

/// Adds the rows of the group.
pub fn run(report: &mut Report) {
    ticks::run(report);
    near::run(report);
    hitches::run(report);
    growth::run(report);
    own_systems::run(report);
    shapes::run(report);
    war::run(report);
    #[cfg(feature = "peers")]
    {
        avoidance::run(report);
        scenes::run(report);
        paths::run(report);
    }
}
