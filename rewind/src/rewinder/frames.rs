//! The rewinder's ring, indexed by game time.

use std::collections::VecDeque;

use retick::prelude::*;

use crate::history::{History, HistoryError};

/// Frames, oldest first, and the game time of each.
pub(super) struct Frames {
    history: History,
    times: VecDeque<(Tick, Ticks)>,
}

impl Frames {
    pub(super) fn new(capacity: usize, budget: Option<usize>) -> Self {
        let history = History::new(capacity);
        let history = if let Some(bytes) = budget { history.with_budget(bytes) } else { history };
        Self { history, times: VecDeque::new() }
    }

    pub(super) fn history(&self) -> &History {
        &self.history
    }

    pub(super) fn len(&self) -> usize {
        self.times.len()
    }

    pub(super) fn time(&self, index: usize) -> Ticks {
        self.times[index].1
    }

    /// The tick and game time of the newest frame.
    pub(super) fn newest(&self) -> Option<(Tick, Ticks)> {
        self.times.back().copied()
    }

    /// The newest frame at or before `time`, or else the oldest.
    pub(super) fn at(&self, time: Ticks) -> usize {
        self.times.partition_point(|(_, recorded)| *recorded <= time).saturating_sub(1)
    }

    /// Records the world, in place of any frames from its tick on or of a later game time.
    pub(super) fn record(&mut self, world: &World) -> Result<(), HistoryError> {
        self.history.record(world)?;
        let (history, now) = (&self.history, world.time().now());
        self.times
            .retain(|&(tick, time)| tick < world.tick() && time <= now && history.contains(tick));
        self.times.push_back((world.tick(), now));
        Ok(())
    }

    /// Stops offering the frames after `tick`. The ring drops them at its next record.
    pub(super) fn abandon_after(&mut self, tick: Tick) {
        self.times.truncate(self.times.partition_point(|(recorded, _)| *recorded <= tick));
    }

    pub(super) fn restore(&mut self, world: &mut World, index: usize) -> Result<(), HistoryError> {
        self.history.restore(world, self.times[index].0)
    }

    pub(super) fn clear(&mut self) {
        self.history.clear();
        self.times.clear();
    }
}
