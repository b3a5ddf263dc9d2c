//! A round of searches for detours, and who gets the ways that they find.

use retick::prelude::*;

use super::detour::{Detours, FAR_REACH, Seeker};
use super::fields::FieldName;
use super::jams::{Call, Jammed, SHARING};
use super::layer::{Node, centre, node_at, steps_between};
use super::navigator::Travellers;
use super::paths::CORNERS;
use super::route::{DRIFT, Mode, Route, cell_of};
use super::steering::{Surroundings, Trip};
use crate::crowd::{Body, Motion, Position, SpatialIndex, threads_for};
use crate::map::{MAX_RADIUS, Terrain};
use crate::math::{Vec2, max};

/// A round has one search of each reach, and another for every so many bodies.
const BODIES_PER_SEARCH: usize = 16_384;

/// The working memory of a round's searches.
#[derive(Debug, Default)]
pub(super) struct Relief(Vec<Search>);

#[derive(Debug, Default)]
struct Search {
    seeker: Option<(Entity, Call)>,
    detours: Detours,
    /// The bodies within its reach, if the index is out of date.
    listed: Vec<(Entity, Vec2)>,
    found: Option<([Node; CORNERS], usize)>,
}

impl Relief {
    /// Looks for detours for the first few of each call, side by side, and sends their neighbours the
    /// same way.
    pub(super) fn relieve(
        &mut self,
        (calls, jammed): ([Call; 2], &mut [Vec<Jammed>; 2]),
        travellers: &mut Travellers,
        (around, index): (&Surroundings, &SpatialIndex),
        workers: Workers,
    ) {
        let (bodies, mut count) = (travellers.count(), 0);
        let each = 1 + bodies / BODIES_PER_SEARCH;
        self.0.resize_with(self.0.len().max(2 * each), Search::default);
        for (call, jammed) in calls.into_iter().zip(jammed) {
            for seeker in (0..each).map_while(|_| call.take_first(jammed)) {
                self.0[count].seeker = Some((seeker, call));
                count += 1;
            }
        }
        threads_for(bodies, workers).for_each(&mut self.0[..count], |search| {
            search.found = search.run(travellers, around, index);
        });
        for search in &self.0[..count] {
            search.hand_out(travellers, around.terrain, index);
        }
    }
}

impl Search {
    fn run(
        &mut self,
        travellers: &Travellers,
        around: &Surroundings,
        index: &SpatialIndex,
    ) -> Option<([Node; CORNERS], usize)> {
        let (seeker, Call { reach, .. }) = self.seeker?;
        let (_, &Position(at), body, motion, route, _) = travellers.get(seeker)?;
        let widest = if index.is_surveyed() { index.largest_radius() } else { MAX_RADIUS };
        let (trip, margin) = (Trip::of(at, body, motion)?, Detours::margin(body, widest));
        if !index.is_surveyed() {
            let range = f32::from(reach) + 1.0 + margin;
            let is_near =
                |other: Vec2| max((other.x - at.x).abs(), (other.y - at.y).abs()) <= range;
            self.listed.clear();
            self.listed.reserve(travellers.count());
            self.listed
                .extend(travellers.iter().filter(|it| is_near(it.1.0)).map(|it| (it.0, it.1.0)));
        }
        let others = |area, visit: &mut dyn FnMut(Vec2, &Body, &Motion)| {
            for_each_in(area, index, &self.listed, |entity| {
                if let Some((_, at, body, motion, ..)) = travellers.get(entity) {
                    visit(at.0, body, motion);
                }
            });
        };
        let (walls, costs) = (around.terrain.walls(), around.costs);
        let seeker = Seeker { at, body, motion, walls, costs, others: &others, margin };
        self.detours.find(seeker, (aim(around, &trip, route, reach), reach))
    }

    /// Gives the detour, if there is one, to the seeker and to those beside it that are bound the same way.
    fn hand_out(
        &self,
        travellers: &mut Travellers,
        terrain: &Terrain,
        index: &SpatialIndex,
    ) -> Option<()> {
        let ((seeker, call), (corners, count)) = self.seeker.zip(self.found)?;
        let (_, &Position(at), body, motion, ..) = travellers.get(seeker)?;
        let (leader, crowd, reach) =
            (Trip::of(at, body, motion)?, body.crowd, Vec2::splat(SHARING));
        for_each_in([at - reach, at + reach], index, &self.listed, |other| {
            if let Some((_, place, body, motion, route, _)) = travellers.get_mut(other)
                && let Some(trip) = Trip::of(place.0, body, motion)
                && trip.from.distance(at) <= SHARING
                && call.turn(trip.from, trip.left(), motion.held_up_for()) != Call::NEVER
                && (trip.size(), body.crowd) == (leader.size(), crowd)
                && steps_between(cell_of(trip.to), cell_of(leader.to)) <= DRIFT
                && trip.sees(terrain, centre(corners[0], trip.size()))
            {
                (route.mode, route.goal) = (Mode::Detour, cell_of(trip.to));
                route.end = node_at(at, trip.size(), terrain.walls());
                route.set_corners(corners.into_iter().take(count));
            }
        });
        Some(())
    }
}

/// Visits the bodies whose centres are in a box: from the index if that is up to date, and otherwise
/// from those that are `listed`.
fn for_each_in(
    area: [Vec2; 2],
    index: &SpatialIndex,
    listed: &[(Entity, Vec2)],
    mut visit: impl FnMut(Entity),
) {
    match index.is_surveyed() {
        true => index.for_each_in_box(area, |found| visit(found.entity)),
        false => listed.iter().filter(|it| it.1.is_in_box(area)).for_each(|it| visit(it.0)),
    }
}

/// The farthest node of a body's way that is within `reach` of it, with room to go round.
fn aim(around: &Surroundings, trip: &Trip, route: &Route, reach: u16) -> Node {
    let (walls, size, reach) = (around.terrain.walls(), trip.size(), reach - 2);
    let from = node_at(trip.from, size, walls);
    let is_in_reach = |node: &Node| steps_between(from, *node) <= reach;
    let toward = |to: Vec2| {
        let offset = to - trip.from;
        let longest = max(max(offset.x.abs(), offset.y.abs()), f32::from(reach));
        node_at(trip.from + offset * (f32::from(reach) / longest), size, walls)
    };
    let name = FieldName { goal: route.end, size, level: route.level };
    if route.mode == Mode::Field
        && let Some((_, Some(field))) = around.library.find(name)
        && let Some(trail) = field.trail::<{ FAR_REACH as usize }>(from)
    {
        return trail.into_iter().take_while(is_in_reach).last().unwrap_or(from);
    }
    let next = route.corners().iter().find(|corner| !is_in_reach(corner));
    match (route.corners().iter().copied().take_while(is_in_reach).last(), next) {
        (Some(corner), _) => corner,
        (None, Some(&next)) => toward(centre(next, size)),
        (None, None) => toward(trip.to),
    }
}
