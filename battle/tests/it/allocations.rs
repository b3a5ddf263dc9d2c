//! A steady tick with its record takes nothing from the heap.

use retick_battle::{Battle, Loader};
use retick_rewind::History;

/// How many allocations each of the next ticks makes, with its record.
fn allocations(battle: &mut Battle, history: &mut History, ticks: usize) -> Vec<u64> {
    let mut tick = || {
        battle.step(&[]).unwrap();
        history.record(battle.world()).unwrap();
    };
    (0..ticks).map(|_| allocation_counter::measure(&mut tick).count_total).collect()
}

#[test]
fn a_steady_tick_of_stress_with_its_record_allocates_nothing() {
    let mut battle = Loader::new().units(2000).load("stress").unwrap().start().unwrap();
    battle.schedule_mut().set_threads(1).unwrap();
    let (mut history, mut bookmark) = (History::new(9), History::new(1));
    let growing = allocations(&mut battle, &mut history, 900);
    assert!(growing[0] > 0, "the counter sees nothing");

    // A buffer still grows whenever the fight sets a new record for it, which is seldom.
    let (start, before) = (battle.world().tick(), battle.statistics());
    bookmark.record(battle.world()).unwrap();
    let first = allocations(&mut battle, &mut history, 300);
    assert!(first.iter().filter(|&&count| count > 0).count() <= 15, "{first:?}");
    let after = battle.statistics();
    assert!(after.kills > before.kills && after.bullets > before.bullets);
    assert!(after.revivals > before.revivals && after.paths > before.paths);

    // The first rewind sets records of its own. After that, the same ticks set none.
    bookmark.restore(battle.world_mut(), start).unwrap();
    allocations(&mut battle, &mut history, 300);
    bookmark.restore(battle.world_mut(), start).unwrap();
    assert_eq!(allocations(&mut battle, &mut history, 300), [0; 300]);
}
