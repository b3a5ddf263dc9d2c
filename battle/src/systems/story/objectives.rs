//! Winning and losing.

use retick::prelude::*;
use retick_battle_model::data::{Outcome, Scenario};
use retick_battle_model::{BattleCommands, BattleEvent, Conditions, Progress};

/// Marks the objectives that are met, and wins or loses the fight by them.
pub fn objectives(
    mut progress: ResMut<Progress>,
    mut events: EventWriter<BattleEvent>,
    mut commands: Commands,
    conditions: Conditions,
    scenario: Const<Scenario>,
) {
    if progress.outcome().is_some() {
        return;
    }
    let all = || (0..=u16::MAX).zip(&scenario.objectives);
    for (objective, row) in all() {
        if !progress.is_met(objective) && conditions.hold(&row.when, &progress) {
            progress.meet(objective);
            events.send(BattleEvent::ObjectiveMet { objective });
        }
    }
    let met =
        |outcome| all().filter(move |it| it.1.outcome == outcome).map(|it| progress.is_met(it.0));
    if met(Outcome::Lose).any(|met| met) {
        commands.set_outcome(Outcome::Lose);
    } else if met(Outcome::Win).min() == Some(true) {
        commands.set_outcome(Outcome::Win);
    }
}
