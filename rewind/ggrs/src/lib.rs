//! Plugs a Retick [`Game`](retick_rewind::Game) into [GGRS](crate::ggrs).
//!
//! GGRS keeps the inputs and talks to the peers. An [`Adapter`] carries out its requests: it saves
//! the world into a ring arena, and gives GGRS only a [`SavedFrame`], which is a handle into that
//! ring, with the world's checksum.
#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod adapter;
mod builder;
mod config;
mod session;
mod socket;
mod wire;

pub use adapter::{Adapter, AdapterError};
pub use config::{GgrsConfig, SavedFrame};

/// The version of GGRS that this crate serves, with its own builder and peer-to-peer session in the
/// place of GGRS's. They take the same calls.
pub mod ggrs {
    pub use ::ggrs::*;

    pub use crate::builder::SessionBuilder;
    pub use crate::session::P2PSession;
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/ggrs.md")]
mod manual {}
