//! Naming what differs between two saves.

use retick::prelude::*;
use retick::{DifferenceKind, diff};

use super::orchard::{Fell, Fruit, Health, Ledger, Netted, Orchard, RipeAt, Tree};

fn lines(first: &World, second: &World) -> Vec<String> {
    let found = diff(&first.save().unwrap(), &second.save().unwrap(), 100).unwrap();
    found.iter().map(ToString::to_string).collect()
}

/// What differs after `edit`, in an orchard at tick 0 with one fruit.
fn after(edit: impl FnOnce(&mut World, Entity, Entity)) -> Vec<String> {
    let mut world = Orchard::after(0).world;
    let tree = world.query_filtered::<Entity, With<Netted>>().iter().next().unwrap();
    let fruit = world.spawn(Fruit { ripeness: 1, state: Health::Wormy { worms: 1, from: None } });
    let mut edited = world.clone();
    edit(&mut edited, tree, fruit);
    lines(&world, &edited)
}

#[test]
fn a_difference_names_the_entity_the_component_the_field_and_both_values() {
    assert_eq!(after(|_, _, _| {}), [""; 0]);
    let found = after(|world, tree, fruit| {
        world.get_mut::<Tree>(tree).unwrap().at[1] = 0.0;
        world.remove::<Netted>(tree).unwrap();
        world.get_mut::<Fruit>(fruit).unwrap().state = Health::Wormy { worms: 1, from: Some(tree) };
    });
    let expected = [
        "entity 1v1, component `Netted`: {} against absent",
        "entity 1v1, component `Tree.at.1`: -0.0 against 0.0",
        "entity 4v1, component `Fruit.state.from`: None against Some(1v1)",
    ];
    assert_eq!(found, expected);
}

#[test]
fn resources_events_the_seed_and_constants_are_named_too() {
    let found = after(|world, tree, _| {
        world.set_seed(12);
        world.insert_constant(RipeAt(9));
        world.resource_mut::<Ledger>().unwrap().fallen.insert(5, 1);
        world.send(Fell(tree, true));
    });
    assert_eq!(found[0], "seed: 11 against 12");
    assert!(found[1].starts_with("constant `RipeAt`: "));
    let resource = "resource `Ledger.fallen.5`: absent against 1";
    assert_eq!(found[2..], [resource, "event `Fell.0`: absent against {0: 1v1, 1: true}"]);
}

#[test]
fn differences_that_no_field_shows_are_found() {
    #[derive(Component)]
    struct Rock;

    let mut world = World::new();
    let rocks = [(); 4].map(|()| world.spawn(Rock));
    let (mut ours, mut theirs) = (world.clone(), world.clone());
    [0, 1].into_iter().for_each(|rock| ours.despawn(rocks[rock]).unwrap());
    [1, 0].into_iter().for_each(|rock| theirs.despawn(rocks[rock]).unwrap());
    let order = "row order of `(Rock)` at 0: 3v1 against 2v1";
    assert_eq!(lines(&ours, &theirs), [order, "free list at 0: 1v2 against 0v2"]);
    assert_eq!(lines(&world, &ours)[0], "entity 0v1: (Rock) against absent");

    let (ours, mut theirs) = (Orchard::after(6).world, Orchard::after(6).world);
    let fruit = ours.query_filtered::<Entity, With<Fruit>>().iter().next().unwrap();
    theirs.get_mut::<Fruit>(fruit).unwrap().ripeness += 0;
    let found = lines(&ours, &theirs);
    assert!(found.len() == 1 && found[0].contains("stamp `Fruit.changed`: tick "), "{found:?}");
    assert!(found[0].ends_with("against tick 6, position 1"));
}

#[test]
fn saves_of_different_releases_are_compared_by_field_name() {
    #[derive(Component)]
    #[retick(name = "Stats")]
    struct Old {
        health: u8,
        luck: f32,
    }
    #[derive(Component)]
    #[retick(name = "Stats")]
    struct New {
        name: String,
        luck: f32,
        health: u32,
    }

    let (mut old, mut new) = (World::new(), World::new());
    old.spawn(Old { health: 9, luck: f32::from_bits(0x7fc0_0000) });
    new.spawn(New { name: "a\u{1b}[2J".into(), luck: f32::from_bits(0xffc0_0000), health: 9 });
    let expected = [
        "entity 0v1, component `Stats.luck`: NaN(0x7fc00000) against NaN(0xffc00000)",
        "entity 0v1, component `Stats.name`: absent against \"a\\u{1b}[2J\"",
    ];
    assert_eq!(lines(&old, &new), expected);
}

#[test]
fn the_list_stops_at_the_limit() {
    let (first, second) = (Orchard::after(10).save(), Orchard::after(20).save());
    let all = diff(&first, &second, usize::MAX).unwrap();
    assert!(
        all[0].kind == DifferenceKind::Tick && all.iter().any(|d| d.kind == DifferenceKind::Local)
    );
    for limit in [0, 1, 7] {
        assert_eq!(diff(&first, &second, limit).unwrap(), all[..limit]);
    }
}
