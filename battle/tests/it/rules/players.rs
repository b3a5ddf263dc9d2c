use super::stage::*;

const ATTACK: Command = Command::Attack(Target::Ahead);

/// The built-in `brawl` on open ground, with a player at each offset from (20.5, 20.5). All face
/// east. A swing strikes in its 12th step, lasts 30, deals 20, and knocks back 5 cells in 15 steps.
fn brawl(places: &[(f32, f32)], edit: impl FnOnce(&mut CharacterRow)) -> (Fight, Vec<Entity>) {
    let Setup { mut scenario, mut tables, .. } = Loader::new().load("brawl").unwrap();
    scenario.players.present = places.len() as u32;
    for (seat, (x, y)) in scenario.players.seats.iter_mut().zip(places) {
        (seat.hero.at, seat.hero.facing) = ([20.5 + x, 20.5 + y], 0.0);
    }
    edit(&mut tables.characters[scenario.players.seats[0].hero.character]);
    let fight =
        Fight::new(Setup::new(scenario, tables, map::Map::empty(64, 64).unwrap()).start().unwrap());
    let heroes = fight.players().map(|player| player.hero().unwrap()).collect();
    (fight, heroes)
}

#[test]
fn a_hero_walks_from_one_message_to_the_next() {
    let (mut fight, heroes) = brawl(&[(0., 0.)], |_| {});
    fight.send(Command::Move(SOUTH));
    fight.run(29);
    fight.send(Command::Stop);
    fight.run(30);
    assert_near(fight.at(heroes[0]), 20.5, 24.5);
    assert_eq!(fight.view(heroes[0]).facing(), Vec2::Y);
    assert_eq!(Direction::from_angle(std::f32::consts::PI), WEST);
}

#[test]
fn a_hero_walks_to_a_point_round_a_wall_and_then_to_one_close_by() {
    let mut stage = Stage::new("characters knight: kind=hero, health=9, speed=12");
    stage.wall(25, 0..30);
    stage.seat("knight", 20.5, 20.5);
    let mut fight = stage.start();
    let knight = fight.the("knight");
    for x in [30.5, 31.5] {
        fight.send(Command::MoveTo(Vec2::new(x, 20.5)));
        fight.until(200, |fight| fight.at(knight).distance(Vec2::new(x, 20.5)) < 0.11);
        fight.run(1);
    }
}

#[test]
fn a_swing_strikes_once_at_every_other_player_in_a_rectangle_4_wide_and_8_and_a_third_long() {
    let places = [(0., 0.), (8.3, 1.95), (3., -1.95), (8.4, -1.), (5., 2.05), (-1.1, 0.)];
    let (mut fight, heroes) = brawl(&places, |_| {});
    fight.send(ATTACK);
    fight.run(90);
    let hits: Vec<_> = heroes.iter().map(|&hero| fight.hits(hero)).collect();
    assert_eq!(hits, [vec![], vec![(12, 20)], vec![(12, 20)], vec![], vec![], vec![]]);
    assert!(fight.are_enemies(heroes[0], heroes[1]) && !fight.are_enemies(heroes[0], heroes[0]));
}

#[test]
fn an_attack_roots_the_attacker_for_its_total_time_and_admits_no_other() {
    let (mut fight, heroes) = brawl(&[(0., 0.)], |_| {});
    fight.act(&[(ONE, Action::Play(Command::Move(EAST))), (ONE, Action::Play(ATTACK))]);
    fight.run_to(29);
    assert_eq!(fight.send(ATTACK), Some(Refusal::Busy));
    assert_eq!(fight.at(heroes[0]), Vec2::splat(20.5));
    fight.run(15);
    assert_near(fight.at(heroes[0]), 22.5, 20.5);
    assert_eq!(fight.send(ATTACK), None);
}

#[test]
fn a_hit_cancels_move_and_attack_and_knocks_back_along_the_attackers_facing() {
    let (mut fight, heroes) = brawl(&[(0., 0.), (4., 1.)], |_| {});
    fight.send(ATTACK);
    fight.run(4);
    fight.act(&[(TWO, Action::Play(Command::Move(WEST))), (TWO, Action::Play(ATTACK))]);
    fight.run_to(17);
    assert_near(fight.at(heroes[1]), 26.5, 21.5);
    assert_eq!(fight.view(heroes[1]).animation().clip, Clip::KnockedBack);
    assert_eq!(fight.send_as(TWO, ATTACK), Some(Refusal::Busy));
    fight.run_to(26);
    assert_near(fight.at(heroes[1]), 29.5, 21.5);
    fight.run(60);
    assert_near(fight.at(heroes[1]), 29.5, 21.5);
    assert_eq!(fight.hits(heroes[0]), []);
}

#[test]
fn a_second_hit_starts_the_knockback_anew() {
    let (mut fight, heroes) = brawl(&[(0., 0.), (5., -4.), (4., 0.)], |_| {});
    fight.send(ATTACK);
    fight.run(2);
    fight.send_as(TWO, Command::Attack(Target::Direction(SOUTH)));
    fight.run(60);
    // It goes east for the three steps between the two strikes.
    assert_near(fight.at(heroes[2]), 25.5, 25.5);
}

#[test]
fn two_swings_that_strike_in_one_tick_both_land() {
    let (mut fight, heroes) = brawl(&[(0., 0.), (4., 0.)], |_| {});
    let back = Command::Attack(Target::Direction(WEST));
    fight.act(&[(ONE, Action::Play(ATTACK)), (TWO, Action::Play(back))]);
    fight.run(60);
    assert_eq!([fight.hits(heroes[0]), fight.hits(heroes[1])], [[(12, 20)]; 2]);
}

#[test]
fn full_resistance_keeps_a_unit_in_its_place_and_in_its_attack() {
    let (mut fight, heroes) = brawl(&[(0., 0.), (4., 0.)], |row| row.resistance = 1.0);
    fight.send(ATTACK);
    fight.send_as(TWO, Command::Attack(Target::Direction(WEST)));
    fight.run(60);
    assert_eq!([fight.hits(heroes[1]), fight.hits(heroes[0])], [[(12, 20)], [(13, 20)]]);
    assert_near(fight.at(heroes[1]), 24.5, 20.5);
}

#[test]
fn players_enter_and_leave_in_mid_fight() {
    let mut stage = Stage::new("");
    let army = stage.spawn("orc", RED, 9.5, 9.5);
    stage.seat("post", 20.5, 20.5).army.push(army);
    (stage.scenario.players.present, stage.scenario.players.max) = (0, 2);
    let mut fight = stage.start();
    let join = |name: &str| Action::Join { name: name.into(), data: Vec::new() };
    assert_eq!(fight.send(Command::Stop), Some(Refusal::NotEntered));
    fight.act(&[
        (ONE, join("Ada")),
        (TWO, join("Bo")),
        (ONE, join("Ida")),
        (PlayerId(2), join("Cy")),
    ]);
    assert_eq!((fight.refusal(), fight.units().count()), (Some(Refusal::Full), 4));
    assert_eq!(fight.hero(ONE).unwrap().nickname(), "Ida");
    fight.act(&[(ONE, Action::Leave)]);
    assert_eq!(fight.events(), [Happened::Left { player: ONE }]);
    assert_eq!((fight.units().count(), fight.units().owned_by(TWO).count()), (2, 2));
    assert_eq!(fight.players().map(Player::name).collect::<Vec<_>>(), ["Bo"]);
}

#[test]
fn a_senseless_input_is_ignored_with_an_event_and_changes_nothing() {
    let start = || brawl(&[(0., 0.), (4., 0.)], |_| {});
    let ((mut fight, heroes), (mut untouched, _)) = (start(), start());
    let (nan, endless) = (Vec2::new(f32::NAN, 1.0), Vec2::new(1.0, f32::INFINITY));
    let order = |units: &[Entity], order| Command::Order { units: units.to_vec(), order };
    let nobody = Entity::from_bits(heroes[1].to_bits() + 900).unwrap();
    for (command, reason) in [
        (Command::MoveTo(nan), Refusal::NotFinite),
        (Command::Attack(Target::Point(endless)), Refusal::NotFinite),
        (order(&heroes[..1], Order::AttackMove(nan)), Refusal::NotFinite),
        (order(&heroes[1..], Order::Move(Vec2::X)), Refusal::NotOwned),
        (order(&[nobody], Order::Hold), Refusal::NotOwned),
        (Command::Use(ItemId(u16::MAX)), Refusal::NotOwned),
        (Command::Cast { slot: 255, target: Target::Ahead }, Refusal::NoSuchSkill),
        (Command::Attack(Target::Unit(nobody)), Refusal::BadTarget),
        (Command::Talk(heroes[1]), Refusal::BadTarget),
        (Command::Buy { npc: nobody, item: ItemId(u16::MAX) }, Refusal::BadTarget),
        (Command::Pause, Refusal::NotAlone),
    ] {
        assert_eq!(fight.send(command.clone()), Some(reason), "{command:?}");
        fight.run(2);
        untouched.run(3);
        assert_eq!(fight.world().checksum(), untouched.world().checksum(), "{command:?}");
    }
    assert_eq!(fight.send(Command::MoveTo(Vec2::new(f32::MAX, f32::MIN))), None);
    fight.run(9);
    assert!(fight.world().find_nan().is_none());
}

/// A player's orc at (10.5, 20.5), with an enemy post beside the road east.
fn errand(order: Order) -> (Fight, Entity, Entity) {
    let mut stage = Stage::new("characters scout: kind=hero, health=20");
    stage.seat("post", 5.5, 5.5);
    stage.put("orc", RED, 10.5, 20.5).owner = Some(0);
    stage.put("scout", BLUE, 20.5, 23.5);
    let mut fight = stage.start();
    let (orc, scout) = (fight.the("orc"), fight.the("scout"));
    fight.send(Command::Order { units: vec![orc], order });
    (fight, orc, scout)
}

#[test]
fn a_move_order_passes_enemies_by_and_an_attack_move_fights_them_first() {
    let to = Vec2::new(40.5, 20.5);
    for (order, kills) in [(Order::Move(to), 0), (Order::AttackMove(to), 1)] {
        let (mut fight, orc, _) = errand(order);
        fight.run(500);
        assert!(fight.at(orc).distance(to) < 0.2);
        assert_eq!(fight.statistics().kills, kills);
    }
}

#[test]
fn a_holding_unit_strikes_only_within_reach_and_a_stopped_one_gives_chase() {
    let (mut fight, orc, scout) = errand(Order::Hold);
    fight.teleport(scout, 13.5, 20.5);
    fight.run(60);
    assert_eq!((fight.at(orc), fight.health(scout)), (Vec2::new(10.5, 20.5), 20));
    fight.teleport(scout, 11.5, 20.5);
    fight.run(12);
    assert_eq!(fight.health(scout), 10);
    fight.teleport(scout, 13.5, 20.5);
    fight.send(Command::Order { units: vec![orc], order: Order::Stop });
    fight.until(90, |fight| fight.health(scout) == 0);
}

#[test]
fn two_thousand_units_take_one_order() {
    let mut stage = Stage::new("");
    stage.seat("post", 1.5, 1.5);
    let army = stage.put("orc", RED, 40.5, 40.5);
    (army.count, army.owner) = (2000, Some(0));
    let map = map::Map::empty(200, 80).unwrap();
    let mut fight = Fight::new(Setup::new(stage.scenario, stage.tables, map).start().unwrap());
    let (units, to) = (fight.all("orc"), Vec2::new(170.5, 40.5));
    let starts: Vec<_> = units.iter().map(|&unit| fight.at(unit)).collect();
    assert_eq!(fight.send(Command::Order { units: units.clone(), order: Order::Move(to) }), None);
    fight.run(150);
    assert!(units.iter().zip(starts).all(|(&unit, start)| fight.at(unit).x > start.x + 3.0));
    fight.send(Command::Order { units: units.clone(), order: Order::Hold });
    let held: Vec<_> = units.iter().map(|&unit| fight.at(unit)).collect();
    fight.run(5);
    assert!(units.iter().zip(held).all(|(&unit, at)| fight.at(unit) == at));
}

#[test]
fn a_move_order_ends_beside_a_point_that_is_taken() {
    let mut stage = Stage::new("");
    stage.seat("post", 60.5, 60.5);
    stage.put("orc", RED, 10.5, 20.5).owner = Some(0);
    stage.put("orc", RED, 20.5, 20.5).owner = Some(0);
    let mut fight = stage.start();
    let orcs = fight.all("orc");
    fight.send(Command::Order { units: vec![orcs[1]], order: Order::Hold });
    fight.send(Command::Order { units: vec![orcs[0]], order: Order::Move(Vec2::splat(20.5)) });
    fight.until(600, |fight| fight.view(orcs[0]).task() == Task::Idle);
    assert!(fight.at(orcs[0]).distance(Vec2::splat(20.5)) < 1.5);
}

#[test]
fn a_move_order_ends_for_a_whole_crowd_sent_into_a_corner() {
    let mut stage = Stage::new("");
    stage.seat("post", 60.5, 60.5);
    let army = stage.put("orc", RED, 25.5, 25.5);
    (army.owner, army.count) = (Some(0), 200);
    let mut fight = stage.start();
    let units = fight.all("orc");
    fight.send(Command::Order { units: units.clone(), order: Order::Move(Vec2::splat(0.5)) });
    fight.run(900);
    assert_eq!(units.iter().filter(|&&unit| fight.view(unit).task() == Task::Obey).count(), 0);
}
