//! What `retick balance` costs beside the ticks of its fights.
//!
//! Each round times the whole program on 1,000 fights of 20 against 20, on one thread, and then
//! `Battle::step` alone on as many fights of that scenario. The two are compared tick for tick.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use retick_battle::{BattleState, Loader};

const FIGHTS: u64 = 1000;
const ROUNDS: usize = 3;
const TARGET: f64 = 1.15;

const SCENARIO: &str = r#"
map = { width = 48, height = 32 }
team = [{ name = "blue" }, { name = "red" }]
spawn = [
    { character = "soldier", team = "blue", count = 20, at = [16, 16], march = [32, 16] },
    { character = "soldier", team = "red", count = 20, at = [32, 16], march = [16, 16], facing = 180 },
]
objective = [{ when = { team_dead = "red" } }, { when = { team_dead = "blue" }, outcome = "lose" }]
"#;

/// The time of the whole program, and the ticks that it played.
fn program(scenario: &Path, threads: usize) -> Result<(Duration, u64), Box<dyn Error>> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_retick"));
    command.arg("balance").arg(scenario).arg("--json");
    command.args(["--seeds", &FIGHTS.to_string(), "--threads", &threads.to_string()]);
    let started = Instant::now();
    let output = command.output()?;
    let took = started.elapsed();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    Ok((took, report["ticks"].as_u64().ok_or_else(|| format!("no ticks in {report}"))?))
}

/// The time that is spent in steps and nothing else, and their number.
fn steps(scenario: &Path) -> Result<(Duration, u64), Box<dyn Error>> {
    let (mut setup, mut took, mut ticks) = (Loader::new().load(scenario)?, Duration::ZERO, 0);
    for seed in 0..FIGHTS {
        setup.scenario.seed = seed;
        let mut battle = setup.clone().start()?;
        battle.schedule_mut().set_threads(1)?;
        let started = Instant::now();
        while !matches!(battle.state(), BattleState::Won | BattleState::Lost)
            && battle.world().tick().0 < 3600
        {
            battle.step(&[])?;
        }
        (took, ticks) = (took + started.elapsed(), ticks + battle.world().tick().0);
    }
    Ok((took, ticks))
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let scenario = &folder.path().join("duel.toml");
    std::fs::write(scenario, SCENARIO)?;
    let a_tick = |(took, ticks): (Duration, u64)| took.as_secs_f64() * 1e6 / ticks as f64;
    let mut ratios = Vec::new();
    for _ in 0..ROUNDS {
        let (whole, bare) = (program(scenario, 1)?, steps(scenario)?);
        let (took, whole, bare) = (whole.0, a_tick(whole), a_tick(bare));
        println!("balance: {took:.2?}, {whole:.2} µs a tick; steps alone: {bare:.2} µs a tick");
        ratios.push(whole / bare);
    }
    let cores = std::thread::available_parallelism()?.get();
    println!("balance on {cores} threads: {:.2?}", program(scenario, cores)?.0);
    ratios.sort_by(f64::total_cmp);
    let ratio = ratios[ROUNDS / 2];
    let verdict = if ratio <= TARGET { "met" } else { "MISSED" };
    println!("{FIGHTS} fights cost {ratio:.2} times their ticks; target {TARGET}: {verdict}");
    Ok(())
}
