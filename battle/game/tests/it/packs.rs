//! `retick pack`, and its file in the place of a scenario.

use std::fs;

use crate::program::Program;

#[test]
fn a_packed_file_and_a_replay_run_as_their_scenario_did_after_its_files_are_gone() {
    let program = Program::new();
    program.json("init game");
    program.edit("game/tables/characters.csv", "female,900", "female,901");
    let checksum = |call: &str| program.json(&format!("run {call} --ticks 30"))["checksum"].clone();
    let scenario = "game/scenarios/dungeon.toml";
    let ran = checksum(&format!("{scenario} --record a.replay"));
    let reseeded = checksum(&format!("{scenario} --seed 77"));
    let digest = program.json(&format!("check {scenario}"))["digest"].clone();
    program.json(&format!("pack {scenario} --out a.pack"));
    program.refusal(2, &format!("pack {scenario} --out {scenario}"));

    fs::remove_dir_all(program.path("game")).unwrap();
    assert_eq!([checksum("a.pack"), checksum("a.replay")], [ran.clone(), ran]);
    assert_eq!(checksum("a.pack --seed 77"), reseeded);
    assert_eq!(program.json("check a.pack")["digest"], digest);
    assert!(program.refusal(1, "run a.pack --tables game").contains("cannot be replaced"));
}
