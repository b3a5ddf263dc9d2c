//! Plays a fight to its end with scripted players.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use retick_battle::{Battle, BattleState, Command, ScriptedPlayers};
use retick_rewind::{History, Input};

use super::args::FightArgs;
use super::meter::Meter;
use super::report::Report;
use super::stream::{Keeping, Stream};
use super::{dump, outputs};
use crate::console::Console;
use crate::failure::Failure;
use crate::scene::picture;

/// How long a fight that cannot end runs, unless `--ticks` is given.
const DEFAULT_TICKS: u32 = 600;
/// As that, for a frontier, whose first chunks take a while to be left behind.
const FRONTIER_TICKS: u32 = 3600;
/// How long a fight that can end is given to do so.
const LONGEST_SECONDS: u32 = 600;

pub(crate) struct Fight {
    pub(crate) battle: Battle,
    args: FightArgs,
    players: ScriptedPlayers,
    meter: Meter,
    stream: Option<Stream>,
    keeping: Keeping,
}

impl Fight {
    pub(crate) fn new(
        mut args: FightArgs,
        keeping: Keeping,
        console: &Console,
    ) -> Result<Self, Failure> {
        let all = [&args.png, &args.save, &args.dump, &args.record.record];
        let mut all = all.iter().filter_map(|path| path.as_deref());
        let world = args.world.world.as_deref().map(|world| (world, "holds the world"));
        outputs::check_apart(all.clone(), world)?;
        all.try_for_each(outputs::check_writable)?;
        let store = args.world.open(&mut args.setup, keeping != Keeping::Untouched)?;
        let mut battle = args.setup.battle(console)?;
        let stream = store.serve(&mut battle)?;
        let players = args.players(&battle)?;
        Ok(Self { battle, args, players, meter: Meter::default(), stream, keeping })
    }

    /// Calls `step` for each tick, with the players' inputs. It gives back what the tick took.
    pub(crate) fn play(
        &mut self,
        console: &Console,
        mut step: impl FnMut(&mut Battle, Vec<Input<Command>>) -> Result<Duration, Failure>,
    ) -> Result<(), Failure> {
        let scenario = self.battle.scenario();
        let to_the_end = self.args.ticks.is_none() && !scenario.objectives.is_empty();
        let endless = if self.stream.is_some() { FRONTIER_TICKS } else { DEFAULT_TICKS };
        let most = if to_the_end { LONGEST_SECONDS * scenario.tick_rate } else { endless };
        let ticks = self.args.ticks.unwrap_or(most);

        // The bar draws nothing unless standard error is a terminal.
        let layout = match to_the_end {
            true => "{spinner} tick {human_pos}, until the fight is won or lost",
            false => "{wide_bar} tick {human_pos} of {human_len}, {eta} left",
        };
        let bar = ProgressBar::new(ticks.into())
            .with_style(ProgressStyle::with_template(layout)?)
            .with_finish(ProgressFinish::AndClear);
        let mut tape = self.args.record.start(&self.battle, &self.args.setup)?;
        for _ in 0..ticks {
            let mut inputs = self.players.inputs(&self.battle);
            if let Some(stream) = &mut self.stream {
                let horizon = self.keeping.horizon(self.battle.world().tick());
                inputs.extend(stream.inputs(&mut self.battle, horizon)?);
                stream.warn_of_failure(console);
            }
            let took = tape.step(&mut self.battle, inputs, &mut step)?;
            self.meter.after_tick(&self.battle, took);
            bar.inc(1);
            if to_the_end && matches!(self.battle.state(), BattleState::Won | BattleState::Lost) {
                break;
            }
        }
        tape.finish(&self.battle)
    }

    /// Writes the files that were asked for, and sums the fight up.
    pub(crate) fn finish(mut self, history: &History) -> Result<Report, Failure> {
        let chunks = self.stream.map(|stream| stream.finish(&mut self.battle)).transpose()?;
        if let Some(path) = &self.args.save {
            retick::write_save(path, &self.battle.world().save()?)?;
        }
        if let Some(path) = &self.args.dump {
            dump::write(path, &self.battle)?;
        }
        if let Some(path) = &self.args.png {
            outputs::write(path, &picture::png(&self.battle)?)?;
        }
        Ok(Report::new(&self.battle, self.meter, history, self.args.setup.threads(), chunks))
    }
}
