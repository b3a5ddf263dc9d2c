//! The adapter and the sessions, through their public API.

mod faults;
mod sessions;
mod sparks;
