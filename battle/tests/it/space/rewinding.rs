//! Nothing but the state decides the future: no cache, thread count or vector width.

use retick::Checksum;
use retick::prelude::*;
use retick_battle::crowd::{Body, Goal, Motion, SpatialIndex, VectorWidth};
use retick_battle::map::{Footprint, Map};
use retick_battle::nav;
use retick_rewind::History;

use super::yard::{Dice, Yard};

const TICKS: u64 = 120;

/// Gives random orders, some to far or sealed places, and raises and razes buildings.
fn meddle(
    mut units: Query<(Entity, &mut Motion)>,
    buildings: Query<Entity, With<Footprint>>,
    tick: Tick,
    mut commands: Commands,
) {
    let mut dice = Dice(tick.0 * 77 + 1);
    let rally = Dice(tick.0 / 30).point(0.0, 220.0);
    for (entity, motion) in &mut units {
        match dice.below(400) {
            0 => motion.goal = Goal::Point { to: dice.point(0.0, 220.0), within: 0.5 },
            1..=6 => motion.goal = Goal::crowd(rally, 100, 0.4),
            7 => motion.shove(dice.point(-1.0, 1.0), 3.0, 0.5),
            8 => motion.goal = Goal::Hold,
            9 if dice.below(10) == 0 => commands.despawn(entity),
            _ => {}
        }
    }
    if dice.below(8) == 0 {
        commands.spawn((Footprint::around(dice.point(0.0, 60.0), 4, 3),));
    }
    for building in buildings.iter().filter(|_| dice.below(40) == 0) {
        commands.despawn(building);
    }
}

fn busy_yard() -> Yard {
    let (mut yard, mut dice) = (Yard::new(Map::obstacle_field("field", 7000).unwrap()), Dice(7));
    for n in 0..900 {
        let body = Body::new(if n % 60 == 0 { 1.2 } else { 0.4 }, 0, u8::from(n % 7 == 0));
        yard.world.spawn(nav::body(dice.point(0.0, 36.0), body, 0.2));
    }
    // A stage ends after the survey, so units also vanish between it and the separation.
    yard.schedule.remove("navigation").unwrap();
    yard.schedule.remove("separation").unwrap();
    yard.schedule.add("meddle", meddle).unwrap();
    yard.schedule.add_stage("movement").unwrap();
    yard.schedule.add("navigation", nav::navigation).unwrap();
    yard.schedule.add("separation", nav::separation).unwrap();
    yard
}

/// The checksum at the end of a run in which `before_step` comes before each step.
fn ending(mut before_step: impl FnMut(&mut Yard)) -> Checksum {
    let mut yard = busy_yard();
    for _ in 0..TICKS {
        before_step(&mut yard);
        yard.run(1);
    }
    assert!(yard.ledger().paths_found() > 100 && yard.ledger().fields_built() > 3);
    assert!(yard.world.find_nan().is_none());
    yard.world.checksum()
}

#[test]
fn every_vector_width_gives_the_same_bits() {
    let [narrow, wide, widest] = [VectorWidth::Bits128, VectorWidth::Bits256, VectorWidth::Bits512]
        .map(|width| ending(|yard| yard.world.cache_mut::<SpatialIndex>().set_vector_width(width)));
    assert_eq!([wide, widest], [narrow; 2]);
}

#[test]
fn threads_dropped_caches_and_rollbacks_change_nothing() {
    let straight = ending(|_| {});
    let threaded = ending(|yard| {
        if yard.world.tick() == Tick(0) {
            yard.schedule.set_threads(3).unwrap();
        }
    });
    assert_eq!(threaded, straight);
    assert_eq!(ending(|yard| yard.world.drop_caches()), straight);

    let (mut history, mut dice) = (History::new(10), Dice(8));
    let rolled_back = ending(|yard| {
        let now = yard.world.tick().0;
        history.record(&yard.world).unwrap();
        if now >= 8 && dice.below(4) == 0 {
            // Other futures fill the caches with answers that this one has yet to pay for.
            yard.build(dice.below(40) as u16, 20, 2, 9);
            yard.run(3);
            history.restore(&mut yard.world, Tick(now - 5)).unwrap();
            for _ in 0..5 {
                yard.run(1);
                history.record(&yard.world).unwrap();
            }
        }
    });
    assert_eq!(rolled_back, straight);
}
