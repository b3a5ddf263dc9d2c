//! Waves.

use retick::prelude::*;
use retick_battle_model::{Arrivals, BattleEvent, Conditions, Progress, Rulebook, WaveProgress};

/// Sends for each wave whose condition first holds, or whose time has come again.
pub fn waves(
    mut progress: ResMut<Progress>,
    mut arrivals: ResMut<Arrivals>,
    mut events: EventWriter<BattleEvent>,
    conditions: Conditions,
    book: Const<Rulebook>,
    time: Res<Time>,
) {
    let clock = book.clock(&time);
    for (wave, row) in (0..=u16::MAX).zip(&book.scenario().waves) {
        let due = match progress.wave(wave) {
            WaveProgress { came: 0, .. } => conditions.hold(&row.when, &progress),
            WaveProgress { came, next, .. } => {
                (row.times == 0 || came < row.times) && clock.reaches(next)
            }
        };
        if due {
            progress.count_wave(wave, clock.end + book.ticks(row.every).max(Ticks::ONE));
            arrivals.call_wave(wave);
            events.send(BattleEvent::WaveCame { wave });
        }
    }
}
