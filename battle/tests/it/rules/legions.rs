use super::stage::*;

/// A lord at (20.5, 20.5) with three squires.
fn retinue() -> Stage {
    let mut stage = Stage::new(
        "skills snipe: aim=unit, range=20, effects=hit
        characters lord: kind=hero, health=100, speed=4, attack=snipe, revive=2
        characters squire: kind=legion, health=50, speed=6, attack=jab, sight=4, home_radius=14, revive=1
        characters rat: kind=monster, health=40",
    );
    let squires = Troop::new(stage.character("squire"), 3);
    stage.seat("lord", 20.5, 20.5).hero.legion.push(squires);
    stage
}

/// The first rank is 1.8 cells behind the hero, with 1.2 between its places.
#[track_caller]
fn assert_in_formation(fight: &Fight) {
    let lord = fight.hero(ONE).unwrap();
    for (squire, aside) in fight.all("squire").into_iter().zip([0.0, -1.2, 1.2]) {
        let place = lord.position() + Vec2::new(-1.8, aside).rotate(lord.facing());
        assert!(fight.at(squire).distance(place) <= 0.3, "{:?} is not {place:?}", fight.at(squire));
    }
}

#[test]
fn a_legion_follows_its_hero_in_formation() {
    let mut fight = retinue().start();
    assert_in_formation(&fight);
    fight.send(Command::Move(SOUTH));
    fight.run(179);
    fight.send(Command::Stop);
    fight.run(30);
    assert_near(fight.at(fight.the("lord")), 20.5, 32.5);
    assert_in_formation(&fight);
}

#[test]
fn a_legion_fights_whom_its_hero_strikes_or_is_struck_by_and_comes_back() {
    for hero_strikes in [true, false] {
        let mut stage = retinue();
        stage.put("rat", BLUE, 30.5, 20.5);
        let mut fight = stage.start();
        let (lord, rat) = (fight.the("lord"), fight.the("rat"));
        fight.run(30);
        assert_in_formation(&fight);
        if hero_strikes {
            fight.send(Command::Attack(Target::Unit(rat)));
        } else {
            fight.hurt(rat, lord, 1);
        }
        fight.run(1);
        assert_eq!(fight.view(fight.the("squire")).task(), Task::Help);
        fight.until(240, |fight| fight.all("rat").is_empty());
        fight.run(240);
        assert_in_formation(&fight);
    }
}

#[test]
fn a_legion_leaves_its_fight_when_its_hero_is_too_far() {
    let mut stage = retinue();
    stage.put("dummy", BLUE, 17.5, 20.5);
    let mut fight = stage.start();
    fight.run(60);
    assert!(fight.healths("dummy")[0] < 1000);
    fight.teleport(fight.the("lord"), 50.5, 20.5);
    fight.run(1);
    assert_eq!(fight.view(fight.the("squire")).task(), Task::GoHome);
    fight.run(400);
    assert_in_formation(&fight);
}

#[test]
fn a_legion_revives_beside_its_hero_after_its_delay_and_a_hero_where_it_entered() {
    let mut fight = retinue().start();
    let (lord, squire) = (fight.the("lord"), fight.the("squire"));
    fight.hurt(lord, squire, 50);
    fight.teleport(lord, 40.5, 40.5);
    fight.run(60);
    assert_eq!((fight.all("squire").len(), fight.view(squire).animation().clip), (2, Clip::Dead));
    fight.hurt(squire, lord, 1);
    fight.run(1);
    assert_eq!((fight.health(squire), fight.statistics().revivals), (50, 1));
    assert_near(fight.at(squire), 38.7, 40.5);

    fight.hurt(squire, lord, 100);
    fight.run(120);
    assert_eq!(fight.send(Command::Stop), Some(Refusal::NoHero));
    assert_eq!((fight.health(lord), fight.at(lord)), (100, Vec2::splat(20.5)));
}

#[test]
fn a_legion_obeys_an_order_until_it_is_told_to_follow() {
    let mut fight = retinue().start();
    let (units, to) = (fight.all("squire"), Vec2::new(45.5, 20.5));
    fight.send(Command::Order { units: units.clone(), order: Order::Move(to) });
    fight.run(400);
    assert_eq!(fight.units().within(to, 2.0).count(), 3);
    fight.send(Command::Order { units, order: Order::Follow });
    fight.run(400);
    assert_in_formation(&fight);
}

#[test]
fn by_default_units_keep_apart_only_from_their_own_kind() {
    for (together, parts) in [(false, false), (true, true)] {
        let mut stage = Stage::new("");
        stage.put("post", RED, 20.5, 20.5);
        stage.put("orc", RED, 20.6, 20.5);
        stage.put("orc", RED, 30.5, 20.5);
        stage.put("orc", RED, 30.6, 20.5);
        stage.scenario.separation.extend(together.then(|| Kinds::of(&[Kind::Hero, Kind::Monster])));
        let mut fight = stage.start();
        fight.run(60);
        let orcs = fight.all("orc");
        assert_eq!(fight.at(fight.the("post")).distance(fight.at(orcs[0])) > 0.7, parts);
        assert!(fight.at(orcs[1]).distance(fight.at(orcs[2])) > 0.7);
    }
}
