//! What holds for every command.

use crate::program::Program;

fn commands(program: &Program) -> Vec<String> {
    let help = program.run("--help").out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(str::to_owned).collect()
}

#[test]
fn every_command_has_help_with_an_example() {
    let program = Program::new();
    let commands = commands(&program);
    assert!(commands.contains(&"check".to_owned()));
    for command in commands {
        let help = program.run(&format!("{command} --help"));
        let example = help.out.split("Example").nth(1).unwrap_or_default();
        assert!(help.status == 0 && example.contains(&format!("retick {command}")), "{}", help.out);
    }
}

#[test]
fn a_wrong_call_ends_with_status_2() {
    let program = Program::new();
    assert!(program.refusal(2, "").contains("Usage"));
    assert!(program.refusal(2, "chekc x").contains("'check'"));
    assert!(program.refusal(2, "check").contains("<DIR>"));
}

#[test]
fn two_outputs_to_one_file_are_refused_before_either_is_written() {
    let program = Program::new();
    let error = program.refusal(2, "run brawl --ticks 1 --record fight --save ./fight");
    assert!(error.contains("fight is named for two outputs"), "{error}");
    assert!(!program.path("fight").exists());
}

#[test]
fn a_closed_pipe_is_no_failure_and_keeps_the_status() {
    let program = Program::new();
    for (arguments, status) in
        [("init a", 0), ("check a --json", 0), ("check b --json", 1), ("--help", 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = program.command(arguments);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
fn one_thing_has_one_flag_in_every_command() {
    let program = Program::new();
    for (flag, commands) in
        [("--collision-layer <", ["run", "path"]), ("--rollback <", ["verify", "bot"])]
    {
        for command in commands {
            assert!(program.run(&format!("{command} --help")).out.contains(flag), "{command}");
        }
    }
}
