//! Runs the program in a folder of its own.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Program(TempDir);

pub(crate) struct Finished {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) errors: String,
}

impl Program {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The command for these arguments, which are split at spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_retick"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Finished {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().expect("no signal");
        Finished { status, out: text(output.stdout), errors: text(output.stderr) }
    }

    /// Runs a call that must succeed, with `--json`.
    pub(crate) fn json(&self, arguments: &str) -> Value {
        let finished = self.run(&format!("{arguments} --json"));
        assert_eq!(finished.status, 0, "retick {arguments}: {}", finished.errors);
        serde_json::from_str(&finished.out).unwrap()
    }

    /// Runs a call that must end with this status, and gives what it said of it.
    pub(crate) fn refusal(&self, status: i32, arguments: &str) -> String {
        let finished = self.run(arguments);
        assert_eq!(finished.status, status, "retick {arguments}: {}", finished.errors);
        finished.errors
    }

    /// Replaces the first `old` in a file.
    pub(crate) fn edit(&self, name: &str, old: &str, new: &str) {
        let text = std::fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "{name} has no {old}");
        std::fs::write(self.path(name), text.replacen(old, new, 1)).unwrap();
    }
}
