//! Tests of the fight world through its public API.

mod allocations;
mod built_in_scenarios;
mod frontier;
mod packed;
mod properties;
mod reading_scenarios;
mod reading_tables;
mod rules;
mod runaway_tables;
mod space;
