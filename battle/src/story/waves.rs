//! Waves.

use retick::prelude::*;

use super::conditions::Facts;
use crate::crowd::Position;
use crate::events::BattleEvent;
use crate::life::Arrivals;
use crate::progress::{Progress, WaveProgress};

/// Sends for each wave whose condition first holds, or whose time has come again.
pub(crate) fn call_waves(
    mut progress: ResMut<Progress>,
    mut arrivals: ResMut<Arrivals>,
    mut events: EventWriter<BattleEvent>,
    places: Query<&Position>,
    facts: Facts,
) {
    let (book, clock) = (&facts.book, facts.book.clock(&facts.time));
    for (index, wave) in book.scenario.waves.iter().enumerate() {
        let WaveProgress { came, next } = progress.waves[index];
        let due = match came {
            0 => facts.hold(&wave.when, &progress, &|unit| Some(places.get(unit)?.0)),
            _ => (wave.times == 0 || came < wave.times) && clock.reaches(next),
        };
        if due {
            let next = clock.end + book.ticks(wave.every).max(Ticks::ONE);
            progress.waves[index] = WaveProgress { came: came.saturating_add(1), next };
            arrivals.waves.push(index as u16);
            events.send(BattleEvent::WaveCame { wave: index as u16 });
        }
    }
}
