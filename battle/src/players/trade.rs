//! Items, shops and quests.

use retick::prelude::*;
use retick_rewind::PlayerId;

use crate::crowd::Position;
use crate::data::{CharacterRow, ItemId, Kind, QuestGoal, QuestId, Status};
use crate::effects::{Cause, Effects, Source, Work};
use crate::events::{BattleEvent, Refusal};
use crate::life::Loot;
use crate::roster::{QuestProgress, Roster};
use crate::rulebook::Rulebook;
use crate::unit::{Facing, Inventory, Stats, Statuses, Unit};

/// The most cells between the centres of a hero and an NPC that it talks to or buys from.
pub const TALK_RANGE: f32 = 3.0;

fn inventory(world: &mut World, hero: Entity) -> Result<&mut Inventory, Refusal> {
    world.get_mut::<Inventory>(hero).ok_or(Refusal::NoHero)
}

fn effects(world: &mut World) -> Result<&mut Effects, Refusal> {
    world.resource_mut().ok_or(Refusal::NoHero)
}

pub(super) fn use_item(
    world: &mut World,
    book: &Rulebook,
    hero: Entity,
    item: ItemId,
) -> Result<(), Refusal> {
    let heroes = world.query::<(&Unit, &Stats, &Statuses, &Position, &Facing, &Inventory)>();
    let (unit, stats, statuses, at, facing, carried) = heroes.get(hero).ok_or(Refusal::NoHero)?;
    let cause = Cause::new(Source::new(hero, unit, stats), at.0, facing.0);
    if carried.count(item) == 0 {
        return Err(Refusal::NotOwned);
    }
    if statuses.has(Status::Stun) {
        return Err(Refusal::Busy);
    }
    let row = &book.tables.items[item];
    if let Some(slot) = row.slot {
        inventory(world, hero)?.wear(item, slot).ok_or(Refusal::BagFull)?;
        effects(world)?.upkeep(Work::Refresh, hero);
    } else if row.effects.is_empty() {
        return Err(Refusal::BadTarget);
    } else {
        inventory(world, hero)?.take(item);
        let queue = &mut effects(world)?.queue;
        cause.apply(&book.tables, &row.effects, hero, |it| queue.push(it));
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
        units.get(npc).filter(|it| it.0.kind == Kind::Npc).ok_or(Refusal::BadTarget)?;
    let (_, hero) = units.get(hero).ok_or(Refusal::NoHero)?;
    if hero.0.distance(at.0) > TALK_RANGE {
        return Err(Refusal::OutOfRange);
    }
    Ok(&book.tables.characters[unit.character])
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
    let (price, inventory) = (book.tables.items[item].price, inventory(world, hero)?);
    if inventory.gold() < price {
        return Err(Refusal::NoGold);
    }
    inventory.gain(item, &book.tables).ok_or(Refusal::BagFull)?;
    inventory.earn(-price);
    effects(world)?.upkeep(Work::Refresh, hero);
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
    let (row, mut carried) = (&book.tables.quests[quest], *world.get::<Inventory>(hero)?);
    let seat = world.resource_mut::<Roster>()?.get_mut(player)?;
    let Some(taken) = seat.quests.iter_mut().find(|taken| taken.quest == quest) else {
        if row.after.is_none_or(|earlier| seat.has_done(earlier)) {
            seat.quests.push(QuestProgress { quest, kills: 0, done: false });
            world.send(BattleEvent::QuestTaken { player, quest });
        }
        return None;
    };
    match row.goal {
        _ if taken.done => return None,
        QuestGoal::Kill { count, .. } if taken.kills < count => return None,
        QuestGoal::Collect { item, count } => {
            (0..count).try_for_each(|_| carried.hand_over(item))?
        }
        _ => {}
    }
    taken.done = true;
    carried.earn(row.gold);
    let at = *world.get::<Position>(hero)?;
    for &item in &row.items {
        if carried.gain(item, &book.tables).is_none() {
            world.spawn((Loot { item }, at));
            world.send(BattleEvent::Dropped { item, at: at.0 });
        }
    }
    *world.get_mut::<Inventory>(hero)? = carried;
    world.resource_mut::<Effects>()?.upkeep(Work::Refresh, hero);
    world.send(BattleEvent::QuestDone { player, quest });
    Some(())
}
