use std::collections::BTreeMap;
use std::time::Duration;

use retick::Value;
use retick::prelude::*;
use smallvec::{SmallVec, smallvec};

use crate::parts::*;

#[derive(State, Clone, Debug, PartialEq)]
enum Stance {
    Idle,
    Guarding { post: (f32, f32), ward: Option<Entity> },
}

#[derive(Component, Clone, Debug, PartialEq)]
struct Sheet {
    level: u8,
    stance: Stance,
    bag: Vec<String>,
    belt: SmallVec<[u16; 2]>,
    skills: BTreeMap<String, u32>,
    #[retick(serde)]
    played: Duration,
}

fn sheet() -> Sheet {
    Sheet {
        level: 3,
        stance: Stance::Guarding { post: (1.0, 2.0), ward: None },
        bag: vec!["rope".into()],
        belt: smallvec![1, 2, 3],
        skills: BTreeMap::from([("dash".into(), 2)]),
        played: Duration::from_secs(90),
    }
}

#[test]
fn every_kind_of_field_is_copied_and_hashed() {
    let mut world = World::new();
    let hero = world.spawn(sheet());
    let edits: [fn(&mut Sheet); 6] = [
        |sheet| sheet.level += 1,
        |sheet| sheet.stance = Stance::Idle,
        |sheet| sheet.bag[0].push('s'),
        |sheet| sheet.belt[2] = 0,
        |sheet| sheet.skills.clear(),
        |sheet| sheet.played *= 2,
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        let mut copy = world.clone();
        assert_eq!(copy.checksum(), world.checksum());
        edit(copy.get_mut::<Sheet>(hero).unwrap());
        assert_ne!(copy.checksum(), world.checksum(), "edit {index}");
    }
    assert_eq!(world.get(hero), Some(&sheet()));
}

#[test]
fn the_checksum_follows_declared_fields_and_not_memory() {
    #[derive(Component)]
    #[retick(name = "Same")]
    #[repr(C)]
    struct Packed(u16, u16, u32);
    #[derive(Component)]
    #[retick(name = "Same")]
    #[repr(align(32))]
    struct Padded(u16, u16, u32);
    #[derive(Component)]
    #[retick(name = "Same")]
    struct Reordered(u16, u16, u32);

    fn checksum_of<C: Component>(make: fn(u16, u16, u32) -> C) -> retick::Checksum {
        let mut world = World::new();
        world.spawn_batch((0..100).map(|i| make(i, 2, 3)));
        world.checksum()
    }
    assert_eq!([checksum_of(Padded), checksum_of(Reordered)], [checksum_of(Packed); 2]);
}

#[test]
fn each_form_of_a_generic_component_is_a_component_of_its_own() {
    #[derive(Component, Debug, PartialEq)]
    struct Previous<T: State>(T);

    let mut world = World::new();
    let entity = world.spawn((Previous(B(2)), Previous(A(1)), Previous(1.5_f32)));
    let names: Vec<_> = world.components(entity).unwrap().map(|c| c.name()).collect();
    assert_eq!(names, ["Previous<A>", "Previous<B>", "Previous<f32>"]);
    assert_eq!(world.get(entity), Some(&Previous(B(2))));
}

#[test]
fn a_field_is_read_and_set_by_its_path() {
    let mut world = World::new();
    let hero = world.spawn(sheet());
    assert_eq!(world.field(hero, "Sheet", "stance.post.1"), Ok(Value::F32(2.0)));
    world.set_field(hero, "Sheet", "stance.post.0", &Value::Int(7)).unwrap();
    world.set_field(hero, "Sheet", "bag.0", &Value::String("lamp".into())).unwrap();
    let stance = Stance::Guarding { post: (7.0, 2.0), ward: None };
    assert_eq!(world.get(hero), Some(&Sheet { stance, bag: vec!["lamp".into()], ..sheet() }));
}

#[test]
fn a_bad_name_or_value_is_explained_and_changes_nothing() {
    let mut world = World::new();
    let hero = world.spawn(sheet());
    let before = world.checksum();
    for (component, path, value, expected) in [
        ("Shet", "level", Value::Int(1), "`Sheet`"),
        ("Sheet", "levle", Value::Int(1), "`level`"),
        ("Sheet", "level", Value::Int(256), "256 does not fit"),
        ("Sheet", "level", Value::Bool(true), "true does not fit"),
        ("Sheet", "belt.3", Value::Int(1), "no `3`"),
        ("Sheet", "played", Value::Opaque(vec![]), "does not fit"),
    ] {
        let error = world.set_field(hero, component, path, &value).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert_eq!(world.checksum(), before);
}

#[test]
fn a_nan_is_found_by_entity_and_field() {
    let mut world = World::new();
    let hero = world.spawn_batch([sheet(), sheet()])[1];
    assert_eq!(world.find_nan(), None);
    world.get_mut::<Sheet>(hero).unwrap().stance =
        Stance::Guarding { post: (0.0, f32::NAN), ward: None };
    assert_eq!(world.find_nan().unwrap().to_string(), "`Sheet.stance.post.1` of entity 1v1");
}

#[test]
fn a_nan_that_is_a_whole_value_is_named_without_a_path() {
    let mut world = World::new();
    run(&mut world, |mut mean: Local<f32>| *mean = f32::NAN);
    assert_eq!(world.find_nan().unwrap().to_string(), "`only#f32#0`");
}
