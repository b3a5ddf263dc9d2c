//! Streaming, as a game and its host use it.

mod chunks;
mod crashes;
mod database;
mod faults;
mod json;
mod meadow;
mod property;
mod references;
mod rewinding;
mod serializer;
