use super::stage::*;

const ROWS: &str = "
    effects burst: type=damage, amount=7
    effects arrow: type=bullet, effects=hit
    effects back: type=recall, seconds=1
    skills shoot: aim=unit, range=9, effects=arrow
    skills recall: aim=self, effects=back
    buffs volatile: duration=permanent, on_death=burst
    items potion: price=20
    items ring: price=50, slot=ring, modifiers=power +5
    loot pelts: item=potion, weight=1
    characters knight: kind=hero, health=100, power=10, speed=4, skills=recall
    characters archer: kind=monster, health=10, power=3, attack=shoot
    characters imp: kind=monster, health=50, bounty=9, loot=pelts, buffs=volatile
    characters hut: kind=building, health=50, radius=1";

fn yard() -> Fight {
    let mut stage = Stage::new(ROWS);
    stage.seat("knight", 10.5, 10.5);
    stage.put("imp", BLUE, 30.5, 10.5);
    let mut fight = stage.start();
    fight.run(1);
    fight
}

fn item(fight: &Fight, id: &str) -> ItemId {
    fight.tables().items.find(id).unwrap()
}

/// One step, in which a system of the game's own does this. The fight must stay sound.
fn in_a_system(fight: &mut Fight, does: impl Fn(&mut Commands) + Send + Sync + 'static) {
    let system = move |mut commands: Commands| does(&mut commands);
    fight.schedule_mut().add_after("inputs", "own", system).unwrap();
    let before = invariants::Snapshot::of(fight);
    fight.run(1);
    invariants::check_step(&before, fight).unwrap();
    fight.schedule_mut().remove("own").unwrap();
}

#[test]
fn a_kill_fires_its_trigger_pays_its_killer_and_counts() {
    let mut fight = yard();
    let (knight, imp) = (fight.the("knight"), fight.the("imp"));
    kill_by(fight.world_mut(), imp, knight).unwrap();
    assert_eq!(kill(fight.world_mut(), imp), Err(Refusal::BadTarget));
    fight.run(1);
    assert_eq!((fight.health(imp), fight.health(knight), fight.buffs(imp)), (0, 93, vec![]));
    assert_eq!(fight.view(knight).inventory().unwrap().gold(), 9);
    assert_eq!((fight.statistics().kills, fight.world().query::<&Loot>().count()), (1, 1));
    let character = fight.view(imp).character();
    assert_eq!(fight.world().resource::<Progress>().unwrap().deaths(character), 1);
    fight.until(60, |fight| fight.unit(imp).is_none());
}

#[test]
fn a_unit_whose_health_is_written_to_nothing_dies_and_one_past_full_is_full() {
    let mut fight = yard();
    let (knight, imp) = (fight.the("knight"), fight.the("imp"));
    fight.world_mut().get_mut::<Health>(imp).unwrap().current = -5;
    fight.world_mut().get_mut::<Health>(knight).unwrap().current = 500;
    fight.run(1);
    assert_eq!(
        (fight.view(imp).is_alive(), fight.health(imp), fight.health(knight)),
        (false, 0, 100)
    );
    assert_eq!(fight.steps(|it| matches!(it, Happened::Died { .. })), [2]);
}

#[test]
fn a_given_item_is_worn_at_once_and_what_cannot_be_taken_is_not() {
    let mut fight = yard();
    let (knight, ring) = (fight.the("knight"), item(&fight, "ring"));
    give(fight.world_mut(), knight, ring, 2).unwrap();
    assert_eq!(fight.view(knight).stats().power, 15);
    assert_eq!(take(fight.world_mut(), knight, ring, 3), Err(Refusal::NotOwned));
    assert_eq!(fight.view(knight).inventory().unwrap().count(ring), 1);
    take(fight.world_mut(), knight, ring, 2).unwrap();
    assert_eq!(fight.view(knight).stats().power, 10);
    assert_eq!(give(fight.world_mut(), knight, ItemId(99), 1), Err(Refusal::BadTarget));
    assert_eq!(pay(fight.world_mut(), knight, -1), Err(Refusal::NoGold));
}

#[test]
fn what_a_full_bag_cannot_hold_is_refused_whole_or_dropped() {
    let mut fight = yard();
    let (knight, potion) = (fight.the("knight"), item(&fight, "potion"));
    give(fight.world_mut(), knight, potion, u16::MAX - 1).unwrap();
    assert_eq!(give(fight.world_mut(), knight, potion, 3), Err(Refusal::BagFull));
    give_or_drop(fight.world_mut(), knight, potion, 3).unwrap();
    assert_eq!(fight.view(knight).inventory().unwrap().count(potion), 65_535);
    assert_eq!(fight.world().query::<&Loot>().count(), 2);
}

#[test]
fn any_system_asks_for_the_operations_and_the_fight_stays_sound() {
    let mut fight = yard();
    let (knight, imp, ring) = (fight.the("knight"), fight.the("imp"), item(&fight, "ring"));
    in_a_system(&mut fight, move |commands| {
        commands.give(knight, ring, 1);
        commands.pay(knight, 30);
        commands.teleport(knight, Vec2::new(50.5, 50.5));
        commands.kill(imp);
        commands.set_outcome(Outcome::Lose);
        commands.set_outcome(Outcome::Win);
    });
    assert_near(fight.at(knight), 50.5, 50.5);
    assert_eq!((fight.view(knight).inventory().unwrap().gold(), fight.health(imp)), (30, 0));
    assert_eq!(fight.state(), BattleState::Lost);
    assert_eq!(fight.steps(|it| matches!(it, Happened::Won | Happened::Lost)), [2]);
}

#[test]
fn an_outcome_ends_a_pause_which_a_system_can_see() {
    #[derive(Resource, Default)]
    struct PausedTicks(u32);

    let mut fight = yard();
    fight.world_mut().insert_resource(PausedTicks::default());
    let count = |progress: Res<Progress>, mut ticks: ResMut<PausedTicks>| {
        ticks.0 += u32::from(progress.is_paused());
    };
    fight.schedule_mut().add_after("inputs", "count", count).unwrap();
    fight.send(Command::Pause);
    fight.run(3);
    assert!(set_outcome(fight.world_mut(), Outcome::Win));
    fight.run(2);
    assert_eq!((fight.state(), fight.world().time().scale()), (BattleState::Won, 1.0));
    assert_eq!(fight.world().resource::<PausedTicks>().unwrap().0, 3);
}

#[test]
fn a_revived_corpse_stays_in_the_fight() {
    let mut fight = yard();
    let imp = fight.the("imp");
    assert_eq!(revive(fight.world_mut(), imp), Err(Refusal::BadTarget));
    kill(fight.world_mut(), imp).unwrap();
    fight.run(2);
    revive(fight.world_mut(), imp).unwrap();
    fight.run(120);
    assert_eq!((fight.health(imp), fight.buffs(imp)), (50, vec![("volatile", 1)]));
}

#[test]
fn neither_a_recall_nor_a_teleport_ends_in_a_building() {
    let mut fight = yard();
    let knight = fight.the("knight");
    fight.run(70);
    teleport(fight.world_mut(), knight, Vec2::new(20.5, 20.5)).unwrap();
    let hut = Spawn::new(fight.tables().characters.find("hut").unwrap(), RED, [11.0, 11.0]);
    let hut = spawn(fight.world_mut(), &hut).unwrap()[0];
    let site = *fight.world().get::<map::Footprint>(hut).unwrap();
    recall(fight.world_mut(), knight, 1.0).unwrap();
    assert!(fight.at(knight).distance(site.centre()) < 2.5 && !site.touches(fight.at(knight), 0.4));
    assert!(!site.touches(teleport(fight.world_mut(), knight, site.centre()).unwrap(), 0.4));
    assert_eq!(teleport(fight.world_mut(), hut, Vec2::new(3.0, 3.0)), Err(Refusal::BadTarget));
}

#[test]
fn events_tell_what_was_spawned_which_bullet_a_shot_is_and_what_made_a_hit() {
    let mut stage = Stage::new(ROWS);
    stage.put("post", RED, 10.5, 10.5);
    stage.put("archer", BLUE, 15.5, 10.5);
    let mut fight = stage.start();
    let (post, archer, tables) = (fight.the("post"), fight.the("archer"), fight.tables().clone());
    fight.until(60, |it| it.events().iter().any(|it| matches!(it, Happened::Shot { .. })));
    assert_eq!(
        fight.steps(|it| matches!(it, Happened::Spawned { unit, .. } if unit == archer)),
        [1]
    );

    let bullet = fight.world().query_filtered::<Entity, With<Bullet>>().single().unwrap();
    let (skill, effect) = (tables.skills.find("shoot"), tables.effects.find("arrow").unwrap());
    assert!(fight.events().contains(&Happened::Fired { bullet, source: archer, skill, effect }));

    fight.until(120, |it| !it.hits(post).is_empty());
    let effect = tables.effects.find("hit");
    let made = Happened::HitBy { source: archer, target: post, amount: 3, skill, effect };
    assert!(fight.events().contains(&made), "{:?}", fight.events());
}

#[test]
fn a_system_can_ask_who_is_allied() {
    let mut stage = Stage::new("");
    stage.scenario.teams[0].allies = vec![GREEN];
    stage.put("post", RED, 5.5, 5.5);
    stage.put("dummy", GREEN, 9.5, 5.5);
    let fight = stage.start();
    let alliances = fight.world().constant::<Rulebook>().unwrap().alliances();
    assert!(alliances.are_allied(GREEN, RED) && alliances.are_allied(BLUE, BLUE));
    assert!(!alliances.are_allied(RED, BLUE) && !alliances.are_allied(RED, TeamId(200)));
    assert!(!fight.are_enemies(fight.the("post"), fight.the("dummy")));
}

#[test]
fn an_operation_that_is_refused_changes_nothing() {
    let mut fight = yard();
    let (knight, imp, no_item) = (fight.the("knight"), fight.the("imp"), ItemId(99));
    let arrow = fight.tables().effects.find("arrow").unwrap();
    let (before, world) = (fight.world().checksum(), fight.world_mut());
    let nowhere = Vec2::new(f32::NAN, 0.0);
    assert_eq!(give_or_drop(world, imp, no_item, 1), Err(Refusal::BadTarget));
    assert_eq!(give(world, imp, no_item, 0), Err(Refusal::BadTarget));
    assert_eq!(take(world, imp, no_item, 0), Err(Refusal::BadTarget));
    assert_eq!(recall(world, knight, f32::INFINITY), Err(Refusal::NotFinite));
    for goal in [crowd::Goal::Direction(nowhere), crowd::Goal::Point { to: nowhere, within: 1.0 }] {
        assert_eq!(steer(world, knight, goal), Err(Refusal::NotFinite));
    }
    let aimless = Cause::new(Source::of(world, knight).unwrap(), Vec2::splat(5.5), Vec2::ZERO);
    assert_eq!(fire(world, arrow, &aimless, None), Err(Refusal::BadTarget));
    assert_eq!(world.checksum(), before);
}

#[test]
fn a_recall_of_any_length_goes_back_as_far_as_the_trail_does() {
    let mut fight = yard();
    let knight = fight.the("knight");
    fight.send(Command::Move(EAST));
    fight.run(30);
    recall(fight.world_mut(), knight, f32::MAX).unwrap();
    assert_near(fight.at(knight), 10.5, 10.5);
}

#[test]
fn the_length_of_a_direction_changes_no_speed() {
    let mut fight = yard();
    let (knight, arrow) = (fight.the("knight"), fight.tables().effects.find("arrow").unwrap());
    let (far, world) = (Vec2::new(0.0, 9.0), fight.world_mut());
    steer(world, knight, crowd::Goal::Direction(far)).unwrap();
    let cause = Cause::new(Source::of(world, knight).unwrap(), Vec2::splat(5.5), far);
    let bullet = fire(world, arrow, &cause, None).unwrap();
    assert_eq!(world.get::<Facing>(knight).unwrap().0, Vec2::new(0.0, 1.0));
    fight.run(30);
    assert_near(fight.world().get::<crowd::Position>(bullet).unwrap().0, 5.5, 11.5);
}

#[test]
fn a_unit_can_be_revived_at_half_health() {
    let mut fight = yard();
    let imp = fight.the("imp");
    kill(fight.world_mut(), imp).unwrap();
    fight.run(2);
    revive(fight.world_mut(), imp).unwrap();
    fight.world_mut().get_mut::<Health>(imp).unwrap().current = 25;
    fight.run(5);
    assert_eq!((fight.health(imp), fight.buffs(imp)), (25, vec![("volatile", 1)]));
}

#[test]
fn a_games_rewards_never_meet_a_death_without_its_corpse() {
    let mut fight = yard();
    let imp = fight.the("imp");
    fight.set_rewards("reads the corpse", |world, death| {
        assert!(world.get::<Unit>(death.unit()).is_some());
    });
    kill(fight.world_mut(), imp).unwrap();
    remove(fight.world_mut(), imp).unwrap();
    fight.run(1);
    assert_eq!(fight.statistics().kills, 1);
}

#[test]
fn events_tell_of_a_player_whom_a_system_seats_or_removes() {
    let mut fight = yard();
    in_a_system(&mut fight, |commands| commands.run(|world| enter(world, TWO, "bot").unwrap()));
    in_a_system(&mut fight, |commands| commands.run(|world| leave(world, TWO).unwrap()));
    assert_eq!(fight.steps(|it| it == Happened::Entered { player: TWO }), [2]);
    assert_eq!(fight.steps(|it| it == Happened::Left { player: TWO }), [3]);
}

#[test]
fn an_event_tells_of_each_order_that_a_unit_takes_up() {
    let mut fight = yard();
    let (knight, imp) = (fight.the("knight"), fight.the("imp"));
    fight.send(Command::Order { units: vec![knight, imp], order: Order::Hold });
    *fight.world_mut().get_mut::<Order>(imp).unwrap() = Order::Attack(knight);
    fight.run(5);
    let ordered = |unit, order| fight.steps(|it| it == Happened::Ordered { unit, order });
    assert_eq!(ordered(knight, Order::Hold), [2]);
    assert_eq!(ordered(imp, Order::Attack(knight)), [3]);
    assert_eq!(fight.steps(|it| matches!(it, Happened::Ordered { .. })).len(), 2);
}
