//! The workloads in shipyard, which has no deferred edits.

use rayon::prelude::*;
use shipyard::{AddComponent, EntityId, IntoIter, Remove, View, ViewMut, World};

use super::Workload;
use super::parts::*;
use crate::race::{Side, timed};

const NAME: &str = "shipyard";

fn positions(world: &World) -> u64 {
    world.run(|all: View<Position>| summary(all.iter().map(|position| position.0[0])))
}

fn marks(world: &World) -> u64 {
    world.run(|all: View<B>| summary(all.iter().map(|b| b.0)))
}

pub(super) fn side(workload: Workload) -> Option<Side<'static>> {
    Some(match workload {
        Workload::BatchSpawn => Side::new(NAME, || {
            let mut world = World::new();
            (timed(|| _ = world.bulk_add_entity(bodies())), positions(&world))
        }),
        Workload::Spawn => Side::new(NAME, || {
            let world = World::new();
            let spawn = |mut entities: shipyard::EntitiesViewMut,
                         mut transforms: ViewMut<Transform>,
                         mut positions: ViewMut<Position>,
                         mut rotations: ViewMut<Rotation>,
                         mut velocities: ViewMut<Velocity>| {
                for body in bodies() {
                    entities.add_entity(
                        (&mut transforms, &mut positions, &mut rotations, &mut velocities),
                        body,
                    );
                }
            };
            (timed(|| world.run(spawn)), positions(&world))
        }),
        Workload::Despawn => Side::new(NAME, || {
            let mut world = World::new();
            let entities: Vec<_> = world.bulk_add_entity(bodies()).collect();
            let took =
                timed(|| entities.iter().for_each(|&entity| _ = world.delete_entity(entity)));
            (took, positions(&world))
        }),
        Workload::AddRemoveAll => {
            let mut world = World::new();
            let entities: Vec<EntityId> =
                world.bulk_add_entity((0..COUNT).map(|_| A(1.0))).collect();
            Side::new(NAME, move || {
                let add = |mut all: ViewMut<B>| {
                    entities.iter().for_each(|&e| all.add_component_unchecked(e, B(2.0)))
                };
                let remove = |mut all: ViewMut<B>| entities.iter().for_each(|&e| _ = all.remove(e));
                let (add, added) = (timed(|| world.run(add)), marks(&world));
                (add + timed(|| world.run(remove)), added - marks(&world))
            })
        }
        Workload::EmptySystems => {
            fn empty<const N: u8, const HALF: u8>() {}
            let world = World::builder().with_local_thread_pool(new_pool()).build();
            // It keeps one system of each type, so each needs a type of its own.
            let mut workload = shipyard::Workload::new("empty");
            for_each_kind!(N => if N < 25 {
                workload = workload.with_system(empty::<N, 0>).with_system(empty::<N, 1>);
            });
            workload.add_to_world(&world).expect("the workload is valid");
            Side::new(NAME, move || {
                (timed(|| world.run_default_workload().expect("no system fails")), 0)
            })
        }
        Workload::HeavyLoop => {
            let mut world = World::new();
            world.bulk_add_entity(bodies());
            let heavy = |transforms: View<Transform>, mut positions: ViewMut<Position>| {
                let rows = (&transforms, &mut positions).par_iter();
                POOL.install(|| rows.for_each(|(transform, position)| toil(transform, position)));
            };
            Side::new(NAME, move || (timed(|| world.run(heavy)), positions(&world)))
        }
        _ => return None,
    })
}
