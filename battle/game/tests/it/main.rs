//! Tests that run the `retick` program as a user does.

mod balance;
mod calls;
mod content;
mod dead_fights;
mod duel;
mod fights;
mod online;
mod outputs;
mod packs;
mod paths;
mod pictures;
mod program;
mod released;
mod replays;
mod saves;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;
mod worlds;
