//! The workloads in Retick.

use std::hint::black_box;

use retick::prelude::*;

use super::Workload;
use super::parts::*;
use crate::race::{Side, timed};

const NAME: &str = "retick";

fn positions(world: &World) -> u64 {
    summary(world.query::<&Position>().iter().map(|position| position.0[0]))
}

fn marks(world: &World) -> u64 {
    summary(world.query::<&B>().iter().map(|b| b.0))
}

fn filled<T: Bundle>(bundles: impl Iterator<Item = T>) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch(bundles);
    (world, entities)
}

fn on_threads(threads: usize) -> Schedule {
    let mut schedule = Schedule::new();
    schedule.set_threads(threads).expect("the threads can start");
    schedule
}

fn alone<M>(threads: usize, system: impl IntoSystem<M>) -> Schedule {
    let mut schedule = on_threads(threads);
    schedule.add("only", system).expect("the system is valid");
    schedule
}

fn step(schedule: &mut Schedule, world: &mut World) -> std::time::Duration {
    timed(|| schedule.step(world).expect("no system fails"))
}

/// Retick's way of doing `workload`.
pub fn side(workload: Workload) -> Side<'static> {
    let small = || filled((0..COUNT).map(|_| A(1.0)));
    match workload {
        Workload::BatchSpawn => Side::new(NAME, || {
            let mut world = World::new();
            (timed(|| world.spawn_batch(bodies())), positions(&world))
        }),
        Workload::Spawn => Side::new(NAME, || {
            let mut world = World::new();
            (timed(|| bodies().for_each(|body| _ = world.spawn(body))), positions(&world))
        }),
        Workload::Despawn => Side::new(NAME, || {
            let (mut world, entities) = filled(bodies());
            let took = timed(|| entities.iter().for_each(|&entity| _ = world.despawn(entity)));
            (took, positions(&world))
        }),
        Workload::AddRemove => {
            let (mut world, entities) = small();
            Side::new(NAME, move || {
                let add = timed(|| entities.iter().for_each(|&e| _ = world.insert(e, B(2.0))));
                let added = marks(&world);
                let remove = timed(|| entities.iter().for_each(|&e| _ = world.remove::<B>(e)));
                (add + remove, added - marks(&world))
            })
        }
        Workload::AddRemoveAll => {
            let (mut world, _) = small();
            Side::new(NAME, move || {
                let add = timed(|| world.insert_where::<With<A>, _>(B(2.0)));
                let added = marks(&world);
                (add + timed(|| world.remove_where::<With<A>, B>()), added - marks(&world))
            })
        }
        Workload::DeferredSpawn => {
            let spawn = |mut commands: Commands| bodies().for_each(|body| _ = commands.spawn(body));
            let (mut world, mut schedule) = (World::new(), alone(1, spawn));
            Side::new(NAME, move || {
                world.despawn_where::<()>();
                (step(&mut schedule, &mut world), positions(&world))
            })
        }
        Workload::DeferredInsert => {
            let (mut world, entities) = small();
            let insert = move |mut commands: Commands| {
                entities.iter().for_each(|&entity| commands.insert(entity, B(2.0)));
            };
            let mut schedule = alone(1, insert);
            let all: Vec<_> = world.query::<Entity>().iter().collect();
            Side::new(NAME, move || {
                all.iter().for_each(|&entity| _ = world.remove::<B>(entity));
                (step(&mut schedule, &mut world), marks(&world))
            })
        }
        Workload::RandomGet => {
            let (world, entities) = filled(bodies());
            let entities = scattered(&entities);
            Side::new(NAME, move || {
                let mut sum = 0;
                let took = timed(|| {
                    let query = world.query::<&Position>();
                    sum = summary(entities.iter().filter_map(|&e| query.get(e)).map(|p| p.0[0]));
                });
                (took, sum)
            })
        }
        Workload::Iterate => {
            let (mut world, _) = filled(bodies());
            Side::new(NAME, move || {
                let took = timed(|| {
                    for (position, velocity) in world.query_mut::<(&mut Position, &Velocity)>() {
                        advance(position, velocity);
                    }
                });
                (took, positions(&world))
            })
        }
        Workload::Slices => {
            let (mut world, _) = filled(bodies());
            Side::new(NAME, move || {
                let took = timed(|| {
                    for (positions, velocities) in
                        world.query_mut::<(&mut Position, &Velocity)>().slices_mut()
                    {
                        super::plain::advance_flat(positions, velocities);
                    }
                });
                (took, positions(&world))
            })
        }
        Workload::Fragmented => fragmented(),
        Workload::SmallSystems => small_systems(NAME, THREADS),
        Workload::EmptySystems => {
            let (mut world, mut schedule) = (World::new(), on_threads(THREADS));
            (0..50).for_each(|i| schedule.add(&i.to_string(), || {}).expect("the name is new"));
            Side::new(NAME, move || (step(&mut schedule, &mut world), 0))
        }
        Workload::HeavyLoop => {
            let heavy = |mut all: Query<(&Transform, &mut Position)>| {
                all.par_for_each(|(transform, position)| toil(transform, position));
            };
            let ((mut world, _), mut schedule) = (filled(bodies()), alone(THREADS, heavy));
            Side::new(NAME, move || (step(&mut schedule, &mut world), positions(&world)))
        }
    }
}

fn fragmented() -> Side<'static> {
    let (mut world, mut query) = (World::new(), CachedQuery::<&mut A>::new());
    for_each_kind!(N => world.spawn_batch([(Kind::<N>(0.0), A(1.0)); 20]));
    Side::new(NAME, move || {
        let took = timed(|| {
            for _ in 0..REPEATS {
                query.query_mut(black_box(&mut world)).into_iter().for_each(|a| a.0 += 1.0);
            }
        });
        (took, summary(world.query::<&A>().iter().map(|a| a.0)))
    })
}

pub(super) fn serial_small_systems() -> Side<'static> {
    small_systems("retick, 1 thread", 1)
}

fn small_systems(name: &'static str, threads: usize) -> Side<'static> {
    let (mut world, mut schedule) = (World::new(), on_threads(threads));
    world.spawn_batch((0..COUNT).map(|_| (A(0.0), B(1.0))));
    world.spawn_batch((0..COUNT).map(|_| (A(0.0), B(1.0), C(2.0))));
    world.spawn_batch((0..COUNT).map(|_| (A(0.0), B(1.0), C(2.0), D(3.0))));
    world.spawn_batch((0..COUNT).map(|_| (A(0.0), B(1.0), C(2.0), E(4.0))));
    let ab =
        |all: Query<(&mut A, &mut B)>| all.into_iter().for_each(|(a, b)| trade(&mut a.0, &mut b.0));
    let cd =
        |all: Query<(&mut C, &mut D)>| all.into_iter().for_each(|(c, d)| trade(&mut c.0, &mut d.0));
    let ce =
        |all: Query<(&mut C, &mut E)>| all.into_iter().for_each(|(c, e)| trade(&mut c.0, &mut e.0));
    let added = schedule.add("ab", ab).and(schedule.add("cd", cd)).and(schedule.add("ce", ce));
    added.expect("the systems are valid");
    Side::new(name, move || {
        let took = step(&mut schedule, &mut world);
        (took, summary(world.query::<(&A, &C)>().iter().map(|(a, c)| a.0 + c.0)))
    })
}
