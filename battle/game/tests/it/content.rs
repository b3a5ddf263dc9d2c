//! `init` and `check`.

use serde_json::{Value, json};

use crate::program::Program;

#[test]
fn what_init_writes_checks_as_the_built_in_tables() {
    let program = Program::new();
    program.json("init game");
    for path in ["game", "game/tables", "game/scenarios/dungeon.toml"] {
        let report = program.json(&format!("check {path}"));
        assert_eq!(report["digest"], format!("{:016x}", retick_battle::built_in_tables().digest()));
        assert_eq!(report["warnings"], json!([]));
    }
    let warden = &program.json("check game")["tables"]["characters"][0];
    assert_eq!((&warden["crit_chance"], &warden["attack"]), (&json!(0.075), &json!("slash")));
}

#[test]
fn init_keeps_a_designers_edits_unless_forced() {
    let program = Program::new();
    let original = program.json("init game");
    assert_eq!(program.json("init game"), original);
    program.edit("game/tables/items.csv", "Keen sword", "Dull sword");
    std::fs::remove_file(program.path("game/maps/arena.map")).unwrap();
    assert!(program.refusal(1, "init game").contains("tables/items.csv"));
    assert!(!program.path("game/maps/arena.map").exists());
    assert!(program.run("check game/tables --json").out.contains("Dull sword"));
    program.json("init game --force");
    assert!(program.run("check game --json").out.contains("Keen sword"));
}

#[test]
fn check_lists_the_mistakes_of_every_file_as_text_and_as_json() {
    let program = Program::new();
    program.json("init game");
    program.edit("game/tables/characters.csv", ",slash,", ",slahs,");
    program.edit("game/tables/items.csv", "potion,Healing potion,20", "potion,Healing potion,-20");
    let finished = program.run("check game --json");
    assert_eq!(finished.status, 1);
    let line =
        "characters.csv, row 2, column `attack`: there is no skill `slahs`; did you mean `slash`?";
    assert!(finished.errors.contains(line) && finished.errors.ends_with("found 2 mistakes\n"));
    let report: Value = serde_json::from_str(&finished.out).unwrap();
    assert_eq!(report["problems"][0]["suggestion"], "slash");
    assert_eq!(
        (&report["problems"][1]["row"], &report["problems"][1]["column"]),
        (&json!(2), &json!("price"))
    );
}

#[test]
fn check_refuses_a_scenario_whose_units_do_not_fit() {
    let program = Program::new();
    program.json("init game");
    program.edit("game/scenarios/dungeon.toml", "count = 4", "count = 40000");
    assert!(program.refusal(1, "check game/scenarios/dungeon.toml").contains("has room for"));
}

#[test]
fn check_of_a_folder_from_init_lists_the_mistakes_of_every_scenario() {
    let program = Program::new();
    program.json("init game");
    let scenarios = program.json("check game")["scenarios"].clone();
    assert_eq!(scenarios.as_array().unwrap().len(), retick_battle::built_in_scenarios().count());
    let brawl = program.json("check game/scenarios/brawl.toml");
    assert_eq!(scenarios[0]["scenario_digest"], brawl["scenario_digest"]);

    program.edit("game/scenarios/dungeon.toml", "count = 4", "count = 40000");
    program.edit("game/scenarios/brawl.toml", "arena.map", "absent.map");
    // The map is one mistake, however many scenarios name it.
    let copy = program.path("game/scenarios/rematch.toml");
    std::fs::copy(program.path("game/scenarios/brawl.toml"), copy).unwrap();
    let refusal = program.refusal(1, "check game");
    assert!(refusal.contains("absent.map") && refusal.contains("dungeon.toml: "), "{refusal}");
    assert!(refusal.ends_with("found 2 mistakes\n"), "{refusal}");
    assert_eq!(program.json("check game/tables")["scenarios"], json!([]));
}

#[test]
fn a_warning_about_a_table_is_given_once_and_not_for_each_scenario() {
    let program = Program::new();
    program.json("init game");
    std::fs::write(program.path("game/tables/notes.csv"), "id\nmilk\n").unwrap();
    let count = |path| program.json(&format!("check {path}"))["warnings"].as_array().unwrap().len();
    assert_eq!((count("game/tables"), count("game")), (1, 1));
}
