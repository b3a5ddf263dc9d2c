//! The cap on effects that touch a crowd.
//!
//! Threads cannot share one budget and still give one result. So they queue only the areas that
//! have few units around them, and leave the crowded ones for one thread to work off in order.

use retick::prelude::*;

use super::queue::QueuedEffect;
use crate::data::limits;
use crate::events::{BattleEvent, Cap};

/// Looking at this many bodies costs as much as one effect.
const LOOKS_PER_EFFECT: usize = 8;

/// A cap that grows with the fight.
pub(super) fn cap(base: u32, units: usize) -> usize {
    base as usize + units * limits::PER_UNIT as usize
}

/// The effects that one system may still queue for crowded areas in this tick.
#[derive(Debug)]
pub struct Allowance {
    left: usize,
    is_capped: bool,
}

impl Allowance {
    /// An area with more bodies around it than this is crowded.
    pub const CROWDED: usize = 256;

    /// The effects that a fight of this many units allows.
    pub fn size(units: usize) -> usize {
        cap(limits::EFFECTS, units)
    }

    /// The whole allowance of a fight of this many units.
    pub fn new(units: usize) -> Self {
        Self { left: Self::size(units), is_capped: false }
    }

    /// Lets `fill` queue the effects of an area with this many bodies around it, unless the
    /// allowance is spent. An area is never cut short.
    pub fn spend(
        &mut self,
        bodies: usize,
        queue: &mut Vec<QueuedEffect>,
        fill: impl FnOnce(&mut Vec<QueuedEffect>),
    ) {
        self.is_capped |= self.left == 0;
        if !self.is_capped {
            let before = queue.len();
            fill(queue);
            self.left = self.left.saturating_sub(queue.len() - before + bodies / LOOKS_PER_EFFECT);
        }
    }

    /// Sends `Capped` if an area was left out.
    pub fn report(self, events: &mut EventWriter<BattleEvent>) {
        if self.is_capped {
            events.send(BattleEvent::Capped { cap: Cap::Effects });
        }
    }
}
