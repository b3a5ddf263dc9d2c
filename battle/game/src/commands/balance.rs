//! `retick balance`

use std::path::PathBuf;

use clap::value_parser;

use crate::balance::{self, Plan, Question, Vary};
use crate::console::Console;
use crate::failure::Failure;
use crate::fight::{SetupArgs, metadata, outputs};

const MOST_FIGHTS: i64 = 100_000;
const MOST_JITTER: f32 = 64.0;

/// Fight a scenario many times, and report who wins how often, and why
///
/// Each fight has its own seed and starting places, and every second one has its sides swapped. The
/// same call gives the same numbers on any number of threads.
#[derive(clap::Args)]
#[command(after_help = "Example:
  retick balance duel.toml --seeds 1000 --html duel.html
  retick balance duel.toml --vary characters.orc.health=100..200
  retick balance duel.toml --vary spawn.orc.count=20..40 --even
  retick balance duel.toml --compare new-tables
  retick balance duel.toml --fight 17 --record upset.replay")]
#[command(mut_arg("scenario", |scenario| scenario.default_value(None).required(true)))]
#[command(mut_arg("seed", |seed| seed.help("The seed of the first fight [default: the scenario's]")))]
pub(crate) struct Args {
    #[command(flatten)]
    setup: SetupArgs,
    /// The number of fights, each with the next seed
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u32).range(1..=MOST_FIGHTS))]
    seeds: u32,
    /// Set a cell, or sweep it over LOW..HIGH, LOW..HIGH:STEP or A,B,C. A cell is TABLE.ID.COLUMN or spawn.NAME.count
    #[arg(long, value_name = "CELL=VALUES")]
    vary: Vec<Vary>,
    /// Search the range of --vary for the value that gives an even fight
    #[arg(long, requires = "vary")]
    even: bool,
    /// Also play the same fights with these tables, and report what changes
    #[arg(long, value_name = "DIR")]
    compare: Option<PathBuf>,
    /// The most that each squad's starting place is moved, along each axis
    #[arg(long, value_name = "CELLS", default_value_t = 1.0, value_parser = jitter)]
    jitter: f32,
    /// Keep each side where the scenario puts it
    #[arg(long)]
    no_swap: bool,
    /// The ticks after which a fight is a draw [default: ten minutes of them; 600 if nothing ends it]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    ticks: Option<u32>,
    /// Write the figures for a spreadsheet
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write one page with charts
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Keep one of the fights as a replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// The fight to keep, counted from 1 [default: 1]
    #[arg(long, value_name = "N", requires = "record", value_parser = value_parser!(u32).range(1..))]
    fight: Option<u32>,
}

fn jitter(text: &str) -> Result<f32, String> {
    let cells = text.parse().ok().filter(|cells| (0.0..=MOST_JITTER).contains(cells));
    cells.ok_or_else(|| format!("it must be from 0 to {MOST_JITTER}"))
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let Args { ref setup, seeds, ref vary, even, jitter, .. } = args;
    let kept = args.fight.unwrap_or(1);
    if kept > seeds {
        return Err(Failure::WrongCall(format!(
            "there is no fight {kept} among {seeds}; raise --seeds"
        )));
    }
    let written = [&args.csv, &args.html, &args.record].into_iter().filter_map(Option::as_deref);
    let written = &Vec::from_iter(written);
    outputs::check_apart(written.iter().copied(), None)?;
    written.iter().copied().try_for_each(outputs::check_writable)?;

    let (swaps, most_ticks, threads) = (!args.no_swap, args.ticks, setup.threads());
    let plan = Plan { fights: seeds, jitter, swaps, most_ticks, threads };
    let compare = args.compare.as_deref();
    let study = Question { setup, plan, vary, even, compare, outputs: written }.answer(console)?;
    if let Some(path) = &args.csv {
        outputs::write(path, &balance::csv(&study)?)?;
    }
    if let Some(path) = &args.html {
        outputs::write(path, balance::page(&study).as_bytes())?;
    }
    if let Some(path) = &args.record {
        study.series.record(kept - 1, path, metadata::write(setup, path))?;
    }
    console.report(&study)
}
