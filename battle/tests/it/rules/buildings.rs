use retick_battle::map::Footprint;

use super::stage::*;

const ROWS: &str = "
    effects arrow: type=bullet, effects=hit, speed=20, distance=12
    effects raise: type=summon, character=hut
    effects raise_row: type=summon, character=hut, count=20
    skills shoot: aim=unit, range=8, total=0.5, effects=arrow
    skills build: aim=point, range=6, effects=raise
    characters archer: kind=monster, health=9, sight=12, targets=building, attack=shoot
    characters mason: kind=hero, health=9, radius=0.45, skills=build
    characters hut: kind=building, health=1000, radius=1
    characters shrine: kind=building, health=10, radius=1, revive=0.5";

fn sites(fight: &Fight) -> Vec<Footprint> {
    fight.world().query::<&Footprint>().iter().copied().collect()
}

#[track_caller]
fn assert_apart_and_in_place(fight: &Fight) {
    let all = sites(fight);
    for (at, site) in &fight.world().query::<(&crowd::Position, &Footprint)>() {
        assert_eq!(at.0, site.centre());
        let apart = |other: &Footprint| other.x.abs_diff(site.x).max(other.y.abs_diff(site.y)) >= 2;
        assert_eq!(all.iter().filter(|other| !apart(other)).count(), 1, "{site:?} overlaps");
    }
}

#[test]
fn a_building_stays_on_its_footprint_and_is_hit_from_every_side() {
    // With the lines of its sides, along which a shot could graze past.
    for [x, y] in [[7., 0.], [7., 1.], [7., -1.], [5., 5.], [1., 7.], [-1., 7.], [0., 7.]] {
        for way in [1.0, -1.0] {
            let mut stage = Stage::new(ROWS);
            stage.put("hut", RED, 20.0, 20.0);
            stage.put("archer", BLUE, 20.0 + way * x, 20.0 + way * y);
            let mut fight = stage.start();
            fight.run(80);
            assert_near(fight.at(fight.the("hut")), 20.0, 20.0);
            assert!(fight.healths("hut")[0] <= 980, "from {x}, {y} times {way}");
        }
    }
}

#[test]
fn a_spawn_on_a_building_or_in_a_wall_is_refused_and_changes_nothing() {
    let mut stage = Stage::new(ROWS);
    stage.wall(30, 0..64);
    stage.put("hut", RED, 20.0, 20.0);
    let mut fight = stage.start();
    let before = fight.world().checksum();
    for (character, x) in [("hut", 20.0), ("hut", 21.2), ("orc", 20.5), ("orc", 30.5)] {
        assert!(spawn(fight.world_mut(), &stage.spawn(character, RED, x, 20.0)).is_err(), "{x}");
        assert_eq!(fight.world().checksum(), before);
    }
    spawn(fight.world_mut(), &stage.spawn("hut", RED, 22.0, 20.0)).unwrap();
    assert_apart_and_in_place(&fight);
}

#[test]
fn buildings_from_a_scenario_or_a_summons_stand_side_by_side() {
    let mut stage = Stage::new(ROWS);
    stage.put("hut", RED, 20.0, 20.0).count = 5;
    stage.put("hut", RED, 20.5, 20.0);
    stage.put("dummy", RED, 24.5, 20.5);
    let mut fight = stage.start();
    let dummy = fight.the("dummy");
    fight.apply(dummy, dummy, "raise_row");
    fight.run(1);
    assert!(sites(&fight).len() > 20);
    assert_apart_and_in_place(&fight);
    assert!(!sites(&fight).iter().any(|site| site.contains(fight.at(dummy))));
}

#[test]
fn a_unit_under_a_new_building_stays_on_its_side_of_walls_and_other_buildings() {
    for is_fenced in [false, true] {
        let mut stage =
            Stage::new(&format!("{ROWS}\ncharacters stake: kind=building, health=9, radius=0.5"));
        match is_fenced {
            true => (0..20).for_each(|y| _ = stage.put("stake", RED, 10.5, y as f32 + 0.5)),
            false => stage.wall(10, 0..64),
        }
        stage.seat("mason", 9.55, 0.45);
        let mut fight = stage.start();
        assert_eq!(fight.cast(0, Target::Point(Vec2::new(9.0, 1.0))), None);
        fight.run(3);
        let at = fight.at(fight.the("mason"));
        assert_near(fight.at(fight.the("hut")), 9.0, 1.0);
        assert!(at.x < 10.0 && (at.x < 7.6 || at.y > 2.4), "{at:?}");
    }
}

#[test]
fn a_building_that_would_shut_a_unit_in_does_not_rise() {
    let mut stage = Stage::new(ROWS);
    stage.wall(2, 0..3);
    (0..2).for_each(|x| stage.wall(x, 2..3));
    stage.seat("mason", 1.0, 1.0);
    let mut fight = stage.start();
    fight.cast(0, Target::Point(Vec2::splat(1.0)));
    fight.run(3);
    assert_eq!(fight.steps(|it| matches!(it, Happened::NoRoom { .. })).len(), 1);
    assert_eq!((sites(&fight), fight.at(fight.the("mason"))), (vec![], Vec2::splat(1.0)));
}

#[test]
fn a_building_revives_only_once_its_site_is_free() {
    let mut stage = Stage::new(ROWS);
    stage.put("shrine", RED, 20.0, 20.0);
    let mut fight = stage.start();
    let shrine = fight.the("shrine");
    fight.hurt(shrine, shrine, 99);
    fight.run(2);
    let hut = spawn(fight.world_mut(), &stage.spawn("hut", RED, 21.0, 20.0)).unwrap()[0];
    fight.run(90);
    assert_eq!(fight.all("shrine"), []);
    fight.hurt(hut, hut, 9999);
    fight.run(20);
    assert_eq!((fight.healths("shrine"), sites(&fight).len()), (vec![10], 1));
    assert_apart_and_in_place(&fight);
}

#[test]
fn a_unit_comes_out_of_its_producer_on_the_side_asked_for_and_never_through_a_wall() {
    let mut stage = Stage::new("characters barracks: kind=building, health=9, radius=1.5");
    stage.wall(12, 0..64);
    stage.put("barracks", BLUE, 10.5, 10.5).owner = Some(3);
    let mut fight = stage.start();
    let (barracks, orc) = (fight.the("barracks"), fight.tables().characters.find("orc").unwrap());
    let mut train = |x, y| spawn_beside(fight.world_mut(), barracks, orc, Vec2::new(x, y));
    let (south, east) = (train(10.5, 30.0).unwrap(), train(30.0, 10.5).unwrap());
    assert_eq!(train(f32::NAN, 0.0), Err(Refusal::NotFinite));

    let [producer, south, east] = [barracks, south, east].map(|unit| fight.view(unit));
    assert_eq!((south.team(), south.owner()), (BLUE, producer.owner()));
    assert!(south.position().distance(Vec2::new(10.5, 12.0 + south.radius())) < 0.05);
    assert!(east.position().x < 12.0 && (0.3..1.5).contains(&producer.gap(east.position())));
    assert_eq!([producer.gap(Vec2::new(15.0, 16.0)), south.gap(south.position())], [5.0, 0.0]);

    kill(fight.world_mut(), barracks).unwrap();
    assert_eq!(spawn_beside(fight.world_mut(), barracks, orc, Vec2::X), Err(Refusal::BadTarget));
}
