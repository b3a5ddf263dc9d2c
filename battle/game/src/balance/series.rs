//! Playing a series of fights on many threads.

use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use indicatif::ProgressBar;
use retick_battle::{Battle, ScriptedPlayers, Setup};
use retick_rewind::{Recording, Session};

use super::variation::Variation;
use crate::failure::Failure;
use crate::fight::outputs::unwritable;
use crate::fight::{DEFAULT_TICKS, LONGEST_SECONDS};
use crate::outcome::{Referee, Sides, Verdict};
use crate::totals::{Scorer, Totals};

/// How the fights are played, whatever their tables.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub(crate) fights: u32,
    pub(crate) jitter: f32,
    pub(crate) swaps: bool,
    pub(crate) most_ticks: Option<u32>,
    pub(crate) threads: usize,
}

/// The fights of one scenario with one set of tables.
pub(crate) struct Series {
    pub(super) setup: Setup,
    pub(super) sides: Sides,
    pub(super) variation: Variation,
    pub(super) plan: Plan,
}

/// What one fight came to.
pub(super) struct Played {
    /// Counted from 0.
    pub(super) fight: u32,
    pub(super) verdict: Verdict,
    pub(super) ticks: u64,
    pub(super) checksum: String,
}

impl Series {
    pub(super) fn new(setup: Setup, plan: Plan) -> Self {
        let sides = Sides::new(&setup.scenario, &setup.tables);
        let variation = Variation::new(&setup, &sides, plan.jitter, plan.swaps);
        Self { setup, sides, variation, plan }
    }

    /// Whether nothing could end a fight but the clock.
    pub(super) fn is_endless(&self) -> bool {
        let scenario = &self.setup.scenario;
        scenario.objectives.is_empty() && (scenario.armies.is_some() || self.sides.away.is_empty())
    }

    pub(super) fn most_ticks(&self) -> u32 {
        let longest = LONGEST_SECONDS * self.setup.scenario.tick_rate;
        self.plan.most_ticks.unwrap_or(if self.is_endless() { DEFAULT_TICKS } else { longest })
    }

    /// A fight has one thread, since many fights share the cores better than one does.
    fn start(&self, fight: u32) -> Result<(Battle, ScriptedPlayers, Referee<'_>), Failure> {
        let Setup { tables, map, .. } = &self.setup;
        let scenario = self.variation.scenario(&self.setup, fight);
        let mut battle = Setup::new(scenario, tables.clone(), map.clone()).start()?;
        battle.schedule_mut().set_threads(1)?;
        let referee = Referee::new(&battle, &self.sides, self.most_ticks().into());
        let players = ScriptedPlayers::new(&battle);
        Ok((battle, players, referee))
    }

    fn play_one(&self, fight: u32, totals: &mut Totals) -> Result<Played, Failure> {
        let ((mut battle, players, mut referee), mut scorer) =
            (self.start(fight)?, Scorer::default());
        let verdict = loop {
            battle.step(&players.inputs(&battle))?;
            scorer.score_step(&battle, totals);
            if let Some(verdict) = referee.verdict(&battle) {
                break verdict;
            }
        };
        *totals = std::mem::take(totals).with_survivors(&battle);
        let (ticks, checksum) = (battle.world().tick().0, battle.world().checksum().to_string());
        Ok(Played { fight, verdict, ticks, checksum })
    }

    /// Every fight in its order, and their totals. Neither depends on the number of threads.
    pub(super) fn play(&self, bar: &ProgressBar) -> Result<(Vec<Played>, Totals), Failure> {
        let (next, fights) = (AtomicU32::new(0), self.plan.fights);
        let work = || {
            let (mut played, mut totals) = (Vec::new(), Totals::default());
            while let Some(fight) = Some(next.fetch_add(1, Relaxed)).filter(|&it| it < fights) {
                let outcome = self.play_one(fight, &mut totals);
                played.push(outcome.inspect_err(|_| next.store(fights, Relaxed))?);
                bar.inc(1);
            }
            Ok::<_, Failure>((played, totals))
        };
        std::thread::scope(|scope| {
            let threads = self.plan.threads.min(fights as usize);
            let helpers =
                (1..threads).map(|_| std::thread::Builder::new().spawn_scoped(scope, work));
            // A thread that cannot be started leaves its share to the others.
            let helpers: Vec<_> = helpers.flatten().collect();
            let (mut played, mut totals) = work()?;
            for helper in helpers {
                let (more, theirs) =
                    helper.join().unwrap_or_else(|it| std::panic::resume_unwind(it))?;
                played.extend(more);
                totals.add(&theirs, 1);
            }
            played.sort_by_key(|played| played.fight);
            Ok((played, totals))
        })
    }

    /// Plays one fight again, into a replay that carries its own scenario and tables.
    pub(crate) fn record(&self, fight: u32, path: &Path, metadata: String) -> Result<(), Failure> {
        let (battle, players, mut referee) = self.start(fight)?;
        let (mut session, recording) =
            (Session::new(battle), Recording::inputs().metadata(metadata));
        session.start_recording(path, recording).map_err(|error| unwritable(path, error))?;
        loop {
            players.inputs(session.game()).into_iter().try_for_each(|it| session.push_input(it))?;
            session.step()?;
            if referee.verdict(session.game()).is_some() || session.recording_stopped().is_some() {
                return session.finish_recording().map_err(|error| Failure::file(path, error));
            }
        }
    }
}
