//! One fight, and the ways to look at it.

mod fight;
mod pipeline;
mod replays;
mod saves;
mod setup;
mod statistics;
mod view;

pub use fight::Battle;
pub use statistics::{Census, Statistics};
pub use view::{UnitView, Units};
