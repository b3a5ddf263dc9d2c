//! Counts for reports.

use retick::prelude::*;
use retick_battle_model::{BattleEvent, Tally};

/// Counts the tick's events.
pub fn statistics(mut tally: ResMut<Tally>, events: EventReader<BattleEvent>) {
    for event in &events {
        match event {
            BattleEvent::Hit { .. } => tally.hits += 1,
            BattleEvent::Died { .. } => tally.kills += 1,
            BattleEvent::Cast { .. } => tally.casts += 1,
            BattleEvent::BuffGained { .. } => tally.buffs += 1,
            BattleEvent::Shot { .. } => tally.bullets += 1,
            BattleEvent::Revived { .. } => tally.revivals += 1,
            _ => {}
        }
    }
}
