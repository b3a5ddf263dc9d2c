//! Answers bodies' requests for a way, one at a time, as far as the budget goes.

use retick::prelude::*;

use super::budget::{Account, Budget};
use super::costs::Costs;
use super::fields::FieldName;
use super::flood::{MAX_LEVEL, reach};
use super::layer::{Layers, Node, centre, node_at, steps_between};
use super::ledger::{NavLedger, Pending};
use super::paths::{Paths, Question};
use super::route::{DRIFT, Mode, Route};
use super::steering::Trip;
use crate::map::Terrain;

/// The work charged for taking up any request.
const REQUEST_COST: u32 = 8;
/// A field reaches at least this far past the body that asks for it, to allow for detours.
const FIELD_MARGIN: i32 = 8;

pub(super) struct Planner<'a> {
    pub(super) terrain: &'a Terrain,
    pub(super) costs: Costs<'a>,
    pub(super) layers: &'a mut Layers,
    pub(super) paths: &'a mut Paths,
    pub(super) ledger: &'a mut NavLedger,
    pub(super) budget: Budget,
    pub(super) now: u64,
    pub(super) bodies: usize,
    /// The last unreachable goal, as (size, region, goal), and the node that stands in for it. The
    /// bodies of a crowd all ask the same. It lasts one tick, so it needs no place in the state.
    pub(super) stand_in: Option<((u8, u32, Node), Node)>,
}

impl Planner<'_> {
    /// A hash of all the walls and tolls.
    fn stamp(&self) -> u64 {
        self.terrain.stamp().wrapping_add(self.costs.stamp)
    }

    /// Gives a body its field or its path, or begins a search that ends in a later tick.
    pub(super) fn serve(&mut self, asker: Entity, trip: &Trip, route: &mut Route) {
        self.budget.spend(REQUEST_COST);
        let old_end = route.end;
        let Some(from) = self.choose_end(trip, route) else { return };
        if route.mode == Mode::WantsField {
            let needed = i32::from(steps_between(from, route.end)) + FIELD_MARGIN;
            let least = if route.end == old_end { route.level } else { 0 };
            let level = (least..=MAX_LEVEL).find(|&level| reach(level) >= needed);
            let name = level.map(|level| FieldName { goal: route.end, size: trip.size(), level });
            if let Some(level) =
                name.and_then(|name| self.ledger.enter(self.terrain, name, self.now, self.bodies))
            {
                (route.mode, route.level) = (Mode::Field, level);
                return self.watch(trip, route, 0);
            }
            (route.mode, route.level) = (Mode::WantsPath, 0);
        }
        let question = Question { from, to: route.end, size: trip.size(), stamp: self.stamp() };
        self.search(Pending { asker, question, account: Account::default() }, trip, route);
    }

    /// Goes on with a search from an earlier tick, if its body still waits for it.
    pub(super) fn resume(&mut self, mut pending: Pending, trip: &Trip, route: &mut Route) {
        let Question { to, size, stamp, .. } = pending.question;
        if route.mode != Mode::WantsPath || route.end != to || trip.size() != size {
            return;
        }
        if stamp != self.stamp() {
            let Some(from) = self.choose_end(trip, route) else { return };
            pending.question = Question { from, to: route.end, size, stamp: self.stamp() };
            pending.account.restart();
        }
        self.search(pending, trip, route);
    }

    /// Sets the route's end to the reachable node nearest to the goal, and returns the body's own
    /// node. There is none while the body is in a wall.
    fn choose_end(&mut self, trip: &Trip, route: &mut Route) -> Option<Node> {
        let (size, walls) = (trip.size(), self.terrain.walls());
        let layer = self.layers.get(self.terrain, size);
        let (from, goal) = (node_at(trip.from, size, walls), node_at(trip.to, size, walls));
        let region = layer.region(from)?;
        route.falls_short = layer.region(goal) != Some(region);
        route.end = match self.stand_in {
            _ if !route.falls_short => goal,
            Some((asked, end)) if asked == (size, region, goal) => end,
            _ => {
                let ((x, y), work) = layer.regions.nearest(region, goal[0].into(), goal[1].into());
                self.budget.spend(work);
                self.stand_in.insert(((size, region, goal), [x as u16, y as u16])).1
            }
        };
        Some(from)
    }

    fn search(&mut self, mut pending: Pending, trip: &Trip, route: &mut Route) {
        let (terrain, question) = (self.terrain, pending.question);
        let layer = self.layers.get(terrain, question.size);
        let Some(answer) = pending.account.pay(&mut self.budget, |limit| {
            self.paths
                .answer(terrain, (layer, &self.costs), question, limit)
                .map(|answer| (answer, answer.cost))
        }) else {
            // The body waits where the path begins, or it would have lost the path when it came.
            route.set_corners([question.from]);
            self.ledger.pending = Some(pending);
            return;
        };
        // The path begins at the centre of the body's node, which may see what the body does not.
        let is_in_sight = trip.sees(terrain, centre(answer.corners[0], question.size));
        let corners = answer.corners.into_iter().take(answer.count.into());
        route.set_corners((!is_in_sight).then_some(question.from).into_iter().chain(corners));
        (route.mode, route.level) = (Mode::Path, 0);
        self.watch(trip, route, answer.length);
        self.ledger.paths_found += 1;
    }

    /// Has the body watch all the walls that could change a way of this length. A shorter way stays
    /// within that length of the goal, but the way into a sealed place can open anywhere.
    fn watch(&self, trip: &Trip, route: &mut Route, length: u16) {
        let (walls, margin) = (self.terrain.walls(), DRIFT + u16::from(trip.size()));
        let is_sealed = route.falls_short
            && (walls.fits(trip.to, trip.radius)
                || steps_between(route.goal, route.end) > 2 * margin);
        route.watch(
            self.terrain,
            if is_sealed { u16::MAX } else { length.saturating_add(2 * margin) },
        );
    }
}
