//! The three systems that move bodies. They use only what this crate makes public.

use retick::prelude::*;

use crate::crowd::{Avoidance, Bodies, Movers, SpatialIndex, TooManyBodies};
use crate::map::{Footprint, Map, Terrain};
use crate::nav::{NavLedger, Navigator, Travellers};

/// Rebuilds the [`SpatialIndex`], and the [`Terrain`] if a building has risen or fallen.
///
/// # Errors
/// If too many bodies are present.
pub fn survey(
    map: Const<Map>,
    bodies: Bodies,
    footprints: Query<&Footprint>,
    mut terrain: CacheMut<Terrain>,
    mut index: CacheMut<SpatialIndex>,
    workers: Workers,
) -> Result<(), TooManyBodies> {
    terrain.refresh(&map, || footprints.iter().copied());
    index.survey(&map, &bodies, workers)
}

/// Turns each body's [`Goal`](crate::crowd::Goal) into a [`Heading`](crate::crowd::Heading).
pub fn navigation(
    mut travellers: Travellers,
    (map, footprints): (Const<Map>, Query<&Footprint>),
    (index, mut terrain): (Cache<SpatialIndex>, CacheMut<Terrain>),
    mut navigator: CacheMut<Navigator>,
    mut ledger: ResMut<NavLedger>,
    (tick, random, time): (Tick, Random, Res<Time>),
    workers: Workers,
) {
    if !index.is_surveyed() {
        terrain.refresh(&map, || footprints.iter().copied());
    }
    navigator.steer(
        &mut travellers,
        (&terrain, &index),
        &mut ledger,
        (tick, random, &time),
        workers,
    );
}

/// Keeps bodies apart and moves them. It does the work of [`survey`] too, if that has not run.
///
/// # Errors
/// As for [`survey`].
pub fn separation(
    mut bodies: ParamSet<(Movers, Bodies)>,
    (map, footprints): (Const<Map>, Query<&'static Footprint>),
    (mut index, mut terrain): (CacheMut<SpatialIndex>, CacheMut<Terrain>),
    mut avoidance: CacheMut<Avoidance>,
    time: Res<Time>,
    workers: Workers,
) -> Result<(), TooManyBodies> {
    if !index.is_surveyed() {
        terrain.refresh(&map, || footprints.iter().copied());
        index.survey(&map, &bodies.p1(), workers)?;
    }
    let way_out = |at, radius| terrain.walls().way_out(&map, footprints.iter(), at, radius);
    avoidance.move_bodies(bodies.p0(), &index, (&terrain, &way_out), &time, workers);
    index.note_moves(&map, &bodies.p1(), workers)
}
