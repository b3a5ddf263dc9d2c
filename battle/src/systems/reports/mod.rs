//! What a renderer and a report need of the fight, as data. No rule reads any of it.

mod animation;
mod health_bars;
mod statistics;

pub use animation::animation;
pub use health_bars::health_bars;
pub use statistics::statistics;
