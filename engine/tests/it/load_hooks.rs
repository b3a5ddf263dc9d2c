//! A load hook cannot leave a prepared schedule with a store that it was not bound to.

use retick::prelude::*;

use crate::parts::*;

#[test]
fn a_load_hook_that_replaces_or_breaks_its_world_is_refused_and_changes_nothing() {
    fn fail(_: &mut World) {
        panic!("on purpose");
    }
    fn break_it(world: &mut World) {
        let mut schedule = Schedule::new();
        schedule.add("fail", fail).unwrap();
        schedule.step(world).unwrap_err();
    }
    type Fault = fn(&mut World);
    let faults: [(Fault, &str); 3] = [
        (|world| *world = World::new(), "put another world"),
        (|world| *world = world.clone(), "put another world"),
        (break_it, "left the world unfit"),
    ];
    for (fault, why) in faults {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        schedule
            .add("count", |mut all: Query<&mut A>| all.iter_mut().for_each(|a| a.0 += 1))
            .unwrap();
        let counter = world.spawn(A(0));
        let save = world.save().unwrap();
        schedule.step(&mut world).unwrap();
        world.on_load("anew", move |world, _| {
            fault(world);
            Ok(())
        });
        let error = world.load(&save).unwrap_err().to_string();
        assert!(error.contains("`anew`") && error.contains(why), "{error}");
        schedule.step(&mut world).unwrap();
        assert_eq!(world.get::<A>(counter).unwrap().0, 2);
    }
}
