//! `retick verify`

use std::fmt;

use retick_battle::invariants::{self, Snapshot};
use retick_rewind::{SessionBuilder, Verifier};
use serde::Serialize;

use crate::console::{Console, count};
use crate::failure::Failure;
use crate::fight::{Access, Fight, FightArgs, Report, Spread};

/// Fight as `run` does, but roll back before every tick, and check that it repeats and makes sense
#[derive(clap::Args)]
#[command(after_help = "Example:\n  retick verify dungeon --rollback 8 --drop-caches")]
pub(crate) struct Args {
    #[command(flatten)]
    fight: FightArgs,
    /// Ticks to roll back and simulate again, at every tick
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(..=1000))]
    rollback: u32,
    /// Also drop the caches at random, which must change nothing
    #[arg(long)]
    drop_caches: bool,
}

#[derive(Serialize)]
struct Verified {
    #[serde(flatten)]
    report: Report,
    rollback: u32,
    drop_caches: bool,
    /// One restore, `rollback + 1` steps, and their records.
    frame_ms: Spread,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let Args { fight, rollback, drop_caches } = args;
    // The verifier keeps the ring that it rolls back with.
    let mut fight = Fight::new(fight, SessionBuilder::new(), Access::ReadOnly, console)?;
    let mut verifier = Verifier::new(rollback);
    if drop_caches {
        verifier = verifier.with_cache_drops(fight.session.game().scenario().seed);
    }
    let mut frames = Vec::new();
    invariants::check(fight.session.game())?;
    fight.play(console, |battle, inputs| {
        let before = Snapshot::of(battle);
        let time = verifier.step(battle, inputs)?;
        invariants::check_step(&before, battle)?;
        frames.push(time);
        Ok(time.step())
    })?;
    // The first frames have fewer ticks behind them, and would flatter the figures.
    if frames.iter().any(|time| time.is_full()) {
        frames.retain(|time| time.is_full());
    }
    let frame_ms = Spread::of(frames.iter().map(|time| time.frame()).collect());
    let report = fight.finish(verifier.history().stats())?;
    console.report(&Verified { report, rollback, drop_caches, frame_ms })
}

impl fmt::Display for Verified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (depth, steps) = (self.rollback as usize, self.rollback as usize + 1);
        let caches = if self.drop_caches { ", with caches dropped at random" } else { "" };
        let frame =
            format!("{} (a restore, {} and their records)", self.frame_ms, count(steps, "step"));
        let depth = count(depth, "tick");
        let verdict = format!(
            "every tick repeated after a rollback of {depth}{caches}, and kept the invariants"
        );
        self.report.write(f, &[("frame", frame), ("verified", verdict)])
    }
}
