//! The work that navigation may do in a tick.
//!
//! A unit of work is about one word of the map scanned or one cell flooded. It is counted, never
//! timed, so every machine delivers each answer in the same tick.

use retick::prelude::*;

/// The work that is left in this tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget(u32);

impl Budget {
    pub(super) fn for_paths(bodies: usize) -> Self {
        Self(8192 + bodies as u32 / 2)
    }

    pub(super) fn for_fields(bodies: usize) -> Self {
        Self(8192 + bodies as u32)
    }

    pub(super) fn is_spent(self) -> bool {
        self.0 == 0
    }

    pub(super) fn spend(&mut self, work: u32) {
        self.0 = self.0.saturating_sub(work);
    }
}

/// What has been paid toward an answer that can take many ticks.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Account {
    paid: u32,
    /// Each restart doubles what the budget buys, so that the answer comes however often the walls
    /// change.
    restarts: u8,
}

impl Account {
    /// Starts again because the walls have changed.
    pub(super) fn restart(&mut self) {
        *self = Self { paid: 0, restarts: (self.restarts + u8::from(self.paid > 0)).min(16) };
    }

    /// Pays from `budget`, and returns the answer once its cost is met. `work` is told how much the
    /// account can now afford, and gives the answer with its cost if it has them.
    pub(super) fn pay<T>(
        &mut self,
        budget: &mut Budget,
        work: impl FnOnce(u32) -> Option<(T, u32)>,
    ) -> Option<T> {
        let limit = self.paid.saturating_add(budget.0.saturating_mul(1 << self.restarts.min(16)));
        if let Some((answer, cost)) = work(limit).filter(|&(_, cost)| cost <= limit) {
            budget.spend(cost.saturating_sub(self.paid) >> self.restarts.min(16));
            *self = Self::default();
            return Some(answer);
        }
        (self.paid, budget.0) = (limit, 0);
        None
    }
}
