//! Tests that cross crates.

mod released_chunks;
mod released_fights;
mod saves;
mod time;
