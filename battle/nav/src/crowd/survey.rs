//! Keeping the spatial caches up to date.

use std::fmt;

use retick::SystemInfo;
use retick::prelude::*;

use super::shares::Shares;
use super::{Body, MAX_BODIES, Position, SpatialIndex};
use crate::map::{Footprint, Map, Terrain};
use crate::math::Vec2;

/// More than [`MAX_BODIES`] bodies are present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooManyBodies(usize);

impl fmt::Display for TooManyBodies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bodies are present, and the limit is {MAX_BODIES}", self.0)
    }
}

impl std::error::Error for TooManyBodies {}

/// The bodies that the [`SpatialIndex`] lists.
pub type Bodies<'w> = Query<'w, (Entity, &'static Position, &'static Body)>;

impl SpatialIndex {
    /// Whether it has been rebuilt since the bodies last moved.
    pub fn is_surveyed(&self) -> bool {
        self.is_surveyed
    }

    /// Notes that the bodies have moved, and rebuilds the index if a later system reads it.
    ///
    /// # Errors
    /// As for [`survey`](Self::survey).
    pub fn note_moves(
        &mut self,
        map: &Map,
        bodies: &Bodies,
        workers: Workers,
    ) -> Result<(), TooManyBodies> {
        if self.is_read_after_moving {
            self.survey(map, bodies, workers)?;
        }
        self.is_surveyed = false;
        Ok(())
    }

    /// Rebuilds the index from a world's bodies.
    ///
    /// # Errors
    /// If more than [`MAX_BODIES`] are present.
    pub fn survey(
        &mut self,
        map: &Map,
        bodies: &Bodies,
        workers: Workers,
    ) -> Result<(), TooManyBodies> {
        let size = Vec2::new(map.width() as f32, map.height() as f32);
        self.rebuild_on(workers, size, &bodies.slices().collect::<Shares<_>>());
        self.is_surveyed = self.len() <= MAX_BODIES;
        if self.is_surveyed { Ok(()) } else { Err(TooManyBodies(self.len())) }
    }
}

/// The surveys that a schedule needs beside its own, so that none of its systems reads a stale cache.
#[derive(Clone, Copy, Debug)]
pub struct ExtraSurveys {
    before_tick: bool,
    after_moving: bool,
}

impl ExtraSurveys {
    /// Works them out. An exclusive system may read both caches, unless `is_blind` says that it
    /// reads neither.
    pub fn of(schedule: &Schedule, is_blind: impl Fn(&SystemInfo) -> bool) -> Self {
        let enabled = || schedule.systems().filter(|system| system.is_enabled());
        let reads_index = |system: &SystemInfo| {
            system.uses_cache::<SpatialIndex>() || system.is_exclusive() && !is_blind(system)
        };
        let first_user = enabled().find(|it| reads_index(it) || it.uses_cache::<Terrain>());
        let opens_with_survey = first_user.is_some_and(|system| {
            system.name() == "survey"
                && system.always_runs()
                && system.writes_cache::<SpatialIndex>()
                && system.writes_cache::<Terrain>()
        });
        let mut late = enabled().skip_while(|system| system.name() != "separation").skip(1);
        Self { before_tick: !opens_with_survey, after_moving: late.any(|it| reads_index(&it)) }
    }

    /// Has them happen in the next step. Call it before each one.
    pub fn arrange(self, world: &mut World, map: &Map) {
        world.cache_mut::<SpatialIndex>().is_read_after_moving = self.after_moving;
        if !self.before_tick {
            return;
        }
        let mut terrain = std::mem::take(world.cache_mut::<Terrain>());
        let mut index = std::mem::take(world.cache_mut::<SpatialIndex>());
        let footprints = world.query::<&Footprint>();
        terrain.refresh(map, || footprints.iter().copied());
        // The tick's own survey, or else `separation`, reports a failure.
        index.survey(map, &world.query(), Workers::serial()).ok();
        *world.cache_mut() = terrain;
        *world.cache_mut() = index;
    }
}
