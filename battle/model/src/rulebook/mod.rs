//! The tables and the scenario, worked into the form that systems read each tick.

mod alliances;
mod book;
mod clock;

pub use alliances::{Alliances, Side};
pub use book::{Profile, Rulebook, SkillPlan};
pub use clock::Clock;
