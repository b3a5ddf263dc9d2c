//! The program opens the replays, the world and the folder that the first release wrote.

use std::fs;
use std::path::Path;

use retick_battle::Loader;
use retick_rewind::{Player, Replay};
use serde_json::Value;

use crate::program::Program;

/// The program, in a copy of the released files.
fn with_released_files() -> Program {
    fn copy(from: &Path, to: &Path) {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let (from, to) = (entry.path(), to.join(entry.file_name()));
            match from.is_dir() {
                true => copy(&from, &to),
                false => fs::write(to, fs::read(from).unwrap()).unwrap(),
            }
        }
    }
    let program = Program::new();
    let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/formats/fight-1");
    copy(&released, &program.path(""));
    program
}

#[test]
fn each_released_replay_plays_from_its_first_tick_to_its_last() {
    let program = with_released_files();
    let replays = [
        ("dungeon", 1500),
        ("stress", 400),
        ("strip", 400),
        ("brawl", 400),
        ("relay", 302),
        ("standstill-state", 120),
    ];
    for (name, ticks) in replays {
        let played = program.json(&format!("replay {name}.replay"));
        assert_eq!((&played["first_tick"], &played["ticks"]), (&0.into(), &ticks.into()), "{name}");
    }
}

#[test]
fn a_released_replay_shows_its_keyframes_and_its_states_as_they_were() {
    let program = with_released_files();
    assert_eq!(program.json("replay dungeon.replay --to 1200")["entities"], 17);
    assert_eq!(program.json("replay stress.replay --to 360")["entities"], 111);
    assert_eq!(program.json("replay standstill-state.replay")["entities"], 3);
}

#[test]
fn a_released_replay_is_baked_from_its_first_tick_to_its_last() {
    let program = with_released_files();
    let played = program.json("replay relay.replay --bake baked.replay");
    let baked = program.json("replay baked.replay");
    for key in ["first_tick", "ticks", "entities", "exact"] {
        assert_eq!(baked[key], played[key], "{key}");
    }
}

#[test]
fn a_released_world_is_continued() {
    let program = with_released_files();
    let first = program.json("run strip.toml --ticks 0 --world strip.world");
    assert_eq!((&first["ticks"], &first["alive"]), (&3000.into(), &23.into()));
    assert_eq!(first["chunks"]["unloads"], 8);
    let later = program.json("run strip.toml --ticks 100 --world strip.world");
    assert_eq!((&later["ticks"], &later["chunks"]["stored"]), (&3100.into(), &true.into()));
}

#[test]
fn a_released_world_under_sorted_tables_needs_its_own_named_once_and_is_backed_up() {
    let program = with_released_files();
    program.json("init sorted");
    let table = fs::read_to_string(program.path("game/tables/characters.csv")).unwrap();
    let mut lines: Vec<_> = table.lines().collect();
    lines[1..].sort_unstable();
    fs::write(program.path("sorted/tables/characters.csv"), lines.join("\n")).unwrap();

    let run = "run strip.toml --ticks 1 --tables sorted/tables --world strip.world";
    assert!(program.refusal(1, run).contains("--saved-with"));
    let first = program.json(&format!("{run} --saved-with game/tables"));
    assert!(first["chunks"]["warnings"].to_string().contains("kept in strip.world.bak"), "{first}");
    let second = program.json(run);
    assert_eq!((&second["ticks"], &second["alive"]), (&3002.into(), &23.into()));
    assert_eq!(second["chunks"]["warnings"], serde_json::json!([]));
    assert_eq!(program.json("verify strip.toml --ticks 1 --world strip.world.bak")["ticks"], 3001);
}

/// Sorts the rows of one of the released tables, and keeps them as they were in `old`.
fn sort(program: &Program, table: &str) {
    fs::create_dir(program.path("old")).unwrap();
    for file in fs::read_dir(program.path("game/tables")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), program.path("old").join(file.file_name())).unwrap();
    }
    let path = program.path("game/tables").join(table);
    let text = fs::read_to_string(&path).unwrap();
    let mut lines: Vec<_> = text.lines().collect();
    lines[1..].sort_unstable();
    fs::write(path, lines.join("\n")).unwrap();
}

#[test]
fn a_world_that_was_taken_by_position_is_mended_only_from_its_backup_and_says_so() {
    let program = with_released_files();
    sort(&program, "items.csv");
    let run = "run strip.toml --ticks 1 --world strip.world";
    let first = program.run(run);
    assert_eq!(first.status, 0, "{}", first.errors);
    for said in ["taken by position", "--saved-with", "strip.world.bak"] {
        assert!(first.errors.contains(said), "{}", first.errors);
    }
    let named = format!("{run} --saved-with old");
    let refusal = program.refusal(2, &named);
    assert!(refusal.contains("already holds ids") && refusal.contains("strip.world.bak"));
    fs::rename(program.path("strip.world.bak"), program.path("strip.world")).unwrap();
    assert_eq!(program.json(&named)["ticks"], 3001);
}

#[test]
fn a_released_replay_under_sorted_tables_is_refused_with_the_flag_that_plays_it() {
    let program = with_released_files();
    sort(&program, "characters.csv");
    let refusal = program.refusal(1, "replay strip.replay");
    assert!(refusal.contains("--tables") && !refusal.contains("--saved-with"), "{refusal}");
    assert_eq!(program.json("replay strip.replay --tables old --to 5")["ticks"], 5);
}

/// A released state replay of one orc, which was the second row of its table.
const ORC: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/formats/fight-1/orc-state.replay");

#[test]
fn a_released_state_replay_is_shown_only_with_rows_that_fit_it() {
    let program = Program::new();
    let open = |rows: &str| {
        fs::write(program.path("characters.csv"), format!("id,kind,health\n{rows}")).unwrap();
        let scenario = "tables = '.'\nmap = { width = 8, height = 8 }\nteam = { name = 'a' }";
        let battle = Loader::new().parse(program.path("s.toml"), scenario).unwrap().start();
        Player::new(Replay::open(ORC).unwrap(), battle.unwrap()).map_err(|it| it.to_string())
    };
    assert!(open("orc,monster,90").unwrap_err().contains("row 2 of `battle::characters`"));
    assert!(open("orc,monster,90\nunused,hero,5").unwrap_err().contains("as `unused`"));
    assert!(open("unused,hero,5\norc,monster,90").unwrap().world().load_warnings().is_empty());
    let edited = open("unused,hero,6\norc,monster,90").unwrap();
    assert!(edited.world().load_warnings()[0].contains("by position"));
}

#[test]
fn a_released_state_replay_of_other_tables_plays_unseen_with_no_files() {
    let program = Program::new();
    fs::copy(ORC, program.path("orc.replay")).unwrap();
    let played = program.json("replay orc.replay");
    assert_eq!((&played["ticks"], &played["entities"]), (&30.into(), &1.into()));
}

#[test]
fn a_released_folder_is_read_as_it_was_and_has_no_mistake() {
    let program = with_released_files();
    let checked = program.json("check game");
    let tables: Value =
        serde_json::from_slice(&fs::read(program.path("game-tables.json")).unwrap()).unwrap();
    assert_eq!(checked["tables"], tables);
    assert_eq!(checked["scenarios"].as_array().unwrap().len(), 5);
    assert_eq!(checked["warnings"], serde_json::json!([]));
}
