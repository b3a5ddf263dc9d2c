//! The tables and the scenario, checked, and worked into the form that systems read each tick.

mod book;
mod clock;
mod reach;
mod sides;

pub(crate) use crate::data::building_side;
pub(crate) use crate::data::validation::{check_scenario, check_spawn, check_tables};
pub(crate) use book::{Profile, Rulebook, SkillPlan};
pub(crate) use clock::Clock;
pub(crate) use reach::{aim_point, gap, is_building, nearest_point, sees};
pub(crate) use sides::{Side, Sides};
