//! A game that only writes down what its players did.

use std::ops::Range;

use retick::prelude::*;
use retick::{Rules, StepError};
use retick_rewind::{Action, Game, Input};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Move {
    pub(crate) number: u32,
    pub(crate) padding: Vec<u8>,
}

#[derive(State, Clone, Copy, Debug, PartialEq)]
pub(crate) enum Deed {
    Entered,
    Joined,
    Left,
    Played(u32),
}

/// Each deed, with its tick and its player.
#[derive(Resource)]
struct Deeds(Vec<(u64, u32, Deed)>);

/// The name and the data of each who came, in that order.
#[derive(Resource)]
struct Guests(Vec<(String, Vec<u8>)>);

/// Makes the world as large as a test needs, with bytes that do not compress.
#[derive(Component)]
struct Ballast {
    weight: u64,
}

/// A type that only some copies of the game have met.
#[derive(Component)]
struct Extra(u8);

pub(crate) struct Ledger {
    world: World,
    schedule: Schedule,
    rule: &'static str,
    meets_extra: bool,
    /// The ticks at which this copy of the game does what the others do not.
    pub(crate) fault: Range<u64>,
}

impl Ledger {
    pub(crate) fn new(units: u64) -> Self {
        let mut world = World::new();
        world.insert_resource(Deeds(Vec::new()));
        world.insert_resource(Guests(Vec::new()));
        world.spawn_batch(
            (0..units).map(|n| (Ballast { weight: retick::digest(&n.to_le_bytes()) },)),
        );
        Self { world, schedule: Schedule::new(), rule: "plain", meets_extra: false, fault: 0..0 }
    }

    pub(crate) fn with_rule(self, name: &'static str) -> Self {
        Self { rule: name, ..self }
    }

    /// It meets the type in its first step, too late for the rules to tell.
    pub(crate) fn with_extra(self) -> Self {
        Self { meets_extra: true, ..self }
    }

    pub(crate) fn guests(&self) -> &[(String, Vec<u8>)] {
        &self.world.resource::<Guests>().unwrap().0
    }

    pub(crate) fn deeds(&self, player: u32) -> Vec<(u64, Deed)> {
        let deeds = self.world.resource::<Deeds>().unwrap().0.iter();
        deeds.filter(|deed| deed.1 == player).map(|deed| (deed.0, deed.2)).collect()
    }
}

impl Game for Ledger {
    type Input = Move;

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, inputs: &[Input<Move>]) -> Result<(), StepError> {
        let tick = self.world.tick().0;
        for input in inputs {
            if let Action::Enter { name, data } | Action::Join { name, data } = &input.action {
                self.world.resource_mut::<Guests>().unwrap().0.push((name.clone(), data.clone()));
            }
            let deed = match &input.action {
                Action::Enter { .. } => Deed::Entered,
                Action::Join { .. } => Deed::Joined,
                Action::Leave => Deed::Left,
                Action::Play(play) => Deed::Played(play.number),
                _ => unreachable!("the relay sends no other action"),
            };
            self.world.resource_mut::<Deeds>().unwrap().0.push((tick, input.player.0, deed));
        }
        if self.fault.contains(&tick) {
            self.world.query_mut::<&mut Ballast>().iter_mut().next().unwrap().weight += 1;
        }
        self.schedule.step(&mut self.world)?;
        if self.meets_extra && tick == 0 {
            self.world.spawn((Extra(1),));
        }
        Ok(())
    }

    fn rules(&self) -> Rules {
        self.schedule.rules(&self.world).with(self.rule, 1)
    }
}
