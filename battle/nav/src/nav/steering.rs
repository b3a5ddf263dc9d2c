//! What each body decides by itself, in parallel: where to head, and whether to ask for a way.
//!
//! In most ticks a body just heads for the point that it has chosen. It looks at the walls again in
//! turns, and sooner if it has a new goal, nears a corner or runs into a wall.

use retick::prelude::*;

use super::costs::Costs;
use super::fields::FieldName;
use super::jams::Call;
use super::layer::{centre, node_at, steps_between};
use super::ledger::Library;
use super::route::{DRIFT, Mode, Route, cell_of};
use crate::crowd::{Body, Goal, Motion};
use crate::map::{Terrain, cells_across};
use crate::math::{Vec2, max, min};

/// How far a body looks for a straight way, in cells.
const SIGHT: f32 = 32.0;
/// The nodes along a field that a body looks ahead.
const TRAIL: usize = 13;
/// A body is at a point when it is this near. It is well over the rounding of a position.
const TOLERANCE: f32 = 1.0 / 128.0;

/// What bodies leave for the planner, which runs after them.
#[derive(Clone, Copy, Debug)]
pub(super) enum Note {
    /// It wants a path or a field, and has waited for so many ticks.
    Asks { asker: Entity, waited: u8 },
    /// It consulted this entry of the ledger.
    Used(u32),
}

/// What every body sees.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub(super) terrain: &'a Terrain,
    pub(super) costs: Costs<'a>,
    pub(super) library: Library<'a>,
    pub(super) tick: u32,
    /// Which bodies that are held up are to be listed.
    pub(super) calls: Option<[Call; 2]>,
    /// The game time that this tick covers, in ticks.
    pub(super) ticks: f32,
}

/// A body with a point to go to.
#[derive(Clone, Copy)]
pub(super) struct Trip {
    pub(super) from: Vec2,
    pub(super) to: Vec2,
    pub(super) within: f32,
    pub(super) radius: f32,
    pub(super) is_shared: bool,
}

impl Trip {
    #[inline]
    pub(super) fn of(from: Vec2, body: &Body, motion: &Motion) -> Option<Self> {
        let (Goal::Point { to, within } | Goal::Crowd { to, within }) = motion.goal else {
            return None;
        };
        let is_shared = matches!(motion.goal, Goal::Crowd { .. });
        let trip = Self { from, to, within: max(within, 0.0), radius: body.radius, is_shared };
        (body.present && from.distance_squared(to) < f32::INFINITY).then_some(trip)
    }

    #[inline]
    pub(super) fn size(&self) -> u8 {
        cells_across(self.radius)
    }

    #[inline]
    pub(super) fn is_near(&self, point: Vec2) -> bool {
        let near = self.within + TOLERANCE;
        self.from.distance_squared(point) <= near * near
    }

    /// How far it has yet to go, in a straight line.
    #[inline]
    pub(super) fn left(&self) -> f32 {
        self.from.distance(self.to) - self.within
    }

    #[inline]
    pub(super) fn sees(&self, terrain: &Terrain, point: Vec2) -> bool {
        terrain.walls().sweep_is_clear(self.from, point, self.radius)
    }

    /// Whether the body can walk straight until it is near enough to its goal, and lose little by it.
    fn is_clear(&self, around: &Surroundings) -> bool {
        let walk = self.left();
        let end = self.from.lerp(self.to, walk / self.from.distance(self.to));
        walk <= SIGHT && self.sees(around.terrain, end) && around.costs.is_direct(self.from, end)
    }
}

/// A flyer goes straight to its goal, or as near as the map's edge lets it.
#[inline(never)]
pub(super) fn fly(around: &Surroundings, trip: &Trip, speed: f32, route: &mut Route) -> Vec2 {
    go_straight(trip, route);
    let end = around.terrain.air().nearest_fit(trip.to, trip.radius).unwrap_or(trip.from);
    if trip.is_near(end) {
        route.mode = Mode::Stranded;
        return Vec2::ZERO;
    }
    toward(trip.from, end, trip.within, speed, around.ticks)
}

#[inline(never)]
pub(super) fn steer_round_walls(
    around: &Surroundings,
    (entity, trip, speed): (Entity, &Trip, f32),
    route: &mut Route,
    turns: (bool, bool),
    notes: &mut Vec<Note>,
) -> Vec2 {
    reconsider(around, trip, route, turns, notes);
    match route.mode {
        Mode::Stranded => return Vec2::ZERO,
        Mode::WantsField => notes.push(Note::Asks { asker: entity, waited: u8::MAX }),
        Mode::WantsPath => {
            notes.push(Note::Asks { asker: entity, waited: route.level });
            route.level = route.level.saturating_add(1);
        }
        _ => {}
    }
    heading(trip, route, speed, around.ticks)
}

/// The heading of a body that is on its way.
#[inline]
pub(super) fn heading(trip: &Trip, route: &Route, speed: f32, ticks: f32) -> Vec2 {
    match route.corners().first() {
        Some(&corner) => toward(trip.from, centre(corner, trip.size()), 0.0, speed, ticks),
        None => toward(trip.from, trip.to, trip.within, speed, ticks),
    }
}

/// Full speed toward a point, but not past the place that is `short` of it.
#[inline(always)]
pub(super) fn toward(from: Vec2, to: Vec2, short: f32, speed: f32, ticks: f32) -> Vec2 {
    let distance = max(from.distance(to), TOLERANCE / 4.0);
    // Aiming a little inside the goal's edge leaves no doubt that the body is within it.
    let left = distance - max(short - TOLERANCE, 0.0);
    (to - from) * (min(speed * ticks, left) / (distance * ticks))
}

#[inline]
fn reconsider(
    around: &Surroundings,
    trip: &Trip,
    route: &mut Route,
    (is_turn, is_hasty_turn): (bool, bool),
    notes: &mut Vec<Note>,
) {
    let (terrain, goal) = (around.terrain, cell_of(trip.to));
    let is_planned = !matches!(route.mode, Mode::Idle | Mode::Arrived | Mode::Straight);
    if !is_planned || goal != route.goal && has_moved_on(trip, route, is_turn) {
        return start_anew(around, trip, route);
    }
    let at_end = route.falls_short && trip.is_near(centre(route.end, trip.size()));
    match route.mode {
        Mode::Stranded if !at_end || is_turn && route.is_outdated(terrain) => {
            return start_anew(around, trip, route);
        }
        Mode::Path | Mode::Field if at_end => return route.mode = Mode::Stranded,
        Mode::Path | Mode::Field => {}
        Mode::Detour => return follow_detour(around, trip, route, is_turn),
        _ => return,
    }
    let is_due = match route.corners().first() {
        Some(&corner) => trip.from.distance_squared(centre(corner, trip.size())) < 0.25,
        None => is_hasty_turn,
    };
    if !is_due && !is_turn {
        return;
    }
    if trip.is_clear(around) {
        go_straight(trip, route);
    } else if route.is_outdated(terrain) && (route.mode == Mode::Path || route.falls_short) {
        ask(trip, route);
    } else if route.mode == Mode::Path {
        follow_path(around, trip, route);
    } else {
        follow_field(around, trip, route, notes);
    }
}

/// Whether the goal has moved too far for the way planned to it. From afar, a small move matters less.
fn has_moved_on(trip: &Trip, route: &Route, is_turn: bool) -> bool {
    let distance = steps_between(cell_of(trip.from), route.goal);
    let is_ending = distance <= 2 * DRIFT || route.mode == Mode::Stranded;
    steps_between(route.goal, cell_of(trip.to)) > DRIFT + distance / 8 || is_turn && is_ending
}

fn start_anew(around: &Surroundings, trip: &Trip, route: &mut Route) {
    go_straight(trip, route);
    if !trip.is_clear(around) {
        ask(trip, route);
    }
}

fn go_straight(trip: &Trip, route: &mut Route) {
    *route = Route::default();
    (route.mode, route.goal) = (Mode::Straight, cell_of(trip.to));
}

fn ask(trip: &Trip, route: &mut Route) {
    route.mode = if trip.is_shared { Mode::WantsField } else { Mode::WantsPath };
    (route.goal, route.level) = (cell_of(trip.to), 0);
}

/// Drops the corners that the body can see past, and asks again if it has none left or has lost them.
fn follow_path(around: &Surroundings, trip: &Trip, route: &mut Route) {
    let (old, size) = (*route, trip.size());
    let sees = |&corner: &_| trip.sees(around.terrain, centre(corner, size));
    let can_cut_to = |&last: &usize| {
        let way = old.corners()[..=last].iter().map(|&corner| centre(corner, size));
        let is_next = last == 1 && trip.from.distance_squared(centre(old.corners[0], size)) < 0.25;
        sees(&old.corners[last]) && (is_next || around.costs.is_short_cut(trip.from, way))
    };
    let passed = (1..old.corners().len()).take_while(can_cut_to).count();
    route.set_corners(old.corners().iter().skip(passed).copied());
    match route.corners() {
        [next, ..] if passed == 0 && !sees(next) => ask(trip, route),
        [last] if trip.from.distance_squared(centre(*last, size)) >= 0.25 => {}
        [last] if *last == route.end => finish(trip, route),
        [] | [_] => ask(trip, route),
        _ => {}
    }
}

/// Drops the corner that the body has come to or been carried past, and ends the detour if only the
/// last is left or a wall has come between.
fn follow_detour(around: &Surroundings, trip: &Trip, route: &mut Route, is_turn: bool) {
    let old = *route;
    let &[corner, next, ..] = old.corners() else { return start_anew(around, trip, route) };
    let [last, corner, next] = [old.end, corner, next].map(|node| centre(node, trip.size()));
    let is_past = (trip.from - corner).dot(corner - last) > 0.0;
    if trip.from.distance_squared(corner) < 0.1 || is_past && trip.sees(around.terrain, next) {
        route.end = old.corners[0];
        route.set_corners(old.corners()[1..].iter().copied());
        if route.corners().len() < 2 {
            start_anew(around, trip, route);
        }
    } else if is_turn && (is_past || !trip.sees(around.terrain, corner)) {
        start_anew(around, trip, route);
    }
}

/// The body is by the last node, but cannot walk straight to its goal, which must be too near a wall
/// or have moved. It settles for the node, or asks again.
fn finish(trip: &Trip, route: &mut Route) {
    if cell_of(trip.to) != route.goal {
        ask(trip, route);
    } else if trip.from.distance(centre(route.end, trip.size())) <= TOLERANCE {
        route.falls_short = true;
    }
}

/// Heads for the farthest of a few nodes along the field that the body can see.
fn follow_field(around: &Surroundings, trip: &Trip, route: &mut Route, notes: &mut Vec<Note>) {
    let (terrain, size) = (around.terrain, trip.size());
    let name = FieldName { goal: route.end, size, level: route.level };
    let Some((number, field)) = around.library.find(name) else {
        return route.mode = Mode::WantsField;
    };
    notes.push(Note::Used(number));
    let Some(field) = field else {
        // The field is being made. An old corner is better than none until it is passed.
        let old = route.corners().first().copied();
        return route
            .set_corners(old.filter(|&old| trip.from.distance_squared(centre(old, size)) >= 0.25));
    };
    let Some(trail) = field.trail::<TRAIL>(node_at(trip.from, size, terrain.walls())) else {
        // The way leaves this field, or no longer exists.
        return (route.mode, route.level) = (Mode::WantsField, route.level + 1);
    };
    let can_cut_to = |&steps: &usize| {
        let way = trail[1..=steps].iter().map(|&node| centre(node, size));
        trip.sees(terrain, centre(trail[steps], size)) && around.costs.is_short_cut(trip.from, way)
    };
    let seen = [TRAIL - 1, TRAIL / 2, 3, 2, 1].into_iter().find(can_cut_to);
    route.set_corners([trail[seen.unwrap_or(0)]]);
    if trail[0] == route.end {
        finish(trip, route);
    }
}
