//! The way from designers' files to a battle.

#[cfg(feature = "loader")]
mod loader;
#[cfg(feature = "loader")]
mod packed;
#[cfg(feature = "loader")]
mod provenance;
mod setup;

#[cfg(feature = "loader")]
pub use loader::Loader;
#[cfg(feature = "loader")]
pub use provenance::Provenance;
pub use setup::Setup;
