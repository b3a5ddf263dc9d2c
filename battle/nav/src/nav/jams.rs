//! What is done for bodies that are held up: detours for a few in each tick.

use std::f32::consts::SQRT_2;

use retick::prelude::*;

use super::detour::{Detours, FAR_REACH, NEAR_REACH, Seeker};
use super::fields::FieldName;
use super::layer::{Node, centre, node_at, steps_between};
use super::navigator::Travellers;
use super::route::{DRIFT, Mode, Route, cell_of};
use super::steering::{Surroundings, Trip};
use crate::crowd::{Filter, SpatialIndex};
use crate::math::{Vec2, max};

/// A round has one tick for far searches and one for near ones.
const ROUND: u32 = 4;
/// Each such tick has one search, and another for every so many bodies.
const BODIES_PER_SEARCH: usize = 16_384;
/// A body this near to its goal is most likely behind others who are at it, so it goes last.
const AT_GOAL: f32 = 4.0;
/// Bodies within so many cells of each other share a detour.
const SHARING: f32 = 2.0;
/// The seconds after which a body that is held up counts as queueing.
const QUEUEING: f32 = 3.0;
/// Lots are drawn, and queues counted, in squares of so many cells a side.
pub(super) const SQUARE: u16 = 8;

/// A body that is held up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Jammed {
    pub(super) entity: Entity,
    pub(super) cell: Node,
    is_at_goal: bool,
    /// Whether it has long been held up, far from its goal.
    pub(super) is_queueing: bool,
    /// The low bits of its position, which are as good as dice.
    noise: u16,
    /// Whether it, or a body beside it, has had a search in this tick.
    is_served: bool,
}

/// A number that differs from draw to draw, so that no body or side is always served first.
#[inline]
pub(super) fn lot(key: u32, draw: u32) -> u32 {
    let mixed = (key ^ draw.wrapping_mul(0x85eb_ca6b)).wrapping_mul(0x9e37_79b1);
    (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35)
}

fn reach_in(tick: u32) -> u16 {
    if tick.is_multiple_of(ROUND) { FAR_REACH } else { NEAR_REACH }
}

impl Jammed {
    /// Whether a tick has searches.
    #[inline]
    pub(super) fn are_served(tick: u32) -> bool {
        tick.is_multiple_of(ROUND / 2)
    }

    /// `None` if this tick's searches are not of the size that it needs.
    pub(super) fn new(entity: Entity, trip: &Trip, seconds: f32, tick: u32) -> Option<Self> {
        let distance = trip.from.distance(trip.to) - trip.within;
        let is_far = distance > f32::from(NEAR_REACH);
        let is_due = match reach_in(tick) {
            FAR_REACH => is_far || distance > AT_GOAL && seconds > 1.0,
            _ => !is_far && distance > 1.0,
        };
        let noise = (trip.from.x.to_bits() ^ trip.from.y.to_bits().rotate_left(5)) as u16;
        let (cell, is_at_goal) = (cell_of(trip.from), distance <= AT_GOAL);
        let is_queueing = is_far && seconds >= QUEUEING;
        is_due.then_some(Self { entity, cell, is_at_goal, is_queueing, noise, is_served: false })
    }

    /// The least is served first. The lot falls first on a place, so that one great queue keeps nobody
    /// else waiting.
    fn turn(&self, draw: u32) -> (bool, u32, u32) {
        let [x, y] = self.cell.map(|line| u32::from(line / SQUARE));
        (self.is_at_goal, lot(x << 16 | y, draw), lot(self.entity.index(), draw))
    }
}

/// Looks for detours for the first few, and sends their neighbours the same way. The bodies around
/// each are found in the index, if that is up to date, and otherwise by a pass over all.
pub(super) fn relieve(
    jammed: &mut [Jammed],
    (detours, nearby): (&mut Detours, &mut Vec<Entity>),
    travellers: &mut Travellers,
    around: &Surroundings,
    index: &SpatialIndex,
) {
    // A draw from the tick alone would fall the same way in every fight, and so favour one side.
    let draw = jammed.iter().fold(around.tick, |draw, body| draw.wrapping_add(body.noise.into()));
    for _ in 0..=travellers.count() / BODIES_PER_SEARCH {
        let waiting = jammed.iter().filter(|body| !body.is_served);
        let Some(&first) = waiting.min_by_key(|body| body.turn(draw)) else { return };
        let found = travellers.get(first.entity).and_then(|(_, at, body, motion, route, _)| {
            let (trip, reach) = (Trip::of(at.0, body, motion)?, reach_in(around.tick));
            let seeker = Seeker {
                at: at.0,
                body,
                motion,
                walls: around.terrain.walls(),
                costs: around.costs,
            };
            nearby.clear();
            if index.is_surveyed() {
                let range = Detours::range(reach, body, index.largest_radius());
                index.for_each_within(at.0, range * SQRT_2, Filter::ALL, |it| {
                    let offset = it.position - at.0;
                    if max(offset.x.abs(), offset.y.abs()) <= range {
                        nearby.push(it.entity);
                    }
                });
            } else {
                nearby.extend(travellers.iter().map(|(entity, ..)| entity));
            }
            let others = nearby.iter().filter_map(|&entity| travellers.get(entity));
            let others = others.map(|(_, at, body, motion, ..)| (at.0, body, motion));
            let way = detours.find(seeker, (aim(around, &trip, route, reach), reach), others)?;
            Some((trip, body.crowd, way))
        });
        for other in jammed.iter_mut().filter(|body| !body.is_served) {
            other.is_served = steps_between(other.cell, first.cell) <= SHARING as u16;
            if other.is_served
                && let Some((leader, crowd, (corners, count))) = found
                && let Some((_, at, body, motion, route, _)) = travellers.get_mut(other.entity)
                && let Some(trip) = Trip::of(at.0, body, motion)
                && (trip.size(), body.crowd) == (leader.size(), crowd)
                && trip.from.distance(leader.from) <= SHARING
                && steps_between(cell_of(trip.to), cell_of(leader.to)) <= DRIFT
                && trip.sees(around.terrain, centre(corners[0], trip.size()))
            {
                (route.mode, route.goal) = (Mode::Detour, cell_of(trip.to));
                route.end = node_at(leader.from, trip.size(), around.terrain.walls());
                route.set_corners(corners.into_iter().take(count));
            }
        }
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
