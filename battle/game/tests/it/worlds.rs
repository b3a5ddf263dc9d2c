//! `frontier` and `--world`.

use std::fs;

use crate::program::Program;

/// The built-in frontier, smaller and at a lower tick rate, so that a short run gets far.
fn with_small_frontier() -> Program {
    let program = Program::new();
    program.json("init .");
    let scenario = "scenarios/frontier.toml";
    program.edit(
        scenario,
        "width = 1024, height = 1024 }",
        "width = 512, height = 64 }\ntick_rate = 20",
    );
    program.edit(scenario, "[528.5, 528.5]", "[16.5, 32.5]");
    program
}

#[test]
fn a_frontier_continues_from_its_file_and_verify_and_replays_leave_that_alone() {
    let program = with_small_frontier();
    let call = |rest: &str| program.json(&format!("{rest} scenarios/frontier.toml --threads 1"));
    let straight = call("run --seed 3 --ticks 3100");
    assert_eq!(straight["chunks"]["stored"], false);

    let first = call("run --seed 3 --ticks 3000 --world land");
    assert!(first["chunks"]["unloads"].as_u64().unwrap() > 0, "{}", first["chunks"]);
    let stored = fs::read(program.path("land")).unwrap();
    let verified = call("verify --ticks 100 --rollback 2 --drop-caches --world land --record tape");
    let replayed = program.json("replay tape");
    assert!(fs::read(program.path("land")).unwrap() == stored);

    let second = call("run --ticks 100 --world land");
    assert_eq!((&second["chunks"]["first_tick"], &second["ticks"]), (&3000.into(), &3100.into()));
    assert_eq!(second["chunks"]["warnings"], serde_json::json!([]));
    for other in [verified, replayed, second] {
        assert_eq!(other["checksum"], straight["checksum"]);
    }
}

#[test]
fn the_built_in_frontier_passes_verify_as_its_chunks_arrive() {
    let verified = Program::new().json("verify frontier --ticks 24 --rollback 2");
    assert!(verified["chunks"]["loaded"].as_u64().unwrap() >= 25);
}

#[test]
fn a_world_that_cannot_be_used_is_refused_and_no_file_is_made_or_changed() {
    let program = Program::new();
    assert!(program.refusal(2, "run dungeon --world land").contains("[frontier]"));
    assert!(program.refusal(1, "verify frontier --world land").contains("land"));
    assert!(!program.path("land").exists());

    fs::write(program.path("notes"), "milk").unwrap();
    assert!(program.refusal(1, "run frontier --world notes").contains("not a chunk database"));
    assert_eq!(fs::read(program.path("notes")).unwrap(), b"milk");

    program.json("run frontier --ticks 0 --seed 4 --world land");
    assert!(program.refusal(2, "run frontier --seed 5 --world land").contains("has the seed 4"));
    let stored = fs::read(program.path("land")).unwrap();
    program.refusal(2, "verify frontier --world land --record ./land");
    assert!(fs::read(program.path("land")).unwrap() == stored);
}

#[test]
fn a_world_from_another_scenario_is_refused_and_left_alone() {
    let program = with_small_frontier();
    program.json("run scenarios/frontier.toml --ticks 0 --world land");
    program.edit("scenarios/frontier.toml", "tick_rate = 20", "tick_rate = 30");
    let refusal = program.refusal(1, "run scenarios/frontier.toml --ticks 1 --world land");
    assert!(refusal.contains("land: the save was made in another scenario"), "{refusal}");
    program.edit("scenarios/frontier.toml", "tick_rate = 30", "tick_rate = 20");
    assert_eq!(program.json("run scenarios/frontier.toml --ticks 1 --world land")["ticks"], 1);
}

#[test]
fn an_edit_under_a_world_gets_one_plain_warning() {
    let program = with_small_frontier();
    let run = "run scenarios/frontier.toml --ticks 0 --world land";
    program.json(run);
    program.edit("tables/items.csv", "potion,", "potion,Large ");
    let message = "the tables or the scenario have changed since the world was stored";
    assert_eq!(
        program.json(run)["chunks"]["warnings"],
        serde_json::json!([{ "message": message }])
    );
}

#[test]
fn an_output_over_a_world_that_is_yet_to_be_made_is_refused_before_it_is() {
    let program = Program::new();
    fs::create_dir(program.path("inner")).unwrap();
    let refusal = program.refusal(2, "run frontier --world land --save inner/../land");
    assert!(refusal.contains("holds the world"), "{refusal}");
    assert!(!program.path("land").exists());
}

/// A run on a stored world, with a limit on the size of files that stands in for a full disk.
#[cfg(unix)]
fn run_on_a_full_disk(program: &Program, ticks: u32) -> std::process::Command {
    program.json("run scenarios/frontier.toml --ticks 0 --world land");
    let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" \"$@\"";
    let call = format!("run scenarios/frontier.toml --ticks {ticks} --history 8 --world land");
    let mut run = std::process::Command::new("sh");
    run.args(["-c", script, env!("CARGO_BIN_EXE_retick")]).current_dir(program.path(""));
    run.args(call.split(' '));
    run
}

/// A commit is written on another thread, so only a run with no end is sure to hear of its failure.
#[test]
#[cfg(unix)]
fn a_commit_that_fails_is_said_while_the_run_goes_on() {
    use std::io::{BufRead, BufReader};

    let program = with_small_frontier();
    let mut run = run_on_a_full_disk(&program, 1_000_000);
    let mut endless = run.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut said = String::new();
    BufReader::new(endless.stderr.as_mut().unwrap()).read_line(&mut said).unwrap();
    endless.kill().unwrap();
    let status = endless.wait().unwrap();
    assert!(said.starts_with("warning: the commit of tick 0 failed"), "{said}");
    assert!(said.contains("not being stored"), "{said}");
    assert_eq!(status.code(), None, "the run had ended by itself");
}

/// A run that ends before it hears of the first failure is made again.
#[test]
#[cfg(unix)]
fn commits_that_keep_failing_are_said_once_and_fail_the_run() {
    let mut runs = (0..5).map(|_| {
        let output = run_on_a_full_disk(&with_small_frontier(), 900).output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{said}");
        said.matches("not being stored").count()
    });
    assert_eq!(runs.find(|&times| times > 0), Some(1));
}
