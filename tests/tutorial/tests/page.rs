//! Holds docs/tutorial.md to this crate's code, and plays its programs as a reader would. Each test
//! waits for what is drawn and never for a set time, so a slow machine only makes it slower.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

#[test]
fn the_page_shows_exactly_this_code() {
    let page = include_str!("../../../docs/tutorial.md").replace('\r', "");
    let blocks = page.split("```rust\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let files = [
        include_str!("../src/lib.rs"),
        include_str!("../src/terminal.rs"),
        include_str!("../src/bin/solo.rs"),
        include_str!("../src/bin/watch.rs"),
        include_str!("../src/bin/duel.rs"),
        include_str!("rules.rs"),
    ];
    assert_eq!(blocks.collect::<Vec<_>>().join("\n"), files.join("\n").replace('\r', ""));
}

struct Program {
    child: Child,
    screen: BufReader<ChildStdout>,
}

impl Program {
    fn start(path: &str, arguments: &[&str], folder: &Path) -> Self {
        let mut command = Command::new(path);
        command.args(arguments).current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self { screen: BufReader::new(child.stdout.take().unwrap()), child }
    }

    fn press(&mut self, key: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{key}").unwrap();
    }

    fn wait_for(&mut self, what: &str, is_shown: impl Fn(&str) -> bool) -> String {
        let frames = self.screen.by_ref().split(b'\r').take(3000);
        let mut frames = frames.map(|frame| String::from_utf8(frame.unwrap()).unwrap());
        frames.find(|frame| is_shown(frame)).unwrap_or_else(|| panic!("never shown: {what}"))
    }

    fn last_line(mut self) -> String {
        let mut rest = String::new();
        self.screen.read_to_string(&mut rest).unwrap();
        assert!(self.child.wait().unwrap().success());
        rest.lines().last().unwrap().into()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn a_rewind_takes_the_runner_back_and_the_replay_ends_as_the_game_did() {
    let folder = tempfile::tempdir().unwrap();
    let mut solo = Program::start(env!("CARGO_BIN_EXE_solo"), &[], folder.path());
    solo.press("a");
    solo.wait_for("A at the left end", |frame| frame.contains("|A"));
    // One rewind is not enough if the runner has stood there for long before the key arrives.
    let is_back = (0..3000).any(|_| {
        solo.press("r");
        !solo.wait_for("a frame", |frame| frame.contains("tick")).contains("|A")
    });
    assert!(is_back, "the runner stayed at the left end");
    solo.press("q");
    let ending = solo.last_line();
    assert!(ending.starts_with("checksum "), "{ending}");
    let watch = Program::start(env!("CARGO_BIN_EXE_watch"), &[], folder.path());
    assert_eq!(watch.last_line(), ending);
}

#[test]
fn two_players_see_each_other_run_to_opposite_ends() {
    let (duel, folder) = (env!("CARGO_BIN_EXE_duel"), tempfile::tempdir().unwrap());
    let mut host = Program::start(duel, &[], folder.path());
    let mut invitation = String::new();
    host.screen.read_line(&mut invitation).unwrap();
    let url = invitation.split_whitespace().last().unwrap();
    let mut players = [Program::start(duel, &[url], folder.path()), host];
    for (player, key) in players.iter_mut().zip(["a", "d"]) {
        player.wait_for("both scores", |frame| frame.contains("A:") && frame.contains("B:"));
        player.press(key);
    }
    for player in &mut players {
        player.wait_for("a runner at each end", |frame| {
            [["|A", "B|"], ["|B", "A|"]].iter().any(|ends| ends.iter().all(|it| frame.contains(it)))
        });
    }
}
