//! Plays a fight to its end with scripted players.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use retick_battle::{Battle, BattleState, Command, ScriptedPlayers};
use retick_rewind::{HistoryStats, Hooks, Input, NextTick, Session, SessionBuilder};

use super::args::FightArgs;
use super::meter::Meter;
use super::report::Report;
use super::stream::{Access, Stream};
use super::{dump, outputs};
use crate::console::Console;
use crate::failure::Failure;
use crate::scene::picture;

/// How long a fight that cannot end runs, unless `--ticks` is given.
pub(crate) const DEFAULT_TICKS: u32 = 600;
/// As that, for a frontier, whose first chunks take a while to be left behind.
const FRONTIER_TICKS: u32 = 3600;
/// How long a fight that can end is given to do so.
pub(crate) const LONGEST_SECONDS: u32 = 600;

pub(crate) struct Fight {
    pub(crate) session: Session<Battle>,
    /// How long it took to keep each tick in the session's history.
    pub(crate) snapshot_times: Vec<Duration>,
    args: FightArgs,
    players: ScriptedPlayers,
    meter: Meter,
    stream: Option<Stream>,
}

/// Gives each tick its inputs, and has a command's own closure step and time it.
struct Driver<'a, F> {
    players: &'a ScriptedPlayers,
    stream: Option<&'a mut Stream>,
    console: &'a Console,
    step: F,
    took: Duration,
}

impl<F> Hooks<Battle> for Driver<'_, F>
where
    F: FnMut(&mut Battle, &[Input<Command>]) -> Result<Duration, Failure>,
{
    type Error = Failure;

    fn before_step(&mut self, next: NextTick<'_, Battle>) -> Result<(), Failure> {
        next.inputs.extend(self.players.inputs(next.game));
        if let Some(stream) = &mut self.stream {
            next.inputs.extend(stream.inputs(next.game, next.horizon)?);
            stream.warn_of_failure(self.console);
        }
        Ok(())
    }

    fn step(&mut self, battle: &mut Battle, inputs: &[Input<Command>]) -> Result<(), Failure> {
        self.took = (self.step)(battle, inputs)?;
        Ok(())
    }
}

impl Fight {
    pub(crate) fn new(
        mut args: FightArgs,
        builder: SessionBuilder,
        access: Access,
        console: &Console,
    ) -> Result<Self, Failure> {
        let all = [&args.png, &args.save, &args.dump, &args.record.record];
        let all: Vec<_> = all.iter().filter_map(|path| path.as_deref()).collect();
        let world = args.world.world.as_deref().map(|world| (world, "holds the world"));
        outputs::check_apart(all.iter().copied(), world)?;
        outputs::check_unread(&all, &args.world.old_tables())?;
        all.iter().copied().try_for_each(outputs::check_writable)?;
        let store = args.world.open(&mut args.setup, access)?;
        let mut battle = args.setup.battle_apart_from(&all, console)?;
        let stream = store.serve(&mut battle)?;
        stream.iter().for_each(|stream| stream.warn_of_opening(console));
        let players = args.players(&battle)?;
        let (session, meter) = (builder.start(battle)?, Meter::default());
        Ok(Self { session, snapshot_times: Vec::new(), args, players, meter, stream })
    }

    /// Calls `step` for each tick, with the players' inputs. It gives back what the tick took.
    pub(crate) fn play(
        &mut self,
        console: &Console,
        step: impl FnMut(&mut Battle, &[Input<Command>]) -> Result<Duration, Failure>,
    ) -> Result<(), Failure> {
        let Self { session, snapshot_times, args, players, meter, stream } = self;
        let scenario = session.game().scenario();
        let to_the_end = args.ticks.is_none() && !scenario.objectives.is_empty();
        let endless = if stream.is_some() { FRONTIER_TICKS } else { DEFAULT_TICKS };
        let most = if to_the_end { LONGEST_SECONDS * scenario.tick_rate } else { endless };
        let ticks = args.ticks.unwrap_or(most);

        // The bar draws nothing unless standard error is a terminal.
        let layout = match to_the_end {
            true => "{spinner} tick {human_pos}, until the fight is won or lost",
            false => "{wide_bar} tick {human_pos} of {human_len}, {eta} left",
        };
        let bar = ProgressBar::new(ticks.into())
            .with_style(ProgressStyle::with_template(layout)?)
            .with_finish(ProgressFinish::AndClear);
        let stream = stream.as_mut();
        let mut driver = Driver { players, stream, console, step, took: Duration::ZERO };
        args.record.start(session, &args.setup)?;
        for _ in 0..ticks {
            session.step_with(&mut driver)?;
            meter.after_tick(session.game(), driver.took);
            snapshot_times.push(session.snapshot_time());
            bar.inc(1);
            let is_over = matches!(session.game().state(), BattleState::Won | BattleState::Lost);
            if (to_the_end && is_over) || session.recording_stopped().is_some() {
                break;
            }
        }
        args.record.finish(session)
    }

    /// Writes the files that were asked for, and sums the fight up.
    pub(crate) fn finish(mut self, ring: HistoryStats) -> Result<Report, Failure> {
        let battle = self.session.game_mut()?;
        let chunks = self.stream.map(|stream| stream.finish(battle)).transpose()?;
        if let Some(path) = &self.args.save {
            retick::write_save(path, &battle.world().save()?)?;
        }
        if let Some(path) = &self.args.dump {
            dump::write(path, battle)?;
        }
        if let Some(path) = &self.args.png {
            outputs::write(path, &picture::png(battle)?)?;
        }
        Ok(Report::new(battle, self.meter, ring, self.args.setup.threads(), chunks))
    }
}
