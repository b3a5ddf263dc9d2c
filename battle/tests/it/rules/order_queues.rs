//! Queued orders, patrols, guards, control groups, and the units of a player who leaves.

use super::stage::*;

const ROWS: &str = "
    effects dart: type=bullet, speed=20, distance=20, homing=yes, effects=hit
    skills blow: aim=unit, range=10, wind_up=0.1, total=0.5, effects=dart
    characters hunter: kind=monster, health=100, power=10, attack=blow, speed=6, sight=12, targets=monster
    characters guard: kind=monster, health=100, power=10, attack=jab, speed=6, sight=2, targets=monster
    characters mule: kind=monster, health=1000, speed=6
    characters rat: kind=monster, health=10";

fn point(x: f32, y: f32) -> Vec2 {
    Vec2::new(x, y)
}

fn middle(fight: &Fight, units: &[Entity]) -> Vec2 {
    units.iter().fold(Vec2::ZERO, |sum, &unit| sum + fight.at(unit)) / units.len() as f32
}

/// Runs until the middle of the units has come by each point in turn.
#[track_caller]
fn visit(fight: &mut Fight, units: &[Entity], points: &[Vec2]) {
    for &point in points {
        fight.until(600, |fight| middle(fight, units).distance(point) < 2.0);
    }
}

/// So many mules of the first player, who has no hero, round (10.5, 10.5).
fn mules(count: u32) -> (Fight, Vec<Entity>) {
    let mut stage = Stage::new(ROWS);
    stage.scenario.players.present = 2;
    let spawn = stage.put("mule", RED, 10.5, 10.5);
    (spawn.count, spawn.owner) = (count, Some(0));
    let fight = stage.start();
    let mules = fight.all("mule");
    (fight, mules)
}

fn queue(fight: &mut Fight, units: &[Entity], order: Order) -> Option<Refusal> {
    fight.send(Command::order(fight.world(), units.iter().copied(), order).queued())
}

#[test]
fn a_group_carries_out_its_queued_orders_in_turn_and_then_stays() {
    for count in [1, 20] {
        let (mut fight, mules) = mules(count);
        let points = [point(30.5, 10.5), point(30.5, 30.5), point(10.5, 30.5)];
        points.iter().for_each(|&to| assert_eq!(queue(&mut fight, &mules, Order::Move(to)), None));
        visit(&mut fight, &mules, &points);
        fight.run(300);
        assert!(middle(&fight, &mules).distance(points[2]) < 1.0);
        assert_eq!(fight.world().resource::<OrderQueues>().unwrap().all(), []);
    }
}

#[test]
fn an_order_that_is_not_queued_drops_the_queue_of_those_who_get_it() {
    let (mut fight, mules) = mules(2);
    let (first, second) = (point(30.5, 10.5), point(30.5, 30.5));
    queue(&mut fight, &mules, Order::Move(first));
    queue(&mut fight, &mules, Order::Move(second));
    fight.send(Command::order(fight.world(), [mules[0]], Order::Move(first)));
    fight.run(600);
    assert!(fight.at(mules[0]).distance(first) < 2.0 && fight.at(mules[1]).distance(second) < 2.0);
}

#[test]
fn a_unit_with_nothing_to_do_does_not_wait_for_those_that_are_queued_with_it() {
    let (mut fight, mules) = mules(2);
    let (far, near) = (Order::Move(point(60.5, 60.5)), Order::Move(point(20.5, 10.5)));
    queue(&mut fight, &mules[..1], far);
    queue(&mut fight, &mules, near);
    assert_eq!([0, 1].map(|it| fight.view(mules[it]).order()), [far, near]);
}

#[test]
fn a_queued_attack_on_a_unit_that_has_died_is_passed_over() {
    let mut stage = Stage::new(ROWS);
    stage.put("guard", RED, 5.5, 5.5);
    stage.put("rat", BLUE, 40.5, 40.5);
    let mut fight = stage.start();
    let (guard, rat, points) =
        (fight.the("guard"), fight.the("rat"), [point(15.5, 5.5), point(15.5, 15.5)]);
    for order in [Order::Move(points[0]), Order::Attack(rat), Order::Move(points[1])] {
        queue_order(fight.world_mut(), &[guard], order).unwrap();
    }
    kill(fight.world_mut(), rat).unwrap();
    visit(&mut fight, &[guard], &points);
}

#[test]
fn a_queue_has_a_limit_and_takes_no_order_that_makes_no_sense() {
    let (mut fight, mules) = mules(1);
    let far = Order::Move(point(60.5, 60.5));
    assert_eq!(queue(&mut fight, &mules, far), None);
    assert_eq!(
        queue(&mut fight, &mules, Order::Patrol(point(f32::NAN, 0.0))),
        Some(Refusal::NotFinite)
    );
    (0..limits::QUEUED_ORDERS).for_each(|_| assert_eq!(queue(&mut fight, &mules, far), None));
    assert_eq!(queue(&mut fight, &mules, far), Some(Refusal::Full));
}

#[test]
fn a_patrol_goes_round_its_points_and_its_start_again_and_again() {
    let (mut fight, mules) = mules(9);
    let round = [point(25.5, 10.5), point(25.5, 25.5), point(10.5, 25.5), point(10.5, 10.5)];
    round[..3]
        .iter()
        .for_each(|&to| assert_eq!(queue(&mut fight, &mules, Order::Patrol(to)), None));
    (0..3).for_each(|_| visit(&mut fight, &mules, &round));
}

#[test]
fn a_written_patrol_fights_what_it_meets_and_goes_on() {
    let mut stage = Stage::new(ROWS);
    stage.put("guard", RED, 5.5, 5.5);
    stage.put("rat", BLUE, 15.5, 6.5);
    let mut fight = stage.start();
    let (guard, ends) = (fight.the("guard"), [point(25.5, 5.5), point(5.5, 5.5)]);
    *fight.world_mut().get_mut::<Order>(guard).unwrap() = Order::Patrol(ends[0]);
    (0..2).for_each(|_| visit(&mut fight, &[guard], &ends));
    assert_eq!(fight.all("rat"), []);
}

#[test]
fn guards_keep_up_with_their_ward_avenge_it_and_go_on_when_it_dies() {
    let mut stage = Stage::new(ROWS);
    stage.put("guard", RED, 5.5, 5.5).count = 4;
    stage.put("mule", RED, 15.5, 15.5);
    stage.put("rat", BLUE, 50.5, 30.5);
    let mut fight = stage.start();
    let (guards, mule, rat) = (fight.all("guard"), fight.the("mule"), fight.the("rat"));
    order(fight.world_mut(), &guards, Order::Guard(mule)).unwrap();
    queue_order(fight.world_mut(), &guards, Order::Move(point(20.5, 40.5))).unwrap();
    order(fight.world_mut(), &[mule], Order::Move(point(40.5, 30.5))).unwrap();
    fight.run(600);
    assert!(guards.iter().all(|&guard| fight.at(guard).distance(point(40.5, 30.5)) < 4.5));

    fight.hurt(rat, mule, 1);
    fight.until(300, |fight| fight.all("rat").is_empty());
    fight.run(200);
    assert!(guards.iter().all(|&guard| fight.at(guard).distance(fight.at(mule)) < 4.5));

    kill(fight.world_mut(), mule).unwrap();
    visit(&mut fight, &guards, &[point(20.5, 40.5)]);
}

/// Four guards with no orders, a mule, and a rat that is far out of their sight.
fn escort() -> (Fight, Vec<Entity>, [Entity; 2]) {
    let mut stage = Stage::new(ROWS);
    stage.put("guard", RED, 12.5, 12.5).count = 4;
    stage.put("mule", RED, 15.5, 15.5);
    stage.put("rat", BLUE, 50.5, 30.5);
    let fight = stage.start();
    let (guards, others) = (fight.all("guard"), [fight.the("mule"), fight.the("rat")]);
    (fight, guards, others)
}

#[test]
fn every_guard_answers_a_blow_at_a_ward_that_is_on_the_move() {
    let (mut fight, guards, [mule, rat]) = escort();
    order(fight.world_mut(), &guards, Order::Guard(mule)).unwrap();
    order(fight.world_mut(), &[mule], Order::Move(point(15.5, 60.5))).unwrap();
    fight.run(30);
    fight.hurt(rat, mule, 1);
    fight.run(10);
    for guard in guards {
        assert_eq!(fight.world().get::<Mind>(guard).unwrap().target(), Some(rat));
    }
}

#[test]
fn guards_do_not_leave_their_ward_for_a_blow_of_long_ago() {
    let (mut fight, guards, [mule, rat]) = escort();
    fight.hurt(rat, mule, 1);
    fight.run(300);
    order(fight.world_mut(), &guards, Order::Guard(mule)).unwrap();
    fight.run(300);
    assert!(guards.iter().all(|&guard| fight.at(guard).distance(fight.at(mule)) < 6.0));
}

#[test]
fn a_homing_shot_of_an_ordered_attack_passes_those_in_its_way() {
    let mut stage = Stage::new(ROWS);
    stage.put("hunter", RED, 5.5, 5.5);
    stage.put("dummy", BLUE, 9.5, 5.5);
    stage.put("mule", BLUE, 13.5, 5.5);
    let mut fight = stage.start();
    let (hunter, mule) = (fight.the("hunter"), fight.the("mule"));
    order(fight.world_mut(), &[hunter], Order::Attack(mule)).unwrap();
    fight.run(120);
    assert!(fight.health(mule) < 1000);
    assert_eq!(fight.healths("dummy"), [1000]);
}

#[test]
fn a_control_group_is_ordered_in_a_few_bytes_and_only_by_its_player() {
    let (mut fight, mules) = mules(300);
    let to = Order::Move(point(40.5, 40.5));
    let command = Command::order_group(fight.world(), 3, to);
    assert!(postcard::to_stdvec(&command).unwrap().len() <= 13);
    assert_eq!(fight.send(command.clone()), Some(Refusal::NotOwned));

    let set = Command::set_group(fight.world(), 3, mules[1..].iter().copied());
    assert_eq!(fight.send_as(TWO, set.clone()), None);
    assert_eq!(fight.send_as(TWO, command.clone()), Some(Refusal::NotOwned));
    assert_eq!((fight.send(set), fight.send(command)), (None, None));
    assert_eq!(fight.units().filter(|unit| unit.order() == to).count(), 299);
    assert_eq!(fight.view(mules[0]).order(), Order::Stop);
    let beyond = Command::set_group(fight.world(), limits::CONTROL_GROUPS, mules);
    assert_eq!(fight.send(beyond), Some(Refusal::BadTarget));
}

#[test]
fn groups_and_queues_go_back_in_a_rollback_and_come_back_from_a_save() {
    let (mut fight, mules) = mules(9);
    let mut history = retick_rewind::History::new(4);
    let (start, before) = (fight.world().tick(), fight.world().checksum());
    history.record(fight.world()).unwrap();
    fight.send(Command::set_group(fight.world(), 0, mules.iter().copied()));
    fight.send(Command::order_group(fight.world(), 0, Order::Patrol(point(20.5, 10.5))));

    let (mut loaded, _) = self::mules(9);
    loaded.world_mut().load(&fight.world().save().unwrap()).unwrap();
    assert_eq!(ControlGroups::units(loaded.world(), ONE, 0), Some(mules.clone()));
    visit(&mut loaded, &mules, &[point(20.5, 10.5), point(10.5, 10.5)]);

    history.restore(fight.world_mut(), start).unwrap();
    assert_eq!(ControlGroups::units(fight.world(), ONE, 0), None);
    assert_eq!(fight.world().checksum(), before);
}

#[test]
fn an_ally_takes_over_the_army_of_a_player_who_leaves_if_the_scenario_says_so() {
    for (inherits, is_allied) in [(true, true), (true, false), (false, true)] {
        let mut stage = Stage::new(ROWS);
        stage.scenario.players.allies_inherit = inherits;
        stage.scenario.teams[0].allies.extend(is_allied.then_some(GREEN));
        let army = stage.spawn("mule", RED, 10.5, 10.5);
        stage.seat("post", 2.5, 2.5).army.push(army);
        stage.seat("post", 60.5, 2.5).hero.team = BLUE;
        stage.seat("post", 60.5, 60.5).hero.team = GREEN;
        let mut fight = stage.start();
        fight.act(&[(ONE, Action::Leave)]);
        let (mules, to) = (fight.all("mule"), point(20.5, 10.5));
        assert_eq!((mules.len(), fight.all("post").len()), (usize::from(inherits && is_allied), 2));
        if !mules.is_empty() {
            let command = Command::order(fight.world(), [mules[0]], Order::Move(to));
            assert_eq!(fight.send_as(PlayerId(2), command), None);
            visit(&mut fight, &mules, &[to]);
        }
        enter(fight.world_mut(), ONE, "back").unwrap();
        assert_eq!(fight.all("mule").len(), 1, "leaving and coming back makes no second army");
    }
}

#[test]
fn a_shot_that_lands_after_its_archer_has_changed_hands_pays_the_new_owner() {
    let mut stage =
        Stage::new(&format!("{ROWS}\ncharacters hare: kind=monster, health=1, bounty=7"));
    stage.seat("post", 2.5, 60.5);
    stage.seat("post", 4.5, 60.5);
    stage.put("hunter", RED, 5.5, 5.5).owner = Some(0);
    stage.put("hare", BLUE, 14.5, 5.5);
    let mut fight = stage.start();
    fight.until(60, |fight| fight.statistics().bullets > 0);
    let hunter = fight.the("hunter");
    hand_over(fight.world_mut(), hunter, TWO).unwrap();
    fight.run(60);
    let gold = |player| fight.hero(player).unwrap().inventory().unwrap().gold();
    assert_eq!([ONE, TWO].map(gold), [0, 7]);
}

fn with_orders(orders: &str) -> Result<Setup, Problems> {
    let text = format!(
        r#"map = {{ width = 40, height = 40 }}
        team = [{{ name = "red" }}]
        spawn = [
            {{ character = "archer", team = "red", at = [5.5, 30.5], orders = [{{ guard = "watch" }}] }},
            {{ character = "soldier", team = "red", at = [5.5, 5.5], group = "watch", orders = {orders} }},
        ]"#
    );
    let files = map::Files::in_memory([("walls.toml", text)]);
    Loader::new().files(files).load("walls.toml")
}

#[test]
fn a_scenario_gives_its_spawns_orders() {
    let setup = with_orders("[{ move = [15.5, 5.5] }, { patrol = [15.5, 20.5] }]").unwrap();
    let mut fight = Fight::new(setup.start().unwrap());
    let (soldier, archer) = (fight.the("soldier"), fight.the("archer"));
    (0..2).for_each(|_| visit(&mut fight, &[soldier], &[point(15.5, 5.5), point(15.5, 20.5)]));
    assert_eq!(fight.view(archer).order(), Order::Guard(soldier));
    assert!(fight.at(archer).distance(fight.at(soldier)) < 6.0);
    assert!(with_orders(r#"[{ attack_move = [9, 9] }, "hold"]"#).is_ok());
}

#[test]
fn a_unit_that_revives_starts_the_march_and_the_orders_of_its_spawn_again() {
    let mut stage = Stage::new(&format!(
        "{ROWS}\ncharacters ghost: kind=monster, health=9, speed=6, revive=0.5"
    ));
    let spawn = stage.put("ghost", RED, 10.5, 10.5);
    (spawn.count, spawn.march) = (2, Some([30.5, 10.5]));
    spawn.orders = vec![SpawnOrder::Move([30.5, 20.5]), SpawnOrder::Patrol([20.5, 20.5])];
    let mut fight = stage.start();
    let ghost = fight.the("ghost");
    let way = [(30.5, 10.5), (30.5, 20.5), (20.5, 20.5), (30.5, 20.5), (20.5, 20.5)];
    // It dies first while its mate still marches, and then on patrol, where a save comes between.
    fight.run(10);
    for _ in 0..2 {
        kill(fight.world_mut(), ghost).unwrap();
        let save = fight.world().save().unwrap();
        fight = stage.start();
        fight.world_mut().load(&save).unwrap();
        fight.until(60, |fight| fight.view(ghost).is_alive());
        fight.run(2);
        let queues = fight.world().resource::<OrderQueues>().unwrap();
        assert_eq!(queues.of(ghost).unwrap().next().len(), 2);
        assert!(fight.at(ghost).distance(point(10.5, 10.5)) < 2.0);
        visit(&mut fight, &[ghost], &way.map(|(x, y)| point(x, y)));
    }
}

#[test]
fn a_wrong_order_in_a_scenario_is_named() {
    for (orders, cause) in [
        ("[{ patrol = [50, 5] }]", "outside"),
        (r#"[{ attack = "wach" }]"#, "watch"),
        ("[{ go = [5, 5] }]", "attack_move"),
        ("[{ move = [5, 5], patrol = [6, 6] }]", "patrol"),
    ] {
        let problems = with_orders(orders).unwrap_err().to_string();
        assert!(problems.contains(cause), "{problems}");
    }
}
