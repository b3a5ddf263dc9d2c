//! bevy_ggrs's snapshots, with each component rolled back by copy and none hashed.

use bevy::prelude::*;
use bevy_ggrs::{LoadWorld, Rollback, RollbackApp, RollbackFrameCount, SaveWorld, SnapshotPlugin};

use super::parts::{Data, Tag, for_each, row};
use super::{FRAMES, Ring, Scene};

pub(super) struct Ggrs {
    app: App,
    scene: Scene,
}

fn spawn(world: &mut World, archetype: usize, tick: u32) {
    let mut entity = world.spawn((row(tick), Rollback));
    for_each!(BIT in [0, 1, 2, 3, 4, 5] => if archetype >> BIT & 1 == 1 {
        entity.insert(Tag::<BIT>);
    });
}

impl Ggrs {
    pub(super) fn new(scene: Scene) -> Self {
        crate::race::start_bevy_threads();
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, SnapshotPlugin));
        for_each!(N in [0, 1, 2, 3, 4, 5, 6, 7] => app.rollback_component_with_copy::<Data<N>>());
        if scene.archetypes > 1 {
            for_each!(BIT in [0, 1, 2, 3, 4, 5] => app.rollback_component_with_copy::<Tag<BIT>>());
        }
        app.update();
        (0..scene.entities).for_each(|number| spawn(app.world_mut(), number % scene.archetypes, 0));
        Self { app, scene }
    }
}

impl Ring for Ggrs {
    fn advance(&mut self, tick: u32) {
        let world = self.app.world_mut();
        let all: Vec<_> = world.query_filtered::<Entity, With<Data<0>>>().iter(world).collect();
        for number in self.scene.replaced(tick) {
            world.despawn(all[number]);
            spawn(world, number % self.scene.archetypes, tick);
        }
        for_each!(N in [0, 1, 2, 3, 4, 5, 6, 7] => {
            world.query::<&mut Data<N>>().iter_mut(world).for_each(|mut data| data.0 = [tick; 5]);
        });
        world.flush();
        world.insert_resource(RollbackFrameCount(tick as i32));
        // As a session would, so that it keeps as many frames as the other sides.
        world.insert_resource(bevy_ggrs::ConfirmedFrameCount(tick as i32 - FRAMES as i32));
    }

    fn save(&mut self) {
        self.app.world_mut().run_schedule(SaveWorld);
    }

    fn load(&mut self, tick: u32) {
        self.app.insert_resource(RollbackFrameCount(tick as i32));
        self.app.world_mut().run_schedule(LoadWorld);
    }

    fn summary(&mut self) -> u64 {
        let world = self.app.world_mut();
        world.query::<&Data<7>>().iter(world).map(|data| u64::from(data.0[4])).sum()
    }
}
