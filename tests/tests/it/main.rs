//! Tests that cross crates.

mod released_chunks;
mod saves;
mod time;
