//! A headless fight: what `run` and `verify` share.

mod args;
mod dump;
mod metadata;
mod meter;
pub(crate) mod outputs;
mod record;
pub(crate) mod replays;
mod report;
mod session;
mod setup;
mod stream;

pub(crate) use args::FightArgs;
pub(crate) use meter::Spread;
pub(crate) use report::Report;
pub(crate) use session::Fight;
pub(crate) use setup::SetupArgs;
pub(crate) use stream::Keeping;
#[cfg(feature = "window")]
pub(crate) use stream::{Store, Stream, WorldArgs};
