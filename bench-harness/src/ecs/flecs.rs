//! The workloads in flecs, through `flecs_ecs`.
//!
//! A flecs world is built, and its components are registered, before the clock starts.

use flecs_ecs::prelude::*;

use super::Workload;
use super::parts::*;
use crate::race::{Side, timed};

const NAME: &str = "flecs";

fn new_world() -> World {
    let world = World::new();
    world.component::<Transform>();
    world.component::<Position>();
    world.component::<Rotation>();
    world.component::<Velocity>();
    world.component::<A>();
    world.component::<B>();
    world
}

fn positions(world: &World) -> u64 {
    let mut values = Vec::new();
    world.each::<&Position>(|position| values.push(position.0[0]));
    summary(values.into_iter())
}

fn marks(world: &World) -> u64 {
    let mut values = Vec::new();
    world.each::<&B>(|b| values.push(b.0));
    summary(values.into_iter())
}

/// flecs takes a batch as one slice for each component.
type Columns = (Vec<Transform>, Vec<Position>, Vec<Rotation>, Vec<Velocity>);

fn spawn_batch(
    world: &World,
    (transforms, positions, rotations, velocities): &Columns,
) -> Vec<Entity> {
    let mut batch = world.entity_bulk(COUNT as u32);
    batch.set(transforms).set(positions).set(rotations).set(velocities).build()
}

fn spawn(world: &World, (transform, position, rotation, velocity): Body) {
    world.entity().set(transform).set(position).set(rotation).set(velocity);
}

fn filled() -> (World, Vec<Entity>) {
    let world = new_world();
    let entities = spawn_batch(&world, &bodies().collect());
    (world, entities)
}

fn small() -> (World, Vec<Entity>) {
    let (world, values) = (new_world(), vec![A(1.0); COUNT]);
    let entities = world.entity_bulk(COUNT as u32).set(&values).build();
    (world, entities)
}

fn add_marks(world: &World, entities: &[Entity]) {
    entities.iter().for_each(|entity| _ = entity.entity_view(world).set(B(2.0)));
}

fn remove_marks(world: &World, entities: &[Entity]) {
    let mark = world.component_id::<B>();
    entities.iter().for_each(|entity| _ = entity.entity_view(world).remove(mark));
}

pub(super) fn side(workload: Workload) -> Option<Side<'static>> {
    Some(match workload {
        Workload::BatchSpawn => {
            let columns = bodies().collect();
            Side::new(NAME, move || {
                let world = new_world();
                (timed(|| spawn_batch(&world, &columns)), positions(&world))
            })
        }
        Workload::Spawn => Side::new(NAME, || {
            let world = new_world();
            // A batch of one goes straight to its table, and four calls of `set` would pass through four.
            let spawn = |(transform, position, rotation, velocity): Body| {
                let (transform, position) = ([transform], [position]);
                let (rotation, velocity) = ([rotation], [velocity]);
                let mut batch = world.entity_bulk(1);
                batch.set(&transform).set(&position).set(&rotation).set(&velocity).build();
            };
            (timed(|| bodies().for_each(spawn)), positions(&world))
        }),
        Workload::Despawn => Side::new(NAME, || {
            let (world, entities) = filled();
            let took = timed(|| entities.iter().for_each(|it| it.entity_view(&world).destruct()));
            (took, positions(&world))
        }),
        Workload::AddRemove => {
            let (world, entities) = small();
            Side::new(NAME, move || {
                let add = timed(|| add_marks(&world, &entities));
                let added = marks(&world);
                (add + timed(|| remove_marks(&world, &entities)), added - marks(&world))
            })
        }
        Workload::AddRemoveAll => {
            // It can remove a component from whole tables, but adds it entity by entity.
            let (world, entities) = small();
            Side::new(NAME, move || {
                let add = timed(|| add_marks(&world, &entities));
                let added = marks(&world);
                (add + timed(|| world.remove_all(B::id())), added - marks(&world))
            })
        }
        Workload::DeferredSpawn => {
            let world = new_world();
            Side::new(NAME, move || {
                world.delete_entities_with(Position::id());
                let took = timed(|| world.defer(|| bodies().for_each(|body| spawn(&world, body))));
                (took, positions(&world))
            })
        }
        Workload::DeferredInsert => {
            let (world, entities) = small();
            Side::new(NAME, move || {
                remove_marks(&world, &entities);
                (timed(|| world.defer(|| add_marks(&world, &entities))), marks(&world))
            })
        }
        Workload::RandomGet => {
            let (world, entities) = filled();
            let entities = scattered(&entities);
            Side::new(NAME, move || {
                // A kept reference is its quickest way to one component.
                let refer = |entity: &Entity| entity.entity_view(&world).cached_ref(Position::id());
                let (mut references, mut sum) = (Vec::from_iter(entities.iter().map(refer)), 0);
                let took = timed(|| {
                    sum = summary(references.iter_mut().filter_map(|it| it.try_get(|p| p.0[0])));
                });
                (took, sum)
            })
        }
        Workload::Iterate => {
            let (world, _) = filled();
            let query = world.query::<(&mut Position, &Velocity)>().set_cached().build();
            let queried = Queried { query, world };
            Side::new(NAME, move || {
                let Queried { query, world } = &queried;
                (timed(|| query.each(|(at, velocity)| advance(at, velocity))), positions(world))
            })
        }
        Workload::Slices => slices(),
        Workload::Fragmented => fragmented(),
        Workload::SmallSystems => small_systems(NAME, THREADS),
        Workload::EmptySystems => empty_systems(NAME, THREADS),
        Workload::HeavyLoop => {
            let (world, _) = filled();
            world.set_threads(THREADS as i32);
            world.system::<(&Transform, &mut Position)>().par_each(|(t, p)| toil(t, p));
            Side::new(NAME, move || (step(&world), positions(&world)))
        }
    })
}

/// The workloads that flecs may do sooner without its threads.
pub(super) fn serial_side(workload: Workload) -> Option<Side<'static>> {
    const NAME: &str = "flecs, 1 thread";
    match workload {
        Workload::SmallSystems => Some(small_systems(NAME, 1)),
        Workload::EmptySystems => Some(empty_systems(NAME, 1)),
        _ => None,
    }
}

/// A query with its world. The fields are dropped in this order, as flecs requires.
struct Queried<T: QueryTuple> {
    query: Query<T>,
    world: World,
}

/// A given time step spares it from reading the clock.
fn step(world: &World) -> std::time::Duration {
    timed(|| world.progress_time(1.0))
}

fn slices() -> Side<'static> {
    let (world, _) = filled();
    let query = world.query::<(&mut Position, &Velocity)>().set_cached().build();
    let queried = Queried { query, world };
    Side::new(NAME, move || {
        let Queried { query, world } = &queried;
        let took = timed(|| {
            query.run(|mut tables| {
                while tables.next() {
                    let velocities = tables.field::<Velocity>(1);
                    let mut positions = tables.field_mut::<Position>(0);
                    super::plain::advance_flat(positions.as_mut_slice(), velocities.as_slice());
                }
            });
        });
        (took, positions(world))
    })
}

fn fragmented() -> Side<'static> {
    let world = new_world();
    for_each_kind!(N => (0..20).for_each(|_| _ = world.entity().set(Kind::<N>(0.0)).set(A(1.0))));
    let queried = Queried { query: world.query::<&mut A>().set_cached().build(), world };
    Side::new(NAME, move || {
        let Queried { query, world } = &queried;
        let took = timed(|| (0..REPEATS).for_each(|_| query.each(|a| a.0 += 1.0)));
        let mut values = Vec::new();
        world.each::<&A>(|a| values.push(a.0));
        (took, summary(values.into_iter()))
    })
}

fn on_threads(threads: usize) -> World {
    let world = new_world();
    if threads > 1 {
        world.set_threads(threads as i32);
    }
    world
}

fn empty_systems(name: &'static str, threads: usize) -> Side<'static> {
    let world = on_threads(threads);
    (0..50).for_each(|_| _ = world.system::<()>().run(|mut tables| while tables.next() {}));
    Side::new(name, move || (step(&world), 0))
}

fn small_systems(name: &'static str, threads: usize) -> Side<'static> {
    let world = on_threads(threads);
    let pair = || world.entity().set(A(0.0)).set(B(1.0));
    (0..COUNT).for_each(|_| _ = pair());
    (0..COUNT).for_each(|_| _ = pair().set(C(2.0)));
    (0..COUNT).for_each(|_| _ = pair().set(C(2.0)).set(D(3.0)));
    (0..COUNT).for_each(|_| _ = pair().set(C(2.0)).set(E(4.0)));
    /// By slices, so that the loop is vectorised as the other sides' are.
    macro_rules! system {
        ($First:ident, $Second:ident) => {
            world.system::<(&mut $First, &mut $Second)>().par_run(|mut tables| {
                while tables.next() {
                    let mut firsts = tables.field_mut::<$First>(0);
                    let mut seconds = tables.field_mut::<$Second>(1);
                    let rows = firsts.as_mut_slice().iter_mut().zip(seconds.as_mut_slice());
                    rows.for_each(|(first, second)| trade(&mut first.0, &mut second.0));
                }
            })
        };
    }
    system!(A, B);
    system!(C, D);
    system!(C, E);
    Side::new(name, move || {
        let (took, mut values) = (step(&world), Vec::new());
        world.each::<(&A, &C)>(|(a, c)| values.push(a.0 + c.0));
        (took, summary(values.into_iter()))
    })
}
