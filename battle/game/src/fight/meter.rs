//! Measures a fight from outside, tick by tick.

use std::fmt;
use std::time::Duration;

use retick_battle::Battle;
use serde::Serialize;

use crate::totals::{Scorer, Totals};

/// Squads take this many seconds to meet, so the share engaged is counted only after it.
pub(super) const OPENING_SECONDS: f32 = 3.0;

/// The median, the 99th percentile and the worst of some times, in milliseconds.
#[derive(Serialize)]
pub(crate) struct Spread {
    p50: f64,
    p99: f64,
    max: f64,
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

impl Spread {
    pub(crate) fn of(mut times: Vec<Duration>) -> Self {
        times.sort_unstable();
        let at = |percent: usize| {
            let rank = (times.len() * percent).div_ceil(100).saturating_sub(1);
            milliseconds(times.get(rank).copied().unwrap_or_default())
        };
        Self { p50: at(50), p99: at(99), max: at(100) }
    }
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3} ms median, {:.3} ms p99, {:.3} ms worst", self.p50, self.p99, self.max)
    }
}

#[derive(Default)]
pub(super) struct Meter {
    pub(super) ticks: Vec<Duration>,
    /// The time of each system over the whole fight, in the schedule's order.
    pub(super) systems: Vec<Duration>,
    pub(super) most_alive: u32,
    pub(super) fewest_alive: Option<u32>,
    /// The least share of the living who were engaged, once the opening was over.
    pub(super) least_engaged: Option<f64>,
    pub(super) totals: Totals,
    scorer: Scorer,
}

pub(crate) fn game_seconds(battle: &Battle) -> f32 {
    let time = battle.world().time();
    time.now().seconds(time.rate())
}

pub(super) fn share(part: u32, whole: u32) -> f64 {
    f64::from(part) / f64::from(whole.max(1))
}

impl Meter {
    pub(super) fn after_tick(&mut self, battle: &Battle, took: Duration) {
        self.ticks.push(took);
        self.scorer.score_step(battle, &mut self.totals);
        self.systems.resize(battle.schedule().systems().count(), Duration::ZERO);
        for (total, system) in self.systems.iter_mut().zip(battle.schedule().systems()) {
            *total += system.time();
        }
        let census = battle.census();
        self.most_alive = self.most_alive.max(census.alive);
        self.fewest_alive = Some(self.fewest_alive.unwrap_or(u32::MAX).min(census.alive));
        let engaged = share(census.engaged, census.alive);
        if game_seconds(battle) >= OPENING_SECONDS
            && self.least_engaged.is_none_or(|least| engaged < least)
        {
            self.least_engaged = Some(engaged);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let spread = Spread::of((1..=200).rev().map(Duration::from_millis).collect());
        assert_eq!([spread.p50, spread.p99, spread.max], [100.0, 198.0, 200.0]);
        assert_eq!(Spread::of(Vec::new()).p99, 0.0);
    }
}
