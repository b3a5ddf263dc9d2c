use retick::prelude::*;

#[derive(Component)]
struct A(u32);

fn outlives_a_despawn(world: &mut World, entity: Entity) -> u32 {
    let a = world.query::<&A>().into_iter().next().unwrap();
    _ = world.despawn(entity); //~ cannot borrow `*world` as mutable
    a.0
}

fn outlives_the_query(mut query: Query<&mut A>) -> u32 {
    let a = query.iter_mut().next().unwrap();
    drop(query); //~ cannot move out of `query`
    a.0
}

fn is_lent_twice(mut query: Query<&mut A>, entity: Entity) {
    let first = query.get_mut(entity).unwrap();
    first.0 += query.get_mut(entity).unwrap().0; //~ more than once
}

fn is_read_in_its_own_parallel_loop(mut query: Query<&mut A>, entity: Entity) {
    query.par_for_each(|a| a.0 = query.get(entity).unwrap().0); //~ cannot borrow `query`
}

fn outlives_its_turn(mut set: ParamSet<(Query<&mut A>, Query<&A>)>) {
    let written = set.p0().into_iter().next().unwrap();
    written.0 = set.p1().count() as u32; //~ more than once
}

fn outlives_its_cached_query(world: &mut World, cached: &mut CachedQuery<&'static mut A>) -> u32 {
    let a = cached.query_mut(world).into_iter().next().unwrap();
    world.spawn(A(0)); //~ more than once
    a.0
}

fn outlives_the_system(query: Query<&'static A>) -> &'static A {
    query.into_iter().next().unwrap() //~ lifetime may not live long enough
}

fn keeps_state_outside_the_world(schedule: &mut Schedule, mut count: u32) {
    _ = schedule.add("count", move || count += 1); //~ closure
}

fn lengthen_a_column(world: &World) {
    for mut column in world.capture().unwrap().1 {
        column.rows = usize::MAX; //~ private
    }
}

fn main() {}
