//! Every system of the battle, to call, wrap or copy.
//!
//! Each folder is one feature. It imports only the engine and `retick_battle_model`, and never a
//! sibling, so a game's own system can do all that it does. A system's function and file have its
//! name in the pipeline.

mod ai;
mod casting;
mod combat;
mod fog;
#[cfg(feature = "frontier")]
mod frontier;
mod life;
mod players;
mod reports;
mod story;

pub use retick_battle_model::nav::{navigation, separation, survey};

pub use self::ai::*;
pub use self::casting::*;
pub use self::combat::*;
pub use self::fog::*;
#[cfg(feature = "frontier")]
pub use self::frontier::*;
pub use self::life::*;
pub use self::players::*;
pub use self::reports::*;
pub use self::story::*;
