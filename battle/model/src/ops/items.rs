//! Items and gold.

use std::ops::Deref;

use retick::prelude::*;

use crate::crowd::Position;
use crate::data::{ItemId, Tables};
use crate::effects::refresh_unit;
use crate::events::{BattleEvent, Refusal};
use crate::math::Vec2;
use crate::rulebook::Rulebook;
use crate::things::Loot;
use crate::unit::{Inventory, Lifetime, Unit};

/// An [`Inventory`] that [`edit_inventory`] has opened.
#[derive(Debug)]
pub struct Bag<'a> {
    inventory: Inventory,
    tables: &'a Tables,
}

impl Deref for Bag<'_> {
    type Target = Inventory;

    fn deref(&self) -> &Inventory {
        &self.inventory
    }
}

impl Bag<'_> {
    /// Adds an item. It is put on if its slot is free.
    ///
    /// # Errors
    /// [`Refusal::BadTarget`] if it is no row, or [`Refusal::BagFull`].
    pub fn add(&mut self, item: ItemId) -> Result<(), Refusal> {
        self.tables.items.get(item).ok_or(Refusal::BadTarget)?;
        self.inventory.gain(item, self.tables).ok_or(Refusal::BagFull)
    }

    /// Takes an item from the bag, or else off the unit.
    ///
    /// # Errors
    /// [`Refusal::NotOwned`].
    pub fn remove(&mut self, item: ItemId) -> Result<(), Refusal> {
        self.inventory.hand_over(item).ok_or(Refusal::NotOwned)
    }

    /// Swaps an item in the bag with what is worn in its slot.
    ///
    /// # Errors
    /// If the bag lacks it, it has no slot, or the old one has no room.
    pub fn wear(&mut self, item: ItemId) -> Result<(), Refusal> {
        if self.inventory.count(item) == 0 {
            return Err(Refusal::NotOwned);
        }
        let slot = self.tables.items[item].slot.ok_or(Refusal::BadTarget)?;
        self.inventory.wear(item, slot).ok_or(Refusal::BagFull)
    }

    /// Adds gold, or takes it if `gold` is negative.
    ///
    /// # Errors
    /// [`Refusal::NoGold`], if there is less than that to take.
    pub fn pay(&mut self, gold: i32) -> Result<(), Refusal> {
        if self.inventory.gold().saturating_add(gold) < 0 {
            return Err(Refusal::NoGold);
        }
        self.inventory.earn(gold);
        Ok(())
    }
}

/// Makes several changes to a unit's inventory, all of them or none, and works its numbers out anew.
/// A unit that had no inventory gets one. It sends no event, since only the caller knows the cause.
///
/// # Errors
/// What `edit` returns, or [`Refusal::BadTarget`] if the entity is not a unit.
pub fn edit_inventory<T>(
    world: &mut World,
    unit: Entity,
    edit: impl FnOnce(&mut Bag) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    let book = world.get::<Unit>(unit).and(Rulebook::of(world)).ok_or(Refusal::BadTarget)?;
    let before = world.get::<Inventory>(unit).copied().unwrap_or_default();
    let mut bag = Bag { inventory: before, tables: &book.tables };
    let outcome = edit(&mut bag)?;
    world.insert(unit, bag.inventory).map_err(|_| Refusal::BadTarget)?;
    if !before.all_worn().eq(bag.inventory.all_worn()) {
        refresh_unit(world, &book, unit);
    }
    Ok(outcome)
}

/// Gives a unit some of an item. One is put on if its slot is free, and takes effect at once.
///
/// # Errors
/// [`Refusal::BagFull`] unless all fit, or [`Refusal::BadTarget`] for what is no unit or no item.
pub fn give(world: &mut World, unit: Entity, item: ItemId, count: u16) -> Result<(), Refusal> {
    check_item(world, item)?;
    edit_inventory(world, unit, |bag| (0..count).try_for_each(|_| bag.add(item)))?;
    world.send(BattleEvent::Given { unit, item, count });
    Ok(())
}

/// As [`give`], and what the bag has no room for falls to the ground.
///
/// # Errors
/// [`Refusal::BadTarget`], for what is no unit or no item.
pub fn give_or_drop(
    world: &mut World,
    unit: Entity,
    item: ItemId,
    count: u16,
) -> Result<(), Refusal> {
    check_item(world, item)?;
    let at = world.get::<Position>(unit).ok_or(Refusal::BadTarget)?.0;
    let fit = |bag: &mut Bag| Ok((0..count).take_while(|_| bag.add(item).is_ok()).count() as u16);
    let given = edit_inventory(world, unit, fit)?;
    if given > 0 {
        world.send(BattleEvent::Given { unit, item, count: given });
    }
    (given..count).try_for_each(|_| drop_item(world, item, at, None).map(drop))
}

/// Takes some of an item from a unit's bag, or else off the unit.
///
/// # Errors
/// [`Refusal::NotOwned`] unless it has that many, or [`Refusal::BadTarget`] for what is no unit or
/// no item.
pub fn take(world: &mut World, unit: Entity, item: ItemId, count: u16) -> Result<(), Refusal> {
    check_item(world, item)?;
    edit_inventory(world, unit, |bag| (0..count).try_for_each(|_| bag.remove(item)))?;
    world.send(BattleEvent::Taken { unit, item, count });
    Ok(())
}

/// Gives a unit gold, or takes it if `gold` is negative.
///
/// # Errors
/// [`Refusal::NoGold`] if it has less than that to take, or [`Refusal::BadTarget`] for what is no unit.
pub fn pay(world: &mut World, unit: Entity, gold: i32) -> Result<(), Refusal> {
    edit_inventory(world, unit, |bag| bag.pay(gold))?;
    world.send(BattleEvent::Paid { unit, gold });
    Ok(())
}

/// Puts an item on the ground, to lie until a game time or for good.
///
/// # Errors
/// [`Refusal::BadTarget`] if it is no row, or [`Refusal::NotFinite`].
pub fn drop_item(
    world: &mut World,
    item: ItemId,
    at: Vec2,
    until: Option<Ticks>,
) -> Result<Entity, Refusal> {
    check_item(world, item)?;
    if !at.is_finite() {
        return Err(Refusal::NotFinite);
    }
    world.send(BattleEvent::Dropped { item, at });
    Ok(match until {
        Some(until) => world.spawn((Loot { item }, Position(at), Lifetime(until))),
        None => world.spawn((Loot { item }, Position(at))),
    })
}

fn check_item(world: &World, item: ItemId) -> Result<(), Refusal> {
    world.constant::<Tables>().and_then(|it| it.items.get(item)).map(drop).ok_or(Refusal::BadTarget)
}
