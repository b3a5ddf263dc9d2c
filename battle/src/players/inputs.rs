//! The inputs of one tick.

use retick::prelude::*;
use retick_rewind::{Action as Move, Input, PlayerId};
use serde::de::DeserializeOwned;

use super::{Command, orders, seats, trade};
use crate::crowd::{Goal, Motion};
use crate::events::{BattleEvent, Refusal};
use crate::life::Nursery;
use crate::nav::Route;
use crate::progress::{BattleState, Progress};
use crate::roster::Roster;
use crate::unit::{Action, Avatar, Duty, Facing, March, Mind, Post, Statuses, Target, Wish};

/// The inputs of the step that is running, which a system reads as `Cache<Inputs>`. They are not
/// state: it is empty between steps.
#[derive(Debug, Default)]
pub struct Inputs(pub(crate) Vec<Input<Command>>);

impl Inputs {
    /// Every input, in the order given.
    pub fn all(&self) -> &[Input<Command>] {
        &self.0
    }

    /// Each [`Command::custom`] of this kind, with its sender. One that is not a `T` is passed over.
    pub fn custom<T: DeserializeOwned>(&self, kind: u16) -> impl Iterator<Item = (PlayerId, T)> {
        self.0.iter().filter_map(move |input| match &input.action {
            Move::Play(Command::Custom { kind: sent, data }) if *sent == kind => {
                Some((input.player, postcard::from_bytes(data).ok()?))
            }
            _ => None,
        })
    }
}

/// Carries out each input in order, or says why not.
pub(crate) fn obey(world: &mut World) {
    if world.cache::<Inputs>().is_none_or(|inputs| inputs.0.is_empty()) {
        return;
    }
    let inputs = std::mem::take(world.cache_mut::<Inputs>());
    for &Input { player, ref action } in &inputs.0 {
        let Some(mut nursery) = Nursery::new(world) else { break };
        let outcome = match action {
            Move::Enter { name, .. } | Move::Join { name, .. } => {
                seats::enter(&mut nursery, player, name).map(|()| {
                    nursery.world.send(BattleEvent::Entered { player });
                })
            }
            Move::Leave => seats::leave(nursery.world, player),
            Move::Play(Command::Chunk(_)) => Ok(()),
            Move::Play(command) => play(&mut nursery, player, command),
            _ => Ok(()),
        };
        if let Err(reason) = outcome {
            nursery.world.send(BattleEvent::Ignored { player, reason });
        }
    }
    *world.cache_mut() = inputs;
}

fn play(nursery: &mut Nursery, player: PlayerId, command: &Command) -> Result<(), Refusal> {
    let Nursery { world, book, map, .. } = nursery;
    let seat = world.resource::<Roster>().and_then(|roster| roster.get(player));
    let alone = world.resource::<Roster>().is_some_and(|roster| roster.players.len() == 1);
    let hero = seat.ok_or(Refusal::NotEntered)?.hero;
    let is_alive = |hero: &Entity| world.get::<Statuses>(*hero).is_some_and(|it| it.is_alive());
    let hero = hero.filter(is_alive).ok_or(Refusal::NoHero);
    let aim = |target| match target {
        Target::Point(point) => orders::on_map(point, map).map(Target::Point),
        other => Ok(other),
    };
    let done = match *command {
        Command::Attack(_)
        | Command::Cast { .. }
        | Command::Use(_)
        | Command::Buy { .. }
        | Command::Talk(_)
            if is_paused(world) =>
        {
            return Err(Refusal::Paused);
        }
        Command::Keyed { unit, deed } => {
            let unit = unit.find(world).ok_or(Refusal::BadTarget)?;
            return play(nursery, player, &deed.to(unit));
        }
        Command::OrderSelection { ref units, order } => {
            let found = units.units(world, player);
            if found.is_empty() && !units.is_empty() {
                return Err(Refusal::NotOwned);
            }
            return orders::give(nursery, player, &found, order);
        }
        Command::Move(direction) => steer(world, hero?, Goal::Direction(direction.vector())),
        Command::Stop => steer(world, hero?, Goal::Stand),
        Command::MoveTo(to) => {
            steer(world, hero?, March::new(orders::on_map(to, map)?, 1, 0.0).goal())
        }
        Command::Attack(target) => return wish(world, hero?, None, aim(target)?),
        Command::Cast { slot, target } => return wish(world, hero?, Some(slot), aim(target)?),
        Command::Use(item) => return trade::use_item(world, book, hero?, item),
        Command::Buy { npc, item } => return trade::buy(world, book, hero?, npc, item),
        Command::Talk(npc) => return trade::talk(world, book, player, hero?, npc),
        Command::Order { ref units, order } => return orders::give(nursery, player, units, order),
        Command::Pause if !alone => return Err(Refusal::NotAlone),
        Command::Pause | Command::Resume => world
            .resource_mut::<Progress>()
            .map(|progress| progress.pause_wanted = *command == Command::Pause),
        Command::Custom { .. } | Command::Chunk(_) => Some(()),
    };
    done.ok_or(Refusal::NoHero)
}

fn is_paused(world: &World) -> bool {
    world.resource::<Progress>().is_some_and(|progress| progress.state == BattleState::Paused)
}

/// Takes the hero off any order. It walks as soon as it is not rooted or knocked back.
fn steer(world: &mut World, hero: Entity, goal: Goal) -> Option<()> {
    if matches!(goal, Goal::Point { .. }) {
        // It has not arrived, even if the last point that it reached is close by.
        *world.get_mut::<Route>(hero)? = Route::default();
    }
    world.get_mut::<Post>(hero)?.duty = Duty::Guard;
    let mind = world.get_mut::<Mind>(hero)?;
    (mind.steered, mind.returning) = (true, false);
    let busy = world.get::<Action>(hero)?.is_busy() || is_paused(world);
    let motion = world.get_mut::<Motion>(hero)?;
    motion.goal = goal;
    // It turns at once, so that an attack in the same tick goes the new way.
    if let (Goal::Direction(direction), false) = (goal, busy || motion.is_shoved()) {
        world.get_mut::<Facing>(hero)?.0 = direction;
    }
    Some(())
}

fn wish(world: &mut World, hero: Entity, slot: Option<u8>, target: Target) -> Result<(), Refusal> {
    match &mut world.get_mut::<Avatar>(hero).ok_or(Refusal::NoHero)?.wish {
        Some(_) => Err(Refusal::Busy),
        pending => {
            *pending = Some(Wish { slot, target });
            Ok(())
        }
    }
}
