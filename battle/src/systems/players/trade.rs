//! Items, shops and quests.

use retick::prelude::*;
use retick_battle_model::crowd::Position;
use retick_battle_model::data::{CharacterRow, ItemId, Kind, QuestGoal, QuestId, Status};
use retick_battle_model::{
    BattleEvent, Cause, Effects, Facing, Inventory, Refusal, Roster, Rulebook, Source, Statuses,
    TALK_RANGE, Unit, drop_item, edit_inventory,
};
use retick_rewind::PlayerId;

pub(super) fn use_item(
    world: &mut World,
    book: &Rulebook,
    hero: Entity,
    item: ItemId,
) -> Result<(), Refusal> {
    let heroes = world.query::<(&Statuses, &Position, &Facing, &Inventory)>();
    let (statuses, at, facing, carried) = heroes.get(hero).ok_or(Refusal::NoHero)?;
    let cause = Cause::new(Source::of(world, hero).ok_or(Refusal::NoHero)?, at.0, facing.0);
    if carried.count(item) == 0 {
        return Err(Refusal::NotOwned);
    }
    if statuses.has(Status::Stun) {
        return Err(Refusal::Busy);
    }
    let row = &book.tables().items[item];
    if row.slot.is_some() {
        edit_inventory(world, hero, |bag| bag.wear(item))?;
    } else if row.effects.is_empty() {
        return Err(Refusal::BadTarget);
    } else {
        edit_inventory(world, hero, |bag| bag.remove(item))?;
        let queue = world.resource_mut::<Effects>().ok_or(Refusal::NoHero)?.queue_mut();
        cause.apply(book.tables(), &row.effects, hero, |it| queue.push(it));
    }
    world.send(BattleEvent::Used { hero, item });
    Ok(())
}

/// The NPC's row, if the hero is near enough to deal with it.
fn approach<'a>(
    world: &World,
    book: &'a Rulebook,
    hero: Entity,
    npc: Entity,
) -> Result<&'a CharacterRow, Refusal> {
    let units = world.query::<(&Unit, &Position)>();
    let (unit, at) =
        units.get(npc).filter(|it| it.0.kind() == Kind::Npc).ok_or(Refusal::BadTarget)?;
    let (_, hero) = units.get(hero).ok_or(Refusal::NoHero)?;
    if hero.0.distance(at.0) > TALK_RANGE {
        return Err(Refusal::OutOfRange);
    }
    Ok(&book.tables().characters[unit.character()])
}

pub(super) fn buy(
    world: &mut World,
    book: &Rulebook,
    hero: Entity,
    npc: Entity,
    item: ItemId,
) -> Result<(), Refusal> {
    if !approach(world, book, hero, npc)?.shop.contains(&item) {
        return Err(Refusal::BadTarget);
    }
    let price = book.tables().items[item].price;
    edit_inventory(world, hero, |bag| bag.pay(-price).and_then(|()| bag.add(item)))?;
    world.send(BattleEvent::Bought { hero, item });
    Ok(())
}

pub(super) fn talk(
    world: &mut World,
    book: &Rulebook,
    player: PlayerId,
    hero: Entity,
    npc: Entity,
) -> Result<(), Refusal> {
    let quests = &approach(world, book, hero, npc)?.quests;
    world.send(BattleEvent::Talked { hero, npc });
    for &quest in quests {
        discuss(world, book, player, hero, quest);
    }
    Ok(())
}

/// Takes the quest if it is open to the player, or hands it in if it is finished.
fn discuss(
    world: &mut World,
    book: &Rulebook,
    player: PlayerId,
    hero: Entity,
    quest: QuestId,
) -> Option<()> {
    let (row, seat) =
        (&book.tables().quests[quest], world.resource_mut::<Roster>()?.get_mut(player)?);
    let Some(taken) = seat.quest(quest) else {
        if row.after.is_none_or(|earlier| seat.has_done(earlier)) {
            seat.take_quest(quest);
            world.send(BattleEvent::QuestTaken { player, quest });
        }
        return None;
    };
    if taken.done || matches!(row.goal, QuestGoal::Kill { count, .. } if taken.kills < count) {
        return None;
    }
    let left_over = edit_inventory(world, hero, |bag| {
        if let QuestGoal::Collect { item, count, .. } = row.goal {
            (0..count).try_for_each(|_| bag.remove(item))?;
        }
        bag.pay(row.gold)?;
        Ok(row.items.iter().copied().filter(|&item| bag.add(item).is_err()).collect::<Vec<_>>())
    });
    let at = world.get::<Position>(hero)?.0;
    left_over.ok()?.into_iter().for_each(|item| _ = drop_item(world, item, at, None));
    world.resource_mut::<Roster>()?.get_mut(player)?.finish_quest(quest);
    world.send(BattleEvent::QuestDone { player, quest });
    Some(())
}
