use retick_rewind::History;

use super::stage::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Flying;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Experience(u32);

const ROWS: &str = "
    effects drain: type=custom, custom=drain, amount=25
    effects dart: type=bullet, effects=drain
    skills sweep: aim=self, range=2, shape=circle, radius=3, effects=hit
    characters ogre: kind=monster, health=100, power=10, attack=sweep
    characters rat: kind=monster, health=10, armour=100, bounty=5";

#[test]
fn a_games_formula_reads_its_own_components_and_can_wrap_the_standard_one() {
    let mut stage = Stage::new(ROWS);
    stage.put("post", RED, 5.5, 5.5);
    stage.put("rat", BLUE, 20.5, 5.5).count = 2;
    let mut fight = stage.start();
    let (post, rats, plain) = (fight.the("post"), fight.all("rat"), fight.rules());
    fight.world_mut().insert(rats[1], Flying).unwrap();
    fight.set_damage("no flyers", |world, hit| match world.get::<Flying>(hit.target) {
        Some(_) => 0,
        None => 2 * standard_damage(world, hit),
    });
    rats.iter().for_each(|&rat| fight.hurt(post, rat, 8));
    fight.run(1);
    assert_eq!((fight.healths("rat"), fight.hits(rats[1])), (vec![2, 10], vec![]));
    assert!(!fight.rules().differences(&plain).is_empty(), "a replay or a peer must be told");
}

#[test]
fn a_games_targeting_holds_for_choices_orders_and_areas() {
    let mut stage = Stage::new(ROWS);
    stage.put("ogre", BLUE, 10.5, 10.5);
    stage.put("post", RED, 11.5, 10.5);
    stage.put("post", RED, 10.5, 12.2);
    let mut fight = stage.start();
    let (ogre, posts) = (fight.the("ogre"), fight.all("post"));
    fight.world_mut().insert(posts[0], Flying).unwrap();
    fight.set_targeting("ground only", |lookup, it| {
        assert!(lookup.get::<crowd::Position>(it.target).is_some());
        lookup.get::<Flying>(it.target).is_none()
    });
    order(fight.world_mut(), &[ogre], Order::Attack(posts[0])).unwrap();
    fight.until(120, |fight| !fight.hits(posts[1]).is_empty());
    assert_eq!((fight.view(ogre).target(), fight.health(posts[0])), (Some(posts[1]), 1000));
}

#[test]
fn a_custom_effect_acts_in_its_own_tick_with_its_source_and_a_true_index() {
    let mut stage = Stage::new(ROWS);
    stage.put("post", RED, 5.5, 5.5);
    stage.put("dummy", BLUE, 9.5, 5.5).count = 2;
    let mut fight = stage.start();
    let (post, dummy) = (fight.the("post"), fight.the("dummy"));
    fight.set_effect("drain", "1", |world, it| {
        let mut near = Vec::new();
        let index = world.cache::<crowd::SpatialIndex>().unwrap();
        index.for_each_within(it.at, 2.0, crowd::Filter::ALL, |found| near.push(found.entity));
        let effects = world.resource_mut::<Effects>().unwrap();
        near.into_iter().for_each(|unit| effects.damage(it.source, unit, it.amount));
    });
    fight.apply(post, dummy, "dart");
    let mut history = History::new(100);
    while fight.hits(dummy).is_empty() {
        history.record(fight.world()).unwrap();
        fight.run(1);
    }
    assert_eq!(fight.steps(|it| matches!(it, Happened::Custom { .. })), [fight.now()]);
    assert_eq!(fight.healths("dummy"), [975, 975]);

    let (tick, checksum) = (fight.now(), fight.world().checksum());
    history.restore(fight.world_mut(), Tick(tick - 1)).unwrap();
    fight.world_mut().drop_caches();
    fight.run(1);
    assert_eq!(fight.world().checksum(), checksum);
}

#[test]
fn a_games_rewards_take_the_place_of_the_bounty() {
    let mut stage = Stage::new(ROWS);
    stage.seat("post", 5.5, 5.5);
    stage.put("rat", BLUE, 20.5, 5.5);
    let mut fight = stage.start();
    let (post, rat) = (fight.the("post"), fight.the("rat"));
    fight.set_rewards("experience", |world, death| {
        let worth = UnitView::new(world, death.unit()).unwrap().row().bounty;
        world.insert(death.killer().unwrap(), Experience(worth as u32)).unwrap();
    });
    fight.hurt(post, rat, 100);
    fight.run(1);
    assert_eq!(fight.world().get(post), Some(&Experience(5)));
    assert_eq!(fight.view(post).inventory().unwrap().gold(), 0);
}
