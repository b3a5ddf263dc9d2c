//! Users' code that panics in the middle of an edit.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use retick::StepError;
use retick::prelude::*;

use crate::parts::*;

static ALIVE: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

/// A value that aborts the tests if it is dropped twice, and panics in its drop if it is armed.
#[derive(Component)]
struct Fragile {
    id: Box<u32>,
    armed: bool,
}

fn fragile(armed: bool) -> Fragile {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let id = NEXT.fetch_add(1, Ordering::Relaxed);
    ALIVE.lock().unwrap().insert(id);
    Fragile { id: Box::new(id), armed }
}

fn is_alive(id: u32) -> bool {
    ALIVE.lock().unwrap().contains(&id)
}

impl Drop for Fragile {
    fn drop(&mut self) {
        if !ALIVE.lock().unwrap().remove(&self.id) {
            eprintln!("a value was dropped twice");
            std::process::abort();
        }
        assert!(!self.armed, "armed");
    }
}

/// Every value that can be reached is alive, and every entity is where its handle says.
fn assert_whole(world: &World) {
    for (entity, value, a) in world.query::<(Entity, Option<&Fragile>, Option<&A>)>() {
        assert!(value.is_none_or(|value| is_alive(*value.id) && !value.armed));
        assert!(world.contains(entity) && world.get(entity) == a);
    }
}

fn with_one_armed() -> (World, Entity) {
    let mut world = World::new();
    let all = world.spawn_batch((0..4).map(|i| (A(i), fragile(i == 1), Name(i.to_string()))));
    (world, all[1])
}

#[test]
fn a_drop_that_panics_in_an_edit_leaves_the_world_whole() {
    let edits: [fn(&mut World, Entity); 5] = [
        |world, armed| _ = world.despawn(armed),
        |world, armed| _ = world.insert(armed, fragile(false)),
        |world, armed| _ = world.insert(armed, (fragile(false), Name("new".into()), Tag)),
        |world, _| _ = world.remove_where::<(), Fragile>(),
        |world, _| world.despawn_where::<()>(),
    ];
    for edit in edits {
        let (mut world, armed) = with_one_armed();
        assert_eq!(panic_of(|| edit(&mut world, armed)), "armed");
        world.spawn((A(9), fragile(false), Name("later".into())));
        assert_whole(&world);
    }
}

#[test]
fn a_drop_that_panics_in_a_command_fails_the_step_and_drops_the_rest_once() {
    let edits: [fn(&mut Commands, Entity); 3] = [
        |commands, armed| commands.despawn(armed),
        |commands, armed| commands.remove::<Fragile>(armed),
        |commands, armed| commands.insert(armed, fragile(false)),
    ];
    for edit in edits {
        let ((mut world, armed), mut schedule) = (with_one_armed(), Schedule::new());
        let system = move |mut commands: Commands| {
            edit(&mut commands, armed);
            commands.spawn(fragile(true));
            commands.spawn(fragile(false));
        };
        schedule.add("edit", system).unwrap();
        assert_eq!(schedule.step(&mut world).unwrap_err().to_string(), "`edit` panicked: armed");
        assert!(world.is_broken() && world.query_filtered::<(), Without<A>>().is_empty());
        assert_whole(&world);
    }
}

#[test]
fn a_batch_whose_iterator_panics_keeps_what_it_had_yielded() {
    let mut world = World::new();
    let bundles = (0..10).map(|i| if i < 3 { (A(i), fragile(false)) } else { panic!("dry") });
    assert_eq!(panic_of(|| world.spawn_batch(bundles)), "dry");
    assert_eq!((values_of_a(&world), world.len()), (vec![0, 1, 2], 3));
    assert_eq!(world.spawn(A(3)).index(), 3);
    assert_whole(&world);
}

#[test]
fn a_bundle_with_one_type_twice_is_refused_and_nothing_leaks() {
    let mut world = World::new();
    let entity = world.spawn(A(0));
    let before = world.checksum();
    let [a, b, c, d] = [false; 4].map(fragile);
    let ids = [&a, &b, &c, &d].map(|value| *value.id);

    let message = "a bundle holds `Fragile` twice";
    assert_eq!(panic_of(|| world.spawn((a, (A(1), b)))), message);
    assert_eq!(world.insert(entity, (c, d)).unwrap_err().to_string(), message);
    assert!(world.remove::<(A, A)>(entity).is_err());
    assert!(panic_of(|| world.spawn_batch([(A(1), A(2))])).contains("`A` twice"));
    assert_eq!((world.checksum(), ids.map(is_alive)), (before, [false; 4]));

    let mut schedule = Schedule::new();
    schedule.add("twice", |mut commands: Commands| _ = commands.spawn((A(1), A(2)))).unwrap();
    assert!(matches!(schedule.step(&mut world), Err(StepError::Panicked { .. })));
    assert_eq!(world.len(), 1);
}
