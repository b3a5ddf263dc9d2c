//! Grid maps: their walls, their files, and the buildings that stand on them.
//!
//! Cell `(x, y)` covers the square from `(x, y)` up to `(x + 1, y + 1)`. Everything outside the map
//! is wall.

mod bits;
mod error;
mod files;
mod ground;
mod layout;
mod moving_ai;
mod packed;
mod regions;
mod slide;
mod source;
mod stress;
mod terrain;
mod text;
mod tiled;
mod walls;
mod way_out;

pub(crate) use bits::Bits;
pub use error::MapError;
pub use files::Files;
pub(crate) use ground::Ground;
pub(crate) use layout::MAX_SIDE;
pub use layout::{Map, MapObject};
#[doc(hidden)]
pub use moving_ai::PathProblem;
pub(crate) use packed::PackedMap;
pub(crate) use regions::Regions;
pub use source::MapFile;
pub use terrain::{Footprint, Terrain};
pub use walls::Walls;
pub(crate) use walls::{MAX_RADIUS, cells_across};
