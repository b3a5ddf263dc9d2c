//! Winning and losing.

use retick::prelude::*;

use crate::data::Outcome;
use crate::events::BattleEvent;
use crate::progress::{BattleState, Progress};

/// Wins or loses the fight, sends `Won` or `Lost`, and ends any pause. It tells whether it did: a
/// fight's first outcome stays.
pub fn set_outcome(world: &mut World, outcome: Outcome) -> bool {
    let Some(progress) = world.resource_mut::<Progress>().filter(|it| it.outcome().is_none())
    else {
        return false;
    };
    let (state, event) = match outcome {
        Outcome::Win => (BattleState::Won, BattleEvent::Won),
        Outcome::Lose => (BattleState::Lost, BattleEvent::Lost),
    };
    let scale = progress.is_paused().then_some(progress.scale_before_pause);
    (progress.state, progress.pause_wanted) = (state, false);
    if let Some((time, scale)) = world.resource_mut::<Time>().zip(scale) {
        time.set_scale(scale).expect("it was the scale before");
    }
    world.send(event);
    true
}
