//! Bringing back the dead.

use retick::prelude::*;
use retick_battle_model::{Fallen, Refusal, Spawner};
use smallvec::SmallVec;

/// Revives those whose delay is over. One that has no room tries again a turn later.
pub fn revival(world: &mut World) {
    let Some(mut spawner) = Spawner::new(world) else { return };
    let clock = spawner.book().clock(spawner.world().time());
    let Some(fallen) = spawner.resource_mut::<Fallen>() else { return };
    let mut waiting: SmallVec<[Entity; 32]> = fallen.take_revivals(clock).collect();
    waiting.retain(|unit| spawner.revive(*unit) == Err(Refusal::Full));
    if let Some(fallen) = world.resource_mut::<Fallen>() {
        waiting.into_iter().for_each(|unit| fallen.revive_at(unit, clock.end + clock.turn));
    }
}
