//! Tests that cross crates.

mod saves;
mod time;
