//! The system that brings the spatial caches up to date.

use std::fmt;

use retick::prelude::*;

use super::shares::Shares;
use super::{Body, MAX_BODIES, Position, SpatialIndex};
use crate::map::{Footprint, Map, Terrain};
use crate::math::Vec2;

/// More than `MAX_BODIES` bodies are present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooManyBodies(usize);

impl fmt::Display for TooManyBodies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bodies are present, and the limit is {MAX_BODIES}", self.0)
    }
}

impl std::error::Error for TooManyBodies {}

/// Rebuilds the [`SpatialIndex`], and the [`Terrain`] if a building has risen or fallen. It runs in
/// each tick before any system that reads either.
///
/// # Errors
/// If more than `MAX_BODIES` bodies are present.
pub fn survey(
    map: Const<Map>,
    bodies: Query<(Entity, &Position, &Body)>,
    footprints: Query<&Footprint>,
    mut terrain: CacheMut<Terrain>,
    mut index: CacheMut<SpatialIndex>,
    workers: Workers,
) -> Result<(), TooManyBodies> {
    terrain.refresh(&map, || footprints.iter().copied());
    let size = Vec2::new(map.width() as f32, map.height() as f32);
    index.rebuild_on(workers, size, &bodies.slices().collect::<Shares<_>>());
    if index.len() > MAX_BODIES { Err(TooManyBodies(index.len())) } else { Ok(()) }
}
