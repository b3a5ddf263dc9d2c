use super::stage::*;

/// Two mages, of whom the first has an army of pawns. `summoners` each summon a pawn in step 1.
fn duel(army: u32, summoners: &[PlayerId]) -> Fight {
    let mut stage = Stage::new(
        "effects one_pawn: type=summon, character=pawn
        skills call: aim=point, range=2, effects=one_pawn
        skills zap: aim=unit, range=99, effects=hit
        characters mage: kind=hero, health=100, attack=zap, skills=call
        characters pawn: kind=monster, health=100, speed=6",
    );
    let mut pawns = stage.spawn("pawn", RED, 20.5, 30.5);
    pawns.count = army;
    stage.seat("mage", 5.5, 5.5).army.extend((army > 0).then_some(pawns));
    stage.seat("mage", 50.5, 5.5).hero.team = BLUE;
    let mut fight = stage.start();
    let call = Action::Play(Command::Cast { slot: 0, target: Target::Ahead });
    fight.act(&summoners.iter().map(|&player| (player, call.clone())).collect::<Vec<_>>());
    fight.run(2);
    fight
}

fn obeying(fight: &Fight) -> Vec<Entity> {
    fight.all("pawn").into_iter().filter(|&it| fight.view(it).task() == Task::Obey).collect()
}

const MARCH: Order = Order::Move(Vec2::new(60.5, 60.5));

#[test]
fn ten_units_go_though_a_rivals_summons_took_the_id_of_the_eleventh() {
    let predicted = duel(10, &[ONE]);
    let units = predicted.all("pawn");
    let plain = Command::Order { units: units.clone(), order: MARCH };
    for command in [plain.clone().keyed(predicted.world()), plain] {
        let mut confirmed = duel(10, &[TWO]);
        assert_eq!(confirmed.view(units[10]).owner(), Some(TWO));
        assert_eq!(confirmed.send(command), None);
        assert_eq!(obeying(&confirmed), units[..10]);
    }
}

#[test]
fn an_input_never_lands_on_another_unit_that_has_the_id() {
    let predicted = duel(0, &[ONE]);
    let pawn = predicted.the("pawn");
    let order = Command::order(predicted.world(), [pawn], MARCH);
    let mut elsewhere = duel(0, &[]);
    elsewhere.cast(0, Target::Direction(SOUTH));
    elsewhere.run(2);
    assert_eq!(elsewhere.the("pawn"), pawn);
    assert_eq!(
        (elsewhere.send(order.clone()), obeying(&elsewhere)),
        (Some(Refusal::NotOwned), vec![])
    );
    let mut same = duel(0, &[ONE]);
    assert_eq!((same.send(order), obeying(&same)), (None, vec![pawn]));

    let attack = Command::Attack(Target::Unit(pawn)).keyed(duel(0, &[TWO]).world());
    let mut later = duel(0, &[]);
    later.send_as(TWO, Command::Cast { slot: 0, target: Target::Direction(SOUTH) });
    later.run(2);
    assert_eq!((later.send(attack.clone()), later.health(pawn)), (Some(Refusal::BadTarget), 100));
    let mut same = duel(0, &[TWO]);
    assert_eq!((same.send(attack), same.health(pawn)), (None, 90));
}

#[test]
fn an_order_to_a_thousand_units_is_small_and_reaches_just_those() {
    let mut fight = duel(1200, &[]);
    let pawns = fight.all("pawn");
    let chosen: Vec<_> = pawns[..700].iter().chain(&pawns[900..]).copied().collect();
    let bytes = postcard::to_stdvec(&Command::order(fight.world(), chosen.clone(), MARCH)).unwrap();
    assert!(bytes.len() < 160, "{}", bytes.len());
    fight.send(postcard::from_bytes(&bytes).unwrap());
    assert_eq!(obeying(&fight), chosen);
}

#[test]
fn an_order_to_a_unit_that_has_gone_does_not_reach_the_next_in_its_slot() {
    let mut fight = duel(1, &[]);
    let old = fight.the("pawn");
    let order = Command::order(fight.world(), [old], MARCH);
    fight.world_mut().despawn(old).unwrap();
    fight.cast(0, Target::Ahead);
    fight.run(2);
    assert_eq!(fight.the("pawn").index(), old.index());
    assert_eq!((fight.send(order), obeying(&fight)), (Some(Refusal::NotOwned), vec![]));
}

#[test]
fn an_input_for_a_withdrawn_prediction_does_not_reach_the_unit_that_takes_its_id() {
    use retick_rewind::Game;

    let (pawn, seen) = (duel(0, &[ONE]).the("pawn"), duel(0, &[]));
    let mut rivals = duel(0, &[TWO]);
    let attack = seen.prepare_input(Command::Attack(Target::Unit(pawn)));
    assert_eq!((rivals.send(attack), rivals.health(pawn)), (Some(Refusal::BadTarget), 100));
    let mut own = duel(0, &[ONE]);
    let order = seen.prepare_input(Command::Order { units: vec![pawn], order: MARCH });
    assert_eq!((own.send(order), obeying(&own)), (Some(Refusal::NotOwned), vec![]));

    let (seen, mut rivals) = (duel(1, &[]), duel(1, &[TWO]));
    let order = Order::Attack(rivals.all("pawn")[1]);
    let order = seen.prepare_input(Command::Order { units: seen.all("pawn"), order });
    assert_eq!(rivals.send(order), Some(Refusal::BadTarget));
}
