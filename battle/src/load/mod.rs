//! The way from designers' files to a battle.

mod loader;
mod packed;
mod provenance;

pub use loader::{Loader, Setup};
pub use provenance::Provenance;
