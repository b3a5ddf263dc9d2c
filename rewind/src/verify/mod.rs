//! Proving that a game can be rolled back, by rolling it back at every tick.

mod report;
mod verifier;

pub use report::{Mismatch, VerifyError};
pub use verifier::{FrameTime, Verifier};
