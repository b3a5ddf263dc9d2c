//! Carrying out the inputs of one tick.

use retick::prelude::*;
use retick_battle_model::crowd::Goal;
use retick_battle_model::{
    Avatar, BattleEvent, CastRequest, Command, ControlGroups, Inputs, March, Order, Progress,
    Refusal, Roster, Rulebook, Statuses, Target, Unit, UnitKey, enter, leave, order, queue_order,
    steer,
};
use retick_rewind::{Action, Input, PlayerId};

use super::trade;

/// Carries out each input in order, or says why not.
pub fn inputs(world: &mut World) {
    if world.cache::<Inputs>().is_none_or(|inputs| inputs.all().is_empty()) {
        return;
    }
    let Some(book) = Rulebook::of(world) else { return };
    let inputs = std::mem::take(world.cache_mut::<Inputs>());
    for &Input { player, ref action } in inputs.all() {
        let outcome = match action {
            Action::Enter { name, .. } | Action::Join { name, .. } => enter(world, player, name),
            Action::Leave => leave(world, player),
            Action::Play(Command::Chunk(_)) => Ok(()),
            Action::Play(command) => play(world, &book, player, command),
            _ => Ok(()),
        };
        if let Err(reason) = outcome {
            world.send(BattleEvent::Ignored { player, reason });
        }
    }
    *world.cache_mut() = inputs;
}

fn play(
    world: &mut World,
    book: &Rulebook,
    player: PlayerId,
    command: &Command,
) -> Result<(), Refusal> {
    let roster = world.resource::<Roster>().ok_or(Refusal::NotEntered)?;
    let (hero, is_alone) =
        (roster.get(player).ok_or(Refusal::NotEntered)?.hero(), roster.players().len() == 1);
    let is_alive = |hero: &Entity| world.get::<Statuses>(*hero).is_some_and(|it| it.is_alive());
    let hero = hero.filter(is_alive).ok_or(Refusal::NoHero);
    let is_paused = world.resource::<Progress>().is_some_and(Progress::is_paused);
    let unpaused_hero = if is_paused { Err(Refusal::Paused) } else { hero };
    match *command {
        Command::Move(direction) => steer(world, hero?, Goal::Direction(direction.vector())),
        Command::Stop => steer(world, hero?, Goal::Stand),
        Command::MoveTo(to) => steer(world, hero?, March::new(book.on_map(to)?, 1, 0.0).goal()),
        Command::Attack(target) => request(world, book, unpaused_hero?, None, target),
        Command::Cast { slot, target } => request(world, book, unpaused_hero?, Some(slot), target),
        Command::Use(item) => trade::use_item(world, book, unpaused_hero?, item),
        Command::Buy { npc, item } => trade::buy(world, book, unpaused_hero?, npc, item),
        Command::Talk(npc) => trade::talk(world, book, player, unpaused_hero?, npc),
        Command::Keyed { unit, deed } => {
            let unit = unit.find(world).ok_or(Refusal::BadTarget)?;
            play(world, book, player, &deed.to(unit))
        }
        Command::Order { ref units, order } => {
            let is_owned =
                |&unit: &Entity| world.get::<Unit>(unit).and_then(Unit::owner) == Some(player);
            let owned: Vec<_> = units.iter().copied().filter(is_owned).collect();
            order_owned(world, &owned, units.is_empty(), order, false)
        }
        Command::OrderSelection { ref units, order, target, queued } => {
            check_target(world, order, target)?;
            order_owned(world, &units.units(world, player), units.is_empty(), order, queued)
        }
        Command::SetControlGroup { group, ref units } => {
            ControlGroups::set(world, player, group, units.units(world, player))
        }
        Command::OrderControlGroup { group, order, target, queued } => {
            check_target(world, order, target)?;
            let units = ControlGroups::units(world, player, group).unwrap_or_default();
            order_owned(world, &units, false, order, queued)
        }
        Command::Pause if !is_alone => Err(Refusal::NotAlone),
        Command::Pause | Command::Resume => {
            let progress = world.resource_mut::<Progress>().ok_or(Refusal::NotEntered)?;
            progress.ask_pause(*command == Command::Pause);
            Ok(())
        }
        _ => Ok(()),
    }
}

fn check_target(world: &World, order: Order, key: Option<UnitKey>) -> Result<(), Refusal> {
    let is_another = key.is_some_and(|key| key.find(world) != order.target());
    if is_another { Err(Refusal::BadTarget) } else { Ok(()) }
}

fn order_owned(
    world: &mut World,
    owned: &[Entity],
    named_none: bool,
    given: Order,
    queued: bool,
) -> Result<(), Refusal> {
    if queued {
        queue_order(world, owned, given)?;
    } else {
        order(world, owned, given)?;
    }
    if owned.is_empty() && !named_none { Err(Refusal::NotOwned) } else { Ok(()) }
}

fn request(
    world: &mut World,
    book: &Rulebook,
    hero: Entity,
    slot: Option<u8>,
    target: Target,
) -> Result<(), Refusal> {
    let target = match target {
        Target::Point(point) => Target::Point(book.on_map(point)?),
        other => other,
    };
    world.get_mut::<Avatar>(hero).ok_or(Refusal::NoHero)?.request(CastRequest { slot, target })
}
