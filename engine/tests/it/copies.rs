//! Copies of worlds, whole and partial, and of schedules.

use retick::prelude::*;
use retick::{SaveError, WorldError};

use crate::parts::{A, B, Heat, Log, Name, Ping, Tag, say};

/// Entities of four archetypes, with a gap among the slots.
fn crowd() -> (World, Vec<Entity>) {
    let mut world = Log::world();
    let spawn = |number: u32| match number % 4 {
        0 => world.spawn(A(number)),
        1 => world.spawn((A(number), Name(format!("n{number}")))),
        2 => world.spawn((A(number), Heat(number), Tag)),
        _ => world.spawn((A(number), Disabled)),
    };
    let all: Vec<_> = (0..40).map(spawn).collect();
    world.despawn(all[4]).unwrap();
    world.send(Ping(7));
    (world, all)
}

fn listed(world: &World) -> Vec<Entity> {
    world.query::<(Entity, Has<Disabled>)>().iter().map(|it| it.0).collect()
}

#[test]
fn a_partial_copy_keeps_ids_births_values_and_order() {
    let (world, all) = crowd();
    let chosen = [21, 5, 4, 9, 2, 39, 0, 5, 36].map(|number| all[number]);
    let part = world.partial_copy(&chosen).unwrap();
    let mut expected = listed(&world);
    expected.retain(|it| chosen.contains(it));
    assert_eq!((listed(&part), part.len()), (expected.clone(), 7));
    for entity in expected {
        assert_eq!(part.birth(entity), world.birth(entity));
        assert_eq!(part.get::<A>(entity), world.get(entity));
        assert_eq!(part.get::<Name>(entity), world.get(entity));
    }
    assert!(part.resource::<Log>().is_some() && !part.contains(all[1]));
    assert_eq!((part.query::<&Name>().left_out(), world.query::<&Name>().left_out()), (7, 0));
}

#[test]
fn what_is_spawned_in_a_part_takes_no_slot_of_an_entity_that_was_left_out() {
    let (world, all) = crowd();
    let mut part = world.partial_copy(&all[..2]).unwrap();
    let born: Vec<_> = (0..3).map(|_| part.spawn(B(0)).index()).collect();
    assert_eq!(born, [4, 40, 41]);
}

#[test]
fn a_part_that_is_copied_again_keeps_nothing_of_its_own_ticks() {
    let (mut world, all) = crowd();
    let mut part = world.partial_copy(&all[..20]).unwrap();
    // Each makes an archetype of its own, so the two number their tables differently.
    let ghost = part.spawn((B(1), Tag));
    part.resource_mut::<Log>().unwrap().note("predicted");
    world.insert(all[30], B(2)).unwrap();
    part.copy_part_from(&world, &[all[30], all[1]]).unwrap();
    assert!(!part.contains(ghost) && !part.contains(all[0]));
    assert_eq!((part.len(), part.get(all[30])), (2, Some(&B(2))));
    assert!(Log::take(&mut part).is_empty());

    part.copy_from(&world).unwrap();
    assert_eq!((part.is_partial(), part.checksum()), (false, world.checksum()));
    assert_eq!(part.get(all[30]), Some(&B(2)));
    world.get_mut::<Name>(all[1]).unwrap().0.push('!');
    part.get_mut::<A>(all[0]).unwrap().0 = 99;
    part.copy_from(&world).unwrap();
    assert_eq!(part.checksum(), world.checksum());
}

#[test]
fn a_partial_copy_splits_no_family() {
    let (mut world, all) = crowd();
    for (child, parent) in [(1, 0), (2, 1), (5, 0), (9, 8)] {
        world.set_parent(all[child], all[parent]).unwrap();
    }
    let mut kept = listed(&world.partial_copy(&[all[2], all[1]]).unwrap());
    kept.sort_unstable();
    assert_eq!(kept, [0, 1, 2, 5].map(|number| all[number]));
}

#[test]
fn a_partial_world_is_not_saved_or_copied_from_until_a_load_makes_it_whole() {
    let (world, all) = crowd();
    let mut part = world.partial_copy(&all[..3]).unwrap();
    assert!(matches!(part.save(), Err(SaveError::World(WorldError::Partial))));
    assert_eq!(World::new().copy_from(&part), Err(WorldError::Partial));
    part.load(&world.save().unwrap()).unwrap();
    assert_eq!(part.save().unwrap(), world.save().unwrap());
}

#[test]
fn a_confirmed_only_system_and_its_replacement_run_only_in_a_whole_world() {
    let mut schedule = Schedule::new();
    schedule.add("move", say("move")).unwrap();
    let rules = |schedule: &Schedule| schedule.rules(&World::new()).digest();
    let mut unmarked = schedule.clone();
    unmarked.add("judge", say("judge")).unwrap();
    schedule.add("judge", say("judge").confirmed_only()).unwrap();
    assert_eq!(rules(&schedule), rules(&unmarked));
    schedule.replace("judge", say("heir")).unwrap();

    let (mut world, mut copy) = (Log::world(), schedule.clone());
    let mut part = world.partial_copy(&[]).unwrap();
    schedule.step(&mut world).unwrap();
    copy.step(&mut part).unwrap();
    assert_eq!(Log::take(&mut world), ["move", "heir"]);
    assert_eq!(Log::take(&mut part), ["move"]);
    part.copy_from(&world).unwrap();
    copy.step(&mut part).unwrap();
    assert_eq!(Log::take(&mut part), ["move", "heir"]);
}
