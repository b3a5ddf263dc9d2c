//! The rules tell apart builds whose state or inputs are laid out differently.

#![allow(dead_code, reason = "only the types' layouts are used")]

use std::collections::BTreeMap;
use std::num::NonZeroU8;

use retick::Rules;
use retick::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::parts::*;

/// Calls `$rules` with each definition as `Unit`, and expects every two to differ in `$part`.
macro_rules! assert_apart {
    ($part:literal, $rules:expr, $($definition:item)*) => {
        assert_all_apart($part, &[$({ $definition $rules }),*]);
    };
}

fn assert_all_apart(part: &str, builds: &[Rules]) {
    for (index, build) in builds.iter().enumerate() {
        for (earlier, other) in builds[..index].iter().enumerate() {
            assert_ne!(build.digest(), other.digest(), "builds {earlier} and {index}");
            assert_eq!(build.differences(other), [format!("{part} differs")]);
        }
    }
}

fn with_system<M>(system: impl IntoSystem<M>) -> Rules {
    let mut schedule = Schedule::new();
    schedule.add("only", system).unwrap();
    schedule.rules(&World::new())
}

fn prepared(build: impl FnOnce(&mut World)) -> Rules {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    build(&mut world);
    schedule.prepare(&mut world).unwrap();
    schedule.rules(&world)
}

fn with_input<I: DeserializeOwned + 'static>() -> Rules {
    Rules::default().with_input::<I>()
}

#[test]
fn any_change_to_a_component_shows_by_its_name() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Narrow(u8);
    #[derive(Clone, Serialize, Deserialize)]
    struct Wide(u16);

    assert_apart! {
        "the layout of the component `Unit`",
        with_system(|_: Query<&Unit>| {}),
        #[derive(Component)] struct Unit { a: u32, b: u32 }
        #[derive(Component)] struct Unit { b: u32, a: u32 }
        #[derive(Component)] struct Unit { a: u32, b: i32 }
        #[derive(Component)] struct Unit { a: u32, b: u32, c: u32 }
        #[derive(Component)] struct Unit { a: u32, b: Option<u32> }
        #[derive(Component)] #[retick(track)] struct Unit { a: u32, b: u32 }
        #[derive(Component)] #[retick(version = 2)] struct Unit { a: u32, b: u32 }
        #[derive(Component)] struct Unit(#[retick(serde)] Narrow);
        #[derive(Component)] struct Unit(#[retick(serde)] Wide);
        #[derive(Component)] enum Unit { Foot, Horse }
        #[derive(Component)] enum Unit { Horse, Foot }
    }
}

#[test]
fn resources_events_locals_and_types_that_no_system_takes_count_too() {
    assert_apart! {
        "the layout of the resource `Unit`",
        with_system((|| {}).run_if(|_: Res<Unit>| true)),
        #[derive(Resource)] struct Unit(u8);
        #[derive(Resource)] struct Unit(u16);
    }
    assert_apart! {
        "the layout of the event `Unit`",
        with_system(|_: EventReader<Unit>| {}),
        #[derive(Event)] struct Unit(u8);
        #[derive(Event)] struct Unit(u16);
    }
    assert_apart! {
        "the layout of the local `Unit`",
        with_system(|_: Local<Unit>| {}),
        #[derive(State, Default)] struct Unit(u8);
        #[derive(State, Default)] struct Unit(u16);
    }
    assert_apart! {
        "the layout of the component `Unit`",
        prepared(|world| _ = world.spawn(Unit(0))),
        #[derive(Component)] struct Unit(u8);
        #[derive(Component)] struct Unit(u16);
    }
}

#[test]
fn state_that_is_added_between_preparing_and_the_first_step_counts() {
    fn added(add: impl FnOnce(&mut World)) -> Rules {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        schedule.prepare(&mut world).unwrap();
        add(&mut world);
        let rules = schedule.rules(&world);
        schedule.step(&mut world).unwrap();
        assert_eq!(schedule.rules(&world), rules);
        rules
    }
    assert_apart! {
        "the layout of the resource `Unit`",
        added(|world| _ = world.insert_resource(Unit(0))),
        #[derive(Resource)] struct Unit(u8);
        #[derive(Resource)] struct Unit(u16);
    }
    assert_apart! {
        "the layout of the component `Unit`",
        added(|world| _ = world.spawn(Unit(0))),
        #[derive(Component)] struct Unit(u8);
        #[derive(Component)] struct Unit(u16);
    }
}

#[test]
fn the_rules_stay_as_they_are_when_a_running_world_meets_a_type() {
    for is_prepared in [false, true] {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        schedule.add("ping", |_: Query<&A>, _: EventWriter<Ping>| {}).unwrap();
        if is_prepared {
            schedule.prepare(&mut world).unwrap();
        }
        world.spawn(B(0));
        let before = schedule.rules(&world);
        schedule.step(&mut world).unwrap();
        world.spawn(Tag);
        world.register::<Heat>().unwrap();
        schedule.prepare(&mut world).unwrap();
        assert_eq!(schedule.rules(&world), before);
        assert_eq!(schedule.rules(&world.clone()), before);
    }
}

#[test]
fn any_change_to_the_input_type_shows_however_deep_it_lies() {
    #[derive(Deserialize)]
    enum Two {
        Left,
        Right,
    }
    #[derive(Deserialize)]
    enum Swapped {
        Right,
        Left,
    }

    assert_apart! {
        "the input type",
        with_input::<Unit>(),
        #[derive(Deserialize)] enum Unit { Move, Stop }
        #[derive(Deserialize)] enum Unit { Stop, Move }
        #[derive(Deserialize)] enum Unit { Move, Stop, Hold }
        #[derive(Deserialize)] enum Unit { Move, Stop(u8) }
        #[derive(Deserialize)] enum Unit { Move, Stop(u16) }
        #[derive(Deserialize)] enum Unit { Move, Stop { at: NonZeroU8, side: Option<Vec<Two>> } }
        #[derive(Deserialize)] enum Unit { Move, Stop { at: NonZeroU8, side: Option<Vec<Swapped>> } }
        #[derive(Deserialize)] enum Unit { Queue(Box<Unit>, Box<Unit>, Two), Stop }
        #[derive(Deserialize)] enum Unit { Queue(Box<Unit>, Box<Unit>, Swapped), Stop }
        #[derive(Deserialize)] struct Unit(NonZeroU8, BTreeMap<String, Two>);
        #[derive(Deserialize)] struct Unit(NonZeroU8, BTreeMap<String, Swapped>);
        #[derive(Deserialize)] #[serde(transparent)] struct Unit(Vec<Unit>);
    }
}

#[test]
fn renaming_the_input_type_changes_nothing() {
    #[derive(Deserialize)]
    enum Order {
        Move(u8),
        Stop,
    }
    #[derive(Deserialize)]
    enum Command {
        Move(u8),
        Stop,
    }

    assert_eq!(with_input::<Order>(), with_input::<Command>());
}

#[test]
fn rules_that_were_recorded_without_layouts_are_compared_without_them() {
    let recorded = Rules::default().with("the order of the systems", 0);
    let today = prepared(|world| _ = world.spawn(A(0))).with_input::<u8>();
    assert_eq!(recorded.differences(&today), [""; 0]);
    let without = prepared(|_| {}).with_input::<u8>();
    assert_eq!(without.differences(&today), ["the layout of the component `A` is new"]);
}
