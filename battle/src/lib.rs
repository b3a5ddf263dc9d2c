//! A deterministic fight world for the Retick engine.

#![forbid(unsafe_code)]

pub mod crowd;
pub mod data;
mod load;
pub mod map;
pub mod math;
pub mod nav;
mod problem;
mod sheet;

pub use load::{Loader, Setup, TableFiles, built_in_files, built_in_scenarios};
pub use problem::{Problem, Problems};
pub use sheet::SheetText;
