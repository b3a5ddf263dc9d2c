//! Retick's fight world as a C library. `docs/c.md` is its manual, and `include/retick.h`
//! is generated from the documentation of the items here. Only that header is promised: a Rust game
//! uses `retick-battle`.
//!
//! # Safety
//! Every function asks the same of its caller. A pointer is null, or valid for its type and count
//! during the call. Text ends in a NUL. A handle is one that the library gave out, from a battle
//! that has not been destroyed.

#![allow(unsafe_code, reason = "this is the boundary with C")]
#![allow(clippy::missing_safety_doc, reason = "it is the same for all, and stands above")]

#[cfg(not(target_pointer_width = "64"))]
compile_error!("the structs of the C library are laid out for 64-bit processors");

mod area;
mod arguments;
mod battle;
mod catalog;
mod components;
mod context;
mod data;
mod define;
mod described;
mod direct;
mod edits;
mod events;
mod float_mode;
mod ground;
mod hall;
mod handles;
mod index;
mod inputs;
mod instance;
mod lobby;
mod matches;
mod mirror;
mod operations;
mod orders;
mod peers;
mod playing;
mod query;
mod refusals;
mod replays;
mod rewinding;
mod rows;
mod saves;
mod seams;
mod status;
mod steering;
mod streaming;
mod survey;
mod systems;
mod threads;
mod units;
mod world;

pub use self::area::*;
pub use self::battle::*;
pub use self::catalog::*;
pub use self::components::*;
pub use self::data::*;
pub use self::define::*;
pub use self::edits::*;
pub use self::events::*;
pub use self::ground::*;
pub use self::hall::*;
pub use self::handles::*;
pub use self::inputs::*;
pub use self::matches::*;
pub use self::mirror::*;
pub use self::operations::*;
pub use self::orders::*;
pub use self::peers::*;
pub use self::playing::*;
pub use self::query::*;
pub use self::refusals::*;
pub use self::replays::*;
pub use self::rewinding::*;
pub use self::rows::*;
pub use self::saves::*;
pub use self::seams::*;
pub use self::status::*;
pub use self::steering::*;
pub use self::streaming::*;
pub use self::systems::*;
pub use self::units::*;
pub use self::world::*;
