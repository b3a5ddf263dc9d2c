//! A deterministic fight world for the Retick engine.

#![forbid(unsafe_code)]

pub mod data;
mod load;
#[allow(dead_code)]
pub mod map;
pub mod math;
mod problem;
mod sheet;

pub use load::{Loader, Setup, TableFiles, built_in_files, built_in_scenarios};
pub use problem::{Problem, Problems};
pub use sheet::SheetText;
