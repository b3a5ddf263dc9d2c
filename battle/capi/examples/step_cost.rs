//! The cost of a step of `stress` with every position read, through C and C#, against Rust's.
//! `bench-harness/embedding.sh` builds the sides and runs this.
//!
//! The arguments are the units, the threads, the turns, and then each side's name and program. The
//! sides take turns. Each reads a number of ticks, plays them, and prints the nanoseconds that they
//! took, the bits of the sum of all coordinates, its checksum and the managed bytes that it allocated.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use retick_battle::crowd::Position;
use retick_battle::{Battle, Loader};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// A whole round of the fight's slow work, such as sorting rows, falls into each turn.
const TURN_TICKS: u32 = 16;
const TARGET: f64 = 1.05;

enum Side {
    Rust(Box<Battle>),
    Program(Child, BufReader<ChildStdout>),
}

impl Side {
    fn start(command: &str, units: &str, threads: &str) -> Outcome<Self> {
        let mut words = command.split(' ').chain([units, threads]);
        let mut program = Command::new(words.next().unwrap_or_default());
        let mut child = program.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(child.stdout.take().ok_or("it has no output")?);
        Ok(Self::Program(child, output))
    }

    fn play(&mut self, ticks: u32) -> Outcome<[u64; 4]> {
        // The side before may have helpers that still watch for work.
        std::thread::sleep(Duration::from_millis(2));
        match self {
            Self::Rust(battle) => {
                let (start, mut sum) = (Instant::now(), 0.0);
                for _ in 0..ticks {
                    battle.step(&[])?;
                    for column in battle.world().query::<&Position>().slices() {
                        sum += column.iter().map(|it| f64::from(it.0.x + it.0.y)).sum::<f64>();
                    }
                }
                let took = start.elapsed().as_nanos() as u64;
                Ok([took, sum.to_bits(), battle.world().checksum().to_bits(), 0])
            }
            Self::Program(child, output) => {
                writeln!(child.stdin.as_ref().ok_or("it has no input")?, "{ticks}")?;
                let line = output.lines().next().ok_or("a side has ended")??;
                let numbers = line.split(' ').map(str::parse).collect::<Result<Vec<_>, _>>()?;
                Ok(numbers.try_into().map_err(|_| format!("a side printed `{line}`"))?)
            }
        }
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() -> Outcome<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [units, threads, turns, programs @ ..] = &arguments[..] else {
        return Err("run bench-harness/embedding.sh".into());
    };
    let mut battle = Loader::new().units(units.parse()?).load("stress")?.start()?;
    battle.schedule_mut().set_threads(threads.parse()?)?;
    let mut sides = vec![("Rust", Side::Rust(Box::new(battle)), Vec::new())];
    for [name, command] in programs.as_chunks().0 {
        sides.push((name, Side::start(command, units, threads)?, Vec::new()));
    }

    let (turns, count) = (turns.parse::<usize>()?.max(1), sides.len());
    for turn in 0..=turns {
        for index in (0..count).map(|index| (index + turn) % count) {
            let (_, side, results) = &mut sides[index];
            let result = side.play(TURN_TICKS)?;
            // The first turn only warms up.
            results.extend((turn > 0).then_some(result));
        }
    }

    println!("{units} units on {threads} threads; medians of {turns} turns of {TURN_TICKS} ticks");
    for (name, _, results) in &sides {
        let pairs = || results.iter().zip(&sides[0].2);
        if pairs().any(|(own, rust)| own[1..3] != rust[1..3]) {
            return Err(format!("{name} did not compute what Rust did").into());
        }
        let ratio = median(pairs().map(|(own, rust)| own[0] as f64 / rust[0] as f64).collect());
        let tick =
            median(results.iter().map(|it| it[0] as f64 / 1e6).collect()) / f64::from(TURN_TICKS);
        let allocated: u64 = results.iter().map(|it| it[3]).sum();
        let verdict = if ratio <= TARGET && allocated == 0 { "met" } else { "MISSED" };
        println!(
            "{name:<5} {tick:.3} ms, {ratio:.3} of Rust's, {allocated} managed bytes: {verdict}"
        );
    }
    for (_, side, _) in sides {
        if let Side::Program(mut child, _) = side {
            child.wait()?;
        }
    }
    Ok(())
}
