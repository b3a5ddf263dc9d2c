//! Reads what designers write, tables and scenarios, into the plain values of [`data`](crate::data).

mod built_in;
mod gather;
mod loader;
mod names;
mod packed;
mod provenance;
mod scenario;
mod tables;
#[cfg(test)]
mod tests;

pub use built_in::{built_in_files, built_in_scenarios};
pub use loader::{Loader, Setup};
pub use provenance::Provenance;
pub use tables::TableFiles;
