//! Exporting and importing chunks.

use std::collections::BTreeMap;

use retick::prelude::*;
use retick_streaming::{Coord, Memory, Name, PersistentId, StreamError};
use serde_json::{Value as Json, json};

use crate::meadow::{Friend, Host, Pos, Tag, settings};

#[derive(State, Clone, Debug, PartialEq)]
enum Mood {
    Calm,
    Chasing { prey: Option<Entity>, speed: f64 },
}

#[derive(Component, Clone, Debug, PartialEq)]
struct Everything {
    flag: bool,
    extremes: (u64, i64),
    floats: [f32; 4],
    letter: char,
    text: String,
    maybe: Vec<Option<Option<u8>>>,
    moods: BTreeMap<String, Mood>,
    #[retick(serde)]
    foreign: std::time::Duration,
}

fn everything() -> Everything {
    let chasing = Mood::Chasing { prey: None, speed: 0.1 + 0.2 };
    Everything {
        flag: true,
        extremes: (u64::MAX, i64::MIN),
        floats: [0.1, f32::MAX, f32::NEG_INFINITY, f32::from_bits(0x15ae_43fd)],
        letter: '羊',
        text: "\"quoted\"\n\u{1b}[31m".into(),
        maybe: vec![None, Some(None), Some(Some(3))],
        moods: [("a".into(), Mood::Calm), ("b".into(), chasing)].into(),
        foreign: std::time::Duration::from_millis(1500),
    }
}

/// A family of two in chunk (-1, 0), which is unloaded, and a friend of theirs in memory.
fn farm() -> Host {
    let mut host = Host::bare(settings());
    let world = host.world();
    let ewe = world.spawn((Tag(1), Name("Dolly".into()), everything(), Pos { x: -1e-9, y: 2.0 }));
    let dog = world.spawn((Tag(3), Friend { handle: ewe, tag: 1 }));
    let lamb = world.spawn((Tag(2), Friend { handle: dog, tag: 3 }));
    world.set_parent(lamb, ewe).unwrap();
    host.visit(-1, 0);
    host.visit(9, 9);
    host
}

fn import(host: &mut Host, text: &str) -> Result<Coord, StreamError> {
    host.streamer.import(&mut host.game.world, text)
}

#[test]
fn a_chunk_comes_back_from_json_as_it_was_with_its_references() {
    let mut host = farm();
    let before = host.export(-1, 0);
    assert_eq!(
        (&before["chunk"], &before["entities"][0]["name"]),
        (&json!([-1, 0]), &json!("Dolly"))
    );
    let as_saved = format!("\u{feff}{before:#}\n").replace('\n', "\r\n");
    assert_eq!(import(&mut host, &as_saved).unwrap(), Coord::new(-1, 0));
    assert_eq!(host.export(-1, 0), before);

    host.visit(-1, 0);
    host.check_friends();
    let (ewe, world) = (host.find(1).unwrap(), &host.game.world);
    assert_eq!(
        (world.get(ewe), world.get(ewe)),
        (Some(&everything()), Some(&Pos { x: -1e-9, y: 2.0 }))
    );
    assert_eq!(world.get::<Children>(ewe).unwrap()[..], [host.find(2).unwrap()]);
    let checksum = world.checksum();
    assert_eq!(host.export(-1, 0), before);
    assert_eq!(host.world().checksum(), checksum);
}

#[test]
fn a_chunk_imported_elsewhere_is_a_copy_with_ids_of_its_own() {
    let mut host = farm();
    let mut copy = host.export(-1, 0);
    copy["chunk"] = json!([-1, 1]);
    copy["entities"][0]["components"]["Tag"]["0"] = json!(11);
    import(&mut host, &copy.to_string()).unwrap();
    host.visit(-1, 1);
    assert_eq!(host.game.world.get::<Pos>(host.find(11).unwrap()).unwrap().y, 18.0);
    host.check_friends();
    host.visit(-1, 0);
    host.check_friends();
}

#[test]
fn json_that_is_wrong_is_refused_with_its_cause_and_changes_nothing() {
    let mut host = farm();
    let (good, checksum) = (host.export(-1, 0), host.world().checksum());
    let id = &good["entities"][0]["id"];
    let cases = [
        ("/version", json!(2), "its version is 2"),
        ("/size", json!(512), "its size is 512"),
        ("/entities/1/id", id.clone(), "two entities have the id"),
        ("/entities/0/children", json!([777]), "its child 777 is not in the chunk"),
        ("/entities/0/children", json!([id]), "its own ancestor"),
        ("/entities/0/children", json!([]), "entity 2 of 2: it has no `Pos`"),
        ("/entities/0/components", json!({ "Poss": {} }), "`Pos`"),
        ("/entities/0/components/Pos", json!({ "x": 1 }), "`y` is missing"),
        ("/entities/0/components/Pos/x", json!("NaN"), "in `x`, \"NaN\" is not a number"),
        ("/entities/0/components/Tag/0", json!(-1), "-1 does not fit"),
        ("/entities", Json::Null, "invalid type"),
    ];
    for (place, value, cause) in cases {
        let mut bad = good.clone();
        *bad.pointer_mut(place).unwrap() = value;
        let refusal = import(&mut host, &bad.to_string()).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{place}: {refusal}");
    }
    assert_eq!((host.world().checksum(), host.export(-1, 0)), (checksum, good));
}

#[test]
fn a_loaded_chunk_cannot_be_replaced() {
    let mut host = Host::over(Memory::new());
    host.visit(0, 0);
    let text = host.export(0, 0).to_string();
    assert!(matches!(import(&mut host, &text), Err(StreamError::Loaded { .. })));
    host.check_census();
}

#[test]
fn an_export_of_a_loaded_chunk_uses_no_id_that_another_entity_gets_later() {
    let mut host = Host::bare(settings());
    let [dog, cat] = [3, 4].map(|tag| host.world().spawn(Tag(tag)));
    let ewe = host.world().spawn((Tag(1), Friend { handle: dog, tag: 3 }, Pos { x: 1.0, y: 1.0 }));
    host.visit(0, 0);
    let backup = host.export(0, 0).to_string();
    host.world().insert(ewe, Friend { handle: cat, tag: 4 }).unwrap();
    host.visit(9, 9);
    import(&mut host, &backup).unwrap();
    host.visit(0, 0);
    let friend = host.game.world.get::<Friend>(host.find(1).unwrap()).unwrap();
    assert_eq!(friend.tag, 3);
    assert_ne!(friend.handle, cat);
}

#[test]
fn an_id_in_the_json_leads_to_its_entity() {
    let mut host = farm();
    let number = host.export(-1, 0)["entities"][0]["id"].as_u64().unwrap();
    host.visit(-1, 0);
    let id = PersistentId::from_bits(number).unwrap();
    assert_eq!(id.entity(&host.game.world), Some(host.find(1).unwrap()));
}
