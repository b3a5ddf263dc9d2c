use retick::prelude::*;
use retick::{Filter, WorldError};

use crate::parts::*;

fn four_kinds() -> (World, [Entity; 4]) {
    let mut world = World::new();
    let entities = [
        world.spawn(A(0)),
        world.spawn((A(1), B(10))),
        world.spawn((A(2), Tag)),
        world.spawn((A(3), B(30), Disabled)),
    ];
    (world, entities)
}

fn passing<F: Filter>(world: &World) -> Vec<u32> {
    world.query_filtered::<&A, F>().iter().map(|a| a.0).collect()
}

#[test]
fn filters_combine_and_skip_disabled_entities_unless_they_ask() {
    let (world, entities) = four_kinds();
    assert_eq!(passing::<()>(&world), [0, 1, 2]);
    assert_eq!(passing::<With<B>>(&world), [1]);
    assert_eq!(passing::<(Without<B>, Without<Tag>)>(&world), [0]);
    assert_eq!(passing::<Or<(With<B>, With<Tag>)>>(&world), [1, 2]);
    assert!(passing::<With<Name>>(&world).is_empty());
    assert_eq!(passing::<With<Disabled>>(&world), [3]);
    assert!(world.query::<&A>().get(entities[3]).is_none());
    assert_eq!(world.get(entities[3]), Some(&A(3)));

    let all = world.query::<(Option<&B>, Has<Disabled>)>();
    let expected = [(None, false), (Some(&B(10)), false), (Some(&B(30)), true), (None, false)];
    assert_eq!(all.iter().collect::<Vec<_>>(), expected);
}

#[test]
fn slices_hold_the_rows_that_iteration_yields() {
    let (mut world, entities) = four_kinds();
    let more = world.spawn_batch((4..8).map(A));
    world.query_mut::<&mut A>().slices_mut().flatten().for_each(|a| a.0 += 100);
    let query = world.query::<(Entity, &A)>();
    let sliced = query.slices().flat_map(|(entities, values)| entities.iter().copied().zip(values));
    assert_eq!(sliced.collect::<Vec<_>>(), query.iter().collect::<Vec<_>>());
    assert_eq!((query.count(), query.get(more[3])), (7, Some((more[3], &A(107)))));
    assert_eq!(world.get(entities[3]), Some(&A(3)));
}

#[test]
fn a_single_entity_query_says_how_many_it_found() {
    let (mut world, [_, with_b, ..]) = four_kinds();
    world.query_mut::<&mut B>().single_mut().unwrap().0 += 1;
    assert_eq!(world.query::<(Entity, &B)>().single(), Ok((with_b, &B(11))));
    assert_eq!(world.query::<&A>().single(), Err(WorldError::NotSingle { found: 3 }));
    assert_eq!(world.query::<&Name>().single(), Err(WorldError::NotSingle { found: 0 }));
}

#[test]
fn several_entities_are_lent_at_once_only_if_they_differ() {
    let (mut world, [first, second, _, asleep]) = four_kinds();
    let mut query = world.query_mut::<&mut A>();
    let [a, b] = query.get_disjoint_mut([first, second]).unwrap();
    std::mem::swap(a, b);
    assert_eq!(
        query.get_disjoint_mut([first, second, first]),
        Err(WorldError::RepeatedEntity(first))
    );
    assert_eq!(query.get_disjoint_mut([first, asleep]), Err(WorldError::NoMatch(asleep)));
    assert_eq!(passing::<()>(&world), [1, 0, 2]);
}

#[test]
fn a_cached_query_follows_new_archetypes_and_other_worlds() {
    let mut cached = CachedQuery::<&mut A>::new();
    let mut world = World::new();
    assert!(cached.query(&world).is_empty());
    world.spawn((A(1), Tag));
    cached.query_mut(&mut world).iter_mut().for_each(|a| a.0 += 1);
    world.spawn(A(5));
    assert_eq!(cached.query(&world).iter().collect::<Vec<_>>(), [&A(5), &A(2)]);

    // Here the ids and the tables that it remembers are those of other types.
    let mut other = World::new();
    other.spawn((Name("n".into()), B(1)));
    other.spawn((A(9), B(2)));
    assert_eq!(cached.query(&other).iter().collect::<Vec<_>>(), [&A(9)]);
}

#[test]
fn a_system_hears_once_of_each_addition_change_and_removal() {
    fn watch(
        added: Query<&A, Added<Heat>>,
        changed: Query<&A, Changed<Heat>>,
        removed: Removed<Heat>,
        mut log: ResMut<Log>,
    ) {
        added.iter().for_each(|a| log.note(format_args!("added {}", a.0)));
        changed.iter().for_each(|a| log.note(format_args!("changed {}", a.0)));
        removed.iter().for_each(|entity| log.note(format_args!("removed {}", entity.index())));
    }
    let (mut world, mut schedule) = (Log::world(), Schedule::new());
    schedule.add("watch", watch).unwrap();
    let mut step = |world: &mut World| {
        schedule.step(world).unwrap();
        Log::take(world)
    };
    let [first, second] = [0, 1].map(|i| world.spawn((A(i), Heat(0))));
    assert_eq!(step(&mut world), ["added 0", "added 1", "changed 0", "changed 1"]);

    // Neither reading through the guard nor moving the entity is a change.
    assert_eq!(world.get_mut::<Heat>(first).unwrap().0, 0);
    world.insert(first, Tag).unwrap();
    assert_eq!(step(&mut world), [""; 0]);

    world.get_mut::<Heat>(first).unwrap().0 = 1;
    world.insert(second, Heat(2)).unwrap();
    assert_eq!(step(&mut world), ["changed 1", "changed 0"]);

    world.remove::<Heat>(second).unwrap();
    world.despawn(first).unwrap();
    assert_eq!(step(&mut world), ["removed 1", "removed 0"]);
    assert_eq!(step(&mut world), [""; 0]);
}

#[test]
fn a_change_reaches_later_systems_in_its_tick_and_earlier_ones_in_the_next() {
    let watch = |who: &'static str| {
        move |changed: Query<(), Changed<Heat>>, tick: Tick, mut log: ResMut<Log>| {
            changed
                .iter()
                .filter(|()| tick.0 > 0)
                .for_each(|()| log.note(format_args!("{who} {tick}")));
        }
    };
    let write = |mut heats: Query<&mut Heat>, tick: Tick| {
        heats.iter_mut().filter(|_| tick.0 == 2).for_each(|mut heat| heat.0 += 1);
    };
    let (mut world, mut schedule) = (Log::world(), Schedule::new());
    world.spawn(Heat(0));
    schedule.add("early", watch("early")).unwrap();
    schedule.add("write", write).unwrap();
    schedule.add("late", watch("late")).unwrap();
    schedule.add("seldom", watch("seldom").every(5)).unwrap();
    (0..11).for_each(|_| schedule.step(&mut world).unwrap());
    assert_eq!(Log::take(&mut world), ["late 2", "early 3", "seldom 5"]);
}

#[test]
fn slices_under_a_change_filter_hold_only_the_changed_rows() {
    let mut world = World::new();
    let all = world.spawn_batch((0..8).map(Heat));
    (0..2).for_each(|_| run(&mut world, || {}));
    [1, 2, 5].into_iter().for_each(|i| world.get_mut::<Heat>(all[i]).unwrap().0 *= 10);
    let changed = world.query_filtered::<&Heat, Changed<Heat>>();
    assert_eq!(changed.slices().collect::<Vec<_>>(), [&[Heat(10), Heat(20)][..], &[Heat(50)]]);
}

#[test]
fn an_untracked_component_is_lent_as_a_plain_reference() {
    let (mut world, [first, ..]) = four_kinds();
    let plain: &mut A = world.get_mut::<A>(first).unwrap();
    plain.0 = 7;
    assert_eq!(world.get(first), Some(&A(7)));
}

#[test]
fn an_item_outlives_a_query_that_was_given_up_for_it() {
    let mut world = World::new();
    let (both, lone) = (world.spawn((A(1), B(2))), world.spawn(A(5)));
    let (a, b) = world.query_mut::<(&mut A, &mut B)>().into_item(both).unwrap();
    std::mem::swap(&mut a.0, &mut b.0);
    let b = world.query::<&B>().into_single().unwrap();
    assert_eq!((values_of_a(&world), b), (vec![2, 5], &B(1)));
    assert_eq!(world.query::<&B>().into_item(lone), None);
    assert_eq!(world.query::<&A>().into_single(), Err(WorldError::NotSingle { found: 2 }));
}

#[test]
fn a_query_keeps_its_version_until_its_rows_or_its_columns_change() {
    let mut world = World::new();
    let entities = world.spawn_batch([1, 2, 3].map(|n| (A(n), B(n))));
    let version = |world: &World| world.query::<(Entity, &A)>().version();
    // A copy gives the columns their versions, as a snapshot does.
    let recorded = |world: &World| version(&world.clone()).unwrap();
    assert_eq!(version(&world), None);
    let mut seen = vec![recorded(&world)];

    world.get_mut::<B>(entities[0]).unwrap().0 = 7;
    assert_eq!(version(&world), Some(seen[0]), "it does not read `B`");

    let edits: [&dyn Fn(&mut World); 4] = [
        &|world| world.get_mut::<A>(entities[0]).unwrap().0 = 7,
        &|world| world.sort_rows::<&A>(|a| a.0),
        &|world| _ = world.spawn(A(4)),
        &|world| world.despawn(entities[1]).unwrap(),
    ];
    for edit in edits {
        edit(&mut world);
        assert_eq!(version(&world), None);
        let new = recorded(&world);
        assert!(!seen.contains(&new) && version(&world) == Some(new));
        seen.push(new);
    }
}
