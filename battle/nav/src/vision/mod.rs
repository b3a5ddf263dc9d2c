//! What each team sees and has explored.
//!
//! A [`Vision`] is state, and changes once in a *round* of a few ticks. It then notes every [`Eye`],
//! and shows what the eyes of the round before saw. In between, a [`VisionCaster`] works that out a
//! part at a time. The caster is only a cache, so the ticks of a round write nothing.

mod caster;
mod cells;
mod eye;
mod shadows;
mod teams;

pub use caster::VisionCaster;
pub use cells::CellSet;
pub use eye::Eye;
pub use teams::{TeamVision, Vision};
