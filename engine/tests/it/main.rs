//! The engine, through its public API. Tests that need a history are in `retick-rewind`.

mod commands;
mod compile_errors;
mod conflicts;
mod copies;
mod debug;
mod disabled;
mod dynamic;
mod editing;
mod entities;
mod fields;
mod glam;
mod hierarchy;
mod layouts;
mod load_hooks;
mod lookups;
mod panics;
mod parts;
mod queries;
mod sorting;
#[cfg(feature = "tracing")]
mod spans;
mod stepping;
#[cfg(feature = "parallel")]
mod threads;
