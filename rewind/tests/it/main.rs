//! The crate's tests, through its public API.

mod budget;
mod duel;
mod near;
mod other_rules;
mod peers;
mod replay;
mod replay_files;
mod rewinder;
mod rollback;
mod session;
mod trail;
mod verify;
