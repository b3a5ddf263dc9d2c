//! Tests that cross crates.

mod time;
mod saves;
