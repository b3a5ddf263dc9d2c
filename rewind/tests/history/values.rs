//! Awkward values: over-aligned, zero-sized, and those whose code panics.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicI32, Ordering};

use retick::prelude::*;
use retick_rewind::History;
use serde::{Deserialize, Serialize};

#[test]
fn zero_sized_and_over_aligned_components_stay_aligned() {
    #[derive(Component)]
    #[repr(align(512))]
    struct Wide(u8);
    #[derive(Component)]
    #[repr(align(4096))]
    struct Nothing;
    #[derive(Component)]
    #[repr(align(256))]
    struct WideText(String);
    #[derive(Component)]
    struct Tag;

    fn assert_aligned(world: &World, count: usize) {
        let all = world.query::<(&Wide, &Nothing, &WideText)>();
        assert_eq!(all.count(), count);
        for (wide, nothing, text) in &all {
            assert_eq!(std::ptr::from_ref(wide).addr() % 512, 0);
            assert_eq!(std::hint::black_box(std::ptr::from_ref(nothing)).addr() % 4096, 0);
            assert_eq!(std::ptr::from_ref(text).addr() % 256, 0);
            assert_eq!(wide.0.to_string(), text.0);
        }
    }

    let (mut world, mut history, mut schedule) = (World::new(), History::new(2), Schedule::new());
    for i in 0..70 {
        let entity = world.spawn((Wide(i), Nothing, WideText(i.to_string())));
        if i % 3 == 0 {
            world.insert(entity, Tag).unwrap();
        }
        assert_aligned(&world, usize::from(i) + 1);
    }
    history.record(&world).unwrap();
    let spawn =
        |mut commands: Commands| _ = commands.spawn((Wide(1), Nothing, WideText("1".into())));
    schedule.add("spawn", spawn).and_then(|()| schedule.set_threads(1)).unwrap();
    schedule.step(&mut world).unwrap();
    world.remove_where::<(), Tag>().unwrap();
    assert_aligned(&world, 71);

    for mut world in [world, World::new()] {
        history.restore(&mut world, Tick(0)).unwrap();
        assert_aligned(&world, 70);
    }
}

thread_local! {
    /// How many more clones and drops succeed before one panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
}

static ALIVE: AtomicI32 = AtomicI32::new(0);

fn burn() {
    let fuse = FUSE.get();
    FUSE.set(fuse.and_then(|left| left.checked_sub(1)));
    assert_ne!(fuse, Some(0), "the fuse ran out");
}

/// A foreign type. Its box lets AddressSanitizer see a second drop, or a read after one.
#[derive(Serialize, Deserialize)]
struct Foreign(Box<u32>);

impl Foreign {
    fn new(value: u32) -> Self {
        ALIVE.fetch_add(1, Ordering::Relaxed);
        Self(Box::new(value))
    }
}

impl Clone for Foreign {
    fn clone(&self) -> Self {
        burn();
        Self::new(*self.0)
    }
}

impl Drop for Foreign {
    fn drop(&mut self) {
        assert!(ALIVE.fetch_sub(1, Ordering::Relaxed) > 0, "more drops than values");
        burn();
    }
}

#[derive(Component)]
struct Holder(#[retick(serde)] Foreign);

#[test]
fn a_clone_or_drop_that_panics_anywhere_in_a_record_or_restore_is_mended_by_a_restore() {
    let mut panics = 0;
    for fuse in (0..).map(Some) {
        let (mut world, mut history, mut schedule) =
            (World::new(), History::new(2), Schedule::new());
        let mut checksums = Vec::new();
        let mut fill = |world: &mut World, count: u32| {
            world.despawn_where::<()>();
            world.spawn_batch((0..count).map(|i| Holder(Foreign::new(i))));
            schedule.step(world).unwrap();
            checksums.push(world.checksum());
        };
        for count in [5, 2, 4] {
            fill(&mut world, count);
            history.record(&world).unwrap();
        }
        fill(&mut world, 3);

        FUSE.set(fuse);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            history.record(&world).unwrap();
            history.restore(&mut world, Tick(3)).unwrap();
            history.restore(&mut world, Tick(4)).unwrap();
        }));
        FUSE.set(None);

        assert!(world.query::<&Holder>().iter().all(|holder| *holder.0.0 < 5));
        assert_eq!(world.is_broken(), history.record(&world.clone()).is_err());
        assert!(!history.is_empty());
        for tick in history.ticks().collect::<Vec<_>>() {
            history.restore(&mut world, tick).unwrap();
            assert_eq!(
                (world.is_broken(), world.checksum()),
                (false, checksums[tick.0 as usize - 1])
            );
        }
        if outcome.is_ok() {
            break;
        }
        panics += 1;
    }
    assert!(panics >= 10, "only {panics} clones and drops were reached");
}

#[test]
fn a_restore_mends_a_world_whose_system_panicked() {
    #[derive(Component)]
    struct Count(u32);

    let (mut world, mut history, mut schedule) = (World::new(), History::new(2), Schedule::new());
    world.spawn(Count(0));
    let count = |mut all: Query<&mut Count>, mut commands: Commands| {
        all.iter_mut().for_each(|count| count.0 += 1);
        commands.spawn(Count(10));
    };
    schedule.add("count", count).and_then(|()| schedule.add("crash", || panic!("crash"))).unwrap();
    history.record(&world).unwrap();
    assert_eq!(schedule.step(&mut world).unwrap_err().to_string(), "`crash` panicked: crash");
    assert!(history.record(&world).unwrap_err().to_string().contains("`crash` panicked"));

    history.restore(&mut world, Tick(0)).unwrap();
    schedule.remove("crash").unwrap();
    schedule.step(&mut world).unwrap();
    assert_eq!(world.query::<&Count>().iter().map(|count| count.0).collect::<Vec<_>>(), [1, 10]);
}

#[test]
fn a_component_whose_name_would_hold_a_hash_restores_into_another_world() {
    #[derive(Component)]
    struct Tile<const GLYPH: char>(u64);
    #[derive(Component)]
    struct Title(String);

    let (mut world, mut history) = (World::new(), History::new(1));
    let wall = world.spawn((Tile::<'#'>(7), Title("wall".into())));
    history.record(&world).unwrap();
    let mut other = World::new();
    history.restore(&mut other, Tick(0)).unwrap();
    assert_eq!(other.get::<Tile<'#'>>(wall).unwrap().0, 7);
    assert_eq!(other.get::<Title>(wall).unwrap().0, "wall");
    assert!(!Tile::<'#'>::stable_name().contains('#'));
}

#[test]
fn a_running_checksum_follows_a_restore_of_values_that_have_bytes_but_no_size() {
    #[derive(Component)]
    enum Kind {
        Only,
    }

    let (mut world, mut history) = (World::new(), History::new(1));
    let mut running = retick::__private::Checksummer::default();
    world.spawn(Kind::Only);
    history.record(&world).unwrap();
    let recorded = running.checksum(&world);
    world.spawn(Kind::Only);
    assert_eq!(running.checksum(&world), world.checksum());
    history.restore(&mut world, Tick(0)).unwrap();
    assert_eq!(running.checksum(&world), recorded);
}
