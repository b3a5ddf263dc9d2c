//! Pausing, and a time scale that follows the players.

use retick::WorldError;
use retick::prelude::*;

use crate::crowd::{Goal, Motion};
use crate::data::TimeScale;
use crate::progress::{BattleState, Progress};
use crate::rulebook::Rulebook;
use crate::unit::{Action, Avatar};

pub(crate) fn unpaused(progress: Res<Progress>) -> bool {
    progress.state != BattleState::Paused
}

/// Sets the state and the time scale of the next tick. They change together, so that no tick both
/// advances game time and skips the rules.
pub(crate) fn keep_time(
    mut progress: ResMut<Progress>,
    mut time: ResMut<Time>,
    heroes: Query<(&Motion, &Action), With<Avatar>>,
    book: Const<Rulebook>,
) -> Result<(), WorldError> {
    match (progress.state, progress.pause_wanted) {
        (BattleState::Paused, true) => return Ok(()),
        (BattleState::Loading | BattleState::Playing, true) => {
            (progress.state, progress.scale_before_pause) = (BattleState::Paused, time.scale());
            return time.set_scale(0.0);
        }
        (BattleState::Paused, false) => {
            progress.state = BattleState::Playing;
            time.set_scale(progress.scale_before_pause)?;
        }
        (BattleState::Loading, false) => progress.state = BattleState::Playing,
        _ => {}
    }
    let TimeScale::Player { idle, acting } = book.scenario.time_scale else { return Ok(()) };
    let acts = |(motion, action): (&Motion, &Action)| {
        action.is_busy() || !matches!(motion.goal, Goal::Stand | Goal::Hold)
    };
    time.set_scale(if heroes.iter().any(acts) { acting } else { idle })
}
