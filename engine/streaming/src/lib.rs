//! Worlds larger than memory: chunks that load, save and migrate without losing an entity.
//!
//! The work is split in two. [`advance`] is part of the game's step, and is as deterministic as the
//! rest: it decides which chunks the [`Anchor`]s need, and moves entities in and out. A
//! [`Streamer`] belongs to the host: it does the I/O, and hands each chunk to the step as an input,
//! an [`Arrival`]. So rewinds, rollbacks and replays work on a streamed world as on any other.
//!
//! ```
//! use retick::prelude::*;
//! use retick_streaming::{Anchor, Coord, Generator, Layered, Memory, Streamer, Streaming};
//!
//! #[derive(Component)]
//! struct Position { x: f32, y: f32 }
//!
//! let streaming = Streaming::new::<Position>();
//! let stones = Generator::new(&streaming, 7, |chunk: &mut World, _: Coord| {
//!     chunk.spawn(Position { x: 10.0, y: 10.0 });
//! });
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! streaming.install(&mut world)?;
//! world.spawn((Position { x: 0.0, y: 0.0 }, Anchor::default()));
//!
//! let mut streamer = Streamer::open(&mut world, Layered::new(Memory::new(), stones))?;
//! for _ in 0..60 {
//!     let arrivals = streamer.arrivals(&world)?;
//!     retick_streaming::advance(&mut world, &arrivals);
//!     schedule.step(&mut world)?;
//! }
//! assert_eq!(world.len(), 1 + 25);
//! streamer.commit(&mut world)?;
//! streamer.flush()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod anchor;
mod chunk;
mod coord;
mod error;
mod host;
mod ids;
mod install;
mod journal;
mod ledger;
mod placement;
mod providers;
mod revision;
mod settings;
mod stand_in;
mod step;

pub use crate::anchor::{Anchor, Resident};
pub use crate::chunk::Name;
pub use crate::coord::Coord;
pub use crate::error::{Fault, StreamError};
pub use crate::host::Streamer;
pub use crate::ids::PersistentId;
pub use crate::ledger::{ChunkEvent, ChunkState, Chunks};
#[cfg(feature = "database")]
pub use crate::providers::Database;
pub use crate::providers::{Generator, Key, Layered, Memory, Provider};
pub use crate::revision::Revision;
pub use crate::settings::Streaming;
pub use crate::step::{Arrival, advance};
