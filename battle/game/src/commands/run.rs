//! `retick run`

use std::collections::VecDeque;
use std::fmt;
use std::time::Instant;

use retick_battle::{Battle, Command};
use retick_rewind::{History, Input};
use serde::Serialize;

use crate::console::{Console, count};
use crate::failure::Failure;
use crate::fight::{Fight, FightArgs, Keeping, Report, Spread};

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
    let mut fight = Fight::new(args.fight, Keeping::Behind(args.history), console)?;
    let mut history = History::new(args.history as usize + 1);
    history.record(fight.battle.world())?;
    // The inputs of the ticks that the ring holds.
    let mut recent = VecDeque::new();
    let mut records = Vec::new();
    fight.play(console, |battle, inputs| {
        let started = Instant::now();
        battle.step(&inputs)?;
        let stepped = Instant::now();
        history.record(battle.world())?;
        records.push(stepped.elapsed());
        recent.push_back(inputs);
        while recent.len() >= history.len() {
            recent.pop_front();
        }
        Ok(stepped - started)
    })?;
    fight_again(&mut fight.battle, &mut history, &recent)?;
    let report = fight.finish(&history)?;
    console.report(&Ran { report, record_ms: Spread::of(records), rewound_ticks: recent.len() })
}

/// Goes back to the oldest frame, and checks that the same inputs lead to the same end.
fn fight_again(
    battle: &mut Battle,
    history: &mut History,
    inputs: &VecDeque<Vec<Input<Command>>>,
) -> Result<(), Failure> {
    let first = battle.world().checksum();
    let oldest = history.oldest().unwrap_or(battle.world().tick());
    history.restore(battle.world_mut(), oldest)?;
    inputs.iter().try_for_each(|inputs| battle.step(inputs))?;
    match battle.world().checksum() {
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
