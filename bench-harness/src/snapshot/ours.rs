//! A world and its `History`.

use retick::prelude::*;
use retick_rewind::History;

use super::parts::{Data, Tag, for_each, row};
use super::{FRAMES, Ring, Scene};

pub(super) struct Ours {
    pub(super) world: World,
    schedule: Schedule,
    history: History,
    scene: Scene,
}

fn spawn(world: &mut World, archetype: usize, tick: u32) {
    let entity = world.spawn(row(tick));
    for_each!(BIT in [0, 1, 2, 3, 4, 5] => if archetype >> BIT & 1 == 1 {
        world.insert(entity, Tag::<BIT>).expect("it is alive");
    });
}

impl Ours {
    pub(super) fn new(scene: Scene, threads: usize) -> Self {
        let mut world = World::new();
        (0..scene.entities).for_each(|number| spawn(&mut world, number % scene.archetypes, 0));
        // A record and a restore use the schedule's threads.
        let mut schedule = Schedule::new();
        schedule.set_threads(threads).expect("the threads start");
        Self { world, schedule, history: History::new(FRAMES), scene }
    }

    /// The size of a frame, with the entity table and all else that it holds.
    pub(super) fn frame_bytes(mut self) -> usize {
        self.save();
        self.history.stats().frame_bytes
    }
}

impl Ring for Ours {
    fn advance(&mut self, tick: u32) {
        let Self { world, scene, .. } = self;
        let all: Vec<Entity> = world.query::<Entity>().iter().collect();
        for number in scene.replaced(tick) {
            world.despawn(all[number]).expect("it is alive");
            spawn(world, number % scene.archetypes, tick);
        }
        for_each!(N in [0, 1, 2, 3, 4, 5, 6, 7] => if scene.is_busy || N == 7 {
            world.query_mut::<&mut Data<N>>().into_iter().for_each(|data| data.0 = [tick; 5]);
        });
        self.schedule.step(world).expect("it has no systems");
    }

    fn save(&mut self) {
        self.history.record(&self.world).expect("a frame fits the budget");
    }

    fn load(&mut self, tick: u32) {
        self.history.restore(&mut self.world, Tick(tick.into())).expect("the tick is held");
    }

    fn summary(&mut self) -> u64 {
        self.world.query::<&Data<7>>().iter().map(|data| u64::from(data.0[4])).sum()
    }
}
