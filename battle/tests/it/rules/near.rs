use retick_battle::crowd::Position;
use retick_rewind::{Delivery, Rollback, View};

use super::stage::*;

/// A client of the fight that sees its top left corner.
fn client(battle: &Battle, window: u32) -> Rollback<Battle> {
    let mut client = Rollback::new(battle.clone(), window);
    client.watch::<Happened>(Delivery::Predicted);
    client.set_view(Some(View::rect([0.0, 0.0], [12.0, 12.0])));
    client
}

/// Predicts some ticks, and plays them. Gives the events that were predicted.
fn predict(fight: &mut Fight, ticks: u32, command: Option<Command>) -> (Battle, Vec<Happened>) {
    let mut client = client(fight, ticks);
    let inputs = command.iter().map(|it| Input { player: ONE, action: Action::Play(it.clone()) });
    client.predict(client.tick(), inputs.collect()).unwrap();
    client.advance(Tick(fight.now() + u64::from(ticks)), ticks).unwrap();
    fight.act(&Vec::from_iter(command.map(|it| (ONE, Action::Play(it)))));
    fight.run(u64::from(ticks) - 1);
    let events = client.drain_events::<Happened>().map(|notice| notice.event).collect();
    (client.worlds().predicted().clone(), events)
}

#[test]
fn a_unit_rolls_the_same_criticals_without_those_who_fight_elsewhere() {
    let mut stage = Stage::new(
        "skills flurry: aim=unit, range=1, total=0.05, effects=hit
        characters duellist: kind=monster, health=100, attack=flurry, power=1, crit_chance=0.5",
    );
    for y in [50.5, 5.5, 56.5] {
        stage.put("duellist", RED, 5.5, y);
        stage.put("post", BLUE, 6.5, y);
    }
    let mut fight = stage.start();
    let near = fight.all("post").into_iter().find(|&it| fight.at(it).y < 12.0).unwrap();
    let (predicted, events) = predict(&mut fight, 120, None);
    let amounts = events.iter().filter_map(|event| match *event {
        Happened::Hit { amount, .. } => Some(amount),
        _ => None,
    });
    let (amounts, whole) = (Vec::from_iter(amounts), fight.hits(near));
    assert_eq!(predicted.units().count(), 2);
    assert_eq!(amounts, Vec::from_iter(whole.iter().map(|hit| hit.1)));
    assert!(amounts.iter().min() < amounts.iter().max(), "{amounts:?}");
}

#[test]
fn enemies_who_are_out_of_view_are_not_taken_for_dead() {
    let mut stage = Stage::new("");
    stage.seat("post", 5.5, 5.5);
    stage.put("dummy", BLUE, 55.5, 55.5);
    let mut objective = Objective::default();
    objective.when = Condition::TeamDead(BLUE);
    stage.scenario.objectives.push(objective);
    let (predicted, events) = predict(&mut stage.start(), 40, None);
    assert_eq!((predicted.units().count(), predicted.state()), (1, BattleState::Playing));
    assert!(!events.contains(&Happened::Won));
}

#[test]
fn a_unit_goes_on_after_prey_that_is_far_from_the_view_and_round_a_building_there() {
    let mut stage = Stage::new("characters hut: kind=building, health=100, radius=2");
    stage.put("orc", RED, 5.5, 6.0);
    stage.put("hut", RED, 24.0, 6.0);
    stage.put("post", BLUE, 55.5, 6.0);
    let mut fight = stage.start();
    let (orc, prey, hut) = (fight.the("orc"), fight.the("post"), fight.the("hut"));
    order(fight.world_mut(), &[orc], Order::Attack(prey)).unwrap();
    let (predicted, _) = predict(&mut fight, 20, None);
    assert!(predicted.unit(hut).is_none() && fight.at(orc).x > 7.0 && fight.at(orc).y != 6.0);
    assert_eq!(predicted.unit(orc).unwrap().position(), fight.at(orc));
}

#[test]
fn a_unit_in_view_is_predicted_to_take_its_place_in_a_group_that_is_mostly_out_of_view() {
    let mut stage = Stage::new("");
    let army = [(5.5, 1), (40.5, 30)].map(|(y, count)| {
        let mut orcs = stage.spawn("orc", RED, 5.5, y);
        orcs.count = count;
        orcs
    });
    stage.seat("post", 60.5, 60.5).army.extend(army);
    let mut fight = stage.start();
    let seen = fight.all("orc").into_iter().find(|&it| fight.at(it).y < 12.0).unwrap();
    let march = Command::order(fight.world(), fight.all("orc"), Order::Move(Vec2::new(40.5, 9.5)));
    let (predicted, _) = predict(&mut fight, 8, Some(march));
    let place = |battle: &Battle| battle.world().get::<ActiveOrder>(seen).unwrap().place();
    assert!(place(&fight).is_some());
    assert_eq!(place(&predicted), place(&fight));
}

#[test]
fn a_control_group_that_is_set_and_ordered_at_once_comes_along_whole() {
    let mut stage = Stage::new("");
    let mut orcs = stage.spawn("orc", RED, 40.5, 40.5);
    orcs.count = 30;
    stage.seat("post", 60.5, 60.5).army.push(orcs);
    let fight = stage.start();
    let set = Command::set_group(fight.world(), 1, fight.all("orc"));
    let inputs = [set, Command::order_group(fight.world(), 1, Order::Hold)];
    let mut client = client(&fight, 8);
    let inputs = inputs.map(|it| Input { player: ONE, action: Action::Play(it) });
    client.predict(Tick(0), inputs.into()).unwrap();
    client.advance(Tick(1), 1).unwrap();
    let predicted = client.worlds().predicted().units();
    assert_eq!(predicted.filter(|unit| unit.order() == Order::Hold).count(), 30);
}

#[test]
fn an_attack_on_a_unit_that_only_the_prediction_has_lands_on_it_or_on_nobody() {
    let mut stage = Stage::new(
        "skills zap: aim=unit, range=99, effects=hit
        characters mage: kind=hero, health=100, attack=zap",
    );
    stage.seat("mage", 5.5, 5.5);
    let dummies = [8.5, 50.5].map(|x| stage.spawn("dummy", BLUE, x, 8.5));
    let mut battle = stage.build().unwrap();
    let recruit = move |world: &mut World| {
        let asked: Vec<_> = world.cache::<Inputs>().unwrap().custom::<usize>(0).collect();
        asked.into_iter().for_each(|(_, which)| _ = spawn(world, &dummies[which]).unwrap());
    };
    battle.schedule_mut().add_after("inputs", "recruit", recruit).unwrap();
    let ask =
        |which: usize| Input { player: ONE, action: Action::Play(Command::custom(0, &which)) };

    let mut client = client(&battle, 8);
    client.predict(Tick(0), vec![ask(0)]).unwrap();
    client.advance(Tick(2), 2).unwrap();
    let mut shown = client.worlds().shown::<(&Unit, &Position)>();
    let (target, _) = shown.find(|(_, (unit, _))| unit.team() == BLUE).unwrap();
    assert!(!client.world().contains(target));
    let attack = client.prepare_input(Command::Attack(Target::Unit(target)));

    for (which, refusal) in [(0, None), (1, Some(Refusal::BadTarget))] {
        let mut confirmed = Fight::new(battle.clone());
        confirmed.step(&[ask(which)]).unwrap();
        assert_eq!(confirmed.the("dummy"), target);
        assert_eq!(confirmed.send(attack.clone()), refusal);
    }
}
