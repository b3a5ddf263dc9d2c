//! `--record` and `retick replay`.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::program::Program;

fn outcome(report: &Value) -> (u64, &str) {
    (report["ticks"].as_u64().unwrap(), report["checksum"].as_str().unwrap())
}

#[test]
fn a_replay_ends_on_the_checksum_of_its_fight_and_seeks_to_that_of_a_shorter_one() {
    let program = Program::new();
    for fight in ["stress --units 100 --seed 9", "dungeon", "brawl --players 3"] {
        let ran = program.json(&format!("run {fight} --ticks 150 --record a.replay --keyframes 1"));
        assert_eq!(outcome(&ran), outcome(&program.json(&format!("run {fight} --ticks 150"))));
        let played = program.json("replay a.replay");
        assert_eq!((outcome(&played), &played["keyframes"]), (outcome(&ran), &4.into()));
        let shorter = program.json(&format!("run {fight} --ticks 77"));
        assert_eq!(outcome(&program.json("replay a.replay --to 77")), outcome(&shorter));
    }
    assert_eq!(program.json("replay a.replay")["exact"], true);
    assert!(program.refusal(1, "replay a.replay --to 151").contains("from 0 to 150"));
}

#[test]
fn verify_records_the_same_file_as_run() {
    let program = Program::new();
    program.json("run brawl --ticks 70 --record run.replay");
    program.json("verify brawl --ticks 70 --rollback 3 --record verify.replay");
    let [ran, verified] = ["run.replay", "verify.replay"].map(|it| fs::read(program.path(it)));
    assert_eq!(ran.unwrap(), verified.unwrap());
}

#[test]
fn a_replay_with_no_content_finds_its_files_from_any_folder_and_is_told_where_they_have_moved() {
    let program = Program::new();
    program.json("init game");
    let ran =
        program.json("run game/scenarios/dungeon.toml --ticks 70 --record a.replay --keyframes 0");
    let mut elsewhere = program.command("replay ../a.replay");
    assert!(elsewhere.current_dir(program.path("game")).output().unwrap().status.success());

    fs::rename(program.path("game"), program.path("moved")).unwrap();
    let refusal = program.refusal(1, "replay a.replay");
    assert!(refusal.contains("dungeon.toml") && refusal.contains("--scenario"), "{refusal}");
    let played = program.json("replay a.replay --scenario moved/scenarios/dungeon.toml");
    assert_eq!(outcome(&played), outcome(&ran));
}

#[test]
fn a_replay_plays_after_moving_with_its_files_and_does_not_tell_where_they_were() {
    let program = Program::new();
    program.json("init game");
    fs::create_dir(program.path("game/replays")).unwrap();
    let mut run = program.command("run --ticks 30 --record game/replays/a.replay --tables game/");
    run.args(["--keyframes", "0", "--map", "game/scenarios/../maps/dungeon.map"]);
    assert!(
        run.arg(program.path("game/scenarios/dungeon.toml")).output().unwrap().status.success()
    );
    let before = program.json("replay game/replays/a.replay");

    fs::rename(program.path("game"), program.path("moved")).unwrap();
    assert_eq!(program.json("replay moved/replays/a.replay"), before);
    let replay = retick_rewind::Replay::open(program.path("moved/replays/a.replay")).unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(replay.header().metadata()).unwrap(),
        json!({"scenario": "../scenarios/dungeon.toml", "map": "../maps/dungeon.map", "tables": ".."})
    );
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("moved/replays/a.replay", program.path("latest")).unwrap();
        assert_eq!(program.json("replay latest"), before);
    }

    fs::remove_file(program.path("moved/maps/dungeon.map")).unwrap();
    let refusal = program.refusal(1, "replay moved/replays/a.replay");
    assert!(refusal.contains("dungeon.map") && refusal.contains("--map"), "{refusal}");
}

#[test]
fn a_replay_plays_exactly_after_its_files_are_edited_or_gone() {
    let program = Program::new();
    program.json("init game");
    let fight = "run game/scenarios/dungeon.toml --ticks 70";
    let ran = program.json(&format!("{fight} --record inputs.replay"));
    program.json(&format!("{fight} --record state.replay --record-state"));
    let played = ["inputs", "state"].map(|it| program.json(&format!("replay {it}.replay")));
    assert_eq!((outcome(&played[0]), &played[0]["exact"]), (outcome(&ran), &true.into()));
    assert_eq!((&played[1]["kind"], &played[1]["ticks"]), (&"state".into(), &70.into()));

    program.edit("game/tables/characters.csv", "female,900", "female,500");
    assert_eq!(program.json("replay inputs.replay"), played[0]);
    fs::remove_dir_all(program.path("game")).unwrap();
    assert_eq!(["inputs", "state"].map(|it| program.json(&format!("replay {it}.replay"))), played);
}

#[test]
fn under_other_tables_a_replay_plays_to_its_end_and_says_that_it_is_not_exact() {
    let program = Program::new();
    program.json("init game");
    let fight = "run dungeon --tables game --ticks 130";
    program.json(&format!("{fight} --record a.replay"));
    program.json(&format!("{fight} --record bare.replay --keyframes 0"));
    program.edit("game/tables/characters.csv", "female,900", "female,500");
    for (call, words) in [
        ("a.replay --tables game", "put back on each keyframe"),
        ("a.replay --tables game --bake baked.replay", "put back on each keyframe"),
        ("baked.replay", "baked under other rules"),
        ("bare.replay", "cannot be corrected"),
    ] {
        let played = program.json(&format!("replay {call}"));
        assert_eq!((&played["ticks"], &played["exact"]), (&130.into(), &false.into()), "{call}");
        let warning = played["warnings"][0]["message"].as_str().unwrap();
        assert!(warning.contains("not exact") && warning.contains(words), "{call}: {warning}");
    }
}

#[test]
fn a_baked_replay_is_the_state_replay_of_its_fight() {
    let program = Program::new();
    program.json("run brawl --ticks 70 --record inputs.replay");
    program.json("run brawl --ticks 70 --record state.replay --record-state");
    assert_eq!(program.json("replay inputs.replay --bake baked.replay")["exact"], true);
    for to in [0, 33, 70] {
        let shown = |name: &str| program.json(&format!("replay {name}.replay --to {to}"));
        assert_eq!(shown("baked"), shown("state"));
    }
    assert!(program.refusal(2, "replay inputs.replay --bake ./inputs.replay").contains("is baked"));
    assert!(program.refusal(2, "replay state.replay --bake b").contains("already a state replay"));
}

#[test]
fn a_recording_that_is_killed_plays_up_to_its_last_whole_block_with_a_warning() {
    let program = Program::new();
    let mut endless = program.command("run brawl --ticks 1000000 --record a.replay --keyframes 1");
    let mut child = endless.stdout(Stdio::null()).spawn().unwrap();
    let has_a_few_seconds = (0..30_000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        retick_rewind::Replay::open(program.path("a.replay")).is_ok_and(|it| it.end().0 >= 180)
    });
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success() && has_a_few_seconds);

    // A kill seldom lands inside a write, so the second round tears the last block as one would.
    for torn in [0, 5] {
        let file = fs::File::options().write(true).open(program.path("a.replay")).unwrap();
        file.set_len(file.metadata().unwrap().len() - torn).unwrap();
        assert!(program.run("replay a.replay").errors.contains("was not finished"));
        let played = program.json("replay a.replay");
        let (ticks, _) = outcome(&played);
        assert!(ticks >= 120 && played["warnings"].as_array().unwrap().len() == 1);
        assert_eq!(outcome(&played), outcome(&program.json(&format!("run brawl --ticks {ticks}"))));
    }
}

#[test]
fn a_file_that_cannot_be_written_fails_the_fight_and_flags_that_clash_are_a_wrong_call() {
    let program = Program::new();
    assert!(program.refusal(1, "run brawl --record no/a.replay").contains("no/a.replay"));
    program.refusal(2, "run brawl --keyframes 1");
    program.refusal(2, "run brawl --record a.replay --record-state --keyframes 1");
    assert!(program.refusal(1, "replay a.replay").contains("a.replay"));
}

#[cfg(target_os = "linux")]
#[test]
fn truncated_corrupted_and_oversized_files_are_refused_by_cause_in_400_mb() {
    let program = Program::new();
    program.json("run brawl --ticks 130 --record a.replay --keyframes 1");
    let sound = fs::read(program.path("a.replay")).unwrap();
    let replay_capped = |bytes: &[u8], len: u64| {
        fs::write(program.path("b.replay"), bytes).unwrap();
        let file = fs::File::options().write(true).open(program.path("b.replay")).unwrap();
        file.set_len(len.max(bytes.len() as u64)).unwrap();
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", r#"ulimit -v 400000 && exec "$0" replay b.replay"#]);
        let output = shell.arg(env!("CARGO_BIN_EXE_retick")).current_dir(program.path("")).output();
        let output = output.unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(replay_capped(&sound, 0), (Some(0), String::new()));

    let flipped = |at: usize| {
        let mut bytes = sound.clone();
        bytes[at] ^= 0x10;
        bytes
    };
    // The header, and then the head of a first keyframe with these lengths, as the format has it.
    let claiming = |stored: u32, raw: u32| {
        let at = 12 + 33 + u32::from_le_bytes(sound[25..29].try_into().unwrap()) as usize;
        let mut head = sound[at..at + 29].to_vec();
        head[13..21].copy_from_slice([stored.to_le_bytes(), raw.to_le_bytes()].as_flattened());
        let check = retick::digest(&[&head[..], &(at as u64).to_le_bytes()].concat()) as u32;
        [&sound[..at], &head, &check.to_le_bytes()].concat()
    };
    let ends_in_zero =
        (0..).map(|less| claiming(u32::MAX - less, u32::MAX)).find(|it| it.ends_with(&[0]));
    for (bytes, len, cause) in [
        (ends_in_zero.unwrap(), 8 << 30, "too large"),
        (Vec::new(), 0, "not a Retick replay"),
        (Vec::new(), 8 << 30, "not a Retick replay"),
        (sound[..100].to_vec(), 0, "cut short"),
        (flipped(8), 0, "format version 17"),
        (flipped(60), 0, "does not match its hash"),
        (flipped(sound.len() / 2), 0, "does not match its hash"),
        (sound.clone(), 8 << 30, "goes on after its end"),
        (claiming(u32::MAX, u32::MAX), 8 << 30, "too large"),
        (claiming(100, 1 << 30), 8 << 30, "lengths do not fit"),
        (claiming(1 << 30, 1 << 30), 8 << 30, "not enough memory"),
    ] {
        let (status, errors) = replay_capped(&bytes, len);
        assert_eq!(status, Some(1), "{cause}: {errors}");
        assert!(errors.contains(cause) && errors.contains("b.replay"), "{cause}: {errors}");
    }
}
