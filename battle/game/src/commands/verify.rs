//! `retick verify`

use std::fmt;
use std::time::Instant;

use retick_battle::invariants::{self, Snapshot};
use retick_battle::math::Vec2;
use retick_battle::{Accuracy, NearTrial};
use retick_rewind::{HistoryStats, SessionBuilder, Verifier};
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
    /// Instead, time a client that predicts only a view of so many cells, --rollback ticks ahead
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = parse_view, conflicts_with = "drop_caches")]
    view: Option<Vec2>,
}

fn parse_view(text: &str) -> Result<Vec2, &'static str> {
    let side = |text: &str| text.trim().parse::<u16>().ok().filter(|&it| it > 0).map(f32::from);
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or_default();
    let size = side(width).zip(side(height)).map(|(width, height)| Vec2::new(width, height));
    size.ok_or("a view is a width and a height of 1 to 65,535 cells, such as 64x36")
}

#[derive(Serialize)]
struct Verified {
    #[serde(flatten)]
    report: Report,
    rollback: u32,
    drop_caches: bool,
    /// One restore, `rollback + 1` steps, and their records. With a view it is one whole step, a
    /// partial copy and `rollback` steps of that.
    frame_ms: Spread,
    #[serde(skip_serializing_if = "Option::is_none")]
    prediction: Option<Prediction>,
}

/// How a prediction of the view compares with one of the whole fight. The shares are from 0 to 1.
#[derive(Serialize)]
struct Prediction {
    view: [u16; 2],
    /// The mean number in view.
    units: u64,
    close: f64,
    same_health: f64,
    withdrawn: f64,
}

impl Prediction {
    fn new(view: Vec2, counts: Accuracy) -> Self {
        let missed = |part: u64| (counts.units - part) as f64 / counts.units.max(1) as f64;
        Self {
            view: [view.x as u16, view.y as u16],
            units: counts.units.div_ceil(counts.frames.max(1)),
            close: 1.0 - missed(counts.close),
            same_health: 1.0 - missed(counts.same_health),
            withdrawn: counts.withdrawn_events as f64 / counts.predicted_events.max(1) as f64,
        }
    }
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let Args { fight, rollback, drop_caches, view } = args;
    // The verifier keeps the ring that it rolls back with.
    let mut fight = Fight::new(fight, SessionBuilder::new(), Access::ReadOnly, console)?;
    if let Some(view) = view {
        return run_near(fight, view, rollback, console);
    }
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
    console.report(&Verified { report, rollback, drop_caches, frame_ms, prediction: None })
}

fn run_near(mut fight: Fight, view: Vec2, rollback: u32, console: &Console) -> Result<(), Failure> {
    let mut trial = NearTrial::new(fight.session.game(), view, rollback)?;
    let mut frames = Vec::new();
    invariants::check(fight.session.game())?;
    fight.play(console, |battle, inputs| {
        let before = Snapshot::of(battle);
        let started = Instant::now();
        battle.step(inputs)?;
        let took = started.elapsed();
        invariants::check_step(&before, battle)?;
        frames.extend(trial.follow(battle, inputs)?);
        Ok(took)
    })?;
    if frames.is_empty() {
        let problem = format!("the fight ended before a frame had {rollback} ticks to predict");
        return Err(Failure::Failed(format!("{problem}; raise --ticks, or lower --rollback")));
    }
    let prediction = Some(Prediction::new(view, trial.accuracy()));
    let (report, frame_ms) = (fight.finish(HistoryStats::default())?, Spread::of(frames));
    console.report(&Verified { report, rollback, drop_caches: false, frame_ms, prediction })
}

impl fmt::Display for Verified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (depth, steps) = (self.rollback as usize, self.rollback as usize + 1);
        if let Some(Prediction { view: [width, height], units, close, same_health, withdrawn }) =
            &self.prediction
        {
            let ticks = count(depth, "near tick");
            let frame = format!("{} (a whole tick, a partial copy and {ticks})", self.frame_ms);
            let [close, same_health, withdrawn] =
                [close, same_health, withdrawn].map(|it| it * 100.0);
            let view = format!(
                "{width}x{height} cells with {}: {close:.1}% within 0.05 cells of a whole prediction, \
                 {same_health:.1}% with its health; {withdrawn:.1}% of predicted events withdrawn",
                count(*units as usize, "unit")
            );
            let verdict = "every confirmed tick had the fight's checksum, and kept the invariants";
            let rows = [("near frame", frame), ("view", view), ("verified", verdict.to_owned())];
            return self.report.write(f, &rows);
        }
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
