use retick::prelude::*;
use retick_battle::crowd::Goal;
use retick_battle::map::Map;
use retick_battle::math::Vec2;
use retick_battle::nav::PathFinder;

use super::yard::{Dice, SPEED, Yard, at, drawn};

/// A goal of each kind: by a path, and by a flow field.
fn both(to: Vec2) -> [Goal; 2] {
    [Goal::Point { to, within: 0.0 }, Goal::Crowd { to, within: 0.0 }]
}

fn ticks_for(cells: f32) -> u32 {
    (cells / SPEED) as u32
}

/// Walls across the map every 8 columns, open at the top and the bottom by turns.
fn serpentine(width: i32, height: i32) -> Map {
    drawn(width, height, |x, y| x % 8 == 7 && if x % 16 == 7 { y >= 3 } else { y < height - 3 })
}

#[test]
fn a_wide_unit_gets_through_a_gap_that_barely_fits_it() {
    for (radius, gap) in [(0.5, 1), (0.95, 2), (1.0, 2), (1.5, 3), (4.0, 8)] {
        for goal in both(at(33.3, 8.1)) {
            let mut yard = Yard::new(drawn(40, 40, |x, y| {
                (18..21).contains(&x) && !(22..22 + gap).contains(&y)
            }));
            let unit = yard.add(at(6.2, 7.7), radius, goal);
            yard.ticks_to_arrive(&[unit], ticks_for(56.0));
            assert!(yard.position(unit).distance(at(33.3, 8.1)) < 0.01);
        }
    }
}

#[test]
fn a_file_of_wide_units_all_get_through_a_gap_that_barely_fits_one() {
    let mut yard = Yard::new(drawn(50, 40, |x, y| x == 20 && !(19..21).contains(&y)));
    let goal = Goal::crowd(at(40.0, 20.0), 12, 1.0);
    let place = |n: u8| at(5.0 + f32::from(n % 3) * 3.0, 14.0 + f32::from(n / 3) * 3.0);
    let units: Vec<_> = (0..12).map(|n| yard.add(place(n), 1.0, goal)).collect();
    yard.ticks_to_arrive(&units, ticks_for(200.0));
}

#[test]
fn a_wide_unit_goes_round_a_gap_that_only_a_narrow_one_fits() {
    let map = || drawn(30, 30, |x, y| x == 15 && y != 5 && y < 25);
    let ticks = [0.5, 0.6].map(|radius| {
        let mut yard = Yard::new(map());
        let unit = yard.send(at(10.5, 5.5), radius, at(20.5, 5.5));
        yard.ticks_to_arrive(&[unit], ticks_for(46.0))
    });
    assert!(ticks[0] <= ticks_for(10.0) + 1 && ticks[1] > ticks_for(40.0), "{ticks:?}");
}

#[test]
fn a_walk_is_never_much_longer_than_the_shortest_path_on_the_grid() {
    let mut dice = Dice(6);
    let map = drawn(90, 90, |x, y| dice.below(12) == 0 || x % 15 == 0 && y % 20 > 3);
    let (mut finder, mut walks) = (PathFinder::new(map.walls(), 0.4), 0);
    for _ in 0..30 {
        let [start, goal] = [(); 2].map(|()| [dice.below(90), dice.below(90)]);
        let Some(length) = finder.search(start, goal) else { continue };
        let [from, to] = [start, goal].map(|[x, y]| at(x as f32 + 0.5, y as f32 + 0.5));
        for (goal, slack) in both(to).into_iter().zip([1.0, 1.05]) {
            let mut yard = Yard::new(map.clone());
            let unit = yard.add(from, 0.4, goal);
            yard.ticks_to_arrive(&[unit], ticks_for(length as f32 * slack) + 20);
            walks += 1;
        }
    }
    assert!(walks > 30);
}

#[test]
fn a_smoothed_path_beats_the_eight_directions_of_the_grid() {
    let mut yard = Yard::new(drawn(90, 30, |x, y| x == 45 && y < 20));
    let unit = yard.send(at(5.5, 2.5), 0.5, at(85.5, 2.5));
    // The grid's shortest path is 94.9 cells long, and two straight lines are 87.7.
    yard.ticks_to_arrive(&[unit], ticks_for(89.0));
}

#[test]
fn a_way_that_leaves_the_first_field_or_outlasts_the_remembered_corners_still_arrives() {
    for goal in both(at(44.0, 100.0)) {
        let mut yard = Yard::new(serpentine(48, 200));
        let unit = yard.add(at(3.0, 100.0), 0.4, goal);
        yard.ticks_to_arrive(&[unit], ticks_for(1050.0));
    }
}

#[test]
fn an_unreachable_goal_leads_to_the_nearest_reachable_point() {
    let ring = |x: i32, y: i32| (x - 20).abs().max((y - 20).abs()) == 5;
    for (to, nearest) in [(at(23.5, 20.5), at(26.5, 20.5)), (at(70.0, 9.5), at(39.5, 9.5))] {
        for goal in both(to) {
            let mut yard = Yard::new(drawn(40, 40, ring));
            let unit = yard.add(at(3.0, 20.0), 0.5, goal);
            yard.ticks_to_arrive(&[unit], ticks_for(42.0));
            let found = yard.ledger().paths_found();
            yard.run(100);
            assert!(yard.position(unit).distance(nearest) < 0.02, "{:?}", yard.position(unit));
            assert_eq!(yard.ledger().paths_found(), found, "it keeps searching");
        }
    }
}

#[test]
fn a_unit_turns_back_when_a_building_closes_its_way() {
    for goal in both(at(35.0, 20.0)) {
        let mut yard = Yard::new(drawn(40, 60, |x, y| x == 20 && !(8..10).contains(&y) && y < 55));
        let unit = yard.add(at(3.0, 20.0), 0.4, goal);
        yard.run(30);
        assert!(yard.position(unit).y < 19.0);
        yard.build(20, 8, 1, 2);
        yard.run(100);
        assert!(yard.position(unit).y > 20.0);
        yard.ticks_to_arrive(&[unit], ticks_for(80.0));
    }
}

#[test]
fn a_unit_takes_the_short_cut_that_a_fallen_building_opens() {
    for goal in both(at(35.0, 20.0)) {
        let mut yard = Yard::new(drawn(40, 50, |x, y| x == 20 && !(14..16).contains(&y) && y < 47));
        let (gate, unit) = (yard.build(20, 14, 1, 2), yard.add(at(3.0, 20.0), 0.4, goal));
        yard.run(20);
        assert!(yard.position(unit).y > 21.0);
        yard.world.despawn(gate).unwrap();
        yard.ticks_to_arrive(&[unit], ticks_for(44.0));
    }
}

#[test]
fn a_stranded_unit_goes_on_when_a_distant_gate_falls() {
    for goal in both(at(21.5, 5.5)) {
        let mut yard = Yard::new(drawn(40, 100, |x, y| x == 20 && y < 98));
        let (gate, unit) = (yard.build(20, 98, 1, 2), yard.add(at(10.0, 5.0), 0.4, goal));
        yard.ticks_to_arrive(&[unit], ticks_for(12.0));
        yard.world.despawn(gate).unwrap();
        yard.run(ticks_for(200.0));
        assert!(yard.position(unit).distance(at(21.5, 5.5)) < 0.01);
    }
}

#[test]
fn a_distant_building_costs_no_new_path_or_field() {
    let mut yard = Yard::new(drawn(300, 40, |x, y| x == 20 && y > 5));
    for goal in both(at(30.0, 30.0)) {
        yard.add(at(10.0, 30.0), 0.4, goal);
    }
    yard.run(60);
    let done = |yard: &Yard| (yard.ledger().paths_found(), yard.ledger().fields_built());
    let before = done(&yard);
    yard.build(250, 10, 3, 3);
    yard.run(60);
    assert_eq!(done(&yard), before);
    yard.build(35, 10, 3, 3);
    yard.run(40);
    assert_eq!(done(&yard), (before.0 + 1, before.1 + 1));
}

#[test]
fn a_chaser_follows_its_quarry_round_a_wall() {
    let mut yard = Yard::new(drawn(60, 60, |x, y| x == 20 && y < 40));
    let quarry = yard.send(at(25.0, 30.0), 0.4, at(50.0, 5.0));
    yard.motion(quarry).speed = SPEED / 2.0;
    let chaser = yard.add(at(15.0, 30.0), 0.4, Goal::Stand);
    for _ in 0..ticks_for(62.0) {
        yard.motion(chaser).goal = Goal::Point { to: yard.position(quarry), within: 1.0 };
        yard.run(1);
    }
    assert!(yard.closest(&[quarry, chaser]) < 1.2);
    assert!(yard.ledger().paths_found() < 12);
}

fn army(yard: &mut Yard, count: u32, goal: Goal) -> Vec<Entity> {
    let place = |n: u32| at(2.0 + (n % 40) as f32, 2.0 + (n / 40) as f32);
    (0..count).map(|n| yard.add(place(n), 0.35, goal)).collect()
}

#[test]
fn two_thousand_units_under_one_order_share_a_field_and_gather_at_the_goal() {
    let mut yard = Yard::new(drawn(150, 80, |x, y| (55..58).contains(&x) && y < 55));
    let units = army(&mut yard, 2000, Goal::crowd(at(115.0, 35.0), 2000, 0.35));
    yard.run(ticks_for(260.0));
    let farthest =
        units.iter().map(|&unit| yard.position(unit).distance(at(115.0, 35.0)) as u32).max();
    assert!(farthest <= Some(24), "{farthest:?}");
    assert!(yard.closest(&units) > 0.5, "{}", yard.closest(&units));
    assert_eq!(yard.ledger().paths_found(), 0);
    assert!(yard.ledger().fields_built() <= 3, "{}", yard.ledger().fields_built());
}

#[test]
fn a_long_queue_at_a_door_sends_those_behind_to_a_gate_beyond_any_detour() {
    let is_wall = |x, y| (55..58).contains(&x) && y != 10 && !(62..70).contains(&y);
    let mut yard = Yard::new(drawn(110, 80, is_wall));
    let units = army(&mut yard, 600, Goal::crowd(at(95.0, 10.0), 600, 0.35));
    let mut went_round = vec![false; units.len()];
    for _ in 0..ticks_for(200.0) / 8 {
        yard.run(8);
        for (&unit, went_round) in units.iter().zip(&mut went_round) {
            let at = yard.position(unit);
            *went_round |= at.x > 56.0 && at.y > 60.0;
        }
    }
    let count = went_round.iter().filter(|&&it| it).count();
    assert!(count > 200, "{count} took the gate");
}

#[test]
fn the_budget_spreads_many_searches_over_ticks_and_serves_everyone() {
    let mut yard = Yard::new(drawn(200, 60, |x, y| x > 50 && x % 8 == 0 && (y + x * 3) % 20 > 2));
    for unit in army(&mut yard, 400, Goal::Point { to: at(195.0, 30.0), within: 0.0 }) {
        yard.motion(unit).speed = 0.0;
    }
    yard.run(1);
    assert!((1..100).contains(&yard.ledger().paths_found()));
    yard.run(200);
    assert_eq!(yard.ledger().paths_found(), 400);
}

#[test]
fn an_answer_that_takes_many_ticks_comes_even_if_the_walls_change_in_each() {
    for goal in both(at(508.5, 250.5)) {
        let is_wall = |x, y| x == 500 && y > 3 || x % 5 + (x + y) % 7 == 0;
        let mut yard = Yard::new(drawn(512, 512, is_wall));
        yard.add(at(3.5, 250.5), 0.4, goal);
        let done = |yard: &Yard| yard.ledger().paths_found() + yard.ledger().fields_built();
        yard.run(2);
        assert_eq!(done(&yard), 0);
        for tick in 0..10 {
            yard.build(400, 10 + tick, 1, 1);
            yard.run(1);
        }
        assert!(done(&yard) > 0);
    }
}
