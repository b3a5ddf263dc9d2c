//! Sampling the past that a recall goes back to.

use retick::prelude::*;
use retick_battle_model::crowd::Position;
use retick_battle_model::{Health, Past, Remainders};

/// Notes the place and the health of each living hero that can recall.
pub fn trails(
    mut heroes: Query<(&mut Past, &Position, &Health, Option<&Remainders>)>,
    time: Res<Time>,
) {
    for (past, at, health, hidden) in heroes.iter_mut().filter(|it| it.2.current > 0) {
        past.record(time.now(), at.0, *health, hidden);
    }
}
