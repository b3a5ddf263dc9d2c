//! The workloads in hecs, which has no scheduler.

use std::hint::black_box;

use hecs::{Bundle, CommandBuffer, Entity, PreparedQuery, World};
use rayon::prelude::*;

use super::Workload;
use super::parts::*;
use crate::race::{Side, timed};

const NAME: &str = "hecs";

fn positions(world: &mut World) -> u64 {
    summary(world.query_mut::<&Position>().into_iter().map(|position| position.0[0]))
}

fn marks(world: &mut World) -> u64 {
    summary(world.query_mut::<&B>().into_iter().map(|b| b.0))
}

fn filled<T: Bundle + 'static>(bundles: impl Iterator<Item = T>) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let entities = world.spawn_batch(bundles).collect();
    (world, entities)
}

pub(super) fn side(workload: Workload) -> Option<Side<'static>> {
    let small = || filled((0..COUNT).map(|_| (A(1.0),)));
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
        Workload::AddRemove => {
            let (mut world, entities) = small();
            Side::new(NAME, move || {
                let add = timed(|| entities.iter().for_each(|&e| _ = world.insert_one(e, B(2.0))));
                let added = marks(&mut world);
                let remove = timed(|| entities.iter().for_each(|&e| _ = world.remove_one::<B>(e)));
                (add + remove, added - marks(&mut world))
            })
        }
        Workload::DeferredSpawn => {
            let (mut world, mut commands) = (World::new(), CommandBuffer::new());
            Side::new(NAME, move || {
                world.clear();
                let took = timed(|| {
                    bodies().for_each(|body| commands.spawn(body));
                    commands.run_on(&mut world);
                });
                (took, positions(&mut world))
            })
        }
        Workload::DeferredInsert => {
            let ((mut world, entities), mut commands) = (small(), CommandBuffer::new());
            Side::new(NAME, move || {
                entities.iter().for_each(|&entity| _ = world.remove_one::<B>(entity));
                let took = timed(|| {
                    entities.iter().for_each(|&entity| commands.insert_one(entity, B(2.0)));
                    commands.run_on(&mut world);
                });
                (took, marks(&mut world))
            })
        }
        Workload::RandomGet => {
            let (mut world, entities) = filled(bodies());
            let (entities, mut query) = (scattered(&entities), PreparedQuery::<&Position>::new());
            Side::new(NAME, move || {
                let mut sum = 0;
                let took = timed(|| {
                    let view = query.view_mut(&mut world);
                    sum = summary(entities.iter().filter_map(|&e| view.get(e)).map(|p| p.0[0]));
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
                (took, positions(&mut world))
            })
        }
        Workload::Fragmented => {
            let (mut world, mut query) = (World::new(), PreparedQuery::<&mut A>::new());
            for_each_kind!(N => drop(world.spawn_batch([(Kind::<N>(0.0), A(1.0)); 20])));
            Side::new(NAME, move || {
                let took = timed(|| {
                    for _ in 0..REPEATS {
                        query.query_mut(black_box(&mut world)).for_each(|a| a.0 += 1.0);
                    }
                });
                (took, summary(world.query_mut::<&A>().into_iter().map(|a| a.0)))
            })
        }
        Workload::HeavyLoop => {
            let (mut world, _) = filled(bodies());
            Side::new(NAME, move || {
                let took = timed(|| {
                    let batches =
                        world.query_mut::<(&Transform, &mut Position)>().into_iter_batched(256);
                    POOL.install(|| {
                        batches.par_bridge().for_each(|rows| rows.for_each(|(t, p)| toil(t, p)))
                    });
                });
                (took, positions(&mut world))
            })
        }
        _ => return None,
    })
}
