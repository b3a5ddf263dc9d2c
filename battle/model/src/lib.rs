//! What a fight is made of: rows, components, resources and events, and checked operations on them.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

pub mod data;
mod error;
pub mod packed;

pub use error::{BattleError, LoadError};
pub use retick_nav::{crowd, map, math};

/// Finding the way, and the systems that move bodies. It is all `retick-nav`'s.
pub mod nav {
    pub use retick_nav::nav::*;
    pub use retick_nav::systems::*;
    pub use retick_nav::{add_systems, body, install};
}
