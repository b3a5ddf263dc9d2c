//! Tests that cross crates.

mod time;
