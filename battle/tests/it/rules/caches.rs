use retick_battle::crowd::{Position, SpatialIndex};
use retick_rewind::History;

use super::stage::*;

fn chase() -> Fight {
    let mut stage = Stage::new("");
    stage.put("orc", BLUE, 5.5, 5.5).count = 6;
    stage.put("post", RED, 10.5, 5.5);
    stage.start()
}

fn assert_index_is_true(index: Cache<SpatialIndex>, units: Query<(Entity, &Position, &Unit)>) {
    for (unit, at, _) in &units {
        assert_eq!(index.get(unit).map(|found| found.position), Some(at.0));
    }
}

#[test]
fn a_fight_without_its_survey_goes_as_it_would_with_it_even_after_a_restore() {
    let (mut whole, mut fight, mut history) = (chase(), chase(), History::new(2));
    fight.schedule_mut().disable("survey").unwrap();
    fight.run(10);
    history.record(fight.world()).unwrap();
    fight.run(50);
    history.restore(fight.world_mut(), Tick(10)).unwrap();
    fight.run_to(120);
    whole.run_to(120);
    assert!(fight.healths("post")[0] < 1000);
    assert_eq!(fight.world().checksum(), whole.world().checksum());
}

#[test]
fn the_index_is_true_wherever_a_system_reads_it() {
    for anchor in ["inputs", "survey", "bullets", "revival", "clock"] {
        let (mut fight, mut history) = (chase(), History::new(2));
        fight.schedule_mut().add_before(anchor, "reader", assert_index_is_true).unwrap();
        fight.run(10);
        history.record(fight.world()).unwrap();
        fight.run(20);
        history.restore(fight.world_mut(), Tick(10)).unwrap();
        fight.run(5);
    }
}

fn assert_index_of_world_is_true(world: &World) {
    let index = world.cache::<SpatialIndex>().unwrap();
    for unit in Units::new(world) {
        assert_eq!(index.get(unit.id()).map(|found| found.position), Some(unit.position()));
    }
}

#[test]
fn the_index_is_true_in_an_exclusive_system_that_replaces_any_other() {
    for name in ["inputs", "bullet_hits", "clean_up", "objectives"] {
        let mut fight = chase();
        let reader = |world: &mut World| assert_index_of_world_is_true(world);
        fight.schedule_mut().replace(name, reader).unwrap();
        fight.run(30);
    }
}

#[test]
fn the_index_is_true_in_a_games_damage_formula_and_in_its_rewards() {
    let setters: [fn(&mut Fight); 2] = [
        |fight| {
            fight.set_damage("searches", |world, hit| {
                assert_index_of_world_is_true(world);
                hit.amount
            });
        },
        |fight| fight.set_rewards("searches", |world, _| assert_index_of_world_is_true(world)),
    ];
    for set in setters {
        let mut fight = chase();
        fight.run(20);
        set(&mut fight);
        let (post, orc) = (fight.the("post"), fight.all("orc")[0]);
        fight.hurt(post, orc, 100);
        fight.run(1);
        assert_eq!(fight.health(orc), 0);
    }
}
