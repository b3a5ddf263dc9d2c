use retick::Lookup;
use retick::prelude::*;

use crate::parts::*;

#[derive(Resource)]
struct Bonus(u32);

fn step<M>(world: &mut World, system: impl IntoSystem<M>) -> Result<(), String> {
    let mut schedule = Schedule::new();
    schedule.add("culprit", system).unwrap();
    schedule.step(world).map_err(|error| error.to_string())
}

#[test]
fn a_lookup_reads_what_the_signature_does_not_name() {
    let mut world = World::new();
    world.insert_resource(Bonus(10));
    let (with, without) = (world.spawn((A(1), B(2))), world.spawn(A(1)));
    let add = |lookup: Lookup, mut sums: Query<(Entity, &mut A)>| {
        sums.par_for_each(|(entity, a)| {
            a.0 +=
                lookup.get::<B>(entity).map_or(0, |b| b.0) + lookup.resource::<Bonus>().unwrap().0;
        });
    };
    step(&mut world, add).unwrap();
    assert_eq!([with, without].map(|it| world.lookup().get::<A>(it).unwrap().0), [13, 11]);
}

#[test]
fn a_lookup_refuses_only_what_its_own_system_could_be_writing() {
    let mut world = World::new();
    world.insert_resource(Bonus(0));
    let (reached, spared) = (world.spawn((A(1), B(2))), world.spawn(A(7)));
    let reading = |entity| {
        move |lookup: Lookup, _: Query<(&mut A, &B)>| {
            assert_eq!(lookup.get::<A>(entity).unwrap().0, 7)
        }
    };
    step(&mut world, reading(spared)).unwrap();
    let error = step(&mut world.clone(), reading(reached)).unwrap_err();
    assert!(error.contains("A` cannot be looked up"), "{error}");

    let greedy = |_: ResMut<Bonus>, lookup: Lookup| _ = lookup.resource::<Bonus>();
    assert!(step(&mut world, greedy).unwrap_err().contains("Bonus` cannot be looked up"));
}

#[test]
fn a_system_with_a_lookup_waits_for_every_writer_and_for_no_reader() {
    let mut schedule = Schedule::new();
    schedule.add("writer", |_: Query<&mut A>| {}).unwrap();
    schedule.add("reader", |_: Query<&B>| {}).unwrap();
    schedule.add("looker", |_: Lookup| {}).unwrap();
    schedule.add("later", |_: ResMut<Bonus>| {}).unwrap();
    let graph = schedule.graph().mermaid().to_string();
    assert!(graph.contains("component A is written, then read"), "{graph}");
    assert!(graph.contains("resource Bonus is read, then written"), "{graph}");
    assert!(!graph.contains("component B"), "{graph}");
}
