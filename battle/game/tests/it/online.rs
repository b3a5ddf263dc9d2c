//! `retick serve` and `retick bot`, as real processes on loopback.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, ChildStderr, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use retick_rewind::Replay;
use serde_json::Value;

use crate::program::Program;

const ANY_PORTS: &str = "--hall 127.0.0.1:0 --relay 127.0.0.1:0";

/// Tries until it works. The limit only guards against a hang.
#[track_caller]
fn until<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(start.elapsed() < Duration::from_secs(300), "it never happened");
        sleep(Duration::from_millis(50));
    }
}

/// Waits until a replay that is being written holds so many ticks, and gives its first.
#[track_caller]
fn wait_for_ticks(replay: &Path, ticks: u64) -> u64 {
    let is_long = |it: &Replay| it.end().0 >= it.start().0 + ticks;
    until(|| Replay::open(replay).ok().filter(is_long)).start().0
}

/// A process that does not outlive its test, with its standard error.
struct Running(Child, Option<BufReader<ChildStderr>>);

impl Running {
    fn start(program: &Program, arguments: &str) -> Self {
        let mut command = program.command(&format!("{arguments} --json"));
        command
            .env("TMPDIR", program.path(""))
            .env_remove("RETICK_TOKEN")
            .env_remove("RETICK_SECRET");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let errors = child.stderr.take().map(BufReader::new);
        Self(child, errors)
    }

    fn serve(program: &Program, arguments: &str) -> (Self, String) {
        let mut server = Self::start(program, &format!("serve {ANY_PORTS} {arguments}"));
        let mut line = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let serving: Value = serde_json::from_str(&line).unwrap();
        (server, serving["hall"].as_str().expect(&line).to_owned())
    }

    fn wait_to_hear(&mut self, words: &str) -> String {
        let lines = self.1.as_mut().unwrap().lines();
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

    /// Waits for its end, and gives the exit status, the standard output and the standard error.
    #[track_caller]
    fn end(mut self) -> (Option<i32>, String, String) {
        until(|| self.0.try_wait().unwrap());
        let (mut out, mut errors) = (String::new(), String::new());
        self.0.stdout.take().unwrap().read_to_string(&mut out).unwrap();
        self.1.take().unwrap().read_to_string(&mut errors).unwrap();
        (self.0.wait().unwrap().code(), out, errors)
    }

    /// Waits for this exit status, and gives the standard output.
    #[track_caller]
    fn finish(self, status: i32) -> String {
        let (code, out, errors) = self.end();
        assert_eq!(code, Some(status), "{out}{errors}");
        out
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// A bot that was stalled can miss the match or never predict, and the match is then played again.
#[test]
fn bots_print_one_checksum_and_leave_nothing_behind() {
    let program = Program::new();
    let (_server, hall) = Running::serve(&program, "");
    let call =
        format!("bot --hall {hall} --players 3 --ticks 300 --input-delay 0 --search-timeout 300");
    until(|| {
        let bots = [(); 3].map(|()| Running::start(&program, &call));
        let mut reports = Vec::new();
        for (code, out, errors) in bots.map(Running::end) {
            assert!(!errors.contains("diverged"), "{errors}");
            if !out.contains("past --ticks") {
                assert_eq!(code, Some(0), "{out}{errors}");
                reports.push(out.parse::<Value>().unwrap());
            }
        }
        for report in &reports {
            assert_eq!(report["ticks"].as_u64(), Some(300));
            assert_eq!(report["checksum"], reports[0]["checksum"]);
        }
        let played = reports.iter().filter(|report| report["inputs"].as_u64() > Some(0));
        let rolled_back = reports.iter().any(|report| report["rollbacks"].as_u64() > Some(0));
        (played.count() == 3 && rolled_back).then_some(())
    });
    assert_eq!(std::fs::read_dir(program.path("")).unwrap().count(), 0);
}

/// The match has no end to be late for. Each bot's replay holds that bot's own checksums, which
/// playing it checks.
#[test]
fn a_bot_that_is_killed_and_started_again_takes_its_seat_back_and_agrees_with_the_rest() {
    let program = Program::new();
    let (_server, hall) = Running::serve(&program, "");
    let bot = |name: &str, seat: &str| {
        let call = format!("bot --hall {hall} {seat} --ticks 1000000 --record {name}.replay");
        Running::start(&program, &call)
    };
    let replay = |name: &str| program.path(&format!("{name}.replay"));
    let [first, second, mut doomed] =
        ["first", "second", "doomed"].map(|it| bot(it, "--players 3"));
    let invitation = doomed.wait_to_hear("give them");
    let room = invitation.split(' ').nth(1).unwrap();
    let stranger = bot("stranger", &format!("--room {room} --watch"));
    assert!(stranger.finish(1).contains("this match is private"));

    // By then it is too late to play the match from its start, so a newcomer gets a snapshot.
    wait_for_ticks(&replay("doomed"), 240);
    drop(doomed);
    // A spectator on the same machine comes first, and must leave the seat to its owner.
    let mut watcher = bot("watcher", &format!("{invitation} --watch"));
    watcher.wait_to_hear("Playing in room");
    let mut returned = bot("returned", "--players 3");
    assert_eq!(returned.wait_to_hear("Returning to room"), room);

    let starts = ["watcher", "returned"].map(|name| wait_for_ticks(&replay(name), 0));
    assert!(starts.iter().all(|&start| start >= 240), "{starts:?}");
    let (tick, names) =
        (starts[0].max(starts[1]) + 120, ["first", "second", "watcher", "returned"]);
    for name in names {
        until(|| Replay::open(replay(name)).ok().filter(|it| it.end().0 >= tick));
    }
    drop([first, second, watcher, returned]);
    let checksums = names
        .map(|name| program.json(&format!("replay {name}.replay --to {tick}"))["checksum"].take());
    assert!(checksums.iter().all(|it| it.is_string() && *it == checksums[0]), "{checksums:?}");
}

#[cfg(unix)]
#[test]
fn sigterm_tells_the_players_and_finishes_the_replay() {
    let program = Program::new();
    let (server, hall) = Running::serve(&program, "--record replays");
    let mut bot =
        Running::start(&program, &format!("bot --hall {hall} --players 1 --ticks 1000000"));
    let name = format!("replays/{}.replay", bot.wait_to_hear("Playing in room"));
    wait_for_ticks(&program.path(&name), 60);
    server.signal("TERM");
    server.finish(0);
    let ending = bot.finish(1);
    let played = program.run(&format!("replay {name} --json"));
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
    server.1 = None;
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
