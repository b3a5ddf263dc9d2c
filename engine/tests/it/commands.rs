use retick::prelude::*;

use crate::parts::*;

#[derive(Component, Debug, PartialEq)]
struct Follows(Entity);

#[test]
fn later_commands_accept_an_entity_that_was_just_spawned() {
    let mut world = World::new();
    run(&mut world, |mut commands: Commands| {
        let (leader, follower, brief) =
            (commands.spawn(A(1)), commands.spawn(A(2)), commands.spawn(A(3)));
        commands.insert(leader, Tag);
        commands.link(follower, leader, Follows);
        commands.set_parent(follower, leader);
        commands.despawn(brief);
    });
    let leader = world.query_filtered::<Entity, With<Tag>>().single().unwrap();
    let query = world.query::<(&A, &Follows, &Parent)>();
    let (value, follows, parent) = query.single().unwrap();
    assert_eq!((value, follows, parent.get(), world.len()), (&A(2), &Follows(leader), leader, 2));
}

#[test]
fn a_command_on_an_entity_that_has_died_is_skipped() {
    let mut world = World::new();
    let (victim, witness) = (world.spawn(A(1)), world.spawn(A(2)));
    run(&mut world, move |mut commands: Commands| {
        commands.despawn(victim);
        // It takes the victim's slot.
        commands.spawn(A(3));
        commands.despawn(victim);
        commands.insert(victim, A(9));
        commands.remove::<A>(victim);
        commands.set_parent(witness, victim);
        commands.link(witness, victim, Follows);
        commands.edit(victim, |_, _| panic!("it is dead"));
    });
    assert_eq!(values_of_a(&world), [2, 3]);
    assert_eq!(world.components(witness).unwrap().count(), 1);
}

#[test]
fn commands_of_many_kinds_are_applied_in_the_order_given() {
    let mut world = World::new();
    let all = world.spawn_batch((0..50).map(A));
    let mut direct = world.clone();
    for (&entity, i) in all.iter().zip(0..) {
        direct.insert(entity, B(i)).unwrap();
        match i % 7 {
            0 => drop(direct.spawn((A(i), Name(i.to_string())))),
            1 | 2 => direct.despawn(all[i as usize - 1]).unwrap(),
            3 => drop(direct.remove::<A>(entity)),
            _ => {}
        }
    }
    run(&mut direct, || {});
    run(&mut world, move |mut commands: Commands| {
        for (&entity, i) in all.iter().zip(0..) {
            commands.insert(entity, B(i));
            match i % 7 {
                0 => drop(commands.spawn((A(i), Name(i.to_string())))),
                1 | 2 => commands.despawn(all[i as usize - 1]),
                3 => commands.remove::<A>(entity),
                _ => {}
            }
        }
    });
    assert_eq!(world.checksum(), direct.checksum());
}

#[test]
fn commands_wait_for_the_end_of_their_stage() {
    let count = |all: Query<&A>, mut log: ResMut<Log>| log.note(all.count());
    let (mut world, mut schedule) = (Log::world(), Schedule::new());
    schedule.add("spawn", |mut commands: Commands| _ = commands.spawn(A(0))).unwrap();
    schedule.add("same stage", count).unwrap();
    schedule.add_stage("late").unwrap();
    schedule.add("next stage", count).unwrap();
    schedule.step(&mut world).unwrap();
    assert_eq!(Log::take(&mut world), ["0", "1"]);
}

#[test]
fn every_reader_gets_each_event_once() {
    let read = |who: &'static str| {
        move |pings: EventReader<Ping>, tick: Tick, mut log: ResMut<Log>| {
            pings.iter().for_each(|ping| log.note(format_args!("{who} got {} at {tick}", ping.0)));
        }
    };
    let send =
        |mut pings: EventWriter<Ping>, tick: Tick| pings.extend((tick.0 == 1).then_some(Ping(7)));
    let (mut world, mut schedule) = (Log::world(), Schedule::new());
    schedule.add("send", send).unwrap();
    schedule.add("beside", read("beside")).unwrap();
    schedule.add_stage("late").unwrap();
    schedule.add("after", read("after")).unwrap();
    schedule.add("seldom", read("seldom").every(6)).unwrap();

    let mut seen_by_host = Vec::new();
    for _ in 0..13 {
        schedule.step(&mut world).unwrap();
        seen_by_host.extend_from_slice(world.events::<Ping>());
    }
    assert_eq!(
        Log::take(&mut world),
        ["after got 7 at 1", "beside got 7 at 2", "seldom got 7 at 6"]
    );
    assert_eq!(seen_by_host, [Ping(7)]);

    world.send(Ping(8));
    schedule.step(&mut world).unwrap();
    assert_eq!(Log::take(&mut world), ["beside got 8 at 13", "after got 8 at 13"]);
}
