//! Types and systems that are defined at run time, beside their Rust twins.

#![allow(unsafe_code, reason = "a view hands out raw addresses")]

use retick::dynamic::{Declaration, Definition, DynamicError, Instance, Mode, Terms, Type, View};
use retick::prelude::*;
use retick::{ScheduleError, Shape, System, WorldError};

#[derive(State, Clone, Copy)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
}

/// Padded, and with every kind of field.
#[derive(Component, Clone, Copy)]
struct Mixed {
    on: bool,
    mass: f64,
    #[retick(angle)]
    turn: f32,
    path: [Point; 2],
    small: i16,
    friend: Option<Entity>,
}

#[derive(Component, Clone, Copy)]
#[repr(C)]
struct Heat {
    degrees: i32,
}

#[derive(Component)]
struct Frozen {}

#[derive(Resource)]
struct Total {
    sum: i32,
}

#[derive(Component)]
#[retick(track)]
#[repr(C)]
struct Watched(i32);

#[derive(Event)]
struct Stoked(i32);

fn mixed() -> Type {
    (Definition::new("Mixed").field("on", Shape::Bool).field("mass", Shape::F64))
        .field("turn", Shape::Angle)
        .field("path", <[Point; 2]>::shape())
        .field("small", Shape::I16)
        .field("friend", <Option<Entity>>::shape())
        .build()
        .unwrap()
}

/// The memory of `value` as C lays it out, with junk in the padding and 7 for true.
fn mixed_instance(value: Mixed) -> Instance {
    let mut memory = [0xAA; 48];
    let mut put = |at: usize, bytes: &[u8]| memory[at..at + bytes.len()].copy_from_slice(bytes);
    put(0, &[7 * u8::from(value.on)]);
    put(8, &value.mass.to_le_bytes());
    put(16, &value.turn.to_le_bytes());
    put(20, value.path.map(|at| [at.x, at.y].map(f32::to_le_bytes)).as_flattened().as_flattened());
    put(36, &value.small.to_le_bytes());
    put(40, &value.friend.map_or(0, Entity::to_bits).to_le_bytes());
    mixed().instance(&memory).unwrap()
}

fn sample(friend: Option<Entity>) -> Mixed {
    let path = [Point { x: 1.0, y: -2.0 }, Point { x: 0.5, y: 8.0 }];
    Mixed { on: true, mass: 2.5, turn: 3.0, path, small: -4, friend }
}

fn heat() -> Type {
    Definition::new("Heat").field("degrees", Shape::I32).build().unwrap()
}

fn frozen() -> Type {
    Definition::new("Frozen").build().unwrap()
}

fn total() -> Type {
    Definition::new("Total").field("sum", Shape::I32).build().unwrap()
}

fn number(ty: &Type, value: i32) -> Instance {
    ty.instance(&value.to_le_bytes()).unwrap()
}

/// The same world, of Rust types and of defined ones, and its entities.
fn twins() -> (World, World, [Entity; 3]) {
    let mut rust = World::new();
    let first = rust.spawn((sample(None), Heat { degrees: 1 }));
    let second = rust.spawn((Heat { degrees: 20 }, sample(Some(first))));
    let third = rust.spawn((Heat { degrees: 300 }, Frozen {}));
    rust.insert_resource(Total { sum: 0 });

    let mut defined = World::new();
    for components in [
        [mixed_instance(sample(None)), number(&heat(), 1)],
        [number(&heat(), 20), mixed_instance(sample(Some(first)))],
        [number(&heat(), 300), frozen().instance(&[]).unwrap()],
    ] {
        defined.spawn_dynamic(&components).unwrap();
    }
    defined.insert_dynamic_resource(&number(&total(), 0)).unwrap();
    (rust, defined, [first, second, third])
}

/// Steps once with a system of this declaration, and gives the step's error as text.
fn refusal(
    world: &mut World,
    declaration: Declaration,
    reach: impl Fn(View) -> Result<(), DynamicError> + Send + Sync + 'static,
) -> Option<String> {
    let mut schedule = Schedule::new();
    schedule.add("reach", declaration.into_system(move |view, _| Ok(reach(view)?))).unwrap();
    schedule.step(&mut world.clone()).err().map(|error| error.to_string())
}

#[test]
fn fields_lie_as_in_a_c_struct() {
    assert_eq!(mixed().offsets(), [0, 8, 16, 20, 36, 40]);
    assert_eq!((mixed().layout().size(), frozen().layout().size()), (48, 0));
}

#[test]
fn a_defined_type_checksums_copies_and_inspects_as_its_twin() {
    let (mut rust, mut defined, entities @ [first, second, third]) = twins();
    assert_eq!(defined.checksum(), rust.checksum());
    assert_eq!(defined.clone().checksum(), rust.checksum());
    assert_eq!(entities.map(|id| defined.birth(id)), entities.map(|id| rust.birth(id)));
    assert_eq!(defined.field(second, "Mixed", ""), rust.field(second, "Mixed", ""));

    for world in [&mut rust, &mut defined] {
        world.set_field(first, "Mixed", "path.1.y", &9.into()).unwrap();
        world.despawn(second).unwrap();
    }
    rust.insert(third, sample(Some(third))).unwrap();
    rust.remove::<Heat>(first).unwrap();
    assert_ne!(defined.checksum(), rust.checksum());
    defined.insert_dynamic(third, &mixed_instance(sample(Some(third)))).unwrap();
    defined.remove_dynamic(first, &heat()).unwrap();
    assert_eq!(defined.checksum(), rust.checksum());
}

#[test]
fn a_defined_type_saves_as_its_twin_and_loads_its_saves() {
    let (rust, mut defined, [first, ..]) = twins();
    let save = rust.save().unwrap();
    assert_eq!(defined.save().unwrap(), save);
    defined.despawn(first).unwrap();
    defined.load(&save).unwrap();
    assert_eq!(defined.checksum(), rust.checksum());
}

#[test]
fn a_field_that_a_save_lacks_takes_its_default() {
    let mut old = World::new();
    let oven = old.spawn(Heat { degrees: 20 });
    let newer = Definition::new("Heat").field("fuel", Shape::U8).field("degrees", Shape::I32);
    let mut world = World::new();
    world.register_dynamic(&newer.defaults(&[9; 8]).build().unwrap()).unwrap();
    world.load(&old.save().unwrap()).unwrap();
    assert_eq!(world.field(oven, "Heat", "").unwrap().to_string(), "{fuel: 9, degrees: 20}");
}

#[test]
fn any_byte_written_to_a_bool_or_to_padding_leaves_the_checksum_canonical() {
    let (rust, mut defined, [first, ..]) = twins();
    let value = defined.view().get(first, &mixed(), Mode::Write).unwrap();
    // SAFETY: the first 8 bytes are a `bool` and padding.
    unsafe { value.write_bytes(0xFF, 8) };
    assert_eq!(defined.checksum(), rust.checksum());
}

#[test]
fn a_nan_in_a_defined_type_is_named() {
    let (_, mut world, [_, second, _]) = twins();
    assert_eq!(world.find_nan(), None);
    let mut value = sample(None);
    value.path[1].x = f32::NAN;
    world.insert_dynamic(second, &mixed_instance(value)).unwrap();
    assert_eq!(
        world.find_nan().unwrap().to_string(),
        format!("`Mixed.path.1.x` of entity {second}")
    );
}

fn stoke_rust(
    mut fires: Query<(Entity, &mut Heat), Without<Frozen>>,
    mut total: ResMut<Total>,
    stoked: EventReader<Stoked>,
    mut commands: Commands,
) {
    for (fire, heat) in &mut fires {
        heat.degrees += stoked.iter().map(|by| by.0).sum::<i32>();
        total.sum = total.sum * 3 + heat.degrees;
        if heat.degrees > 25 {
            commands.insert(fire, Frozen {});
        }
    }
}

fn stoke_defined() -> System {
    let (terms, total) = (Terms::new().column(&heat(), Mode::Write).without(&frozen()), total());
    let declaration = Declaration::new().query(terms.clone()).resource(&total, Mode::Write);
    declaration.param::<EventReader<Stoked>>().param::<Commands>().into_system(
        move |view, mut params| {
            let stoked = params.take::<EventReader<Stoked>>().unwrap();
            let mut commands = params.take::<Commands>().unwrap();
            assert!(params.take::<Commands>().is_none() && params.take::<Tick>().is_none());
            // SAFETY: it is an `i32`, and was declared as written.
            let sum = unsafe { view.resource(&total, Mode::Write)?.cast::<i32>().as_mut() };
            for batch in view.batches(&terms)? {
                assert_eq!(batch.column(1), None);
                for (row, &fire) in batch.entities().iter().enumerate() {
                    // SAFETY: the column holds an `i32` for each row of the batch, and was declared
                    // as written.
                    let degrees =
                        unsafe { batch.column(0).unwrap().cast::<i32>().add(row).as_mut() };
                    *degrees += stoked.iter().map(|by| by.0).sum::<i32>();
                    *sum = *sum * 3 + *degrees;
                    if *degrees > 25 {
                        let ice = frozen().instance(&[])?;
                        commands.edit(fire, move |world, fire| {
                            world.insert_dynamic(fire, &ice).unwrap()
                        });
                    }
                }
            }
            Ok(())
        },
    )
}

#[test]
fn a_declared_system_steps_as_its_twin() {
    let (rust, defined, [first, ..]) = twins();
    let runs = [(rust, stoke_rust.into_system()), (defined, stoke_defined())].map(
        |(mut world, system)| {
            let mut schedule = Schedule::new();
            schedule.add("stoke", system).unwrap();
            let checksums = [(); 10].map(|()| {
                world.send(Stoked(4));
                schedule.step(&mut world).unwrap();
                world.checksum()
            });
            assert_eq!(world.field(first, "Heat", "degrees").unwrap().to_string(), "29");
            checksums
        },
    );
    assert_eq!(runs[0], runs[1]);
}

#[test]
fn declared_access_orders_systems_as_parameters_do() {
    let diagram = |systems: [System; 4]| {
        let mut schedule = Schedule::new();
        for (name, system) in ["a", "b", "c", "d"].into_iter().zip(systems) {
            schedule.add(name, system).unwrap();
        }
        schedule.graph().mermaid()
    };
    let idle = |declaration: Declaration| declaration.into_system(|_, _| Ok(()));
    let writes = || Terms::new().column(&heat(), Mode::Write);
    let defined = diagram([
        idle(Declaration::new().query(writes().with(&frozen()))),
        idle(Declaration::new().query(writes().without(&frozen())).resource(&total(), Mode::Read)),
        idle(Declaration::new().query(Terms::new().optional(&heat(), Mode::Read))),
        idle(Declaration::new().resource(&total(), Mode::Write)),
    ]);
    let rust = diagram([
        (|_: Query<&mut Heat, With<Frozen>>| {}).into_system(),
        (|_: Query<&mut Heat, Without<Frozen>>, _: Res<Total>| {}).into_system(),
        (|_: Query<Option<&Heat>>| {}).into_system(),
        (|_: ResMut<Total>| {}).into_system(),
    ]);
    assert!(rust.contains("Heat is written, then read"), "{rust}");
    assert_eq!(defined, rust);
}

#[test]
fn a_declaration_may_not_overlap_its_rust_parameters() {
    let terms = Terms::new().column(&Type::of::<Heat>(), Mode::Write);
    let system = Declaration::new().query(terms).param::<Query<&Heat>>().into_system(|_, _| Ok(()));
    assert!(matches!(Schedule::new().add("both", system), Err(ScheduleError::Conflict { .. })));
}

#[test]
fn a_system_is_refused_all_that_it_did_not_declare() {
    let (_, mut world, [thawed, _, icy]) = twins();
    let declared = || {
        let terms = Terms::new().column(&heat(), Mode::Read).without(&frozen());
        Declaration::new().query(terms).resource(&total(), Mode::Read)
    };
    let error = |what: &str| {
        Some(format!("`reach` failed: the system did not declare that it {what} here"))
    };
    for (entity, ty, mode, expected) in [
        (thawed, heat(), Mode::Read, None),
        (thawed, heat(), Mode::Write, error("writes `Heat`")),
        (icy, heat(), Mode::Read, error("reads `Heat`")),
        (thawed, mixed(), Mode::Read, error("reads `Mixed`")),
    ] {
        let get = move |view: View| view.get(entity, &ty, mode).map(drop);
        assert_eq!(refusal(&mut world, declared(), get), expected);
    }
    let reads = || Terms::new().column(&heat(), Mode::Read);
    for (terms, expected) in [
        (reads().without(&frozen()).with(&mixed()), None),
        (reads(), error("reads `Heat`")),
        (reads().without(&frozen()).with(&Type::of::<Disabled>()), error("reads `Heat`")),
    ] {
        let query = move |view: View| view.batches(&terms).map(drop);
        assert_eq!(refusal(&mut world, declared(), query), expected);
    }
    let write = |view: View| view.resource(&total(), Mode::Write).map(drop);
    assert_eq!(refusal(&mut world, declared(), write), error("writes `Total`"));
}

#[test]
fn hooks_and_tracking_hear_of_edits_to_a_rust_type() {
    let mut world = World::new();
    world.on_add::<Watched>(|_, entity, commands| commands.insert(entity, Frozen {})).unwrap();
    world.on_remove::<Watched>(|_, entity, commands| commands.remove::<Frozen>(entity)).unwrap();
    let (watched, empty) = (Type::of::<Watched>(), world.spawn(()));
    let spawned = world.spawn_dynamic(&[Instance::of(&Watched(1))]).unwrap();
    world.insert_dynamic(empty, &Instance::of(&Watched(2))).unwrap();
    assert_eq!(world.query::<&Frozen>().count(), 2);

    let mut schedule = Schedule::new();
    (0..2).for_each(|_| schedule.step(&mut world).unwrap());
    world.view().get(empty, &watched, Mode::Read).unwrap();
    world.view().get(spawned, &watched, Mode::Write).unwrap();
    let changed: Vec<_> = world.query_filtered::<Entity, Changed<Watched>>().iter().collect();
    assert_eq!(changed, [spawned]);

    world.remove_dynamic(empty, &watched).unwrap();
    assert_eq!(world.query::<&Frozen>().count(), 1);
}

#[test]
fn a_refused_edit_changes_nothing() {
    let (_, mut world, [first, ..]) = twins();
    let before = world.checksum();
    let renamed = Definition::new("Heat").field("kelvin", Shape::I32).build().unwrap();
    let twice = world.spawn_dynamic(&[number(&heat(), 1), number(&heat(), 2)]);
    assert!(matches!(twice, Err(WorldError::DuplicateComponent { .. })));
    let collision = world.insert_dynamic(first, &number(&renamed, 1));
    assert!(matches!(collision, Err(WorldError::NameCollision { .. })));
    let absent = world.remove_dynamic(first, &frozen());
    assert!(matches!(absent, Err(WorldError::MissingComponent { .. })));
    let managed = world.view().get(first, &Type::of::<Parent>(), Mode::Write);
    assert!(matches!(managed, Err(DynamicError::World(WorldError::Managed { .. }))));
    let other = world.view().get(first, &Type::of::<Heat>(), Mode::Read);
    assert!(matches!(other, Err(DynamicError::World(WorldError::NameCollision { .. }))));
    assert!(matches!(heat().instance(&[0; 3]), Err(DynamicError::Size { expected: 4, .. })));
    assert!(matches!(Type::of::<Heat>().instance(&[0; 4]), Err(DynamicError::RustType { .. })));
    assert_eq!(world.checksum(), before);
}

#[test]
fn a_bad_definition_is_refused_with_its_cause() {
    let with = |shape| Definition::new("Bad").field("a", shape);
    for (definition, cause) in [
        (Definition::new(""), "its name must be 1 to 128 bytes"),
        (Definition::new("a#b"), "no `#`"),
        (Definition::new("retick::Mine"), "the engine's"),
        (with(Shape::U8).version(0), "versions start at 1"),
        (with(Shape::U8).field("a", Shape::U8), "two fields `a`"),
        (with(Shape::U8).field("b.c", Shape::U8), "no `.`"),
        (with(Shape::String), "in the field `a`: it is empty, or is not plain"),
        (with(<[u8; 0]>::shape()), "it is empty"),
        (with(Shape::Array(Box::new(Shape::U64), u32::MAX)), "more than 65536 bytes"),
        (with(Shape::U8).defaults(&[1, 2]), "takes 1 bytes, not 2"),
    ] {
        let error = definition.build().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_defined_type_never_blends_toward_another_with_the_same_fields() {
    let [pace, place] =
        ["Pace", "Place"].map(|name| Definition::new(name).field("x", Shape::F32).build().unwrap());
    let value = |ty: &Type, x: f32| ty.instance(&x.to_le_bytes()).unwrap();
    let mut world = World::new();
    let walker = world.spawn_dynamic(&[value(&place, 10.0)]).unwrap();
    let mut later = world.clone();
    later.insert_dynamic(walker, &value(&place, 20.0)).unwrap();
    later.insert_dynamic(walker, &value(&pace, -100.0)).unwrap();
    retick::__private::blend_worlds(&mut world, &later, 0.5);
    assert_eq!(world.field(walker, "Place", "x").unwrap().to_string(), "15.0");
}
