//! `run` and `verify`.

use std::fs;

use serde_json::Value;

use crate::program::Program;

const SMALL: &str = "--units 200 --ticks 150";

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[test]
fn run_and_verify_give_one_checksum_at_any_thread_count() {
    let program = Program::new();
    let first = program.json(&format!("run {SMALL} --threads 1"));
    assert_eq!((number(&first["ticks"]), number(&first["units"])), (150.0, 200.0));
    assert!(number(&first["hits"]) > 0.0 && number(&first["alive"]) >= 180.0);
    assert!(number(&first["tick_ms"]["p99"]) >= number(&first["tick_ms"]["p50"]));
    assert_eq!(first["rewound_ticks"], 60);
    for call in
        ["run stress --threads 3 --history 500", "verify --rollback 2 --drop-caches --threads 2"]
    {
        let again = program.json(&format!("{call} {SMALL}"));
        for field in ["checksum", "alive", "hits", "kills"] {
            assert_eq!(again[field], first[field], "{field} of {call}");
        }
    }
    assert_ne!(program.json(&format!("run {SMALL} --seed 1"))["checksum"], first["checksum"]);
}

#[test]
fn a_view_is_predicted_closely_and_leaves_the_checksum_as_it_is() {
    let (program, fight) = (Program::new(), "stress --units 1500 --ticks 200");
    let near = program.json(&format!("verify {fight} --view 40x24"));
    assert_eq!(near["checksum"], program.json(&format!("run {fight}"))["checksum"]);
    let share = |name: &str| number(&near["prediction"][name]);
    assert!((50.0..500.0).contains(&share("units")) && number(&near["frame_ms"]["p50"]) > 0.0);
    assert!(share("close") >= 0.99 && share("same_health") >= 0.99, "{}", near["prediction"]);
    assert!(share("withdrawn") < 0.02, "{}", near["prediction"]);

    for view in ["64", "0x36", "64x-1", "70000x36"] {
        assert!(program.refusal(2, &format!("verify --view {view}")).contains("64x36"));
    }
    assert!(program.refusal(1, "verify frontier --view 64x36").contains("match"));
    assert!(program.refusal(1, "verify brawl --view 64x36 --ticks 8").contains("--ticks"));
}

#[test]
fn the_report_is_short_and_names_what_it_measured() {
    let program = Program::new();
    for (call, own) in [("run", "rewind"), ("verify --rollback 1", "frame")] {
        let finished = program.run(&format!("{call} --units 50 --ticks 5"));
        assert_eq!((finished.status, finished.errors.as_str()), (0, ""));
        assert!(finished.out.lines().count() < 24, "{}", finished.out);
        for word in
            ["alive", "engaged", "revivals", "p99", "navigation", "snapshot", "checksum", own]
        {
            assert!(finished.out.contains(word), "no {word} in {}", finished.out);
        }
    }
}

#[test]
fn the_dump_has_each_living_unit_once_and_on_open_ground() {
    let program = Program::new();
    let row = |y: usize| if y % 8 == 3 { "...@@@..".repeat(5) } else { ".".repeat(40) } + "\n";
    let cells: String = (0..40).map(row).collect();
    fs::write(program.path("a.map"), format!("type octile\nheight 40\nwidth 40\nmap\n{cells}"))
        .unwrap();
    let report = program.json(&format!("run {SMALL} --map a.map --dump units.jsonl"));
    let mut ids = std::collections::BTreeSet::new();
    for line in fs::read_to_string(program.path("units.jsonl")).unwrap().lines() {
        let unit: Value = serde_json::from_str(line).unwrap();
        let (x, y) = (number(&unit["x"]) as usize, number(&unit["y"]) as usize);
        assert_eq!(row(y).as_bytes()[x], b'.', "{unit}");
        assert!(ids.insert(unit["id"].to_string()) && number(&unit["health"]) > 0.0);
        assert!(number(&unit["team"]) < 2.0);
    }
    assert_eq!(ids.len() as f64, number(&report["alive"]));
}

#[test]
fn edited_tables_change_the_fight_and_unedited_ones_do_not() {
    let program = Program::new();
    program.json("init game");
    let checksum = |call: &str| program.json(&format!("{call} --ticks 20"))["checksum"].clone();
    let built_in = checksum("run dungeon");
    assert_eq!(checksum("run game/scenarios/dungeon.toml"), built_in);
    assert_eq!(checksum("run dungeon --tables game/tables"), built_in);
    program.edit("game/tables/characters.csv", "female,900", "female,901");
    assert_ne!(checksum("run dungeon --tables game"), built_in);
    assert_eq!(checksum("run game/scenarios/dungeon.toml"), checksum("run dungeon --tables game"));
}

#[test]
fn a_fight_with_objectives_runs_until_it_is_decided() {
    let program = Program::new();
    assert_eq!(program.json("run standstill")["outcome"], "won");
    assert_eq!(program.json("run standstill --script lose")["outcome"], "lost");
    assert_eq!(program.json("run standstill --ticks 0")["outcome"], Value::Null);
}

#[test]
fn a_bad_file_ends_with_status_1_and_is_named_with_the_cause() {
    let program = Program::new();
    fs::write(program.path("short.map"), "type octile\nheight 3\nwidth 2\nmap\n..\n").unwrap();
    fs::write(program.path("tiny.map"), "type octile\nheight 2\nwidth 2\nmap\n..\n..\n").unwrap();
    for (call, words) in [
        ("run --map gone.map", ["gone.map", "cannot be read"]),
        ("verify --map short.map", ["short.map", "rows"]),
        ("run --map tiny.map --units 100", ["tiny.map", "room"]),
        ("run --tables gone", ["gone", "folder of tables"]),
        ("run strss", ["strss", "did you mean `stress`?"]),
        ("run --dump gone/units.jsonl", ["gone/units.jsonl", "cannot be written"]),
    ] {
        let errors = program.refusal(1, call);
        assert!(words.iter().all(|word| errors.contains(word)), "{call}: {errors}");
    }
}

#[test]
fn a_refused_fight_leaves_the_last_dump_alone() {
    let program = Program::new();
    fs::write(program.path("units.jsonl"), "kept").unwrap();
    program.refusal(1, "run --map gone.map --dump units.jsonl");
    assert_eq!(fs::read_to_string(program.path("units.jsonl")).unwrap(), "kept");
}

#[test]
fn a_senseless_number_is_a_wrong_call() {
    let program = Program::new();
    for flag in ["--threads 0", "--units 0", "--units 99999999", "--ticks many", "--players 5"] {
        let errors = program.refusal(2, &format!("run dungeon {flag}"));
        assert!(errors.contains(flag.split(' ').next().unwrap()), "{errors}");
    }
}
