//! Playing the fight again under files that have just been saved, up to the tick on the screen.

use std::time::{Duration, Instant};

use retick::Tick;
use retick_battle::{Battle, BattleState};

use super::feedback::Feedback;
use super::source::{Journal, Source};
use crate::failure::Failure;
use crate::totals::Breakdown;

/// How long a frame works on it, so that the window stays alive through a long fight.
const SLICE: Duration = Duration::from_millis(40);

/// The new fight on its way to the old one's tick. The old one stays on the screen meanwhile.
pub(super) struct Rerun {
    journal: Journal,
    tick: Tick,
    was_paused: bool,
    before: Standing,
}

pub(super) struct Standing {
    pub(super) state: BattleState,
    pub(super) totals: Breakdown,
}

/// One tick of a fight, under the old files and under the new.
pub(super) struct WhatIf {
    pub(super) tick: Tick,
    pub(super) before: Standing,
    pub(super) after: Standing,
}

impl Standing {
    fn of(source: &Source, feedback: &Feedback) -> Self {
        Self { state: source.state(), totals: feedback.scoreboard.breakdown(source.battle()) }
    }
}

impl Rerun {
    /// `None` if the old fight was not played here, or its inputs would mean nothing in the new one.
    pub(super) fn new(old: &Source, feedback: &Feedback, new: &Battle) -> Option<Self> {
        let frame = |battle: &Battle| {
            let teams =
                Vec::from_iter(battle.scenario().teams.iter().map(|team| team.name.clone()));
            (battle.map().digest(), battle.scenario().tick_rate, teams)
        };
        let journal = old.journal().filter(|_| frame(old.battle()) == frame(new))?;
        let (tick, was_paused) = (old.session.tick(), old.session.is_paused());
        Some(Self { journal, tick, was_paused, before: Standing::of(old, feedback) })
    }

    /// Plays on for a frame's time, and tells whether it has arrived.
    pub(super) fn advance(
        &self,
        source: &mut Source,
        feedback: &mut Feedback,
    ) -> Result<bool, Failure> {
        let started = Instant::now();
        while source.session.tick() < self.tick {
            if started.elapsed() > SLICE {
                return Ok(false);
            }
            source.repeat(&self.journal, true, feedback)?;
        }
        source.repeat(&self.journal, false, feedback)?;
        source.session.set_paused(self.was_paused)?;
        feedback.toasts = Default::default();
        Ok(true)
    }

    pub(super) fn share_done(&self, source: &Source) -> f32 {
        source.session.tick().0 as f32 / self.tick.0.max(1) as f32
    }

    pub(super) fn finish(self, source: &Source, feedback: &Feedback) -> WhatIf {
        WhatIf { tick: self.tick, before: self.before, after: Standing::of(source, feedback) }
    }
}
