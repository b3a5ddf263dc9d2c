//! Steering every body for one tick.

use std::cmp::Reverse;

use retick::prelude::*;

use super::block::steer;
use super::budget::Budget;
use super::fields::Fields;
use super::jams::{Call, Jammed, lot};
use super::layer::Layers;
use super::ledger::{Bindings, NavLedger};
use super::paths::Paths;
use super::planner::Planner;
use super::queues::tolls;
use super::relief::Relief;
use super::route::{Mode, Route};
use super::steering::{Note, Surroundings, Trip, heading};
use crate::crowd::{Body, Heading, Motion, Position, SpatialIndex};
use crate::map::Terrain;

/// The cache that steers bodies: all that navigation keeps outside the state.
#[derive(Debug, Default)]
pub struct Navigator {
    layers: Layers,
    paths: Paths,
    fields: Fields,
    bindings: Bindings,
    notes: Vec<Note>,
    askers: Vec<(Reverse<u8>, u32, Entity)>,
    /// Those that the near and the far call have listed.
    jammed: [Vec<Jammed>; 2],
    relief: Relief,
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
    /// Turns each body's [`Goal`](crate::crowd::Goal) into a [`Heading`].
    ///
    /// Bodies steer in parallel. Those that need a path or a field then get one, longest waiting first,
    /// until the tick's budget of work is spent.
    pub fn steer(
        &mut self,
        travellers: &mut Travellers,
        (terrain, index): (&Terrain, &SpatialIndex),
        ledger: &mut NavLedger,
        (tick, random, time): (Tick, Random, &Time),
        workers: Workers,
    ) {
        let Self { layers, paths, fields, bindings, notes, askers, jammed, relief } = self;
        let bodies = travellers.count() + travellers.left_out();
        let (now, ticks) = (tick.0, time.delta().as_f32());
        if ticks == 0.0 {
            return;
        }
        ledger.upkeep((terrain, layers, fields), bindings, now, Budget::for_fields(bodies));

        // Detours go by lot among all who are held up, and tolls count every queue. A partial world
        // knows too few of them.
        let calls = Call::of(now, random).filter(|_| travellers.left_out() == 0);
        let costs = bindings.costs(terrain);
        let around = Surroundings {
            terrain,
            costs,
            library: ledger.library(bindings, fields),
            tick: now as u32,
            calls,
            ticks,
        };
        notes.clear();
        for listed in &mut *jammed {
            listed.clear();
            listed.reserve(travellers.count());
        }
        let [near, far] = jammed;
        travellers.par_slices_with((&mut *notes, near, far), |_, block, sinks| {
            steer(&around, index.instructions, block, sinks);
        });
        if let Some(calls) = calls {
            relief.relieve((calls, jammed), travellers, (&around, index), workers);
            if calls[1].is_for_all {
                ledger.set_tolls(|former| tolls(former, &jammed[1], travellers, terrain.walls()));
            }
        }

        askers.clear();
        for &note in &*notes {
            match note {
                Note::Used(number) => ledger.touch(number, now),
                Note::Asks { asker, waited } => {
                    askers.push((Reverse(waited), lot(asker.index(), now as u32), asker))
                }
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
                aim.0 = heading(
                    &trip,
                    route,
                    motion.walking_speed(terrain.pace(false, position.0)),
                    ticks,
                );
            }
        }
    }
}
