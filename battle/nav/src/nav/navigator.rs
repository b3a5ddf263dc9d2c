//! Steering every body for one tick.

use std::cmp::Reverse;
use std::hint::select_unpredictable;

use retick::prelude::*;

use super::budget::Budget;
use super::detour::Detours;
use super::fields::Fields;
use super::jams::{Jammed, lot, relieve};
use super::layer::Layers;
use super::ledger::{Bindings, NavLedger};
use super::paths::Paths;
use super::planner::Planner;
use super::queues::{TOLL_PERIOD, tolls};
use super::route::{Mode, Route};
use super::steering::{Note, Surroundings, Trip, heading, jam, steer};
use crate::crowd::{Body, Goal, Heading, Motion, Position, SpatialIndex};
use crate::map::Terrain;
use crate::math::partition_rows;

/// The cache that steers bodies: all that navigation keeps outside the state.
#[derive(Debug, Default)]
pub struct Navigator {
    layers: Layers,
    paths: Paths,
    fields: Fields,
    bindings: Bindings,
    notes: Vec<Note>,
    askers: Vec<(Reverse<u8>, u32, Entity)>,
    jammed: Vec<Jammed>,
    detours: Detours,
    nearby: Vec<Entity>,
}

/// The bodies that a [`Navigator`] steers.
pub type Travellers<'w> = Query<
    'w,
    (
        Entity,
        &'static Position,
        &'static Body,
        &'static Motion,
        &'static mut Route,
        &'static mut Heading,
    ),
>;

impl Navigator {
    /// Turns each body's [`Goal`] into a [`Heading`].
    ///
    /// Bodies steer in parallel. Those that need a path or a field then get one, longest waiting first,
    /// until the tick's budget of work is spent.
    pub fn steer(
        &mut self,
        travellers: &mut Travellers,
        (terrain, index): (&Terrain, &SpatialIndex),
        ledger: &mut NavLedger,
        tick: Tick,
        time: &Time,
    ) {
        let Self { layers, paths, fields, bindings, notes, askers, jammed, detours, nearby } = self;
        let bodies = travellers.count() + travellers.left_out();
        let (now, ticks) = (tick.0, time.delta().as_f32());
        if ticks == 0.0 {
            return;
        }
        ledger.upkeep((terrain, layers, fields), bindings, now, Budget::for_fields(bodies));

        let costs = bindings.costs(terrain);
        let around = Surroundings {
            terrain,
            costs,
            library: ledger.library(bindings, fields),
            tick: now as u32,
            ticks,
        };
        notes.clear();
        travellers.par_slices_with(&mut *notes, |_, columns, notes| {
            let (entities, positions, bodies, motions, routes, headings) = columns;
            headings.fill(Heading::default());
            let [going] = partition_rows(entities.len(), |row| {
                let stays = matches!(motions[row].goal, Goal::Stand | Goal::Hold);
                routes[row].mode = select_unpredictable(stays, Mode::Idle, routes[row].mode);
                [!stays]
            });
            for row in going.iter() {
                let motion =
                    motions[row].paced(terrain.pace(bodies[row].flies(), positions[row].0));
                let traveller = (entities[row], positions[row].0, &bodies[row], &motion);
                headings[row].0 = steer(&around, traveller, &mut routes[row], notes);
            }
            if Jammed::are_served(around.tick) {
                let [held] = partition_rows(entities.len(), |row| [motions[row].is_held_up()]);
                for row in held.iter() {
                    let traveller = (entities[row], positions[row].0, &bodies[row], &motions[row]);
                    notes.extend(jam(traveller, around.tick));
                }
            }
        });

        jammed.clear();
        jammed.reserve(travellers.count());
        jammed.extend(notes.iter().filter_map(|note| match *note {
            Note::Jammed(body) => Some(body),
            _ => None,
        }));
        // Detours go by lot among all who are held up, and tolls count every queue. A partial world
        // knows too few of them.
        if travellers.left_out() == 0 {
            nearby.clear();
            nearby.reserve(bodies);
            relieve(jammed, (detours, nearby), travellers, &around, index);
            if now.is_multiple_of(TOLL_PERIOD) {
                ledger.set_tolls(|former| tolls(former, jammed, travellers, terrain.walls()));
            }
        }

        askers.clear();
        for &note in &*notes {
            match note {
                Note::Used(number) => ledger.touch(number, now),
                Note::Asks { asker, waited } => {
                    askers.push((Reverse(waited), lot(asker.index(), now as u32), asker))
                }
                Note::Jammed(_) => {}
            }
        }
        askers.sort_unstable();
        let pending = ledger.pending.take();
        let budget = Budget::for_paths(bodies);
        let mut planner =
            Planner { terrain, costs, layers, paths, ledger, budget, now, bodies, stand_in: None };
        let resumed = pending.map(|pending| (pending.asker, Some(pending)));
        for (asker, pending) in
            resumed.into_iter().chain(askers.iter().map(|&(.., asker)| (asker, None)))
        {
            if planner.budget.is_spent() {
                break;
            }
            let Some((_, position, body, motion, route, aim)) = travellers.get_mut(asker) else {
                continue;
            };
            let Some(trip) = Trip::of(position.0, body, motion) else { continue };
            match (pending, route.mode) {
                (Some(pending), _) => planner.resume(pending, &trip, route),
                (None, Mode::WantsPath | Mode::WantsField) => planner.serve(asker, &trip, route),
                (None, _) => continue,
            }
            if route.mode == Mode::Path {
                aim.0 =
                    heading(&trip, route, &motion.paced(terrain.pace(false, position.0)), ticks);
            }
        }
    }
}
