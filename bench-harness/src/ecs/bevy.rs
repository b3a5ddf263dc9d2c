//! The workloads in bevy_ecs.

use bevy_ecs::bundle::NoBundleEffect;
use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use super::Workload;
use super::parts::*;
use crate::race::{Side, timed};

const NAME: &str = "bevy_ecs";

fn positions(world: &mut World) -> u64 {
    summary(world.query::<&Position>().iter(world).map(|position| position.0[0]))
}

fn marks(world: &mut World) -> u64 {
    summary(world.query::<&B>().iter(world).map(|b| b.0))
}

fn filled<T: Bundle<Effect: NoBundleEffect>>(
    bundles: impl Iterator<Item = T>,
) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch(bundles).collect();
    (world, entities)
}

pub(super) fn side(workload: Workload) -> Option<Side<'static>> {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(THREADS).build());
    Some(match workload {
        Workload::BatchSpawn => Side::new(NAME, || {
            let mut world = World::new();
            (timed(|| drop(world.spawn_batch(bodies()))), positions(&mut world))
        }),
        Workload::Spawn => Side::new(NAME, || {
            let mut world = World::new();
            (timed(|| bodies().for_each(|body| _ = world.spawn(body))), positions(&mut world))
        }),
        Workload::Despawn => Side::new(NAME, || {
            let (mut world, entities) = filled(bodies());
            let took = timed(|| entities.iter().for_each(|&entity| _ = world.despawn(entity)));
            (took, positions(&mut world))
        }),
        Workload::DeferredSpawn => {
            let (mut world, mut queue) = (World::new(), CommandQueue::default());
            Side::new(NAME, move || {
                let old: Vec<_> =
                    world.query_filtered::<Entity, With<Position>>().iter(&world).collect();
                old.into_iter().for_each(|entity| _ = world.despawn(entity));
                let took = timed(|| {
                    let mut commands = Commands::new(&mut queue, &world);
                    bodies().for_each(|body| _ = commands.spawn(body));
                    queue.apply(&mut world);
                });
                (took, positions(&mut world))
            })
        }
        Workload::DeferredInsert => {
            let (mut world, entities) = filled((0..COUNT).map(|_| A(1.0)));
            let mut queue = CommandQueue::default();
            Side::new(NAME, move || {
                entities.iter().for_each(|&entity| _ = world.entity_mut(entity).remove::<B>());
                let took = timed(|| {
                    let mut commands = Commands::new(&mut queue, &world);
                    entities.iter().for_each(|&entity| _ = commands.entity(entity).insert(B(2.0)));
                    queue.apply(&mut world);
                });
                (took, marks(&mut world))
            })
        }
        Workload::SmallSystems => small_systems(),
        Workload::EmptySystems => {
            let (mut world, mut schedule) = (World::new(), Schedule::default());
            (0..50).for_each(|_| _ = schedule.add_systems(|| {}));
            Side::new(NAME, move || (timed(|| schedule.run(&mut world)), 0))
        }
        Workload::HeavyLoop => {
            let (mut world, _) = filled(bodies());
            let mut query = world.query::<(&Transform, &mut Position)>();
            Side::new(NAME, move || {
                let took =
                    timed(|| query.par_iter_mut(&mut world).for_each(|(t, mut p)| toil(t, &mut p)));
                (took, positions(&mut world))
            })
        }
        _ => return None,
    })
}

fn small_systems() -> Side<'static> {
    /// By slices and without change detection, which the other sides do not pay for either.
    macro_rules! system {
        ($First:ident, $Second:ident) => {
            |mut all: Query<(&mut $First, &mut $Second)>| {
                for (mut firsts, mut seconds) in
                    all.contiguous_iter_mut().expect("the query is dense")
                {
                    let rows = firsts
                        .bypass_change_detection()
                        .iter_mut()
                        .zip(seconds.bypass_change_detection());
                    rows.for_each(|(first, second)| trade(&mut first.0, &mut second.0));
                }
            }
        };
    }
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    world.spawn_batch((0..COUNT).map(|_| (A(0.0), B(1.0))));
    world.spawn_batch((0..COUNT).map(|_| (A(0.0), B(1.0), C(2.0))));
    world.spawn_batch((0..COUNT).map(|_| (A(0.0), B(1.0), C(2.0), D(3.0))));
    world.spawn_batch((0..COUNT).map(|_| (A(0.0), B(1.0), C(2.0), E(4.0))));
    schedule.add_systems((system!(A, B), system!(C, D), system!(C, E)));
    Side::new(NAME, move || {
        let took = timed(|| schedule.run(&mut world));
        (took, summary(world.query::<(&A, &C)>().iter(&world).map(|(a, c)| a.0 + c.0)))
    })
}
