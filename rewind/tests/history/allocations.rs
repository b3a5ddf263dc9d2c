//! That a steady tick, its record and a restore leave the allocator alone.

#![allow(unsafe_code, reason = "an allocator is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use retick::prelude::*;
use retick_rewind::History;

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller of `GlobalAlloc::alloc` promises that the layout's size is not zero.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller promises that `memory` came from `alloc` with this layout, and `alloc`
        // got it from `System`.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[derive(Component)]
struct Age(u32);

#[derive(Component)]
struct Tally(Vec<u32>);

#[derive(Event)]
struct Died;

#[test]
fn a_steady_tick_with_its_record_and_a_rollback_allocates_nothing() {
    fn age(
        mut all: Query<(Entity, &mut Age)>,
        mut commands: Commands,
        mut deaths: EventWriter<Died>,
    ) {
        all.par_for_each_with((&mut commands, &mut deaths), |(entity, age), (commands, deaths)| {
            age.0 += 1;
            if age.0 == 10 {
                commands.despawn(entity);
                commands.spawn(Age(0));
                deaths.send(Died);
            }
        });
    }
    fn tally(deaths: EventReader<Died>, mut tallies: Query<&mut Tally>) {
        tallies.iter_mut().for_each(|tally| tally.0[0] += deaths.len() as u32);
    }

    let (mut world, mut history, mut schedule) = (World::new(), History::new(8), Schedule::new());
    world.spawn_batch((0..1000).map(|i| Age(i % 10)));
    world.spawn_batch((0..10).map(|_| Tally(vec![0; 4])));
    schedule.set_threads(1).unwrap();
    schedule.add("age", age).and_then(|()| schedule.add("tally", tally)).unwrap();
    let mut play = |frames: u32| {
        let before = ALLOCATIONS.get();
        for _ in 0..frames {
            let start = world.tick();
            for round in 0..2 {
                for _ in 0..3 {
                    history.record(&world).unwrap();
                    schedule.step(&mut world).unwrap();
                }
                if round == 0 {
                    history.restore(&mut world, start).unwrap();
                }
            }
        }
        ALLOCATIONS.get() - before
    };
    assert!(play(10) > 0);
    assert_eq!(play(50), 0);
}
