//! `History`, and every feature of the engine across a restore.

mod allocations;
mod features;
mod model;
mod ring;
mod values;
