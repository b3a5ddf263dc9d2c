//! What a renderer needs of a unit, as data. No rule reads any of it.

mod animation;
mod health_bar;

pub(crate) use animation::animate;
pub use animation::{Animation, Clip};
pub use health_bar::HealthBar;
pub(crate) use health_bar::fill_bars;
