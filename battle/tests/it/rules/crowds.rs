use std::ops::Range;

use retick_battle::crowd::Velocity;
use retick_battle::math;

use super::stage::*;

const SECOND: u64 = 60;
const ROWS: &str = "
    skills sword: aim=unit, range=0.8, cooldown=1, wind_up=0.3, total=0.5, effects=hit
    skills bow: aim=unit, range=7, cooldown=1.2, wind_up=0.3, total=0.5, effects=hit
    characters soldier: kind=monster, health=150, power=18, crit_chance=10%, speed=3, sight=8, attack=sword, targets=monster
    characters archer: kind=monster, health=100, power=1, speed=3, sight=9, attack=bow, targets=monster
    characters raider: kind=monster, health=150, power=18, speed=3, sight=8, home_radius=5, attack=sword, targets=monster
    characters rider: kind=monster, health=100, speed=6
    characters ox: kind=monster, health=100, speed=2
    skills club: aim=unit, range=0.8, cooldown=2, wind_up=0.3, total=2, effects=hit
    characters giant: kind=monster, health=150, power=18, speed=3, sight=8, attack=club, targets=monster
    characters snail: kind=monster, health=10, speed=0.1
    characters gate: kind=building, health=200, radius=1
    characters hut: kind=building, health=200, radius=1";

/// A stage that is described from west to east, and laid out in any of the four directions.
struct Turned {
    stage: Stage,
    way: Vec2,
}

impl Turned {
    fn every_way() -> [Self; 4] {
        [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|way| Self { stage: Stage::new(ROWS), way })
    }

    fn at(&self, x: f32, y: f32) -> Vec2 {
        (Vec2::new(x, y) - Vec2::splat(32.0)).rotate(self.way) + Vec2::splat(32.0)
    }

    /// Where a unit is, as the stage is described.
    fn place(&self, fight: &Fight, unit: Entity) -> Vec2 {
        (fight.at(unit) - Vec2::splat(32.0)).unrotate(self.way) + Vec2::splat(32.0)
    }

    /// A wall across the whole map, with gaps in it.
    fn river(&mut self, columns: Range<usize>, is_ford: impl Fn(usize) -> bool) {
        for (x, y) in columns.flat_map(|x| (0..64).map(move |y| (x, y))) {
            let at = self.at(x as f32 + 0.5, y as f32 + 0.5);
            if !is_ford(y) {
                self.stage.wall(at.x as usize, at.y as usize..at.y as usize + 1);
            }
        }
    }

    fn put(&mut self, character: &str, team: TeamId, [x, y]: [f32; 2]) -> &mut Spawn {
        let at = self.at(x, y);
        self.stage.put(character, team, at.x, at.y)
    }

    fn send(
        &mut self,
        (count, character): (u32, &str),
        team: TeamId,
        from: [f32; 2],
        to: [f32; 2],
    ) {
        let to = self.at(to[0], to[1]).to_array();
        let spawn = self.put(character, team, from);
        (spawn.count, spawn.march) = (count, Some(to));
    }
}

fn have_arrived(fight: &Fight, units: &[Entity]) -> bool {
    units.iter().all(|&unit| fight.view(unit).has_finished_order())
}

#[track_caller]
fn assert_come_to_rest(count: u32, to: Vec2, give: fn(Vec2) -> Order) {
    let mut stage = Stage::new(ROWS);
    stage.put("soldier", RED, 19.5, 19.5).count = count;
    let mut fight = stage.start();
    let units = fight.all("soldier");
    order(fight.world_mut(), &units, give(to)).unwrap();
    let clip = |fight: &Fight, unit| fight.world().get::<Animation>(unit).unwrap().clip;
    let (mut clips, mut changes) = (vec![Clip::Idle; units.len()], vec![0; units.len()]);
    let mut rested = 0;
    while rested < 5 * SECOND {
        assert!(fight.now() < 90 * SECOND, "{count} have not arrived at {to:?}");
        fight.run(1);
        rested += u64::from(have_arrived(&fight, &units));
        for ((&unit, old), changes) in units.iter().zip(&mut clips).zip(&mut changes) {
            *changes += u32::from(std::mem::replace(old, clip(&fight, unit)) != *old);
        }
    }
    assert!(changes.iter().all(|&changes| changes <= 2), "each starts once and stops once");
    for unit in units {
        assert!(fight.world().get::<Velocity>(unit).unwrap().0.length() < 0.001);
        assert!(fight.at(unit).distance(to) < 3.0 + 1.2 * (count as f32).sqrt());
    }
}

#[test]
fn a_group_comes_to_rest_with_no_flicker_in_the_open_in_a_corner_and_on_its_own_ground() {
    for (count, give) in [(30, Order::AttackMove as fn(_) -> _), (100, Order::Move)] {
        for to in [[44.5, 40.5], [63.0, 1.0], [20.0, 20.0]] {
            assert_come_to_rest(count, to.into(), give);
        }
    }
}

#[test]
#[ignore = "long: see docs/testing.md"]
fn a_thousand_come_to_rest() {
    for to in [[44.5, 44.5], [63.0, 1.0], [20.0, 20.0]] {
        assert_come_to_rest(1000, to.into(), Order::Move);
    }
}

#[test]
fn a_group_keeps_its_shape_and_the_pace_of_its_slowest_until_its_next_order() {
    let mut stage = Stage::new(ROWS);
    for rank in 0..10 {
        stage.put(["rider", "ox"][rank % 2], RED, 5.5, 20.5 + 1.5 * rank as f32);
    }
    let mut fight = stage.start();
    let units = [fight.all("rider"), fight.all("ox")].concat();
    let shape = |fight: &Fight| -> Vec<_> {
        units.iter().map(|&unit| fight.at(unit) - fight.at(units[0])).collect()
    };
    let before = shape(&fight);
    order(fight.world_mut(), &units, Order::Move(Vec2::new(55.5, 35.5))).unwrap();
    fight.until(30 * SECOND, |fight| {
        assert!(shape(fight).iter().zip(&before).all(|(now, then)| now.distance(*then) < 0.5));
        have_arrived(fight, &units)
    });
    order(fight.world_mut(), &units[..1], Order::Move(Vec2::new(25.5, 28.5))).unwrap();
    fight.until(6 * SECOND, |fight| have_arrived(fight, &units[..1]));
}

#[test]
fn a_unit_walks_round_a_line_of_allies_who_hold_in_at_most_twice_the_free_time() {
    // The widest line has gaps that a body can get its nose into, but not pass.
    let lines = [[0.0, 1.0], [0.5, 1.0], [1.2, 1.0], [0.5, 1.4]];
    for (mut turned, [aside, apart]) in
        lines.into_iter().flat_map(|line| Turned::every_way().map(|it| (it, line)))
    {
        turned.send((1, "soldier"), RED, [25.5, 30.5 + aside], [35.5, 30.5 + aside]);
        (-2..3).for_each(|n| _ = turned.put("ox", RED, [30.5, 30.5 + apart * n as f32]));
        let mut fight = turned.stage.start();
        let (walker, line) = (fight.the("soldier"), fight.all("ox"));
        order(fight.world_mut(), &line, Order::Hold).unwrap();
        fight.until(2 * 10 * SECOND / 3, |fight| {
            assert!(line.iter().all(|&ox| fight.at(ox).distance(fight.at(walker)) > 0.75));
            have_arrived(fight, &[walker])
        });
    }
}

/// Sends two allied groups at each other through a gap one cell wide.
fn cross(count: u32, wall: Range<usize>, seconds: u64) {
    for mut turned in Turned::every_way() {
        turned.stage.scenario.teams[0].allies = vec![BLUE];
        turned.river(wall.clone(), |y| y == 30);
        turned.send((count, "soldier"), RED, [12.5, 30.5], [50.5, 30.5]);
        turned.send((count, "soldier"), BLUE, [50.5, 30.5], [12.5, 30.5]);
        let mut fight = turned.stage.start();
        let units = fight.all("soldier");
        fight.until(seconds * SECOND, |fight| have_arrived(fight, &units));
        let (red, blue) = units.split_at(count as usize);
        assert!(red.iter().all(|&unit| turned.place(&fight, unit).x > 43.0));
        assert!(blue.iter().all(|&unit| turned.place(&fight, unit).x < 20.0));
    }
}

#[test]
fn two_allies_who_meet_in_a_corridor_both_pass() {
    cross(1, 27..37, 45);
}

#[test]
fn eighty_allies_pass_a_door_both_ways() {
    cross(40, 31..32, 90);
}

#[test]
fn two_crowds_that_cross_in_the_open_or_in_a_wide_gate_barely_touch() {
    for (gate, count) in [(0..64, 40), (27..34, 15)] {
        let [mut turned, ..] = Turned::every_way();
        turned.stage.scenario.teams[0].allies = vec![BLUE];
        turned.river(30..34, |y| gate.contains(&y));
        turned.send((count, "soldier"), RED, [20.5, 30.5], [44.5, 30.5]);
        turned.send((count, "soldier"), BLUE, [44.5, 30.5], [20.5, 30.5]);
        let mut fight = turned.stage.start();
        let units = fight.all("soldier");
        fight.until(60 * SECOND, |fight| {
            let places: Vec<_> = units.iter().map(|&unit| fight.at(unit)).collect();
            for (count, place) in places.iter().enumerate() {
                let gap = places[..count].iter().map(|it| place.distance(*it)).fold(1.0, math::min);
                assert!(gap > 0.96 * 0.8, "{gap} apart at {place:?} in tick {}", fight.now());
            }
            have_arrived(fight, &units)
        });
    }
}

#[test]
fn nobody_pushes_past_an_enemy_who_holds_a_corridor() {
    let [mut turned, ..] = Turned::every_way();
    turned.river(27..37, |y| y == 30);
    turned.send((5, "rider"), RED, [20.5, 30.5], [50.5, 30.5]);
    turned.put("archer", BLUE, [31.5, 30.5]);
    let mut fight = turned.stage.start();
    fight.run(20 * SECOND);
    assert!(fight.all("rider").iter().all(|&unit| fight.at(unit).x < 31.0));
}

#[test]
fn a_crowd_that_queues_at_a_ford_spreads_to_the_next() {
    for mut turned in Turned::every_way() {
        turned.river(30..34, |y| (30..32).contains(&y) || (40..44).contains(&y));
        turned.send((150, "soldier"), RED, [14.5, 30.5], [50.5, 30.5]);
        let mut fight = turned.stage.start();
        let units = fight.all("soldier");
        let mut went_round = vec![false; units.len()];
        while !have_arrived(&fight, &units) {
            assert!(fight.now() < 60 * SECOND);
            fight.run(5);
            for (&unit, went_round) in units.iter().zip(&mut went_round) {
                let at = turned.place(&fight, unit);
                *went_round |= (30.0..34.0).contains(&at.x) && at.y > 36.0;
            }
        }
        let count = went_round.iter().filter(|&&it| it).count();
        assert!((30..120).contains(&count), "{count} took the wider ford");
    }
}

#[test]
fn archers_who_shoot_from_a_ford_let_the_soldiers_through() {
    for mut turned in Turned::every_way() {
        turned.river(30..34, |y| (30..33).contains(&y));
        turned.send((20, "archer"), RED, [24.5, 31.5], [50.5, 31.5]);
        turned.send((20, "soldier"), RED, [14.5, 31.5], [50.5, 31.5]);
        turned.put("dummy", BLUE, [39.5, 31.5]);
        let mut fight = turned.stage.start();
        let soldiers = fight.all("soldier");
        // The archers alone would take a minute.
        fight.until(30 * SECOND, |fight| fight.all("dummy").is_empty());
        fight.until(20 * SECOND, |fight| {
            soldiers.iter().all(|&it| turned.place(fight, it).x > 34.0)
        });
    }
}

#[test]
fn an_attack_move_breaks_the_buildings_that_seal_its_goal_and_no_others() {
    for (mut turned, count) in Turned::every_way().into_iter().zip([1, 12, 3, 20]) {
        turned.river(30..34, |y| (55..57).contains(&y));
        turned.put("gate", BLUE, [31.0, 56.0]);
        turned.put("gate", BLUE, [33.0, 56.0]);
        turned.put("hut", BLUE, [25.0, 4.0]);
        turned.send((count, "raider"), RED, [14.5, 10.5], [50.5, 10.5]);
        let mut fight = turned.stage.start();
        let raiders = fight.all("raider");
        fight.until(90 * SECOND, |fight| have_arrived(fight, &raiders));
        assert!(raiders.iter().all(|&unit| turned.place(&fight, unit).x > 45.0));
        assert_eq!((fight.healths("gate"), fight.healths("hut")), (vec![], vec![200]));
    }
}

#[test]
fn a_plain_move_to_a_sealed_goal_breaks_nothing_and_comes_to_rest() {
    let [mut turned, ..] = Turned::every_way();
    turned.river(30..34, |y| (55..57).contains(&y));
    turned.put("gate", BLUE, [31.0, 56.0]);
    turned.put("raider", RED, [14.5, 10.5]).count = 30;
    let mut fight = turned.stage.start();
    let raiders = fight.all("raider");
    order(fight.world_mut(), &raiders, Order::Move(Vec2::new(50.5, 10.5))).unwrap();
    fight.until(20 * SECOND, |fight| have_arrived(fight, &raiders));
    assert_eq!(fight.healths("gate"), [200]);
}

fn mirror(turned: &mut Turned) {
    turned.send((20, "soldier"), RED, [18.0, 32.0], [46.0, 32.0]);
    turned.send((20, "soldier"), BLUE, [46.0, 32.0], [18.0, 32.0]);
}

#[test]
fn two_groups_that_march_on_each_other_have_the_same_shape_until_they_meet() {
    for mut turned in Turned::every_way() {
        mirror(&mut turned);
        let mut fight = turned.stage.start();
        let units = fight.all("soldier");
        for _ in 0..2 {
            for (&red, &blue) in units[..20].iter().zip(&units[20..]) {
                assert!((fight.at(red) + fight.at(blue)).distance(Vec2::splat(64.0)) < 0.01);
            }
            fight.run(2 * SECOND);
        }
    }
}

#[test]
fn a_flank_that_wins_turns_on_the_rest_of_the_column_and_on_nobody_else() {
    for (is_of_the_column, mut turned) in [true, false].into_iter().cycle().zip(Turned::every_way())
    {
        turned.send((1, "giant"), RED, [28.0, 26.0], [60.0, 26.0]);
        turned.send((1, "ox"), BLUE, [32.0, 26.0], [4.0, 32.0]);
        // It is beyond the giant's sight and within twice that. The ox's corpse is gone before the blow ends.
        let to = if is_of_the_column { [4.0, 32.0] } else { [4.0, 33.0] };
        turned.send((1, "snail"), BLUE, [30.0, 40.0], to);
        let mut fight = turned.stage.start();
        let [giant, ox, snail] = ["giant", "ox", "snail"].map(|name| fight.all(name)[0]);
        fight.until(3 * SECOND, |fight| !fight.casts(giant).is_empty());
        kill(fight.world_mut(), ox).unwrap();
        fight.until(40 * SECOND, |fight| have_arrived(fight, &[giant]));
        assert_eq!(fight.unit(snail).is_some_and(|it| it.is_alive()), !is_of_the_column);
    }
}

#[test]
fn a_march_goes_on_past_the_rest_of_a_column_that_is_across_water() {
    let mut stage = Stage::new(&format!("{ROWS}\nterrain w: stops=walkers"));
    stage.band(b'w', 26..36);
    stage.put("soldier", RED, 20.0, 4.0).march = Some([20.0, 60.0]);
    for x in [22.0, 36.5] {
        stage.put("ox", BLUE, x, 30.0).march = Some([23.0, 30.0]);
    }
    let mut fight = stage.start();
    let soldier = fight.the("soldier");
    fight.until(40 * SECOND, |fight| have_arrived(fight, &[soldier]));
    assert_eq!(fight.all("ox").len(), 1);
}

#[test]
fn a_swarm_of_small_bodies_does_not_press_into_a_large_one() {
    for (small, large) in [(0.2, 0.75), (0.2, 2.0), (0.4, 4.0)] {
        let mut stage = Stage::new(&format!(
            "characters rat: kind=monster, health=10, speed=3, radius={small}
            characters troll: kind=monster, health=10, speed=0, radius={large}"
        ));
        stage.put("troll", RED, 30.0, 24.0);
        let swarm = stage.put("rat", RED, 18.0, 24.0);
        (swarm.count, swarm.spacing, swarm.march) = (60, 2.25 * small, Some([31.0, 24.0]));
        let mut fight = stage.start();
        let (troll, rats) = (fight.the("troll"), fight.all("rat"));
        let mut nearest = f32::MAX;
        for _ in 0..15 * SECOND {
            fight.run(1);
            let distances = rats.iter().map(|&rat| fight.at(rat).distance(fight.at(troll)));
            nearest = distances.fold(nearest, math::min);
        }
        let share = nearest / (small + large);
        assert!((0.95..1.05).contains(&share), "{share} with radii {small} and {large}");
    }
}

#[test]
#[ignore = "long: see docs/testing.md"]
fn each_side_wins_half_of_a_thousand_mirror_matches_along_each_axis() {
    for mut turned in Turned::every_way().into_iter().take(2) {
        mirror(&mut turned);
        let mut wins = [0; 2];
        for seed in 0..1000 {
            turned.stage.scenario.seed = seed;
            let mut fight = turned.stage.start();
            let units = fight.all("soldier");
            let stands = |fight: &Fight| {
                let is_alive = |&unit: &Entity| fight.unit(unit).is_some_and(|it| it.is_alive());
                [&units[..20], &units[20..]].map(|side| side.iter().any(is_alive))
            };
            fight.until(300 * SECOND, |fight| stands(fight) != [true; 2]);
            wins.iter_mut().zip(stands(&fight)).for_each(|(wins, won)| *wins += u32::from(won));
        }
        assert!(
            wins.iter().all(|wins| (460..=540).contains(wins)),
            "{wins:?} along {:?}",
            turned.way
        );
    }
}
