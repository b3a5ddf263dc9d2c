use super::stage::*;

const ROWS: &str = "
    characters guard: kind=monster, health=100, power=10, attack=jab, speed=6, home_radius=4, targets=monster
    characters mule: kind=monster, health=100, speed=6
    characters rat: kind=monster, health=10
    characters tower: kind=tower, health=100, power=1, attack=jab, targets=monster";

fn write(fight: &mut Fight, unit: Entity, order: Order) {
    *fight.world_mut().get_mut::<Order>(unit).unwrap() = order;
}

#[test]
fn a_unit_carries_out_an_order_that_is_only_written() {
    let mut stage = Stage::new(ROWS);
    stage.put("mule", RED, 5.5, 5.5);
    let mut fight = stage.start();
    let (mule, to) = (fight.the("mule"), Order::Move(Vec2::new(20.5, 5.5)));
    // Writing the same order again changes nothing, so a system may do it in every tick.
    let lead = move |mut orders: Query<&mut Order>| orders.iter_mut().for_each(|it| *it = to);
    fight.schedule_mut().add_after("inputs", "lead", lead).unwrap();
    fight.until(200, |fight| fight.view(mule).has_finished_order());
    assert!(fight.at(mule).distance(Vec2::new(20.5, 5.5)) < 0.2);
    assert_eq!(fight.view(mule).order(), to);
}

#[test]
fn units_that_are_written_one_order_go_as_one_group() {
    let mut stage = Stage::new(ROWS);
    stage.put("mule", RED, 8.5, 8.5).count = 20;
    let (mut written, mut given) = (stage.start(), stage.start());
    let (mules, to) = (written.all("mule"), Order::Move(Vec2::new(40.5, 40.5)));
    mules.iter().for_each(|&mule| write(&mut written, mule, to));
    assert_eq!(order(given.world_mut(), &mules, to), Ok(20));
    written.run(30);
    given.run(30);
    assert_eq!(written.world().checksum(), given.world().checksum());
    assert!(written.world().get::<ActiveOrder>(mules[0]).unwrap().march().unwrap().crowd);
}

#[test]
fn an_attack_order_passes_nearer_enemies_and_its_leash_and_ends_with_its_prey() {
    let mut stage = Stage::new(ROWS);
    stage.put("guard", RED, 5.5, 5.5);
    stage.put("dummy", BLUE, 7.5, 8.5);
    stage.put("rat", BLUE, 40.5, 5.5);
    let mut fight = stage.start();
    let (guard, rat) = (fight.the("guard"), fight.the("rat"));
    write(&mut fight, guard, Order::Attack(rat));
    fight.run(20);
    assert_eq!((fight.view(guard).task(), fight.view(guard).target()), (Task::Hunt, Some(rat)));
    fight.until(500, |fight| fight.view(guard).has_finished_order());
    fight.run(60);
    assert_eq!((fight.all("rat").len(), fight.healths("dummy")), (0, vec![1000]));
    assert!(fight.at(guard).x > 38.0, "it guards where its prey fell");
}

#[test]
fn a_player_orders_an_attack_by_key_and_it_lands_on_no_other_unit() {
    let mut stage = Stage::new(ROWS);
    stage.seat("post", 2.5, 2.5);
    stage.put("guard", RED, 5.5, 5.5).owner = Some(0);
    stage.put("rat", BLUE, 30.5, 5.5);
    let mut fight = stage.start();
    let (guard, rat) = (fight.the("guard"), fight.the("rat"));
    let attack = Command::order(fight.world(), [guard], Order::Attack(rat));

    stage.scenario.spawns[1].at = [30.5, 30.5];
    let mut other = stage.start();
    assert_eq!((other.the("rat"), other.send(attack.clone())), (rat, Some(Refusal::BadTarget)));
    assert_eq!(fight.send(attack), None);
    fight.until(400, |fight| fight.all("rat").is_empty());
}

#[test]
fn an_order_that_a_unit_cannot_carry_out_leaves_the_one_that_it_had() {
    let mut stage = Stage::new(ROWS);
    stage.put("guard", RED, 5.5, 5.5);
    stage.put("tower", RED, 9.5, 5.5);
    let mut fight = stage.start();
    let (guard, tower) = (fight.the("guard"), fight.the("tower"));
    order(fight.world_mut(), &[guard], Order::Hold).unwrap();
    write(&mut fight, guard, Order::Move(Vec2::new(f32::NAN, 0.0)));
    write(&mut fight, tower, Order::Move(Vec2::new(20.0, 20.0)));
    fight.run(1);
    assert_eq!([guard, tower].map(|it| fight.view(it).order()), [Order::Hold, Order::Stop]);
    assert_eq!(fight.world().find_nan(), None);
}
