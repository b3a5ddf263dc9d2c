//! What a hero carries.

use retick::prelude::*;

use crate::data::{ItemId, Slot, Tables};

/// The different items that a bag holds.
const POCKETS: usize = 32;
const SLOTS: usize = Slot::Boots as usize + 1;

#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[retick(name = "battle::Pocket", refers_if = Self::is_filled)]
#[repr(C)]
struct Pocket {
    item: ItemId,
    count: u16,
}

impl Pocket {
    fn is_filled(&self) -> bool {
        self.count > 0
    }
}

/// A hero's gold, the items that it wears, and a bag for up to 65,535 each of 32 different items.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[retick(name = "battle::Inventory")]
pub struct Inventory {
    pub(crate) gold: i32,
    worn: [Option<ItemId>; SLOTS],
    bag: [Pocket; POCKETS],
}

impl Inventory {
    /// Its gold.
    pub fn gold(&self) -> i32 {
        self.gold
    }

    /// Adds gold, or takes it if `amount` is negative, down to none.
    pub fn earn(&mut self, amount: i32) {
        self.gold = self.gold.saturating_add(amount).max(0);
    }

    /// The item worn in a slot.
    pub fn worn(&self, slot: Slot) -> Option<ItemId> {
        self.worn[slot as usize]
    }

    /// Each item in the bag, with its count.
    pub fn bag(&self) -> impl Iterator<Item = (ItemId, u32)> + '_ {
        let filled = self.bag.iter().filter(|pocket| pocket.count > 0);
        filled.map(|pocket| (pocket.item, u32::from(pocket.count)))
    }

    /// How many of an item the bag holds. One that is worn is not in the bag.
    pub fn count(&self, item: ItemId) -> u32 {
        self.pocket_of(item).map_or(0, |pocket| u32::from(self.bag[pocket].count))
    }

    /// Whether one more of an item would fit.
    pub fn has_room_for(&self, item: ItemId, tables: &Tables) -> bool {
        tables.items.get(item).is_some() && { *self }.gain(item, tables).is_some()
    }

    /// Each item that is worn.
    pub fn all_worn(&self) -> impl Iterator<Item = ItemId> + '_ {
        self.worn.iter().flatten().copied()
    }

    /// The items that are worn in a slot that `tables` do not give them.
    pub(crate) fn misworn(&self, tables: &Tables) -> impl Iterator<Item = ItemId> {
        let worn = self.worn.iter().enumerate().filter_map(|(slot, item)| Some((slot, (*item)?)));
        worn.filter(|&(slot, item)| tables.items[item].slot.map(|it| it as usize) != Some(slot))
            .map(|(_, item)| item)
    }

    /// Fits a loaded inventory to `tables`: an item whose slot has changed moves there or to the bag,
    /// if there is room, and two rows that have become one share a pocket.
    pub(crate) fn refit(&mut self, tables: &Tables) {
        for index in 0..POCKETS {
            let Pocket { item, count } = self.bag[index];
            if let Some(first) = self.pocket_of(item).filter(|&first| first < index && count > 0) {
                let moved = count.min(u16::MAX - self.bag[first].count);
                self.bag[first].count += moved;
                self.bag[index].count -= moved;
            }
        }
        let before = *self;
        for item in before.misworn(tables) {
            let mut after = *self;
            after.worn.iter_mut().find(|it| **it == Some(item)).map(Option::take);
            if after.gain(item, tables).is_some() {
                *self = after;
            }
        }
    }

    fn pocket_of(&self, item: ItemId) -> Option<usize> {
        self.bag.iter().position(|pocket| pocket.count > 0 && pocket.item == item)
    }

    /// Puts the item on if its slot is free, or else in the bag. `None` if there is no room.
    pub(crate) fn gain(&mut self, item: ItemId, tables: &Tables) -> Option<()> {
        match tables.items[item].slot.map(|slot| &mut self.worn[slot as usize]) {
            Some(worn @ None) => *worn = Some(item),
            _ => self.stow(item)?,
        }
        Some(())
    }

    fn stow(&mut self, item: ItemId) -> Option<()> {
        let empty = || self.bag.iter().position(|pocket| pocket.count == 0);
        let pocket = self.pocket_of(item).or_else(empty)?;
        self.bag[pocket] = Pocket { item, count: self.bag[pocket].count.checked_add(1)? };
        Some(())
    }

    /// Takes an item from the bag. `None` if it has none.
    pub(crate) fn take(&mut self, item: ItemId) -> Option<()> {
        self.bag[self.pocket_of(item)?].count -= 1;
        Some(())
    }

    /// Takes an item from the bag, or else off the hero.
    pub(crate) fn hand_over(&mut self, item: ItemId) -> Option<()> {
        self.take(item)
            .or_else(|| self.worn.iter_mut().find(|it| **it == Some(item))?.take().map(drop))
    }

    /// Swaps an item in the bag with what is in its slot. `None`, with nothing moved, if the old
    /// one has no room.
    pub(crate) fn wear(&mut self, item: ItemId, slot: Slot) -> Option<()> {
        let mut after = *self;
        after.take(item)?;
        if let Some(old) = after.worn[slot as usize].replace(item) {
            after.stow(old)?;
        }
        *self = after;
        Some(())
    }
}
