//! The fight's totals at whichever tick is shown. They are kept tick by tick, so they rewind.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use retick::Tick;
use retick_battle::{Battle, BattleEvent};
use retick_rewind::Notice;

use crate::totals::{Breakdown, Scorer, Totals};

/// Of the ticks in which something was counted, so many can be taken back.
const MOST_TICKS: usize = 10_000;

#[derive(Default)]
pub(super) struct Scoreboard {
    scorer: Scorer,
    ticks: BTreeMap<u64, Totals>,
    /// The sum of all the ticks up to `shown_to`.
    shown: Totals,
    shown_to: u64,
    /// The first and the last tick whose totals are known.
    known: (u64, u64),
}

impl Scoreboard {
    /// Call it before the events of ticks that have just been played, perhaps for a second time.
    pub(super) fn replace(&mut self, ticks: RangeInclusive<u64>) {
        let before = ticks.start().saturating_sub(1);
        self.show(Tick(before));
        self.ticks.split_off(ticks.start());
        if before <= self.known.1 {
            self.known.1 = *ticks.end();
        }
    }

    /// A match plays no tick twice, but withdraws the events that did not happen.
    pub(super) fn follow_match(&mut self, notices: &[Notice<BattleEvent>]) {
        if notices.iter().any(|notice| notice.tick.0 <= 1) {
            self.known.1 = u64::MAX;
        }
    }

    /// A large match has two battles, and an event's units may be in either.
    pub(super) fn note(&mut self, battles: [&Battle; 2], notices: &[Notice<BattleEvent>]) {
        for run in notices.chunk_by(|a, b| (a.tick, a.withdrawn) == (b.tick, b.withdrawn)) {
            let (mut counted, tick) = (Totals::default(), run[0].tick.0);
            run.iter().for_each(|notice| self.scorer.score(&battles, &notice.event, &mut counted));
            let times = if run[0].withdrawn { -1 } else { 1 };
            self.ticks.entry(tick).or_default().add(&counted, times);
            self.shown.add(&counted, if tick <= self.shown_to { times } else { 0 });
        }
    }

    pub(super) fn show(&mut self, Tick(tick): Tick) {
        let from = std::mem::replace(&mut self.shown_to, tick);
        let (between, times) = if from < tick { (from..=tick, 1) } else { (tick..=from, -1) };
        let passed = self.ticks.range(between.clone()).filter(|it| it.0 != between.start());
        passed.for_each(|(_, totals)| self.shown.add(totals, times));
        while self.ticks.len() > MOST_TICKS
            && let Some(oldest) = self.ticks.first_entry().filter(|it| *it.key() <= tick)
        {
            self.known.0 = oldest.remove_entry().0;
        }
    }

    /// Whether no tick up to the one shown has been skipped, as a seek in a replay does.
    pub(super) fn is_whole(&self) -> bool {
        (self.known.0..=self.known.1).contains(&self.shown_to)
    }

    pub(super) fn breakdown(&self, battle: &Battle) -> Breakdown {
        let totals = self.shown.clone().with_survivors(battle);
        Breakdown::new(&totals, 1, battle.scenario(), battle.tables())
    }
}
