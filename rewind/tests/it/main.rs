//! The crate's tests, through its public API.

mod budget;
mod duel;
mod replay;
mod replay_files;
mod rewinder;
mod rollback;
mod trail;
mod verify;
