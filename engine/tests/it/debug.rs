//! A user's own types can derive `Debug` around the engine's.

use retick::prelude::*;

#[derive(Component)]
#[retick(track)]
struct Leaf;

#[derive(Event, Debug)]
struct Fell;

#[test]
fn every_parameter_of_a_system_can_be_shown() {
    let show = |leaves: Query<&Leaf>,
                set: ParamSet<(Query<&Leaf>, Query<Entity>)>,
                events: (EventReader<Fell>, Removed<Leaf>, EventWriter<Fell>),
                rest: (Commands, Workers)| {
        assert!(format!("{leaves:?}").contains("Leaf"));
        assert!(format!("{:?}", leaves.iter()).starts_with("Iter("));
        assert!(format!("{set:?}").starts_with("ParamSet("));
        assert!(format!("{events:?}").starts_with("([Fell], [], EventWriter("));
        assert_eq!(format!("{rest:?}"), "(Commands(..), Workers(..))");
    };
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.add("show", show).unwrap();
    world.send(Fell);
    schedule.step(&mut world).unwrap();
    assert!(format!("{:?}", schedule.systems().next()).contains("show"));
}

#[test]
fn a_side_table_shows_its_entries() {
    let (mut world, mut sprites) = (World::new(), SideTable::new());
    let leaf = world.spawn(Leaf);
    sprites.insert(&world, leaf, 7).unwrap();
    assert_eq!(format!("{sprites:?}"), format!("{{{leaf:?}: 7}}"));
}
