//! The C library, called as C calls it. `.ci/steps/70-c-library.sh` builds real C and C++ against it.

#![allow(unsafe_code, reason = "every function of the library is unsafe to call")]

mod errors;
mod floats;
mod header;
mod host;
mod hud;
mod online;
mod reading;
mod rules;
mod sessions;
mod systems;
mod time;
