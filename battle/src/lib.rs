//! A deterministic fight world for the Retick engine.

#![forbid(unsafe_code)]

pub mod data;
#[allow(dead_code)]
pub mod map;
pub mod math;
