use super::stage::*;

/// A gunner at (5.5, 5.5), whose attack fires a bullet with these columns, and blue `pin`s.
fn range(bullet: &str, pins: &[(f32, f32)]) -> Stage {
    let mut stage = Stage::new(&format!(
        "effects slug: type=bullet, effects=hit, {bullet}
        skills fire: aim=direction, range=30, effects=slug
        characters gunner: kind=hero, health=9, attack=fire
        characters pin: kind=monster, health=100, radius=0.1
        characters hut: kind=building, health=100, radius=1.5"
    ));
    stage.seat("gunner", 5.5, 5.5);
    pins.iter().for_each(|&(x, y)| _ = stage.put("pin", BLUE, x, y));
    stage
}

fn fire(stage: &Stage, steps: u64) -> Fight {
    let mut fight = stage.start();
    assert_eq!(fight.send(Command::Attack(Target::Ahead)), None);
    fight.run(steps);
    fight
}

fn in_flight(fight: &Fight) -> usize {
    fight.world().query::<&Bullet>().count()
}

#[test]
fn a_bullet_at_five_cells_a_tick_hits_the_first_small_unit_on_its_way() {
    let fight = fire(&range("speed=300, distance=40", &[(19.0, 5.5), (17.0, 5.5), (12.0, 6.0)]), 9);
    assert_eq!(fight.healths("pin"), [100, 90, 100]);
    // It passes x = 17 in its third step, and a hit lands at the start of the next.
    assert_eq!((fight.hits(fight.all("pin")[1]), in_flight(&fight)), (vec![(4, 10)], 0));
}

#[test]
fn a_bullet_at_five_cells_a_tick_stops_at_a_wall_one_cell_thick() {
    for (x, health) in [(18.5, 100), (16.5, 90)] {
        let mut stage = range("speed=300, distance=40", &[(x, 5.5)]);
        stage.wall(17, 0..64);
        let fight = fire(&stage, 4);
        assert_eq!((fight.healths("pin"), in_flight(&fight)), (vec![health], 0));
    }
}

#[test]
fn a_bullet_flies_past_allies_and_is_spent_at_its_range() {
    let mut stage = range("speed=6, distance=4", &[(9.8, 5.5)]);
    stage.put("dummy", RED, 7.5, 5.5);
    let mut fight = fire(&stage, 38);
    assert_eq!(in_flight(&fight), 1);
    fight.run(3);
    assert_eq!((in_flight(&fight), fight.statistics().hits), (0, 0));
}

#[test]
fn a_piercing_bullet_hits_each_unit_once_however_fast_it_is() {
    for speed in [3, 600] {
        let pins = [(10.0, 5.5), (7.0, 5.5), (9.0, 5.5), (8.0, 5.5)];
        let fight = fire(&range(&format!("speed={speed}, distance=9, pierce=2"), &pins), 200);
        assert_eq!(fight.healths("pin"), [100, 90, 90, 90]);
    }
}

#[test]
fn an_exploding_bullet_hits_all_in_its_blast_once() {
    let pins = [(10.2, 5.5), (10.0, 7.5), (10.0, 3.2)];
    let fight = fire(&range("speed=60, distance=9, blast=2", &pins), 9);
    assert_eq!(fight.healths("pin"), [90, 90, 100], "the blast is at (10, 5.5)");
    assert_eq!(fight.steps(|it| matches!(it, Happened::Exploded { .. })), [5]);
}

#[test]
fn only_a_homing_bullet_follows_a_unit_that_moves() {
    for (homing, health) in [("yes", 90), ("no", 100)] {
        let mut fight =
            range(&format!("speed=12, distance=30, homing={homing}"), &[(15.5, 5.5)]).start();
        let pin = fight.the("pin");
        fight.send(Command::Attack(Target::Unit(pin)));
        fight.teleport(pin, 15.5, 15.5);
        fight.run(160);
        assert_eq!(fight.health(pin), health);
    }
}

#[test]
fn a_building_takes_the_bullet_and_shelters_what_is_behind_it() {
    let mut stage = range("speed=300, distance=40, pierce=3", &[(20.0, 5.5)]);
    stage.put("hut", BLUE, 12.5, 6.5);
    let fight = fire(&stage, 9);
    assert_eq!((fight.healths("hut"), fight.healths("pin")), (vec![90], vec![100]));
}

#[test]
fn a_bullet_outlives_its_shooter() {
    let mut fight = fire(&range("speed=6, distance=9", &[(9.5, 5.5)]), 1);
    let gunner = fight.the("gunner");
    fight.world_mut().despawn(gunner).unwrap();
    fight.run(60);
    assert_eq!(fight.healths("pin"), [90]);
}

#[test]
fn a_unit_that_dashes_straight_at_a_bullet_is_always_hit() {
    for (rate, scale) in [(15, 1.0), (60, 4.0), (15, 16.0)] {
        for start in 0..40 {
            let mut stage = Stage::new(
                "effects slug: type=bullet, effects=hit, speed=6, distance=40
                effects rush: type=dash, distance=30, speed=30",
            );
            (stage.scenario.tick_rate, stage.scenario.time_scale) = (rate, TimeScale::Fixed(scale));
            stage.put("post", RED, 5.5 + 0.07 * start as f32, 5.5);
            stage.put("dummy", BLUE, 25.5, 5.5);
            let mut fight = stage.start();
            let (post, dummy) = (fight.the("post"), fight.the("dummy"));
            fight.apply(dummy, post, "slug");
            fight.apply(post, dummy, "rush");
            fight.run(20);
            assert_eq!(fight.health(post), 990, "at {rate} times {scale}, from {start}");
        }
    }
}
