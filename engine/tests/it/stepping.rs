use std::time::Duration;

use retick::prelude::*;
use retick::{StepError, WorldError};

use crate::parts::*;

#[test]
fn conditions_and_intervals_decide_when_a_system_runs() {
    let note = |tick: Tick, mut log: ResMut<Log>| log.note(tick);
    let (mut world, mut schedule) = (Log::world(), Schedule::new());
    let system = note.every(3).run_if(|tick: Tick| tick.0 > 0).run_if(|tick: Tick| tick.0 != 6);
    schedule.add("note", system).unwrap();
    (0..10).for_each(|_| schedule.step(&mut world).unwrap());
    assert_eq!(Log::take(&mut world), ["3", "9"]);
}

#[test]
fn an_exclusive_system_edits_the_world_at_once() {
    let (mut world, mut schedule) = (Log::world(), Schedule::new());
    schedule.add("spawn", |world: &mut World| _ = world.spawn(A(1))).unwrap();
    schedule.add("count", |all: Query<&A>, mut log: ResMut<Log>| log.note(all.count())).unwrap();
    schedule.step(&mut world).unwrap();
    assert_eq!(Log::take(&mut world), ["1"]);
}

#[test]
fn a_system_s_error_names_it_and_stops_the_world() {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.add("parse", || "x".parse::<u8>().map(drop)).unwrap();
    let error = schedule.step(&mut world).unwrap_err();
    assert_eq!(error.to_string(), "`parse` failed: invalid digit found in string");
    schedule.remove("parse").unwrap();
    assert!(matches!(schedule.step(&mut world), Err(StepError::World(WorldError::Broken { .. }))));
}

#[test]
fn a_missing_resource_is_named_before_anything_runs() {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.add("say", say("hello")).unwrap();
    let before = world.checksum();
    let error = schedule.step(&mut world).unwrap_err();
    assert_eq!(error.to_string(), "`say` takes the resource `Log`, which the world lacks");
    assert_eq!((world.checksum(), world.is_broken()), (before, false));
}

#[test]
fn a_system_that_swaps_the_world_fails_the_step() {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.spawn(A(1));
    let swap = |world: &mut World| {
        *world = World::new();
        world.spawn(Name("not an A".into()));
    };
    schedule.add("swap", swap).unwrap();
    schedule.add("write", |mut all: Query<&mut A>| all.iter_mut().for_each(|a| a.0 = 0)).unwrap();
    assert!(
        matches!(schedule.step(&mut world), Err(StepError::Replaced { system }) if system == "swap")
    );
}

#[test]
fn one_schedule_steps_two_worlds_that_number_their_types_differently() {
    let (mut first, mut second, mut schedule) = (World::new(), World::new(), Schedule::new());
    let count = |mut all: Query<&mut A>, mut runs: Local<u32>| {
        *runs += 1;
        all.iter_mut().for_each(|a| a.0 += *runs);
    };
    schedule.add("count", count).unwrap();
    first.spawn(A(0));
    let named = second.spawn(Name("kept".into()));
    second.spawn((B(0), A(100)));
    for _ in 0..3 {
        schedule.step(&mut first).and_then(|()| schedule.step(&mut second)).unwrap();
    }
    assert_eq!((values_of_a(&first), values_of_a(&second)), (vec![6], vec![106]));
    assert_eq!(second.get(named), Some(&Name("kept".into())));
}

#[test]
fn stepping_system_by_system_ends_where_a_whole_step_does() {
    let mut schedule = Schedule::new();
    schedule.add("spawn", |mut commands: Commands| _ = commands.spawn(A(1))).unwrap();
    schedule.add("off", || {}).and_then(|()| schedule.disable("off")).unwrap();
    schedule.add_stage("empty").and_then(|()| schedule.add_stage("late")).unwrap();
    schedule.add("double", |mut all: Query<&mut A>| all.iter_mut().for_each(|a| a.0 *= 2)).unwrap();
    let (mut whole, mut parts) = (World::new(), World::new());
    schedule.step(&mut whole).unwrap();

    let (mut stepper, mut seen) = (schedule.stepper(&mut parts).unwrap(), Vec::new());
    while let Some(name) = stepper.next_system().unwrap() {
        seen.push(format!("{name} {:?}", values_of_a(stepper.world())));
    }
    drop(stepper);
    assert_eq!(seen, ["spawn []", "double [2]"]);
    assert_eq!(parts.checksum(), whole.checksum());
}

#[test]
fn each_system_that_ran_has_a_time() {
    let mut schedule = Schedule::new();
    schedule.add("nap", || std::thread::sleep(Duration::from_millis(1))).unwrap();
    schedule.add("off", || {}).and_then(|()| schedule.disable("off")).unwrap();
    schedule.step(&mut World::new()).unwrap();
    let ran: Vec<_> = schedule.systems().map(|system| !system.time().is_zero()).collect();
    assert_eq!(ran, [true, false]);
}

#[test]
fn the_time_scale_sets_how_far_a_tick_goes() {
    let mut world = World::new();
    for (scale, now) in [(0.25, Ticks::whole(1)), (0.0, Ticks::whole(1)), (2.0, Ticks::whole(9))] {
        world.resource_mut::<Time>().unwrap().set_scale(scale).unwrap();
        (0..4).for_each(|_| run(&mut world, || {}));
        assert_eq!(world.time().now(), now);
    }
    for bad in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(world.resource_mut::<Time>().unwrap().set_scale(bad).is_err());
    }
    assert_eq!((world.time().scale(), Ticks::from_seconds(0.3, 60)), (2.0, Ticks::whole(18)));
}

#[test]
fn random_numbers_depend_on_seed_tick_key_and_purpose_and_are_even() {
    let mut world = World::new();
    let draw = |world: &World, key, purpose| world.random().for_key(key, purpose).next_u64();
    let mut draws = vec![draw(&world, 0, "a"), draw(&world, 1, "a"), draw(&world, 0, "b")];
    assert_eq!(draw(&world, 0, "a"), draws[0]);
    world.set_seed(1);
    draws.push(draw(&world, 0, "a"));
    run(&mut world, || {});
    draws.push(draw(&world, 0, "a"));
    assert!((1..5).all(|i| !draws[..i].contains(&draws[i])));

    let mut faces = [0; 6];
    (0..60_000).for_each(|key| faces[world.random().for_key(key, "die").below(6) as usize] += 1);
    assert!(faces.iter().all(|count| (9_600..10_400).contains(count)), "{faces:?}");
}

#[test]
fn the_clock_neither_drifts_nor_catches_up_past_its_limit() {
    let mut clock = FixedStep::new(60).with_limit(5);
    assert_eq!((0..1000).map(|_| clock.advance(Duration::from_millis(7))).sum::<u32>(), 420);
    assert_eq!(clock.advance(Duration::from_millis(10_025)), 5);
    assert_eq!((clock.advance(Duration::ZERO), clock.fraction()), (0, 0.5));
}

#[test]
fn a_system_cannot_edit_the_rules_that_no_restore_would_take_back() {
    #[derive(Constant)]
    struct Gravity(u32);

    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let edit = |world: &mut World| {
        assert_eq!(world.on_add::<A>(|_, _, _| {}), Err(WorldError::MidStep));
        assert_eq!(world.on_remove::<A>(|_, _, _| {}), Err(WorldError::MidStep));
        world.insert_constant(Gravity(9));
    };
    schedule.add("edit", edit).unwrap();
    let before = schedule.rules(&world);
    let error = schedule.step(&mut world).unwrap_err().to_string();
    assert!(error.contains("`edit`") && error.contains("`Gravity`"), "{error}");
    assert_eq!(schedule.rules(&world), before);
}

#[test]
fn a_leaked_stepper_leaves_a_world_that_refuses_to_go_on() {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let save = world.save().unwrap();
    std::mem::forget(schedule.stepper(&mut world).unwrap());
    assert!(matches!(schedule.step(&mut world), Err(StepError::World(WorldError::MidStep))));
    assert!(matches!(world.load(&save), Err(retick::SaveError::World(WorldError::MidStep))));
    assert_eq!(world.tick(), Tick(0));
}
