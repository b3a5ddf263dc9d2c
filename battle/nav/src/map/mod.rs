//! Grid maps: their walls, their files, and the buildings that stand on them.
//!
//! Cell `(x, y)` covers the square from `(x, y)` up to `(x + 1, y + 1)`. Everything outside the map
//! is wall.

mod bits;
mod build_grid;
mod error;
mod files;
mod layout;
mod legend;
#[cfg(feature = "moving-ai")]
mod moving_ai;
mod narrows;
mod packed;
mod regions;
mod screen;
mod slide;
mod source;
mod stress;
mod surface;
mod symbols;
mod terrain;
mod text;
#[cfg(feature = "tiled")]
mod tiled;
mod walls;
mod way_out;

pub(crate) use bits::{Bits, Spot};
pub use build_grid::BuildGrid;
pub use error::MapError;
pub use files::Files;
pub use layout::{MAX_SIDE, Map, MapObject};
pub use legend::Legend;
#[cfg(feature = "moving-ai")]
pub use moving_ai::PathProblem;
pub use packed::PackedMap;
pub use regions::Regions;
pub use screen::{COVER_DEPTH, Screen};
pub use source::MapFile;
pub(crate) use surface::PLAIN_COST;
pub use surface::TerrainKind;
pub use terrain::{Footprint, Terrain};
pub use walls::{MAX_RADIUS, Walls};
pub(crate) use walls::{cells_across, cells_under, half_side};
