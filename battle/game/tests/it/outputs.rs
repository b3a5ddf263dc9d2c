//! The files that the program writes never cost an older one.

use std::fs;

use crate::program::Program;

#[cfg(unix)]
#[test]
fn an_old_file_survives_a_full_disk() {
    let program = Program::new();
    program.json("run brawl --ticks 60 --record a.replay");
    // A limit on the size of files, in blocks of 512 bytes, fails a write as a full disk does.
    let starved = |blocks: u64, call: &str| {
        fs::write(program.path("old"), "kept").unwrap();
        let script = format!(r#"trap '' XFSZ; ulimit -f {blocks} && exec "$0" {call} old"#);
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_retick")]).current_dir(program.path(""));
        let output = shell.output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && errors.contains("old"), "{call}: {errors}");
        assert_eq!(fs::read(program.path("old")).unwrap(), b"kept", "{call}");
        errors
    };
    for flag in ["--record", "--dump", "--png", "--save"] {
        starved(1, &format!("run stress --units 100 --ticks 1 {flag}"));
    }
    starved(1, "pack brawl --out");
    starved(1, "replay a.replay --bake");
    assert_eq!(fs::read_dir(program.path("")).unwrap().count(), 2);

    let room = fs::metadata(program.path("a.replay")).unwrap().len() / 512 + 8;
    let errors = starved(room, "run brawl --ticks 3000 --keyframes 1 --record");
    assert!(errors.contains("old.part"), "{errors}");
    assert!(program.json("replay old.part")["ticks"].as_u64().unwrap() >= 60);
}

#[test]
fn no_output_overwrites_a_world_whether_or_not_it_is_open() {
    let program = Program::new();
    program.json("run frontier --ticks 0 --world land");
    program.json("run brawl --ticks 1 --record a.replay");
    let stored = fs::read(program.path("land")).unwrap();
    let outputs = ["--record", "--dump", "--png", "--save"].map(|it| format!("run brawl {it}"));
    let others = ["pack brawl --out", "replay a.replay --bake"];
    for call in outputs.iter().map(String::as_str).chain(others) {
        let refusal = program.refusal(1, &format!("{call} land"));
        assert!(refusal.contains("holds a world"), "{call}: {refusal}");
    }
    assert!(fs::read(program.path("land")).unwrap() == stored);

    let open = retick_streaming::Database::open(program.path("land")).unwrap();
    program.refusal(1, "run brawl --ticks 1 --record land");
    drop(open);
    assert_eq!(program.json("run frontier --ticks 1 --world land")["ticks"], 1);
}

#[test]
fn no_output_overwrites_a_file_that_its_fight_is_read_from() {
    let program = Program::new();
    program.json("init .");
    let run = "run scenarios/brawl.toml --ticks 1";
    program.json(&format!("{run} --record a.replay"));
    program.json(&format!("{run} --record bare.replay --keyframes 0"));
    for (call, file) in [
        ("run a.replay --ticks 1 --record", "a.replay"),
        (&format!("{run} --dump"), "scenarios/brawl.toml"),
        (&format!("{run} --png"), "maps/arena.map"),
        ("verify scenarios/brawl.toml --ticks 1 --save", "tables/items.csv"),
        ("run frontier --ticks 0 --world land --saved-with tables --dump", "tables/loot.csv"),
        ("pack scenarios/brawl.toml --out", "tables/skills.csv"),
        ("replay bare.replay --bake", "scenarios/brawl.toml"),
    ] {
        let before = fs::read(program.path(file)).unwrap();
        assert!(program.refusal(2, &format!("{call} {file}")).contains(file), "{call}");
        assert!(fs::read(program.path(file)).unwrap() == before, "{call}");
    }
}

#[cfg(unix)]
#[test]
fn an_output_may_be_a_pipe() {
    let finished = Program::new().run("run stress --units 10 --ticks 0 --dump /dev/stdout");
    assert_eq!((finished.status, finished.out.matches("\"character\"").count()), (0, 10));
}
