//! Ways round bodies that make no way, in schedules other than the usual one.

use retick::prelude::*;
use retick_battle::crowd::Goal;
use retick_battle::math::Vec2;
use retick_battle::nav::{self, Route};

use super::yard::{Yard, at};

/// Where a walker is in each tick, on its way out of a pocket of guards that is 20 cells wide.
fn way_round_guards(edit: impl FnOnce(&mut Schedule)) -> Vec<Vec2> {
    let mut yard = Yard::open(64);
    edit(&mut yard.schedule);
    for step in 0..=20 {
        yard.add(at(30.0, 22.0 + step as f32), 0.5, Goal::Hold);
    }
    for (step, y) in (1..=6).flat_map(|step| [(step, 22.0), (step, 42.0)]) {
        yard.add(at(30.0 - step as f32, y), 0.5, Goal::Hold);
    }
    let (goal, mut way, mut took_detour) = (at(50.0, 32.0), Vec::new(), false);
    let walker = yard.send(at(20.0, 32.0), 0.4, goal);
    while yard.position(walker).distance(goal) > 0.5 {
        assert!(way.len() < 1000, "it has got to {:?}", way.last());
        yard.run(1);
        took_detour |= yard.world.get::<Route>(walker).unwrap().is_on_detour();
        way.push(yard.position(walker));
    }
    assert!(took_detour && way.iter().any(|place| (place.y - 32.0).abs() > 10.5));
    way
}

#[test]
fn a_detour_is_the_same_whether_or_not_the_index_was_surveyed() {
    let unsurveyed = way_round_guards(|schedule| schedule.disable("survey").unwrap());
    assert_eq!(unsurveyed, way_round_guards(|_| {}));
}

#[test]
fn a_body_takes_detours_when_navigation_runs_only_in_every_fourth_tick() {
    let seldom = way_round_guards(|schedule| {
        schedule.replace("navigation", nav::navigation.every(4)).unwrap();
    });
    assert!(seldom.len() < 2 * way_round_guards(|_| {}).len());
}
