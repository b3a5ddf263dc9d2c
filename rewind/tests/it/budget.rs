//! A history that is held back by its budget.

use retick::prelude::*;
use retick_rewind::History;

#[derive(Component)]
struct Height(u64);

#[derive(Resource, Default)]
struct Log(Vec<u64>);

fn grow(mut heights: Query<&mut Height>, mut log: ResMut<Log>) {
    heights.iter_mut().for_each(|height| height.0 += 1);
    log.0.resize(500, 0);
}

#[test]
fn heap_data_that_grows_after_the_first_frame_gets_its_share_of_the_budget() {
    const BUDGET: usize = 8 << 20;
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.spawn_batch((0..10_000).map(Height));
    world.insert_resource(Log::default());
    schedule.add("grow", grow).unwrap();
    let mut history = History::new(1000).with_budget(BUDGET);
    for _ in 0..300 {
        history.record(&world).unwrap();
        assert!(history.stats().arena_bytes <= BUDGET);
        schedule.step(&mut world).unwrap();
    }
    let stats = history.stats();
    assert!(stats.held_bytes > BUDGET / 10 * 7, "{stats:?}");
}
