//! A hero's recent past, which a recall goes back to.

use retick::prelude::*;
use retick_rewind::Trail;

use super::vitals::{Health, Remainders};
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
    /// The full health at that time. It is 0 in a save from Retick 0.1, which did not keep it.
    #[retick(default)]
    pub(crate) full: i32,
    /// The share of health that rounding hid.
    #[retick(default)]
    pub(crate) remainder: f64,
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
    pub fn record(&mut self, now: Ticks, at: Vec2, health: Health, hidden: Option<&Remainders>) {
        let remainder = hidden.map_or(0.0, |it| it.health);
        self.0.record(now, Moment { at, health: health.current, full: health.max, remainder });
    }
}
