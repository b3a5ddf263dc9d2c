//! `retick run`

use std::collections::VecDeque;
use std::fmt;
use std::time::Instant;

use retick::Tick;
use retick_battle::{Battle, Command};
use retick_rewind::{History, Input, Session, SessionBuilder};
use serde::Serialize;

use crate::console::{Console, count};
use crate::failure::Failure;
use crate::fight::{Access, Fight, FightArgs, Report, Spread};

/// Fight with no window, recording every tick; then rewind, and fight again to the same checksum
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  retick run stress --units 20000 --ticks 300\n  retick run dungeon"
)]
pub(crate) struct Args {
    #[command(flatten)]
    fight: FightArgs,
    /// Ticks that the ring keeps, and that are rewound at the end
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    history: u32,
}

#[derive(Serialize)]
struct Ran {
    #[serde(flatten)]
    report: Report,
    record_ms: Spread,
    rewound_ticks: usize,
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let builder = SessionBuilder::new().history(History::new(args.history as usize + 1));
    let mut fight = Fight::new(args.fight, builder, Access::ReadWrite, console)?;
    // The inputs of the ticks that the ring may hold.
    let mut recent = VecDeque::new();
    fight.play(console, |battle, inputs| {
        if recent.len() == args.history as usize {
            recent.pop_front();
        }
        recent.push_back(inputs.to_vec());
        let started = Instant::now();
        battle.step(inputs)?;
        Ok(started.elapsed())
    })?;
    let ring = fight.session.history().map(History::stats).unwrap_or_default();
    // Past its budget, the ring holds fewer.
    let rewound_ticks = ring.frames.saturating_sub(1);
    fight_again(&mut fight.session, recent.split_off(recent.len() - rewound_ticks))?;
    let record_ms = Spread::of(std::mem::take(&mut fight.snapshot_times));
    console.report(&Ran { report: fight.finish(ring)?, record_ms, rewound_ticks })
}

/// Goes back to before the last ticks, and checks that their inputs lead to the same end.
fn fight_again(
    session: &mut Session<Battle>,
    ticks: VecDeque<Vec<Input<Command>>>,
) -> Result<(), Failure> {
    let first = session.world().checksum();
    let oldest = Tick(session.tick().0 - ticks.len() as u64);
    session.seek(oldest)?;
    for inputs in ticks {
        inputs.into_iter().try_for_each(|input| session.push_input(input))?;
        session.step()?;
    }
    match session.world().checksum() {
        second if second == first => Ok(()),
        second => Err(Failure::Failed(format!(
            "the fight ended with checksum {first}, but with {second} after a rewind to tick {}; \
             `retick verify` with the same arguments names the system at fault",
            oldest.0
        ))),
    }
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rewind =
            format!("{} back, and on again to the same end", count(self.rewound_ticks, "tick"));
        self.report.write(f, &[("record", self.record_ms.to_string()), ("rewind", rewind)])
    }
}
