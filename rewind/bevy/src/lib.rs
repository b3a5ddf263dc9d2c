//! Plugs any Retick [`Game`](retick_rewind::Game) into Bevy.
//!
//! The game lives in a [`Session`](retick_rewind::Session), which the app holds as non-send data. In
//! each frame a [`RetickPlugin`] runs [`SendInputs`], lets the frame's time pass, moves a [`Mirror`]
//! for each of the game's entities, and writes its events as messages. `docs/bevy.md` is the manual.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod advance;
mod events;
mod mirrors;
mod plugin;
mod transforms;

pub use crate::advance::{AdvanceFailed, SendInputs};
pub use crate::events::{Happened, Withdrawn};
pub use crate::mirrors::{Mirror, Mirrors};
pub use crate::plugin::RetickPlugin;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
mod manual {}
