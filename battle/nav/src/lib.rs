//! Exact vectors, grid maps, paths, crowds and vision, for any game on the Retick engine.
//!
//! [`install`] gives a world its [`map::Map`], [`body`] makes something that can move, and
//! [`add_systems`] adds the three systems that move it toward its [`crowd::Goal`].

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

pub mod crowd;
pub mod map;
pub mod math;
pub mod nav;
mod setup;
pub mod systems;
pub mod vision;

pub use setup::{add_systems, body, install};
