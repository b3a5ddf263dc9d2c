//! Time that runs both ways, for any game on the Retick engine.
//!
//! A [`History`] copies a world's columns into a ring arena, and brings any of its frames back.
//! What simulates again is generic over [`Game`].

mod game;
mod history;

pub use crate::game::{Action, Game, Input, PlayerId};
pub use crate::history::{History, HistoryError, HistoryStats};
