//! `retick serve` and `retick bot`, as real processes on loopback.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::program::Program;

const ANY_PORTS: &str = "--hall 127.0.0.1:0 --relay 127.0.0.1:0";

/// A process that does not outlive its test.
struct Running(Child);

impl Running {
    fn start(program: &Program, arguments: &str) -> Self {
        let mut command = program.command(&format!("{arguments} --json"));
        command
            .env("TMPDIR", program.path(""))
            .env_remove("RETICK_TOKEN")
            .env_remove("RETICK_SECRET");
        Self(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    fn serve(program: &Program, arguments: &str) -> (Self, String) {
        let mut server = Self::start(program, &format!("serve {ANY_PORTS} {arguments}"));
        let mut line = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let serving: Value = serde_json::from_str(&line).unwrap();
        (server, serving["hall"].as_str().expect(&line).to_owned())
    }

    fn wait_to_hear(&mut self, words: &str) -> String {
        let lines = BufReader::new(self.0.stderr.as_mut().unwrap()).lines();
        let rest = |line: String| Some(line.split_once(words)?.1.trim().to_owned());
        lines
            .map(Result::unwrap)
            .find_map(rest)
            .unwrap_or_else(|| panic!("it never said {words:?}"))
    }

    #[cfg(unix)]
    fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.0.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for this exit status, and gives the standard output.
    #[track_caller]
    fn finish(mut self, status: i32) -> String {
        let start = Instant::now();
        while self.0.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < Duration::from_secs(90), "it did not end");
            sleep(Duration::from_millis(20));
        }
        let (mut out, mut errors) = (String::new(), String::new());
        self.0.stdout.take().unwrap().read_to_string(&mut out).unwrap();
        self.0.stderr.take().unwrap().read_to_string(&mut errors).unwrap();
        assert_eq!(self.0.wait().unwrap().code(), Some(status), "{out}{errors}");
        out
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn bots_print_one_checksum_though_one_is_killed_and_started_again() {
    let program = Program::new();
    let (_server, hall) = Running::serve(&program, "");
    let bot = || Running::start(&program, &format!("bot --hall {hall} --players 3 --ticks 900"));
    let (first, second, mut doomed) = (bot(), bot(), bot());
    let invitation = doomed.wait_to_hear("give them");
    let room = invitation.split(' ').nth(1).unwrap();
    let stranger = Running::start(&program, &format!("bot --hall {hall} --room {room} --watch"));
    assert!(stranger.finish(1).contains("this match is private"));
    sleep(Duration::from_secs(4));
    drop(doomed);
    // A spectator on the same machine comes first, and must leave the seat to its owner.
    let watch = format!("bot --hall {hall} {invitation} --watch --ticks 900 --record seen.replay");
    let mut watcher = Running::start(&program, &watch);
    watcher.wait_to_hear("Playing in room");
    let reports = [bot(), first, second].map(|bot| bot.finish(0).parse::<Value>().unwrap());
    for report in &reports {
        assert_eq!((&report["ticks"], &report["checksum"]), (&900.into(), &reports[0]["checksum"]));
        assert!(report["inputs"].as_u64() > Some(0), "{report}");
    }
    let watched = watcher.finish(0).parse::<Value>().unwrap();
    assert_eq!((&watched["inputs"], &watched["checksum"]), (&0.into(), &reports[0]["checksum"]));
    assert_eq!(program.json("replay seen.replay")["checksum"], reports[0]["checksum"]);
    std::fs::remove_file(program.path("seen.replay")).unwrap();
    assert_eq!(reports[0]["snapshots"], 1, "{}", reports[0]);
    assert!(reports.iter().any(|report| report["rollbacks"].as_u64() > Some(0)));
    assert_eq!(std::fs::read_dir(program.path("")).unwrap().count(), 0, "nothing is left behind");
}

#[cfg(unix)]
#[test]
fn sigterm_tells_the_players_and_finishes_the_replay() {
    let program = Program::new();
    let (server, hall) = Running::serve(&program, "--record replays");
    let mut bot = Running::start(&program, &format!("bot --hall {hall} --players 1 --ticks 9000"));
    bot.wait_to_hear("Playing in room");
    let replay = (0..3000).find_map(|_| {
        sleep(Duration::from_millis(10));
        let mut files = std::fs::read_dir(program.path("replays")).unwrap().map(Result::unwrap);
        files.find(|file| file.path().extension().is_some_and(|ending| ending == "replay"))
    });
    sleep(Duration::from_secs(1));
    server.signal("TERM");
    server.finish(0);
    let ending = bot.finish(1);
    let name = replay.unwrap().file_name();
    let played = program.run(&format!("replay replays/{} --json", name.display()));
    assert_eq!((played.status, played.errors.as_str()), (0, ""));
    let ticks = &played.out.parse::<Value>().unwrap()["ticks"];
    assert!(ending.contains(&format!("at tick {ticks}: the server is shutting down")), "{ending}");
}

#[cfg(unix)]
#[test]
fn a_server_with_no_terminal_outlives_a_hang_up_and_the_reader_of_its_log() {
    let program = Program::new();
    let (mut server, hall) = Running::serve(&program, "");
    server.signal("HUP");
    server.0.stderr = None;
    for _ in 0..2 {
        Running::start(&program, &format!("bot --hall {hall} --players 1 --ticks 10")).finish(0);
    }
    assert!(server.0.try_wait().unwrap().is_none());
}

#[test]
fn what_the_program_quotes_cannot_steer_a_terminal() {
    let program = Program::new();
    let finished = program.run("bot a\u{9b}2J\u{202e}b.toml --json");
    let error = finished.out.parse::<Value>().unwrap()["error"].to_string();
    assert!(error.contains("2J"), "{error}");
    assert!(!(finished.out + &finished.errors).contains(['\u{9b}', '\u{202e}']));
}

#[test]
fn a_bot_says_why_it_cannot_play() {
    let program = Program::new();
    let utf16 = "\u{feff}only-for-this-test\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    std::fs::write(program.path("secret"), Vec::from_iter(utf16)).unwrap();
    let (_closed, hall) = Running::serve(&program, "--no-guests --secret-file secret");
    let refusal = Running::start(&program, &format!("bot --hall {hall}")).finish(1);
    assert!(refusal.contains("guest login is off"), "{refusal}");
    let (_open, hall) = Running::serve(&program, "");
    let alone =
        Running::start(&program, &format!("bot --hall {hall} --search-timeout 1")).finish(1);
    assert!(alone.contains("no match of 2 was found in 1 s"), "{alone}");
    assert!(program.refusal(2, &format!("bot frontier --hall {hall}")).contains("streamed world"));
    let unwritable = program.refusal(1, &format!("bot --hall {hall} --record secret/a.replay"));
    assert!(unwritable.contains("cannot be written"), "{unwritable}");
    assert!(program.refusal(2, "bot --hall ftp://127.0.0.1").contains("must start with http://"));
}

#[test]
fn a_server_that_nobody_could_use_is_refused_before_it_listens() {
    let program = Program::new();
    std::fs::write(program.path("secret"), "hunter2").unwrap();
    let refusal =
        |status, arguments| Running::start(&program, &format!("serve {arguments}")).finish(status);
    assert!(refusal(2, format!("{ANY_PORTS} --no-guests")).contains("nobody could log in"));
    assert!(refusal(2, "--relay 0.0.0.0:0".to_owned()).contains("--public-relay"));
    for flag in ["--record", "--desyncs"] {
        assert!(refusal(1, format!("{ANY_PORTS} {flag} secret")).contains("cannot be written"));
    }
    let weak = refusal(1, format!("{ANY_PORTS} --secret-file secret"));
    assert!(weak.contains("at least 16") && !weak.contains("hunter2"), "{weak}");
}
