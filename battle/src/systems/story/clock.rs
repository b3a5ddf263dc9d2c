//! Pausing, and a time scale that follows the players.

use retick::WorldError;
use retick::prelude::*;
use retick_battle_model::crowd::{Goal, Motion};
use retick_battle_model::data::TimeScale;
use retick_battle_model::{Action, Avatar, Progress, Rulebook};

/// Sets the pause and the time scale of the next tick.
///
/// # Errors
/// If the scenario's time scale is out of range, which its check rules out.
pub fn clock(
    mut progress: ResMut<Progress>,
    mut time: ResMut<Time>,
    heroes: Query<(&Motion, &Action), With<Avatar>>,
    book: Const<Rulebook>,
) -> Result<(), WorldError> {
    progress.end_tick(&mut time);
    let (TimeScale::Player { idle, acting }, false) =
        (book.scenario().time_scale, progress.is_paused())
    else {
        return Ok(());
    };
    let acts = |(motion, action): (&Motion, &Action)| {
        action.is_busy() || !matches!(motion.goal, Goal::Stand | Goal::Hold)
    };
    time.set_scale(if heroes.iter().any(acts) { acting } else { idle })
}
