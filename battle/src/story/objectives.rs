//! Winning and losing.

use retick::prelude::*;

use super::conditions::Facts;
use crate::crowd::Position;
use crate::data::Outcome;
use crate::events::BattleEvent;
use crate::progress::{BattleState, Progress};

pub(crate) fn judge(
    mut progress: ResMut<Progress>,
    mut events: EventWriter<BattleEvent>,
    places: Query<&Position>,
    facts: Facts,
) {
    if matches!(progress.state, BattleState::Won | BattleState::Lost) {
        return;
    }
    let objectives = &facts.book.scenario.objectives;
    for (index, objective) in objectives.iter().enumerate() {
        if !progress.objectives_met[index]
            && facts.hold(&objective.when, &progress, &|unit| Some(places.get(unit)?.0))
        {
            progress.objectives_met[index] = true;
            events.send(BattleEvent::ObjectiveMet { objective: index as u16 });
        }
    }
    let met = |outcome| {
        let all = objectives.iter().zip(&progress.objectives_met);
        all.filter(move |(objective, _)| objective.outcome == outcome).map(|(_, &met)| met)
    };
    let (state, event) = if met(Outcome::Lose).any(|met| met) {
        (BattleState::Lost, BattleEvent::Lost)
    } else if met(Outcome::Win).min() == Some(true) {
        (BattleState::Won, BattleEvent::Won)
    } else {
        return;
    };
    progress.state = state;
    events.send(event);
}
