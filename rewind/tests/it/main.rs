//! The crate's tests, through its public API.

mod duel;
mod rewinder;
mod rollback;
mod trail;
mod verify;
