use retick::ScheduleError;
use retick::prelude::*;

use crate::parts::*;

fn step(schedule: &mut Schedule, world: &mut World) -> String {
    schedule.step(world).unwrap();
    Log::take(world).join(" ")
}

fn three() -> Schedule {
    let mut schedule = Schedule::new();
    for name in ["move", "strike", "heal"] {
        schedule.add(name, say(name)).unwrap();
    }
    schedule
}

#[test]
fn systems_are_added_replaced_switched_and_removed_by_name() {
    let (world, mut schedule) = (&mut Log::world(), three());
    schedule.add_before("strike", "aim", say("aim")).unwrap();
    schedule.add_after("strike", "bleed", say("bleed")).unwrap();
    assert_eq!(step(&mut schedule, world), "move aim strike bleed heal");

    let stab =
        |tick: Tick, _: Query<&mut A>, mut log: ResMut<Log>| log.note(format_args!("stab{tick}"));
    schedule.replace("strike", stab).unwrap();
    schedule.disable("move").unwrap();
    schedule.remove("bleed").unwrap();
    assert_eq!(step(&mut schedule, world), "aim stab1 heal");

    schedule.enable("move").unwrap();
    schedule.add_stage_before("update", "early").unwrap();
    schedule.add_stage_after("early", "middle").unwrap();
    schedule.add_to("middle", "think", say("think")).unwrap();
    schedule.add_to("early", "wake", say("wake")).unwrap();
    assert_eq!(step(&mut schedule, world), "wake think move aim stab2 heal");
}

#[test]
fn a_refused_edit_suggests_the_nearest_name_and_changes_nothing() {
    let (world, mut schedule) = (&mut Log::world(), three());
    let errors = [
        schedule.replace("strik", || {}),
        schedule.remove("Strike"),
        schedule.enable("stirke"),
        schedule.disable("strikes"),
        schedule.add_after("strke", "new", || {}),
    ];
    for error in errors.map(|result| result.unwrap_err().to_string()) {
        assert!(error.contains("the nearest is `strike`"), "{error}");
    }
    assert!(schedule.add_to("updat", "new", || {}).unwrap_err().to_string().contains("`update`"));
    assert_eq!(schedule.add("heal", || {}), Err(ScheduleError::NameTaken { name: "heal".into() }));
    assert!(schedule.replace("heal", |_: Query<(&mut A, &A)>| {}).is_err());
    assert!(schedule.add("never", (|| {}).every(0)).is_err());
    assert!(schedule.set_threads(0).is_err());
    assert_eq!(step(&mut schedule, world), "move strike heal");
}

#[test]
fn a_local_survives_a_replacement_and_goes_with_a_removal() {
    let count_by = |stride: u32| {
        move |mut count: Local<u32>, mut log: ResMut<Log>| {
            *count += stride;
            log.note(*count);
        }
    };
    let (world, mut schedule) = (&mut Log::world(), Schedule::new());
    schedule.add("count", count_by(1)).unwrap();
    assert_eq!([(); 2].map(|()| step(&mut schedule, world)), ["1", "2"]);
    schedule.replace("count", count_by(10)).unwrap();
    assert_eq!(step(&mut schedule, world), "12");

    schedule.remove("count").unwrap();
    step(&mut schedule, world);
    let mut never_counted = Log::world();
    (0..4).for_each(|_| run(&mut never_counted, || {}));
    assert_eq!(world.checksum(), never_counted.checksum());
}

#[test]
fn the_rules_name_what_was_edited() {
    #[derive(Constant)]
    struct Gravity(f32);

    let mut start = World::new();
    start.register::<A>().unwrap();
    let base = three().rules(&start);
    let differences = |edit: fn(&mut Schedule, &mut World)| {
        let (mut schedule, mut world) = (three(), start.clone());
        edit(&mut schedule, &mut world);
        let rules = schedule.rules(&world);
        assert_eq!(rules.digest() == base.digest(), rules.differences(&base).is_empty());
        rules.differences(&base).join("; ")
    };
    assert_eq!(differences(|schedule, _| schedule.set_threads(3).unwrap()), "");
    assert_eq!(differences(|_, world| _ = world.spawn(A(1))), "");
    assert!(differences(|_, world| _ = world.spawn(B(1))).contains("`B`"));
    assert!(differences(|schedule, _| schedule.disable("heal").unwrap()).contains("`heal`"));
    assert!(differences(|schedule, _| schedule.replace("move", || {}).unwrap()).contains("`move`"));
    assert!(differences(|_, world| world.insert_constant(Gravity(1.0))).contains("`Gravity`"));
    assert!(differences(|_, world| world.on_add::<A>(|_, _, _| {}).unwrap()).contains("`A`"));
    let reorder = |schedule: &mut Schedule, _: &mut World| {
        schedule.remove("move").and_then(|()| schedule.add("move", say("move"))).unwrap();
    };
    assert!(differences(reorder).contains("order"));
}

#[test]
fn the_graph_gives_the_reason_for_each_edge_and_keeps_names_as_text() {
    let mut schedule = Schedule::new();
    schedule.add("write", |_: Query<&mut A>| {}).unwrap();
    schedule.add("apart", |_: Query<&mut B>| {}).unwrap();
    schedule.add("read \"it\"] --> x", |_: Query<&A>| {}).unwrap();
    let (mermaid, dot) = (schedule.graph().mermaid(), schedule.graph().dot());

    let edges: Vec<_> = mermaid.lines().filter(|line| line.contains("-->")).collect();
    assert!(
        matches!(edges[..], [edge] if edge.starts_with("  s0 -->|") && edge.ends_with("A is written, then read\"| s2")),
        "{mermaid}"
    );
    assert!(dot.contains("s0 -> s2") && dot.contains("A is written, then read"), "{dot}");
    assert!(dot.contains(r#"label="read \"it\"] --> x""#), "{dot}");
}

#[test]
fn a_replacement_keeps_its_forerunners_conditions_unless_told_otherwise() {
    let ticks_run = |replacement: fn(retick::System) -> retick::System| {
        let (world, mut schedule) = (&mut Log::world(), Schedule::new());
        let note = |tick: Tick, mut log: ResMut<Log>| log.note(tick);
        schedule.add("note", (|| {}).every(2).run_if(|tick: Tick| tick.0 != 2)).unwrap();
        schedule.replace("note", || {}).unwrap();
        assert!(schedule.replace("note", note.every(0)).is_err());
        schedule.replace("note", replacement(note.into_system())).unwrap();
        (0..6).for_each(|_| schedule.step(world).unwrap());
        Log::take(world).join(" ")
    };
    assert_eq!(ticks_run(|system| system), "0 4");
    assert_eq!(ticks_run(|system| system.run_if(|tick: Tick| tick.0 != 0)), "4");
    assert_eq!(ticks_run(|system| system.every(1)), "0 1 3 4 5");
    assert_eq!(ticks_run(IntoSystem::without_inherited_conditions), "0 1 2 3 4 5");
}

#[test]
fn a_replacement_waits_for_what_an_inherited_condition_reads() {
    let mut schedule = Schedule::new();
    schedule.add("write", |_: ResMut<Log>| {}).unwrap();
    schedule.add("guarded", (|| {}).run_if(|log: Res<Log>| log.0.is_empty())).unwrap();
    schedule.replace("guarded", || {}).unwrap();
    assert!(schedule.graph().dot().contains("s0 -> s1"));
}
