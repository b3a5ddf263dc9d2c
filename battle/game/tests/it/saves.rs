//! `--save` and `retick diff`.

use std::fs;

use retick_battle::Loader;
use serde_json::{Value, json};

use crate::program::Program;

#[test]
fn run_and_verify_save_the_same_world_which_a_library_user_can_load() {
    let program = Program::new();
    let ran = program.json("run brawl --ticks 90 --threads 1 --save a.save");
    program.json("verify brawl --ticks 90 --threads 3 --rollback 2 --save b.save");
    let compared = program.json("diff a.save b.save");
    assert_eq!(compared, json!({ "same": true, "differences": [], "more": false }));

    let mut battle = Loader::new().load("brawl").unwrap().start().unwrap();
    battle.world_mut().load(&retick::read_save(program.path("a.save")).unwrap()).unwrap();
    assert_eq!(ran["checksum"], battle.world().checksum().to_string());
}

#[test]
fn diff_names_the_entity_the_component_and_the_field_with_both_values() {
    let program = Program::new();
    let mut battle = Loader::new().load("dungeon").unwrap().start().unwrap();
    let (unit, health) =
        battle.units().map(|unit| (unit.id(), unit.health().current)).last().unwrap();
    retick::write_save(program.path("a.save"), &battle.world().save().unwrap()).unwrap();
    battle.world_mut().get_mut::<retick_battle::Health>(unit).unwrap().current = 1;
    retick::write_save(program.path("b.save"), &battle.world().save().unwrap()).unwrap();

    let text = program.run("diff a.save b.save");
    assert_eq!((text.status, &*text.errors), (1, "error: the saves differ in 1 place\n"));
    assert!(text.out.starts_with(&format!("entity {unit}, component `")), "{}", text.out);
    assert!(text.out.ends_with(&format!("Health.current`: {health} against 1\n")), "{}", text.out);
    let json: Value = serde_json::from_str(&program.run("diff a.save b.save --json").out).unwrap();
    let row = &json["differences"][0];
    assert_eq!(
        [&row["id"], &row["path"], &row["b"]],
        [&json!(unit.to_bits()), &json!("current"), &json!("1")]
    );
}

#[test]
fn diff_stops_at_its_limit_and_says_so() {
    let program = Program::new();
    program.json("run --units 20 --ticks 5 --save a.save");
    program.json("run --units 20 --ticks 6 --save b.save");
    let finished = program.run("diff a.save b.save --limit 3");
    assert_eq!(finished.out.lines().count(), 3);
    assert!(
        finished.out.starts_with("tick: 5 against 6\n") && finished.errors.contains("more than 3")
    );
}

#[test]
fn a_bad_save_or_a_place_that_cannot_be_written_is_refused_by_name() {
    let program = Program::new();
    program.json("run brawl --ticks 1 --save good.save");
    let mut save = fs::read(program.path("good.save")).unwrap();
    fs::write(program.path("short.save"), &save[..200]).unwrap();
    save[200] ^= 1;
    fs::write(program.path("bent.save"), save).unwrap();
    fs::write(program.path("text.save"), "id,name\n").unwrap();
    for (file, why) in [
        ("short.save", "the save is cut short"),
        ("bent.save", "the save is corrupt"),
        ("text.save", "this is not a Retick save"),
        ("absent.save", ""),
    ] {
        let errors = program.refusal(1, &format!("diff good.save {file}"));
        assert!(errors.starts_with(&format!("error: {file}: {why}")), "{errors}");
    }
    let errors = program.refusal(1, "run --ticks 4000000000 --save absent/a.save");
    assert!(errors.contains("absent/a.save"), "{errors}");
    program.refusal(2, "diff good.save");
}
