//! Steering a block of bodies together.

use std::hint::select_unpredictable;

use retick::prelude::*;

use super::jams::Jammed;
use super::layer::steps_between;
use super::route::{DRIFT, Mode, Route, cell_of};
use super::steering::{Note, Surroundings, Trip, fly, steer_round_walls, toward};
use crate::crowd::{Body, Goal, Heading, Instructions, Motion, Position};
use crate::math::{BLOCK, partition_rows};

/// The ticks between a body's looks at the walls, and between those of one that is held up.
const TURN: u32 = 32;
const HASTY_TURN: u32 = 4;

/// The columns of a block of travellers.
type Block<'a> =
    (&'a [Entity], &'a [Position], &'a [Body], &'a [Motion], &'a mut [Route], &'a mut [Heading]);

/// Brings the routes and the headings of a block up to date, and lists those that are called.
#[inline]
pub(super) fn steer(
    around: &Surroundings,
    instructions: Instructions,
    (entities, positions, bodies, motions, routes, headings): Block,
    (notes, near, far): (&mut Vec<Note>, &mut Vec<Jammed>, &mut Vec<Jammed>),
) {
    let len = entities.len().min(BLOCK);
    let (positions, bodies, motions) = (&positions[..len], &bodies[..len], &motions[..len]);
    let (routes, headings) = (&mut routes[..len], &mut headings[..len]);
    headings.fill(Heading::default());
    let [going] = partition_rows(len, |row| {
        let stays = matches!(motions[row].goal, Goal::Stand | Goal::Hold);
        routes[row].mode = select_unpredictable(stays, Mode::Idle, routes[row].mode);
        [!stays]
    });
    let (mut lefts, mut counts) = ([0.0; BLOCK], [0; BLOCK]);
    for row in going.iter() {
        let (at, body, motion, route) =
            (positions[row].0, &bodies[row], &motions[row], &mut routes[row]);
        let pace = around.terrain.pace(body.flies(), at);
        let Some(trip) = Trip::of(at, body, motion) else {
            route.mode = Mode::Idle;
            if let Goal::Direction(way) = motion.goal
                && body.present
            {
                headings[row].0 = way.normalize_or_zero() * motion.top_speed(pace);
            }
            continue;
        };
        (lefts[row], counts[row]) = (trip.left(), motion.held_up);
        let (goal, is_near, speed) =
            (cell_of(trip.to), trip.is_near(trip.to), motion.walking_speed(pace));
        let period = if motion.bumped { HASTY_TURN } else { TURN };
        let turn = around.tick.wrapping_add(entities[row].index());
        let is_turn = turn & (period - 1) == 0;
        // Most bodies are at their goal or on a straight way to it. Which of the two is hard to predict,
        // so one branch serves both.
        let is_straight = matches!(route.mode, Mode::Arrived | Mode::Straight);
        if is_near | is_straight & !is_turn & (steps_between(route.goal, goal) <= DRIFT) {
            (route.mode, route.goal) = (if is_near { Mode::Arrived } else { Mode::Straight }, goal);
            headings[row].0 = toward(trip.from, trip.to, trip.within, speed, around.ticks)
                * f32::from(u8::from(!is_near));
        } else if body.flies() {
            // These calls get copies, so that the trip itself stays in registers.
            headings[row].0 = fly(around, &{ trip }, speed, route);
        } else {
            let turns = (is_turn, turn.is_multiple_of(HASTY_TURN));
            headings[row].0 =
                steer_round_walls(around, (entities[row], &{ trip }, speed), route, turns, notes);
        }
    }
    for (call, jammed) in around.calls.into_iter().flatten().zip([near, far]) {
        call.list(instructions, (entities, positions, bodies), (&lefts, &counts), jammed);
    }
}
