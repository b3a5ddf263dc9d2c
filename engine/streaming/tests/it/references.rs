//! Handles and families across unloads.

use std::collections::BTreeMap;

use retick::prelude::*;
use retick_streaming::{Memory, PersistentId};

use crate::meadow::{Friend, Host, Meadow, Move, Pos, Tag, settings};

const HOMES: [[f32; 2]; 3] = [[-100.0, 0.0], [100.0, 0.0], [0.0, 100.0]];
const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

fn with_three_shepherds(store: &Memory) -> Host {
    let mut game = Meadow::new(settings());
    for _ in 0..2 {
        game.world.spawn((Pos { x: 0.0, y: 0.0 }, retick_streaming::Anchor::default()));
    }
    Host::open(game, store.clone())
}

#[test]
fn a_ring_of_friends_survives_unloading_and_reloading_in_any_order_and_a_restart() {
    for (leaving, returning) in ORDERS.iter().flat_map(|a| ORDERS.iter().map(move |b| (a, b))) {
        let store = Memory::new();
        let mut host = with_three_shepherds(&store);
        let ring = [0, 1, 2].map(|n| {
            host.world().spawn((Tag(n), Pos { x: HOMES[n as usize][0], y: HOMES[n as usize][1] }))
        });
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            host.world().insert(ring[from], Friend { handle: ring[to], tag: to as u64 }).unwrap();
        }
        host.step((0..3).map(|n| Move::Walk(n, HOMES[usize::from(n)])));
        host.idle(8);
        for &n in leaving {
            host.step([Move::Walk(n as u8, [0.0; 2])]);
            host.idle(8);
            assert_eq!(host.find(n as u64), None);
            host.check_friends();
        }
        host.commit();
        drop(host);

        let mut host = with_three_shepherds(&store);
        for &n in returning {
            host.step([Move::Walk(n as u8, HOMES[n])]);
            host.idle(8);
            assert!(host.find(n as u64).is_some());
            host.check_friends();
        }
    }
}

#[test]
fn handles_in_resources_and_in_keys_follow_their_entity_and_dead_ones_stay_dead() {
    #[derive(Resource)]
    struct Prizes(BTreeMap<Entity, u64>);

    let mut host = Host::bare(settings());
    let world = host.world();
    let [first, second, lost] =
        [1, 2, 3].map(|tag| world.spawn((Tag(tag), Pos { x: 1.0, y: 1.0 })));
    world.insert_resource(Prizes([(first, 1), (second, 2)].into()));
    world.insert(first, Friend { handle: lost, tag: 3 }).unwrap();
    world.despawn(lost).unwrap();
    host.visit(0, 0);
    host.visit(9, 9);

    let world = host.world();
    (0..5).for_each(|_| _ = world.spawn(Tag(9)));
    let away: Vec<_> = world.resource::<Prizes>().unwrap().0.keys().copied().collect();
    assert!(away.iter().all(|&handle| !world.contains(handle)));
    let id = PersistentId::of(world, away[0]).unwrap();
    assert_eq!(id.entity(world), None);

    host.visit(0, 0);
    host.check_friends();
    let expected = [1, 2].map(|tag| (host.find(tag).unwrap(), tag)).into();
    assert_eq!(host.world().resource::<Prizes>().unwrap().0, expected);
    let back = id.entity(host.world()).unwrap();
    assert_eq!(PersistentId::of(host.world(), back), Some(id));
}

#[test]
fn a_stored_entity_remembers_one_that_never_leaves() {
    let mut host = Host::bare(settings());
    let bell = host.world().spawn(Tag(1));
    host.world().spawn((Tag(2), Pos { x: 1.0, y: 1.0 }, Friend { handle: bell, tag: 1 }));
    for x in [0, 9, 0] {
        host.visit(x, 0);
    }
    assert_eq!(host.game.world.get::<Friend>(host.find(2).unwrap()).unwrap().handle, bell);
}

#[test]
fn children_travel_with_their_parent_in_order_wherever_they_stand() {
    let mut host = Host::bare(settings());
    let (world, far) = (host.world(), Pos { x: 150.0, y: 150.0 });
    let parent = world.spawn((Tag(0), Pos { x: -3.0, y: -3.0 }));
    let family = [3, 1, 2].map(|tag| world.spawn((Tag(tag), far)));
    family.iter().for_each(|&child| world.set_parent(child, parent).unwrap());
    let grandchild = world.spawn((Tag(4), Disabled));
    world.set_parent(grandchild, family[1]).unwrap();
    host.visit(-1, -1);
    host.visit(9, 9);
    assert_eq!(host.world().len(), 1);

    host.visit(-1, -1);
    let [parent, one, two, three, four] = [0, 1, 2, 3, 4].map(|tag| host.find(tag).unwrap());
    let world = host.world();
    assert_eq!(world.get::<Children>(parent).unwrap()[..], [three, one, two]);
    assert_eq!(world.get::<Parent>(four).map(Parent::get), Some(one));
    assert_eq!((world.get(one), world.get(four)), (Some(&far), Some(&Disabled)));
    world.despawn(parent).unwrap();
    assert_eq!(world.len(), 1);
}

#[test]
fn moving_fires_no_hook_but_counts_as_added_and_removed() {
    #[derive(Component)]
    #[retick(track)]
    struct Bell;

    #[derive(Resource, Default)]
    struct Seen([u32; 2]);

    let mut host = Host::bare(settings());
    let world = host.world();
    world.insert_resource(Seen::default());
    world.spawn((Bell, Pos { x: 1.0, y: 1.0 }));
    world.on_add::<Bell>(|_, _, _| panic!("a load is no birth")).unwrap();
    world.on_remove::<Bell>(|_, _, _| panic!("an unload is no death")).unwrap();
    let watch = |added: Query<Entity, Added<Bell>>, gone: Removed<Bell>, mut seen: ResMut<Seen>| {
        seen.0[0] += added.count() as u32;
        seen.0[1] += gone.iter().count() as u32;
    };
    host.game.schedule.add("watch", watch).unwrap();
    for x in [0, 9, 0] {
        host.visit(x, 0);
    }
    assert_eq!(host.world().resource::<Seen>().unwrap().0, [2, 1]);
}

#[test]
fn a_handle_in_a_foreign_field_follows_its_entity() {
    #[derive(Component)]
    struct Diary(#[retick(serde)] BTreeMap<Entity, u64>);

    let mut host = Host::bare(settings());
    let world = host.world();
    let [writer, friend] = [1, 2].map(|tag| world.spawn((Tag(tag), Pos { x: 1.0, y: 1.0 })));
    let reader = world.spawn(Diary([(friend, 2)].into()));
    world.insert(writer, Diary([(friend, 2), (reader, 0)].into())).unwrap();
    host.visit(0, 0);
    host.visit(9, 9);
    assert_eq!(host.find(1), None);
    (0..5).for_each(|_| _ = host.world().spawn(Tag(9)));
    host.visit(0, 0);

    let [writer, friend] = [1, 2].map(|tag| host.find(tag).unwrap());
    let diary = |world: &World, entity| world.get::<Diary>(entity).unwrap().0.clone();
    assert_eq!(diary(host.world(), writer), [(friend, 2), (reader, 0)].into());
    assert_eq!(diary(host.world(), reader), [(friend, 2)].into());
}
