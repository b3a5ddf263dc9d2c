//! Units that come in mid-fight: reinforcements, waves and summons.

use retick::prelude::*;
use retick_battle_model::{Aftermath, Arrivals, Spawner};

/// Creates the reinforcements, waves and summons that are waiting, as far as there is room.
pub fn spawns(world: &mut World) {
    Spawner::new(world).and_then(admit_all);
}

fn admit_all(mut spawner: Spawner) -> Option<()> {
    let book = spawner.book();
    for next in 0..spawner.world().resource::<Arrivals>()?.reinforcements().len() {
        spawner.reinforce(spawner.world().resource::<Arrivals>()?.reinforcements()[next]);
    }
    for next in 0..spawner.world().resource::<Arrivals>()?.waves().len() {
        let wave = spawner.world().resource::<Arrivals>()?.waves()[next];
        for spawn in
            book.scenario().waves.get(usize::from(wave)).into_iter().flat_map(|it| &it.spawns)
        {
            _ = spawner.add(spawn);
        }
    }
    for next in 0..spawner.world().resource::<Aftermath>()?.summons().len() {
        spawner.summon(spawner.world().resource::<Aftermath>()?.summons()[next]);
    }
    spawner.resource_mut::<Aftermath>()?.clear_summons();
    spawner.resource_mut::<Arrivals>()?.clear();
    spawner.report();
    Some(())
}
