//! A small game for the tests: two players walk about and shoot each other.

use std::time::Duration;

use retick::prelude::*;
use retick::{Checksum, Rules, StepError};
use retick_rewind::{Action, Game, Input, PlayerId};
use serde::{Deserialize, Serialize};

pub(crate) const RATE: u64 = 60;
/// A bullet that is shot in the step from tick T hits in the step to tick T + FLIGHT.
pub(crate) const FLIGHT: u64 = 3;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Position {
    pub(crate) x: f32,
    pub(crate) y: f32,
}

/// Per tick of game time.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Velocity {
    pub(crate) x: f32,
    pub(crate) y: f32,
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Health {
    pub(crate) current: i32,
    pub(crate) scars: u32,
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bullet {
    target: Entity,
    fuse: u64,
}

#[derive(Event, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hit {
    pub(crate) target: Entity,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Command {
    Walk(i8, i8),
    Shoot,
    Scale(f32),
}

pub(crate) struct Duel {
    pub(crate) world: World,
    pub(crate) schedule: Schedule,
    pub(crate) players: [Entity; 2],
    /// How many steps it has ever taken, to tell what a call cost.
    pub(crate) steps: u64,
}

fn walk(mut bodies: Query<(&mut Position, &Velocity)>, time: Res<Time>) {
    for (position, velocity) in &mut bodies {
        position.x += velocity.x * time.delta().as_f32();
        position.y += velocity.y * time.delta().as_f32();
    }
}

fn fly(
    mut bullets: Query<(Entity, &mut Bullet)>,
    mut health: Query<&mut Health>,
    mut hits: EventWriter<Hit>,
    mut commands: Commands,
) {
    for (entity, bullet) in &mut bullets {
        bullet.fuse -= 1;
        if bullet.fuse > 0 {
            continue;
        }
        commands.despawn(entity);
        if let Some(health) = health.get_mut(bullet.target) {
            health.current -= 1;
            health.scars += 1;
            hits.send(Hit { target: bullet.target });
        }
    }
}

impl Duel {
    pub(crate) fn new() -> Self {
        let mut world = World::new();
        world.insert_resource(Time::new(RATE as u32));
        world.register::<Bullet>().unwrap();
        let health = Health { current: 100_000, scars: 0 };
        let players = [0.0, 100.0]
            .map(|y| world.spawn((Position { x: 0.0, y }, Velocity::default(), health)));
        let mut schedule = Schedule::new();
        schedule.set_threads(1).unwrap();
        schedule.add("walk", walk).unwrap();
        schedule.add("fly", fly).unwrap();
        schedule.prepare(&mut world).unwrap();
        Self { world, schedule, players, steps: 0 }
    }

    /// Adds units that drift and take no part.
    pub(crate) fn with_crowd(mut self, units: u32) -> Self {
        let unit = |i| (Position { x: i as f32, y: 0.5 * i as f32 }, Velocity { x: 0.25, y: 0.0 });
        self.world.spawn_batch((0..units).map(unit));
        self
    }

    pub(crate) fn position(&self, player: usize) -> Position {
        *self.world.get(self.players[player]).unwrap()
    }

    fn obey(&mut self, inputs: &[Input<Command>]) {
        self.steps += 1;
        for input in inputs {
            let Action::Play(command) = input.action else { continue };
            let seat = input.player.0 as usize % 2;
            match command {
                Command::Walk(x, y) => {
                    let velocity = Velocity { x: x.into(), y: y.into() };
                    *self.world.get_mut::<Velocity>(self.players[seat]).unwrap() = velocity;
                }
                Command::Shoot => {
                    self.world.spawn((Bullet { target: self.players[1 - seat], fuse: FLIGHT },));
                }
                Command::Scale(scale) => {
                    self.world.resource_mut::<Time>().unwrap().set_scale(scale).unwrap();
                }
            }
        }
    }
}

impl Game for Duel {
    type Input = Command;

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, inputs: &[Input<Command>]) -> Result<(), StepError> {
        self.obey(inputs);
        self.schedule.step(&mut self.world)
    }

    fn step_traced(
        &mut self,
        inputs: &[Input<Command>],
        after_system: &mut dyn FnMut(&str, &World),
    ) -> Result<(), StepError> {
        self.obey(inputs);
        let mut stepper = self.schedule.stepper(&mut self.world)?.with_flushes();
        while let Some(name) = stepper.next_system()? {
            after_system(&name, stepper.world());
        }
        Ok(())
    }

    fn rules(&self) -> Rules {
        self.schedule.rules(&self.world)
    }
}

pub(crate) fn play(player: u32, command: Command) -> Input<Command> {
    Input { player: PlayerId(player), action: Action::Play(command) }
}

/// A number that follows from its arguments alone.
pub(crate) fn dice(purpose: &str, key: u64) -> u64 {
    retick::digest(format!("{purpose} {key}").as_bytes())
}

/// The inputs of a tick: each player acts about ten times a second.
pub(crate) fn script(tick: u64) -> Vec<Input<Command>> {
    let act = |player: u32| {
        let [roll, x, y, ..] = dice("script", tick * 2 + u64::from(player)).to_le_bytes();
        match roll % 12 {
            0 => Some(play(player, Command::Walk(x as i8 % 4, y as i8 % 4))),
            1 => Some(play(player, Command::Shoot)),
            _ => None,
        }
    };
    (0..2).filter_map(act).collect()
}

/// The checksum of every tick from 0 to `ticks` of the script, and each hit with its tick.
pub(crate) fn straight_run(ticks: u64) -> (Vec<Checksum>, Vec<(Tick, Hit)>) {
    let mut duel = Duel::new();
    let (mut checksums, mut hits) = (vec![duel.world.checksum()], Vec::new());
    for tick in 0..ticks {
        duel.step(&script(tick)).unwrap();
        checksums.push(duel.world.checksum());
        hits.extend(duel.world.events::<Hit>().iter().map(|hit| (Tick(tick + 1), *hit)));
    }
    (checksums, hits)
}

/// The time that this many ticks take.
pub(crate) fn ticks(count: f64) -> Duration {
    Duration::from_secs_f64(count / RATE as f64)
}
