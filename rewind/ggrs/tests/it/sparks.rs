//! A small game for the sessions to drive.

use retick::prelude::*;
use retick::{Rules, StepError};
use retick_ggrs::GgrsConfig;
use retick_rewind::{Action, Game, Input, PlayerId};

pub(crate) type Config = GgrsConfig<u8, usize>;
pub(crate) const WINDOW: usize = 8;

#[derive(Component)]
pub(crate) struct Spark {
    pub(crate) height: f32,
    speed: f32,
}

#[derive(Event, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Thrown {
    pub(crate) player: u32,
    pub(crate) force: u8,
}

/// Each player throws sparks, which fall and are gone.
pub(crate) struct Sparks {
    pub(crate) world: World,
    pub(crate) schedule: Schedule,
    pub(crate) steps: u64,
}

impl Sparks {
    pub(crate) fn new() -> Self {
        let fall = |mut sparks: Query<(Entity, &mut Spark)>, mut commands: Commands| {
            for (entity, spark) in &mut sparks {
                spark.speed -= 0.1;
                spark.height += spark.speed;
                if spark.height < 0.0 {
                    commands.despawn(entity);
                }
            }
        };
        let mut schedule = Schedule::new();
        schedule.add("fall", fall).unwrap();
        Self { world: World::new(), schedule, steps: 0 }
    }
}

impl Game for Sparks {
    type Input = u8;

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, inputs: &[Input<u8>]) -> Result<(), StepError> {
        self.steps += 1;
        for input in inputs {
            if let Action::Play(force) = input.action {
                self.world.spawn((Spark { height: input.player.0 as f32, speed: force.into() },));
                self.world.send(Thrown { player: input.player.0, force });
            }
        }
        self.schedule.step(&mut self.world)
    }

    fn rules(&self) -> Rules {
        self.schedule.rules(&self.world)
    }
}

pub(crate) fn throw(_: &World, _: PlayerId, held: Option<u8>) -> Option<Action<u8>> {
    held.filter(|force| *force > 0).map(Action::Play)
}

pub(crate) fn dice(keys: [usize; 2]) -> u64 {
    retick::digest(format!("{keys:?}").as_bytes())
}

/// What a player holds. It changes every few frames, so that guesses go wrong.
pub(crate) fn held(player: usize, frame: i32) -> u8 {
    (dice([player, frame as usize / 3]) % 4) as u8
}

pub(crate) fn straight_run(frames: i32) -> World {
    let mut game = Sparks::new();
    for frame in 0..frames {
        let input = |player: u32| {
            let action = throw(&game.world, PlayerId(player), Some(held(player as usize, frame)))?;
            Some(Input { player: PlayerId(player), action })
        };
        game.step(&(0..2).filter_map(input).collect::<Vec<_>>()).unwrap();
    }
    game.world
}
