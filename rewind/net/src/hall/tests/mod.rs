//! Halls and relays in virtual time. The routes are tested from outside.
//!
//! The store is memory, or the Valkey server that `RETICK_TEST_STORE` names.

mod cluster;
mod desk;
mod failover;
#[allow(dead_code)]
#[path = "../../../tests/it/game.rs"]
mod game;
mod rooms;
mod sharing;
