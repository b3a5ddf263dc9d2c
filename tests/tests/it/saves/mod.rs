//! Saves, migrations and the diff.

mod damage;
mod diffs;
mod files;
mod futures;
mod migrations;
mod orchard;
mod released;
mod rows;

use std::process::Command;

/// A command that runs the calling test again, in a process of its own.
fn this_test_again() -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap()]);
    command
}

/// Runs such a command, and requires that its one test passes.
fn expect_pass(command: &mut Command) {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && text.contains(" 1 passed"), "{text}");
}
