use retick::WorldError;
use retick::prelude::*;

use crate::parts::*;

fn children(world: &World, parent: Entity) -> Vec<Entity> {
    world.get::<Children>(parent).map_or_else(Vec::new, |children| children.to_vec())
}

#[test]
fn children_keep_the_order_in_which_they_were_attached() {
    let mut world = World::new();
    let [root, other, a, b, c, d] = [0; 6].map(|i| world.spawn(A(i)));
    [c, a, d, b, c].into_iter().for_each(|child| world.set_parent(child, root).unwrap());
    assert_eq!(children(&world, root), [c, a, d, b]);

    world.despawn(c).unwrap();
    world.set_parent(d, other).unwrap();
    assert_eq!((children(&world, root), children(&world, other)), (vec![a, b], vec![d]));
    world.detach(d).unwrap();
    assert!(world.get::<Children>(other).is_none() && world.get::<Parent>(d).is_none());
}

#[test]
fn a_cycle_is_refused_and_changes_nothing() {
    let mut world = World::new();
    let [top, middle, bottom] = [0; 3].map(|i| world.spawn(A(i)));
    world.set_parent(middle, top).unwrap();
    world.set_parent(bottom, middle).unwrap();
    let before = world.checksum();
    for (child, parent) in [(top, bottom), (middle, bottom), (bottom, bottom)] {
        assert_eq!(world.set_parent(child, parent), Err(WorldError::Cycle { child, parent }));
    }
    assert!(matches!(world.remove::<Parent>(bottom), Err(WorldError::Managed { .. })));
    assert_eq!(world.checksum(), before);
}

#[test]
fn despawning_takes_the_descendants_however_deep() {
    let mut world = World::new();
    let chain = world.spawn_batch((0..50_000).map(A));
    chain.windows(2).for_each(|pair| world.set_parent(pair[1], pair[0]).unwrap());
    world.despawn(chain[2]).unwrap();
    assert_eq!((values_of_a(&world), children(&world, chain[1])), (vec![0, 1], vec![]));

    world.insert(chain[0], Tag).unwrap();
    world.despawn_where::<With<Tag>>();
    assert!(world.is_empty());
}

#[test]
fn a_clone_of_a_prefab_has_children_of_its_own_and_refers_to_them() {
    #[derive(Component, Debug, PartialEq)]
    struct Links(Vec<Entity>);

    let mut world = World::new();
    let outsider = world.spawn(Tag);
    let wheel = world.spawn((Name("wheel".into()), Disabled));
    let cart = world.spawn((A(1), Links(vec![wheel, outsider]), Disabled));
    world.set_parent(wheel, cart).unwrap();

    let copy = world.clone_entity(cart).unwrap();
    let [new_wheel] = children(&world, copy)[..] else { panic!("the copy has one child") };
    assert_eq!(world.query::<(Entity, &Name)>().single(), Ok((new_wheel, &Name("wheel".into()))));
    assert_eq!(world.query::<&Links>().single(), Ok(&Links(vec![new_wheel, outsider])));
    assert_eq!(world.get(cart), Some(&Links(vec![wheel, outsider])));
}

#[test]
fn hooks_fire_when_a_component_comes_or_goes_and_not_when_it_is_overwritten() {
    let hook = |verb: &'static str| {
        move |world: &World, entity: Entity, commands: &mut Commands| {
            let line = format!("{verb} {}", world.get::<A>(entity).unwrap().0);
            commands.run(|world| world.resource_mut::<Log>().unwrap().note(line));
        }
    };
    let mut world = Log::world();
    let early = world.spawn(A(0));
    world.on_add::<A>(hook("add")).unwrap();
    world.on_remove::<A>(hook("remove")).unwrap();

    let (first, second) = (world.spawn(A(1)), world.spawn(Tag));
    world.insert(first, A(2)).unwrap();
    world.insert_where::<With<Tag>, _>(A(3)).unwrap();
    world.spawn_batch([A(4)]);
    world.clone_entity(first).unwrap();
    assert_eq!(Log::take(&mut world), ["add 1", "add 3", "add 4", "add 2"]);

    world.set_parent(second, first).unwrap();
    world.remove::<A>(early).unwrap();
    world.despawn(first).unwrap();
    assert_eq!(Log::take(&mut world), ["remove 0", "remove 2", "remove 3"]);
}

#[test]
fn a_long_list_of_children_keeps_its_order_through_any_edits() {
    let mut world = World::new();
    let (parent, all) = (world.spawn(Tag), world.spawn_batch((0..400).map(A)));
    all.iter().for_each(|&child| world.set_parent(child, parent).unwrap());
    let (mut expected, mut dice) = (all.clone(), world.random().for_key(0, "edits"));
    for edit in 0..6000 {
        let child = match dice.below(8) {
            0 => expected.first().copied(),
            1 => expected.last().copied(),
            _ => None,
        };
        let child = child.unwrap_or(all[dice.below(400) as usize]);
        if expected.contains(&child) {
            world.detach(child).unwrap();
            expected.retain(|&other| other != child);
        } else if edit < 3000 {
            world.set_parent(child, parent).unwrap();
            expected.push(child);
        }
        if dice.below(200) == 0 {
            let mut loaded = world.clone();
            loaded.load(&world.save().unwrap()).unwrap();
            assert_eq!(loaded.checksum(), world.checksum());
            assert_eq!([children(&world, parent), children(&loaded, parent)], [&expected[..]; 2]);
        }
        assert_eq!(world.get::<Children>(parent).is_none(), expected.is_empty());
    }
    assert!(expected.is_empty());
}

#[derive(Component)]
struct Next(Option<Entity>);

fn chain(world: &mut World, links: u32) -> Entity {
    (0..links).fold(None, |next, link| Some(world.spawn((Next(next), A(link))))).unwrap()
}

#[test]
fn a_chain_of_hooks_of_any_length_runs_to_its_end() {
    let mut world = World::new();
    let despawn_next = |world: &World, link, commands: &mut Commands| {
        world.get::<Next>(link).unwrap().0.into_iter().for_each(|next| commands.despawn(next));
    };
    world.on_remove::<Next>(despawn_next).unwrap();
    let head = chain(&mut world, 20_000);
    world.despawn(head).unwrap();
    assert!(world.is_empty());

    let spawn_next = |world: &World, link, commands: &mut Commands| {
        _ = world.get::<B>(link).unwrap().0.checked_sub(1).map(|left| commands.spawn(B(left)));
    };
    world.on_add::<B>(spawn_next).unwrap();
    world.spawn(B(19_999));
    assert_eq!(world.len(), 20_000);
}

#[test]
fn a_hooks_commands_come_before_the_rest_of_those_that_caused_it_at_any_depth() {
    let mut world = Log::world();
    let hook = |world: &World, link, commands: &mut Commands| {
        let number = world.get::<A>(link).unwrap().0;
        world.get::<Next>(link).unwrap().0.into_iter().for_each(|next| commands.despawn(next));
        commands.run(move |world| world.resource_mut::<Log>().unwrap().note(number));
    };
    world.on_remove::<Next>(hook).unwrap();
    let head = chain(&mut world, 100);
    world.despawn(head).unwrap();
    assert!(Log::take(&mut world).into_iter().eq((0..100).map(|number| number.to_string())));
}

#[test]
fn hooks_that_never_end_fail_with_a_message_and_leave_the_world_usable() {
    let mut world = World::new();
    world.on_add::<Tag>(|_, unit, commands| commands.remove::<Tag>(unit)).unwrap();
    world.on_remove::<Tag>(|_, unit, commands| commands.insert(unit, Tag)).unwrap();
    assert!(panic_of(|| world.spawn(Tag)).contains("seem never to end"));
    world.on_add::<A>(|_, unit, commands| commands.insert(unit, B(1))).unwrap();
    let unit = world.spawn(A(0));
    assert_eq!(world.get(unit), Some(&B(1)));
}
