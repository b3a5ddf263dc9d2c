//! Built-in fights, and ways to drive them.

pub(super) use std::time::Duration;

pub(super) use retick::prelude::*;
pub(super) use retick_battle::crowd::Position;
pub(super) use retick_battle::math::Vec2;
pub(super) use retick_battle::{Battle, BattleEvent, Command, Direction, Health, Loader, Target};
pub(super) use retick_rewind::{Action, Input, PlayerId};

use retick::Checksum;
use retick_battle::ScriptedPlayers;

pub(super) const RATE: u64 = 60;
/// One tick of the host's time.
pub(super) const FRAME: Duration = Duration::from_nanos(16_666_667);
pub(super) const ONE: PlayerId = PlayerId(0);
pub(super) const EAST: Direction = Direction(0);

pub(super) fn start(loader: Loader, scenario: &str) -> Battle {
    let mut battle = loader.load(scenario).unwrap().start().unwrap();
    battle.schedule_mut().set_threads(1).unwrap();
    battle
}

pub(super) fn fight(scenario: &str) -> Battle {
    start(Loader::new(), scenario)
}

pub(super) fn stress(units: u32) -> Battle {
    start(Loader::new().units(units), "stress")
}

pub(super) fn play(command: Command) -> Vec<Input<Command>> {
    vec![Input { player: ONE, action: Action::Play(command) }]
}

pub(super) fn hero(battle: &Battle) -> Entity {
    battle.hero(ONE).unwrap().id()
}

pub(super) fn position(world: &World, unit: Entity) -> Vec2 {
    world.get::<Position>(unit).unwrap().0
}

/// A fight played straight through by scripted players.
pub(super) struct Straight {
    pub(super) inputs: Vec<Vec<Input<Command>>>,
    /// Of each tick, from the first to the last.
    pub(super) checksums: Vec<Checksum>,
    pub(super) events: Vec<(Tick, BattleEvent)>,
}

impl Straight {
    pub(super) fn run(battle: &mut Battle, ticks: u64) -> Self {
        let players = ScriptedPlayers::new(battle);
        let checksums = vec![battle.world().checksum()];
        let mut run = Self { inputs: Vec::new(), checksums, events: Vec::new() };
        for _ in 0..ticks {
            let inputs = players.inputs(battle);
            battle.step(&inputs).unwrap();
            run.inputs.push(inputs);
            run.checksums.push(battle.world().checksum());
            run.events.extend(battle.events().iter().map(|event| (battle.world().tick(), *event)));
        }
        run
    }
}

/// Steps with no input until `found` picks something out of an event.
#[track_caller]
pub(super) fn step_until<T>(
    battle: &mut Battle,
    mut after_step: impl FnMut(&Battle),
    found: impl Fn(&Battle, BattleEvent) -> Option<T>,
) -> T {
    for _ in 0..60 * RATE {
        battle.step(&[]).unwrap();
        after_step(battle);
        if let Some(value) = battle.events().iter().find_map(|event| found(battle, *event)) {
            return value;
        }
    }
    panic!("it did not happen within a minute");
}

/// A soldier or archer that died. Unlike a captain's guard, it never gets up again.
pub(super) fn monster_death(battle: &Battle, event: BattleEvent) -> Option<Entity> {
    let BattleEvent::Died { unit, character, .. } = event else { return None };
    matches!(&*battle.tables().characters[character].id, "soldier" | "archer").then_some(unit)
}
