use retick::prelude::*;

#[derive(Component)]
struct A(u32);

struct NotDerived;

fn main() {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.spawn(NotDerived); //~ add `#[derive(Component)]`
    world.query::<&mut A>(); //~ use the method whose name ends in `_mut`
    world.query_filtered::<&A, Changed<A>>(); //~ add `#[retick(track)]`
    _ = schedule.add("world and more", |_: &mut World, _: Commands| {}); //~ this is not a system
    _ = schedule.add("not a parameter", |_: u32| {}); //~ this is not a system
}
