//! Components and checks that many tests use.

use std::panic::{AssertUnwindSafe, catch_unwind};

use retick::prelude::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub(crate) struct A(pub(crate) u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub(crate) struct B(pub(crate) u32);

#[derive(Component, Clone, Debug, PartialEq)]
pub(crate) struct Name(pub(crate) String);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tag;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(track)]
pub(crate) struct Heat(pub(crate) u32);

#[derive(Event, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ping(pub(crate) u32);

#[derive(Resource, Default)]
pub(crate) struct Log(pub(crate) Vec<String>);

impl Log {
    pub(crate) fn world() -> World {
        let mut world = World::new();
        world.insert_resource(Self::default());
        world
    }

    pub(crate) fn take(world: &mut World) -> Vec<String> {
        std::mem::take(&mut world.resource_mut::<Self>().unwrap().0)
    }

    pub(crate) fn note(&mut self, line: impl ToString) {
        self.0.push(line.to_string());
    }
}

/// A system that logs `line`.
pub(crate) fn say(line: &'static str) -> impl Fn(ResMut<Log>) {
    move |mut log| log.note(line)
}

/// Steps once with just this system.
pub(crate) fn run<M>(world: &mut World, system: impl IntoSystem<M>) {
    let mut schedule = Schedule::new();
    schedule.add("only", system).unwrap();
    schedule.step(world).unwrap();
}

/// The message with which `call` panics.
pub(crate) fn panic_of<T>(call: impl FnOnce() -> T) -> String {
    let payload = catch_unwind(AssertUnwindSafe(call)).err().expect("it should panic");
    let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
    text.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap()
}

pub(crate) fn values_of_a(world: &World) -> Vec<u32> {
    let mut values: Vec<_> = world.query::<&A>().iter().map(|a| a.0).collect();
    values.sort_unstable();
    values
}
