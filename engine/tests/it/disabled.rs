//! `Added` and `Changed` across the time that an entity is disabled.

use retick::prelude::*;

use crate::parts::*;

fn added(units: Query<&Heat, Added<Heat>>, mut log: ResMut<Log>) {
    units.iter().for_each(|heat| log.note(format_args!("added {}", heat.0)));
}

fn changed(units: Query<&Heat, Changed<Heat>>, mut log: ResMut<Log>) {
    units.iter().for_each(|heat| log.note(format_args!("changed {}", heat.0)));
}

fn watchers() -> Schedule {
    let mut schedule = Schedule::new();
    schedule.add("added", added).and_then(|()| schedule.add("changed", changed)).unwrap();
    schedule
}

/// What the next six ticks log.
fn seen(schedule: &mut Schedule, world: &mut World) -> String {
    (0..6).for_each(|_| schedule.step(world).unwrap());
    Log::take(world).join(", ")
}

#[test]
fn what_happened_to_a_disabled_entity_is_seen_once_when_it_is_enabled() {
    let (world, schedule) = (&mut Log::world(), &mut watchers());
    let unit = world.spawn((Heat(1), Disabled));
    assert_eq!(seen(schedule, world), "");
    world.remove::<Disabled>(unit).unwrap();
    assert_eq!(seen(schedule, world), "added 1, changed 1");

    world.insert(unit, Disabled).unwrap();
    assert_eq!(seen(schedule, world), "");
    world.get_mut::<Heat>(unit).unwrap().0 = 2;
    assert_eq!(seen(schedule, world), "");
    world.remove_where::<With<Disabled>, Disabled>().unwrap();
    assert_eq!(seen(schedule, world), "changed 2");

    world.insert(unit, Disabled).unwrap();
    assert_eq!(seen(schedule, world), "");
    world.remove::<Disabled>(unit).unwrap();
    assert_eq!(seen(schedule, world), "", "it was not touched meanwhile");
}

#[test]
fn each_system_is_shown_just_what_it_missed() {
    let (world, schedule) = (&mut Log::world(), &mut Schedule::new());
    let watch = |name: &'static str| {
        move |units: Query<(), Changed<Heat>>, mut log: ResMut<Log>| {
            units.iter().for_each(|()| log.note(name))
        }
    };
    let all = |units: Query<Has<Disabled>, Changed<Heat>>, mut log: ResMut<Log>| {
        units.iter().for_each(|_| log.note("all"));
    };
    let warm = |mut units: Query<(Entity, &mut Heat)>, tick: Tick, mut commands: Commands| {
        for (unit, mut heat) in units.iter_mut().filter(|_| tick == Tick(7)) {
            heat.0 += 1;
            commands.insert(unit, Disabled);
        }
    };
    schedule.add("before", watch("before")).unwrap();
    schedule.add("all", all).unwrap();
    schedule.add("warm", warm).unwrap();
    schedule.add("after", watch("after")).unwrap();
    schedule.add("slow", watch("slow").every(3)).unwrap();
    let unit = world.spawn(Heat(0));
    assert_eq!(seen(schedule, world), "before, all, after, slow");
    assert_eq!(seen(schedule, world), "after, all");
    world.remove::<Disabled>(unit).unwrap();
    assert_eq!(seen(schedule, world), "before, slow");
}

#[test]
fn what_was_missed_survives_a_save() {
    let (world, schedule) = (&mut Log::world(), &mut watchers());
    let unit = world.spawn((Heat(1), Disabled));
    seen(schedule, world);

    let (loaded, schedule) = (&mut Log::world(), &mut watchers());
    schedule.prepare(loaded).unwrap();
    loaded.load(&world.save().unwrap()).unwrap();
    loaded.remove::<Disabled>(unit).unwrap();
    assert_eq!(seen(schedule, loaded), "added 1, changed 1");
}

#[cfg(feature = "parallel")]
#[test]
fn systems_that_overlap_remember_the_same() {
    let checksums = [1, 2].map(|threads| {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        schedule.set_threads(threads).unwrap();
        // Systems that have never run are taken to be heavy, so these two overlap.
        for name in ["first", "second"] {
            let count = |units: Query<(), Added<Heat>>, mut total: Local<u32>| {
                *total += units.count() as u32
            };
            schedule.add(name, count).unwrap();
        }
        let unit = world.spawn((Heat(1), Disabled));
        schedule.step(&mut world).unwrap();
        world.remove::<Disabled>(unit).unwrap();
        schedule.step(&mut world).unwrap();
        world.checksum()
    });
    assert_eq!(checksums[0], checksums[1]);
}
