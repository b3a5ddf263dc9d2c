//! Saves from an earlier release of a game.

use std::collections::{BTreeMap, BTreeSet};

use retick::SaveError;
use retick::prelude::*;

use super::orchard::Orchard;

/// Saves `old`, and loads it in a world that has `New` and is set up by `prepare`.
fn upgrade<New: Component>(
    old: impl retick::Bundle,
    prepare: impl FnOnce(&mut World),
) -> Result<(World, Entity), SaveError> {
    let (mut before, mut after) = (World::new(), World::new());
    let entity = before.spawn(old);
    after.register::<New>().unwrap();
    after.spawn_batch([(), ()]);
    prepare(&mut after);
    let untouched = after.save().unwrap();
    let result = after.load(&before.save().unwrap());
    assert_eq!(result.is_err(), after.save().unwrap() == untouched);
    result.map(|()| (after, entity))
}

fn upgraded<New: Component>(old: impl retick::Bundle, prepare: impl FnOnce(&mut World)) -> New {
    let (mut world, entity) = upgrade::<New>(old, prepare).unwrap();
    world.remove(entity).map(|(new,)| new).unwrap()
}

#[track_caller]
fn refused<New: Component>(old: impl retick::Bundle, prepare: impl FnOnce(&mut World), why: &str) {
    let error = upgrade::<New>(old, prepare).unwrap_err().to_string();
    assert!(error.contains(why), "{error}");
}

/// Declares a component whose stable name is `Stats`.
macro_rules! stats {
    ($($item:item)*) => {$(
        #[derive(Component, Debug, PartialEq)]
        #[retick(name = "Stats")]
        $item
    )*};
}

stats! {
    struct First { health: u8, speed: f32 }
    #[retick(version = 2)]
    struct Second { health: u32, speed: f32 }
    #[retick(version = 3)]
    struct Third { health: u32 }
}

const FIRST: First = First { health: 200, speed: 0.1 };

#[test]
fn fields_are_matched_by_name_renamed_widened_and_given_their_defaults() {
    stats! {
        struct Grown {
            #[retick(default = "sword".to_owned())]
            weapon: String,
            speed: Option<f64>,
            #[retick(was = "health")]
            life: i64,
            #[retick(default)]
            armour: u16,
        }
    }
    let (weapon, speed) = ("sword".to_owned(), Some(0.1_f32.into()));
    assert_eq!(upgraded::<Grown>(FIRST, |_| {}), Grown { weapon, speed, life: 200, armour: 0 });
}

#[test]
fn nested_types_and_variants_are_matched_by_name_too() {
    #[derive(State, Debug, PartialEq)]
    enum OldItem {
        Coins(u8),
        Key { door: u8 },
        Junk,
    }
    #[derive(State, Debug, PartialEq)]
    enum Item {
        Key {
            #[retick(default = 1)]
            uses: u8,
            door: u16,
        },
        #[retick(was = "Coins")]
        Gold(u32),
    }
    stats! {
        struct OldBag(BTreeMap<u8, [OldItem; 2]>);
        struct Bag(BTreeMap<u16, Vec<Item>>);
    }
    let old = OldBag([(4, [OldItem::Coins(9), OldItem::Key { door: 2 }])].into());
    let new = Bag([(4, vec![Item::Gold(9), Item::Key { uses: 1, door: 2 }])].into());
    assert_eq!(upgraded::<Bag>(old, |_| {}), new);
    let junk = OldBag([(4, [OldItem::Coins(9), OldItem::Junk])].into());
    refused::<Bag>(junk, |_| {}, "`Stats.0.0.1.Junk`, which its type no longer has");
}

#[test]
fn a_change_that_would_lose_or_invent_data_is_refused_by_name() {
    stats! {
        struct Fewer { health: u8 }
        struct More { health: u8, speed: f32, armour: u8 }
        struct Narrow { health: i8, speed: f32 }
        struct Whole { health: u8, speed: u32 }
        struct Joined { #[retick(was = "health", was = "speed")] both: u8 }
        struct Listed(Vec<u8>);
        struct Unique(BTreeSet<u8>);
        struct Pair([u8; 2]);
    }
    refused::<Fewer>(FIRST, |_| {}, "holds `Stats.speed`, which its type no longer has");
    refused::<More>(FIRST, |_| {}, "has no `Stats.armour`");
    refused::<Narrow>(FIRST, |_| {}, "`Stats.health` is 200, which does not fit the type i8");
    refused::<Whole>(FIRST, |_| {}, "`Stats.speed` is 0.1");
    refused::<Joined>(FIRST, |_| {}, "would both become `Stats.both`");
    refused::<Unique>(Listed(vec![1, 1]), |_| {}, "repeats");
    refused::<Pair>(Listed(vec![1, 2, 3]), |_| {}, "does not fit an array of 2");
}

#[test]
fn migrations_chain_from_version_to_version_and_a_gap_is_refused() {
    let to_second = |old: First| Second { health: 10 * u32::from(old.health), speed: old.speed };
    let to_third = |old: Second| Third { health: old.health + 1 };
    let both = |world: &mut World| {
        world.register_migration(to_third);
        world.register_migration(to_second);
    };
    assert_eq!(upgraded::<Third>(FIRST, both), Third { health: 2001 });
    assert_eq!(upgraded::<Third>(Second { health: 5, speed: 0.0 }, both), Third { health: 6 });
    assert_eq!(upgraded::<Third>(Third { health: 5 }, both), Third { health: 5 });

    let gap = "version 1 of `Stats`, and no migration leads from it to version 3";
    refused::<Third>(FIRST, |world| world.register_migration(to_third), gap);
    refused::<First>(
        Third { health: 1 },
        |_| {},
        "version 3 of `Stats`, which is newer than version 1",
    );
    let circle = |world: &mut World| {
        world.register_migration(to_second);
        world.register_migration(|_: Second| FIRST);
    };
    refused::<Third>(FIRST, circle, "go round in a circle");
}

#[derive(Component, Debug, PartialEq)]
#[retick(track)]
struct Speed(f32);

#[test]
fn a_component_becomes_another_or_is_split_but_never_overwrites_one() {
    let split = |world: &mut World| {
        world.register::<Speed>().unwrap();
        world.register_migration(|old: First| Speed(old.speed));
        world.register_migration(|old: First| Third { health: old.health.into() });
    };
    let (mut world, entity) = upgrade::<Third>(FIRST, split).unwrap();
    assert_eq!(world.query_filtered::<Entity, Added<Speed>>().iter().collect::<Vec<_>>(), [entity]);
    assert_eq!(world.remove(entity), Ok((Speed(0.1), Third { health: 200 })));
    refused::<Third>((FIRST, Speed(1.0)), split, "would both become `Speed`");
}

#[test]
fn an_unknown_type_is_refused_until_it_is_renamed_or_discarded() {
    #[derive(Component, Debug, PartialEq)]
    struct Speeds(f32);
    #[derive(Component, Debug, PartialEq)]
    #[retick(was = "Speed")]
    struct Pace(f32);

    let why = "the component `Speed`, which this world does not know; the nearest is `Speeds`";
    refused::<Speeds>(Speed(2.0), |_| {}, why);
    assert_eq!(upgraded::<Pace>(Speed(2.0), |_| {}), Pace(2.0));
    assert_eq!(
        upgraded::<First>((FIRST, Speed(2.0)), |world| world.discard_on_load("Speed")),
        FIRST
    );
}

#[test]
fn archetypes_that_become_one_keep_all_their_entities() {
    let (mut old, mut world) = (World::new(), World::new());
    let entities = [old.spawn(Third { health: 0 }), old.spawn((Third { health: 1 }, Speed(0.0)))];
    world.register::<Third>().unwrap();
    world.discard_on_load("Speed");
    world.load(&old.save().unwrap()).unwrap();
    for (entity, health) in entities.into_iter().zip(0..) {
        assert_eq!(world.remove(entity), Ok(Third { health }));
    }
}

#[test]
fn resources_events_locals_and_removals_follow_renames_and_migrations() {
    #[derive(Resource)]
    struct Score(u8);
    #[derive(Event)]
    struct Cut(u8);
    #[derive(Event)]
    struct Burn(u8);
    #[derive(State, Default)]
    struct Count(u8);
    let (mut old, mut schedule) = (World::new(), Schedule::new());
    schedule.add("watch", |mut count: Local<Count>| count.0 += 7).unwrap();
    schedule.step(&mut old).unwrap();
    old.send(Cut(1));
    schedule.step(&mut old).unwrap();
    old.send(Burn(2));
    old.insert_resource(Score(3));
    let gone = old.spawn(Speed(1.0));
    old.despawn(gone).unwrap();

    #[derive(Resource, Debug, PartialEq)]
    #[retick(was = "Score")]
    struct Points(u32, #[retick(default)] Vec<u32>, #[retick(default)] Vec<Entity>);
    #[derive(Event)]
    struct Harm(u32);
    #[derive(State, Default)]
    #[retick(was = "Count")]
    struct Tally(u32);
    #[derive(Component)]
    #[retick(track)]
    struct Pace(f32);
    let watch = |tally: Local<Tally>,
                 harm: EventReader<Harm>,
                 lost: Removed<Pace>,
                 mut points: ResMut<Points>| {
        *points =
            Points(points.0 + tally.0, harm.iter().map(|harm| harm.0).collect(), lost.to_vec());
    };
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.add("watch", watch).unwrap();
    schedule.prepare(&mut world).unwrap();
    world.register_migration(|cut: Cut| Harm(cut.0.into()));
    world.register_migration(|burn: Burn| Harm(burn.0.into()));
    world.register_migration(|speed: Speed| Pace(speed.0));
    world.load(&old.save().unwrap()).unwrap();
    schedule.step(&mut world).unwrap();
    assert_eq!(world.resource(), Some(&Points(17, vec![1, 2], vec![gone])));
}

#[test]
fn the_state_of_an_unknown_system_is_refused_until_it_is_discarded() {
    let mut old = Orchard::after(2);
    old.schedule.add("prune", |mut cuts: Local<u8>| *cuts += 1).unwrap();
    old.run(1);
    let mut world = Orchard::empty().world;
    let error = world.load(&old.save()).unwrap_err();
    assert!(
        matches!(&error, SaveError::UnknownLocal { system, .. } if system == "prune"),
        "{error}"
    );
    world.discard_on_load("prune");
    world.load(&old.save()).unwrap();
    assert_eq!(world.len(), old.world.len());
}
