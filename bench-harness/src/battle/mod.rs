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
    report.attempt(ticks::run);
    report.attempt(near::run);
    report.attempt(hitches::run);
    report.attempt(growth::run);
    report.attempt(own_systems::run);
    report.attempt(shapes::run);
    report.attempt(war::run);
    #[cfg(feature = "peers")]
    {
        report.attempt(avoidance::run);
        report.attempt(scenes::run);
        report.attempt(paths::run);
    }
}
