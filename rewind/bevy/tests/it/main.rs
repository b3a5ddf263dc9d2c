//! The plugin in a headless app, whose frames are of a set length.

mod local;
mod matches;
mod race;
