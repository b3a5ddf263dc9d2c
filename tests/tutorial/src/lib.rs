use retick::prelude::*;
use retick::{Rules, StepError};
use retick_rewind::{Action, Game, Input, PlayerId};
use serde::{Deserialize, Serialize};

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The length of the track, in cells.
pub const TRACK: u32 = 40;

#[derive(Component)]
pub struct Position(pub f32);

#[derive(Component)]
pub struct Runner {
    pub owner: PlayerId,
    /// Cells a second. It is negative for a runner that goes left.
    pub speed: f32,
    pub score: u32,
}

#[derive(Component)]
pub struct Coin;

fn run(mut runners: Query<(&mut Position, &Runner)>, time: Res<Time>) {
    for (position, runner) in &mut runners {
        let ahead = position.0 + runner.speed * time.delta_seconds();
        position.0 = ahead.clamp(0.0, (TRACK - 1) as f32);
    }
}

fn drop_coin(coins: Query<&Coin>, random: Random, mut commands: Commands) {
    if coins.iter().count() < 5 {
        let cell = random.for_key(0, "coin").below(TRACK);
        commands.spawn((Coin, Position(cell as f32)));
    }
}

fn collect(
    coins: Query<(Entity, &Position), With<Coin>>,
    mut runners: Query<(&Position, &mut Runner)>,
    mut commands: Commands,
) {
    for (coin, lies_at) in &coins {
        for (position, runner) in &mut runners {
            if (position.0 - lies_at.0).abs() < 0.5 {
                runner.score += 1;
                commands.despawn(coin);
            }
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Steer {
    Left,
    Right,
}

pub struct Coins {
    world: World,
    schedule: Schedule,
}

impl Coins {
    pub fn new() -> Outcome<Self> {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        schedule.add("run", run)?;
        schedule.add("drop_coin", drop_coin.every(30))?;
        schedule.add("collect", collect)?;
        schedule.prepare(&mut world)?;
        Ok(Self { world, schedule })
    }

    fn apply(&mut self, input: &Input<Steer>) {
        match &input.action {
            Action::Enter { .. } | Action::Join { .. } => {
                let runner = Runner { owner: input.player, speed: 0.0, score: 0 };
                self.world.spawn((runner, Position((TRACK / 2) as f32)));
            }
            Action::Play(steer) => {
                for runner in self.world.query_mut::<&mut Runner>() {
                    if runner.owner == input.player {
                        runner.speed = if *steer == Steer::Left { -12.0 } else { 12.0 };
                    }
                }
            }
            _ => {}
        }
    }
}

impl Game for Coins {
    type Input = Steer;

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, inputs: &[Input<Steer>]) -> Result<(), StepError> {
        inputs.iter().for_each(|input| self.apply(input));
        self.schedule.step(&mut self.world)
    }

    fn rules(&self) -> Rules {
        self.schedule.rules(&self.world)
    }
}

pub mod terminal;
