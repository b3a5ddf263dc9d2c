//! The tables and the scenario, checked, and worked into the form that systems read each tick.

mod book;
mod check_scenario;
mod check_tables;
mod clock;
mod reach;
mod sides;

pub(crate) use book::{Profile, Rulebook, SkillPlan};
pub(crate) use check_scenario::{Step, check_scenario, check_spawn, scenario_faults};
pub(crate) use check_tables::check_tables;
pub(crate) use clock::Clock;
pub(crate) use reach::{aim_point, building_side, gap, is_building, nearest_point, sees};
pub(crate) use sides::{Side, Sides};
