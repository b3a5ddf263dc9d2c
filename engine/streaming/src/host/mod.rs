//! The host's side: I/O, off the tick.

mod commits;
mod reads;
mod streamer;
#[cfg(feature = "json")]
mod tools;
mod worker;

pub use self::streamer::Streamer;
