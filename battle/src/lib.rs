//! A deterministic fight world for the Retick engine, as a kit.
//!
//! A [`Loader`] reads a [`Setup`], which starts a [`Battle`]. Players send it [`Command`]s, and a
//! renderer reads its [`Units`] and [`BattleEvent`]s. [`data`] has the tables and scenarios, and
//! [`map`], [`nav`] and [`crowd`] move the units.
//!
//! Every one of its [`systems`] can be replaced, and uses only what a game's own can. For a smaller
//! change there are [`Seams`], and operations such as [`kill`], [`give`] and [`order`].
//!
//! The cargo features `loader`, `csv`, `workbooks`, `moving-ai`, `tiled` and `frontier` are on by
//! default. Without them, [`Setup::unpack`] or [`Setup::new`] gives the same fight.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod battle;
#[cfg(feature = "frontier")]
mod frontier;
pub mod invariants;
#[cfg(feature = "frontier")]
mod land_server;
mod load;
mod near_trial;
mod script;
pub mod systems;

pub use battle::Battle;
#[cfg(feature = "frontier")]
pub use land_server::LandServer;
pub use load::Setup;
#[cfg(feature = "loader")]
pub use load::{Loader, Provenance};
pub use near_trial::{Accuracy, NearTrial, NearTrialError};
#[cfg(feature = "csv")]
pub use retick_battle_load::built_in_tables;
#[cfg(feature = "loader")]
pub use retick_battle_load::{
    Appearance, BodyShape, Origins, Problem, Problems, SheetText, TableFiles, built_in_files,
    built_in_scenarios,
};
pub use retick_battle_model::packed::PackError;
pub use retick_battle_model::*;
pub use script::{Script, ScriptedPlayers};
