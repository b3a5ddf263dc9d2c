use std::f32::consts::TAU;

use retick::prelude::*;
use retick_battle::crowd::{
    Agent, Body, Goal, Heading, Horizons, Position, VectorWidth, Velocity, avoid_given_neighbours,
};
use retick_battle::math::Vec2;
use retick_battle::nav;

use super::yard::{Dice, SPEED, Yard, at, drawn};

#[test]
fn two_units_swap_places_along_one_axis_without_touching() {
    for axis in [Vec2::X, Vec2::Y] {
        let mut yard = Yard::open(20);
        let (a, b) = (at(10.0, 10.0) - axis * 5.0, at(10.0, 10.0) + axis * 5.0);
        let units = [yard.send(a, 0.5, b), yard.send(b, 0.5, a)];
        for _ in 0..100 {
            yard.run(1);
            assert!(yard.closest(&units) > 0.99);
        }
        assert!(
            yard.position(units[0]).distance(b) < 0.01
                && yard.position(units[1]).distance(a) < 0.01
        );
    }
}

#[test]
fn two_hundred_and_fifty_units_cross_a_circle_and_all_arrive() {
    let (mut yard, centre) = (Yard::open(100), at(50.0, 50.0));
    let spokes = (0..250).map(|n| Vec2::from_angle(n as f32 * TAU / 250.0) * 45.0);
    let units: Vec<_> =
        spokes.map(|spoke| yard.send(centre + spoke, 0.4, centre - spoke)).collect();
    // Alone, each would take 720 ticks.
    yard.ticks_to_arrive(&units, 2000);
}

#[test]
fn fifty_units_spawned_on_one_point_part_repeatably_with_no_nan() {
    let part = || {
        let mut yard = Yard::open(30);
        let units: Vec<_> = (0..50).map(|_| yard.add(at(15.0, 15.0), 0.4, Goal::Stand)).collect();
        yard.run(240);
        assert!(yard.closest(&units) > 0.78, "{}", yard.closest(&units));
        assert!(yard.world.find_nan().is_none());
        yard.world.checksum()
    };
    assert_eq!(part(), part());
}

#[test]
fn two_hundred_units_pressed_and_knocked_against_a_diagonal_wall_stay_on_their_side() {
    let (mut yard, mut dice) = (Yard::new(drawn(40, 40, |x, y| x == y)), Dice(5));
    let into_wall = at(1.0, -1.0).normalize_or_zero();
    let place = |n: u32| at(2.0 + (n % 14) as f32, 20.0 + (n / 14) as f32);
    let radius = |n: u32| [0.05, 0.3, 0.45][n as usize % 3];
    let units: Vec<_> =
        (0..200).map(|n| yard.add(place(n), radius(n), Goal::Direction(into_wall))).collect();
    for _ in 0..400 {
        for _ in 0..10 {
            let (unit, aim) = (units[dice.below(200) as usize], into_wall + dice.point(-0.3, 0.3));
            yard.motion(unit).shove(aim, dice.between(1.0, 20.0), dice.between(0.2, 8.0));
        }
        yard.run(1);
        assert!(units.iter().map(|&unit| yard.position(unit)).all(|at| at.y as u32 > at.x as u32));
    }
    let pressed = units.iter().map(|&unit| yard.position(unit)).filter(|at| at.y < at.x + 3.0);
    assert!(pressed.count() > 50);
}

#[test]
fn a_shove_covers_its_distance_at_its_speed_and_a_second_starts_anew() {
    let mut yard = Yard::open(30);
    let unit = yard.add(at(5.0, 5.0), 0.5, Goal::Direction(Vec2::Y));
    yard.motion(unit).shove(Vec2::X, 5.0, 0.5);
    yard.run(4);
    assert_eq!(yard.position(unit), at(7.0, 5.0));
    yard.motion(unit).shove(Vec2::X, 1.25, 0.5);
    yard.run(2);
    assert!(yard.motion(unit).is_shoved());
    yard.run(1);
    assert!(!yard.motion(unit).is_shoved());
    assert_eq!(yard.position(unit), at(8.25, 5.0));
}

#[test]
fn a_holding_or_rooted_unit_is_walked_around_and_never_moved() {
    for is_rooted in [false, true] {
        let mut yard = Yard::open(20);
        let post = yard.add(
            at(10.0, 10.0),
            0.5,
            if is_rooted { Goal::Direction(Vec2::Y) } else { Goal::Hold },
        );
        yard.motion(post).rooted = is_rooted;
        let walker = yard.send(at(5.0, 10.0), 0.5, at(15.0, 10.0));
        for _ in 0..110 {
            yard.run(1);
            assert!(yard.closest(&[post, walker]) > 0.99);
        }
        assert!(yard.arrived(walker));
        assert_eq!(yard.position(post), at(10.0, 10.0));
    }
}

#[test]
fn small_and_large_units_keep_their_whole_radii_apart() {
    for (first, second) in [(0.3, 3.0), (3.0, 0.3), (4.0, 4.0)] {
        let mut yard = Yard::open(50);
        let post = yard.add(at(25.0, 25.0), first, Goal::Hold);
        let walker = yard.send(at(25.0, 8.0), second, at(25.0, 42.0));
        for _ in 0..600 {
            yard.run(1);
            let gap = yard.closest(&[post, walker]) - first - second;
            assert!(gap > -0.01, "{first} and {second}: {gap} at {:?}", yard.position(walker));
        }
        assert!(yard.arrived(walker));
    }
}

#[test]
fn units_pass_through_another_crowd_and_through_the_absent() {
    let mut yard = Yard::open(20);
    let [stranger, ghost] = [8.0, 12.0].map(|x| yard.add(at(x, 10.0), 0.5, Goal::Hold));
    yard.world.get_mut::<Body>(stranger).unwrap().crowd = 1;
    yard.world.get_mut::<Body>(ghost).unwrap().present = false;
    yard.motion(ghost).goal = Goal::Direction(Vec2::Y);
    let walker = yard.add(at(5.0, 10.0), 0.5, Goal::Direction(Vec2::X));
    yard.run(80);
    assert_eq!([walker, ghost].map(|unit| yard.position(unit)), [at(15.0, 10.0), at(12.0, 10.0)]);
}

#[test]
fn the_time_scale_sets_how_far_walks_and_shoves_go_in_a_tick() {
    for scale in [0.0, 0.5, 4.0] {
        let mut yard = Yard::open(40);
        yard.world.resource_mut::<Time>().unwrap().set_scale(scale).unwrap();
        yard.run(1);
        let walker = yard.send(at(5.0, 5.0), 0.5, at(35.0, 5.0));
        let shoved = yard.add(at(5.0, 20.0), 0.5, Goal::Stand);
        yard.motion(shoved).shove(Vec2::X, 30.0, 0.5);
        yard.run(8);
        assert!((yard.position(walker).x - (5.0 + 8.0 * SPEED * scale)).abs() < 1e-4);
        assert!((yard.position(shoved).x - (5.0 + 4.0 * scale)).abs() < 1e-4);
    }
}

#[test]
fn a_unit_under_a_new_building_is_put_outside_its_nearest_side() {
    let mut yard = Yard::open(20);
    let unit = yard.add(at(8.5, 10.0), 0.5, Goal::Hold);
    yard.build(8, 6, 6, 8);
    yard.run(1);
    assert!(yard.position(unit).distance(at(7.5, 10.0)) < 0.02);
}

#[test]
fn numbers_that_are_not_finite_do_not_spread_to_positions() {
    let mut yard = Yard::open(20);
    for bad in [f32::NAN, f32::INFINITY, f32::MIN] {
        let point = Vec2::splat(bad);
        for goal in [
            Goal::Direction(point),
            Goal::Point { to: point, within: bad },
            Goal::crowd(point, 9, bad),
        ] {
            yard.add(at(10.0, 10.0), 0.4, goal);
        }
        let unit = yard.add(point, 0.4, Goal::Direction(Vec2::X));
        yard.motion(unit).speed = bad;
        yard.motion(unit).shove(point, bad, bad);
    }
    yard.run(40);
    for (position, velocity, heading) in &yard.world.query::<(&Position, &Velocity, &Heading)>() {
        assert!(position.0.is_finite() && velocity.0.is_finite() && heading.0.is_finite());
    }
}

/// The velocity of a body at the origin among fixed ones of the same radius, 0.5.
fn among(others: &[Vec2], heading: Vec2) -> Vec2 {
    let mut agents = vec![Agent::new(Vec2::ZERO, Vec2::ZERO, 0.5, 1.0, heading)];
    agents.extend(others.iter().map(|&at| Agent::new(at, Vec2::ZERO, 0.5, 0.0, Vec2::ZERO)));
    let list = [1, 2, 3, 4, 5, 6].map(|n| if n <= others.len() { n as u32 } else { 0 });
    let (horizons, mut velocity) = (
        Horizons {
            collision: 4.0,
            step: 1.0,
            overlap: 2.0,
            swerve: 0.0,
            insistence: 0.0,
            push: 0.0,
            squeeze: 0.0,
            give: 1.0,
        },
        [Vec2::ZERO],
    );
    avoid_given_neighbours(VectorWidth::default(), &agents, &[list], horizons, &mut velocity);
    velocity[0]
}

#[test]
fn a_body_slows_so_as_to_reach_an_obstacle_no_sooner_than_the_horizon() {
    assert!(among(&[at(2.0, 0.0)], at(0.8, 0.5)).distance(at(0.25, 0.5)) < 1e-6);
}

#[test]
fn a_body_with_no_safe_velocity_shares_the_overlap_evenly() {
    // Parting asks for at least 0.2 to the right and 0.1 to the left, and likewise 0.1 down and 0.2 up.
    let velocity = among(&[at(-0.6, 0.0), at(0.8, 0.0), at(0.0, -0.8), at(0.0, 0.6)], Vec2::X);
    assert!(velocity.distance(at(0.05, -0.05)) < 1e-5, "{velocity:?}");
}

#[test]
fn bodies_that_come_go_or_change_rows_after_the_survey_still_move_and_avoid() {
    let ending = |is_disturbed: bool| {
        let mut yard = Yard::open(40);
        let leaver = yard.add(at(5.0, 35.0), 0.5, Goal::Stand);
        let pair =
            [(10.0, 30.0), (30.0, 10.0)].map(|(a, b)| yard.send(at(a, 20.0), 0.5, at(b, 20.0)));
        let disturb = move |world: &mut World| {
            let tick = world.tick().0 as u32;
            world.sort_rows::<(Entity, &Body)>(|(entity, _)| (entity.index() + tick) % 3);
            if tick == 5 {
                world.despawn(leaver).unwrap();
            }
            if tick == 9 {
                let (position, velocity, _, body, motion, route) =
                    nav::body(at(5.0, 5.0), Body::new(0.5, 0, 0), SPEED);
                world.spawn((position, velocity, Heading(at(SPEED, 0.0)), body, motion, route));
            }
        };
        if is_disturbed {
            yard.schedule.add_before("separation", "disturb", disturb).unwrap();
        }
        yard.run(200);
        let has_stepped = |position: &Position| position.0 == at(5.0 + SPEED, 5.0);
        assert_eq!(yard.world.query::<&Position>().iter().any(has_stepped), is_disturbed);
        assert!(pair.iter().all(|&unit| yard.arrived(unit)));
        pair.map(|unit| yard.position(unit))
    };
    assert_eq!(ending(true), ending(false));
}
