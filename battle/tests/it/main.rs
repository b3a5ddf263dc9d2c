//! Tests of the fight world through its public API.

mod reading_scenarios;
mod reading_tables;
