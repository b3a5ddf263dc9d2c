//! A hero's recent past, which a recall goes back to.

use retick::prelude::*;
use retick_rewind::Trail;

use super::Health;
use crate::crowd::Position;
use crate::data::limits;
use crate::math::Vec2;

/// One sample every tenth of a second.
const SAMPLES: usize = limits::RECALL_SECONDS as usize * 10 + 1;

#[derive(State, Clone, Copy, Default)]
#[retick(name = "battle::Moment")]
#[repr(C)]
pub(crate) struct Moment {
    pub(crate) at: Vec2,
    pub(crate) health: i32,
}

/// A system may not read a history, so the past that a rule needs is itself state. It is large, so
/// only heroes that could recall have it.
#[derive(Component, Clone)]
#[retick(name = "battle::Past")]
pub(crate) struct Past(pub(crate) Trail<Moment, SAMPLES>);

impl Past {
    pub(crate) fn new(tick_rate: u32) -> Self {
        Self(Trail::new(Ticks::from_seconds(limits::RECALL_SECONDS, tick_rate)))
    }
}

pub(crate) fn keep_trails(mut heroes: Query<(&mut Past, &Position, &Health)>, time: Res<Time>) {
    for (past, at, health) in heroes.iter_mut().filter(|it| it.2.current > 0) {
        past.0.record(time.now(), Moment { at: at.0, health: health.current });
    }
}
