//! A hero's recent past, which a recall goes back to.

use retick::prelude::*;
use retick_rewind::Trail;

use crate::data::limits;
use crate::math::Vec2;

/// One sample every tenth of a second.
const SAMPLES: usize = limits::RECALL_SECONDS as usize * 10 + 1;

#[derive(State, Clone, Copy, Debug, Default)]
#[retick(name = "battle::Moment")]
#[repr(C)]
pub(crate) struct Moment {
    pub(crate) at: Vec2,
    pub(crate) health: i32,
}

/// A hero's recent places and health. A system may not read a history, so the past that a rule needs is itself state. It is large, so
/// only heroes that could recall have it.
#[derive(Component, Clone, Debug)]
#[retick(name = "battle::Past")]
pub struct Past(pub(crate) Trail<Moment, SAMPLES>);

impl Past {
    pub(crate) fn new(tick_rate: u32) -> Self {
        Self(Trail::new(Ticks::from_seconds(limits::RECALL_SECONDS, tick_rate)))
    }

    /// Notes where the hero is at a game time, and its health.
    pub fn record(&mut self, now: Ticks, at: Vec2, health: i32) {
        self.0.record(now, Moment { at, health });
    }
}
