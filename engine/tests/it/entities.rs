use retick::WorldError;
use retick::prelude::*;

use crate::parts::*;

#[test]
fn a_despawned_handle_stays_dead_when_its_slot_is_reused() {
    let mut world = World::new();
    let old = world.spawn(A(1));
    world.despawn(old).unwrap();
    let new = world.spawn(A(2));
    assert_eq!((new.index(), new.generation()), (old.index(), old.generation() + 1));
    assert_eq!(world.get::<A>(old), None);

    let before = world.checksum();
    assert_eq!(world.despawn(old), Err(WorldError::NoSuchEntity(old)));
    assert_eq!(world.insert(old, B(1)), Err(WorldError::NoSuchEntity(old)));
    assert_eq!(world.remove::<A>(old), Err(WorldError::NoSuchEntity(old)));
    assert_eq!(world.checksum(), before);
    assert_eq!(size_of::<Option<Entity>>(), 8);
}

#[test]
fn moving_one_entity_leaves_the_others_as_they_were() {
    let mut world = World::new();
    let all = world.spawn_batch((0..5).map(|i| (A(i), Name(i.to_string()))));
    world.insert(all[1], (B(7), A(10))).unwrap();
    assert_eq!(world.remove::<Name>(all[0]), Ok(Name("0".into())));
    world.despawn(all[2]).unwrap();
    let row =
        |entity| (world.get::<A>(entity).map(|a| a.0), world.get::<Name>(entity).map(|n| &*n.0));
    let expected = [
        (Some(0), None),
        (Some(10), Some("1")),
        (None, None),
        (Some(3), Some("3")),
        (Some(4), Some("4")),
    ];
    assert_eq!(all.iter().copied().map(row).collect::<Vec<_>>(), expected);
}

#[test]
fn removing_a_bundle_that_is_half_there_removes_nothing() {
    let mut world = World::new();
    let entity = world.spawn(A(1));
    let error = world.remove::<(A, B)>(entity).unwrap_err();
    assert_eq!(error.to_string(), "entity 0v1 has no `B`");
    assert_eq!(world.get(entity), Some(&A(1)));
}

#[test]
fn a_named_bundle_nests_and_comes_back_whole() {
    #[derive(Bundle, Debug, PartialEq)]
    struct Body(A, B);
    #[derive(Bundle, Debug, PartialEq)]
    struct Person {
        name: Name,
        body: Body,
    }
    let ada = || Person { name: Name("Ada".into()), body: Body(A(1), B(2)) };
    let mut world = World::new();
    let entity = world.spawn((ada(), Tag));
    assert_eq!(world.get(entity), Some(&B(2)));
    assert_eq!(world.remove::<Person>(entity), Ok(ada()));
    assert_eq!(world.components(entity).unwrap().map(|c| c.name()).collect::<Vec<_>>(), ["Tag"]);
}

#[test]
fn a_component_that_is_registered_after_many_others_works_as_the_first_do() {
    #[derive(Component)]
    struct Filler<const N: u8>;
    macro_rules! register {
        ($world:ident $($n:literal)*) => {$(
            $world.register::<Filler<$n>>().and($world.register::<Filler<{ $n + 20 }>>()).unwrap();
            $world.register::<Filler<{ $n + 40 }>>().and($world.register::<Filler<{ $n + 60 }>>()).unwrap();
        )*};
    }
    let (mut crowded, mut bare) = (World::new(), World::new());
    register!(crowded 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19);
    for world in [&mut crowded, &mut bare] {
        let all = world.spawn_batch((0..40).map(|i| (A(i), Heat(i))));
        all.iter().for_each(|&entity| world.insert(entity, B(1)).unwrap());
        world.query_mut::<(&mut A, &B)>().into_iter().for_each(|(a, b)| a.0 += b.0);
        assert_eq!((world.remove::<A>(all[7]), world.get::<Name>(all[7])), (Ok(A(8)), None));
    }
    assert_eq!(crowded.checksum(), bare.checksum());
}

#[test]
fn two_types_with_one_name_are_refused() {
    mod other {
        #[derive(retick::Component)]
        pub(super) struct A(pub(super) u8);
    }
    let mut world = World::new();
    let entity = world.spawn(A(1));
    let error = world.insert(entity, other::A(2)).unwrap_err().to_string();
    assert!(error.contains("both named `A`") && error.contains("#[retick(name"), "{error}");
}

#[test]
fn a_batch_whose_iterator_misreports_its_length_spawns_what_it_yields() {
    struct Liar(u32, usize);
    impl Iterator for Liar {
        type Item = (A, Name);
        fn next(&mut self) -> Option<Self::Item> {
            self.0 = self.0.checked_sub(1)?;
            Some((A(self.0), Name("x".into())))
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            (self.1, Some(self.1))
        }
    }
    for claimed in [0, 3, 1000, usize::MAX] {
        let mut world = World::new();
        assert_eq!(world.spawn_batch(Liar(100, claimed)).len(), 100);
        assert_eq!(values_of_a(&world), (0..100).collect::<Vec<_>>());
    }
}

#[test]
fn a_batch_gives_the_world_that_single_spawns_give() {
    let mut single = World::new();
    let old = single.spawn_batch((0..10).map(B));
    [3, 7, 1].into_iter().for_each(|i| single.despawn(old[i]).unwrap());
    let mut batch = single.clone();
    let entities: Vec<_> = (0..100).map(|i| single.spawn((A(i), Heat(i)))).collect();
    assert_eq!(batch.spawn_batch((0..100).map(|i| (A(i), Heat(i)))), entities);
    assert_eq!(batch.checksum(), single.checksum());
    assert!(entities.iter().all(|&entity| batch.birth(entity) == single.birth(entity)));
}

#[test]
fn bulk_edits_reach_just_the_entities_that_match() {
    let mut world = World::new();
    let bare = world.spawn_batch((0..3).map(A));
    let both = world.spawn_batch((3..6).map(|i| (A(i), B(0), Name("n".into()))));
    let other = world.spawn(Tag);
    let asleep = world.spawn((A(9), Disabled));

    world.insert_where::<With<A>, _>(B(5)).unwrap();
    assert!(bare.iter().chain(&both).all(|&entity| world.get(entity) == Some(&B(5))));
    assert_eq!((world.get::<B>(other), world.get::<B>(asleep)), (None, None));

    world.insert_where::<(With<A>, Without<Name>), _>((Tag, Name("new".into()))).unwrap();
    assert!(bare.iter().all(|&entity| world.get(entity) == Some(&Name("new".into()))));

    world.remove_where::<Without<Tag>, (B, Name)>().unwrap();
    assert!(both.iter().all(|&entity| world.components(entity).unwrap().count() == 1));

    world.despawn_where::<With<Tag>>();
    assert_eq!((values_of_a(&world), world.len()), (vec![3, 4, 5], 4));
    assert!(both.iter().zip(3..).all(|(&entity, i)| world.get(entity) == Some(&A(i))));
}

#[test]
fn neither_order_nor_checksum_depends_on_registration_or_on_empty_archetypes() {
    let fill = |world: &mut World| {
        world.spawn((B(1), A(1)));
        world.spawn((Tag, A(2)));
        world.spawn(A(3));
        world.query::<&A>().iter().map(|a| a.0).collect::<Vec<_>>()
    };
    let (mut first, mut second) = (World::new(), World::new());
    second.register::<Tag>().unwrap();
    second.spawn_batch(std::iter::empty::<(Tag, A)>());
    second.spawn_batch(std::iter::empty::<(Name, A)>());
    assert_eq!((fill(&mut first), fill(&mut second)), (vec![3, 1, 2], vec![3, 1, 2]));
    assert_eq!(first.checksum(), second.checksum());
}

#[test]
fn the_checksum_covers_every_kind_of_state_and_no_cache() {
    let mut world = Log::world();
    let entity = world.spawn((A(1), Heat(1)));
    run(&mut world, || {});
    let edits: [fn(&mut World, Entity); 7] = [
        |world, entity| world.get_mut::<A>(entity).unwrap().0 = 2,
        |world, entity| world.get_mut::<Heat>(entity).unwrap().0 = 1,
        |world, _| world.resource_mut::<Log>().unwrap().note(""),
        |world, _| world.send(Ping(0)),
        |world, _| world.set_seed(1),
        |world, _| run(world, || {}),
        |world, _| {
            let brief = world.spawn(());
            world.despawn(brief).unwrap();
        },
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        let mut copy = world.clone();
        copy.cache_mut::<Vec<u8>>().push(1);
        assert_eq!(copy.checksum(), world.checksum());
        edit(&mut copy, entity);
        assert_ne!(copy.checksum(), world.checksum(), "edit {index}");
    }
}

#[test]
fn a_world_and_its_schedule_can_be_stepped_on_another_thread() {
    fn shareable<T: Send + Sync>(value: T) -> T {
        value
    }
    let (mut world, mut schedule) = shareable((Log::world(), Schedule::new()));
    schedule.add("say", say("hello")).unwrap();
    std::thread::scope(|scope| scope.spawn(|| schedule.step(&mut world)).join().unwrap()).unwrap();
    assert_eq!(Log::take(&mut world), ["hello"]);
}

#[test]
fn two_constants_with_one_name_are_refused() {
    #[derive(Constant)]
    struct Limit(u32);
    #[derive(Constant)]
    #[retick(name = "Limit")]
    struct Rival(u32);

    let mut world = World::new();
    world.insert_constant(Limit(1));
    world.insert_constant(Limit(2));
    assert!(panic_of(|| world.insert_constant(Rival(3))).contains("both named `Limit`"));
    assert_eq!(world.constant::<Limit>().unwrap().0, 2);
    assert!(world.constant::<Rival>().is_none());
}
