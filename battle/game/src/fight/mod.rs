//! A headless fight: what `run` and `verify` share.

mod args;
mod dump;
pub(crate) mod metadata;
mod meter;
pub(crate) mod outputs;
mod record;
pub(crate) mod replays;
mod report;
mod runner;
mod setup;
mod stream;

pub(crate) use args::FightArgs;
pub(crate) use meter::{Spread, game_seconds};
pub(crate) use report::Report;
pub(crate) use runner::{DEFAULT_TICKS, Fight, LONGEST_SECONDS};
pub(crate) use setup::SetupArgs;
pub(crate) use stream::Access;
#[cfg(feature = "window")]
pub(crate) use stream::{Store, Stream, WorldArgs};
