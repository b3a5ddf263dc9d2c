//! Which entities are alive, and where their rows are.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering};

use super::table::TableId;
use crate::entity::Entity;

/// Where an entity lives. All of it but the birth key follows from the archetypes' rows.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Slot {
    /// The occupant's generation, or 0, which no handle has, if there is none.
    pub(super) generation: u32,
    pub(crate) table: TableId,
    pub(crate) row: u32,
    pub(crate) birth: u32,
}

impl Slot {
    pub(super) const VACANT: Self = Self { generation: 0, table: TableId::NONE, row: 0, birth: 0 };
}

/// The slots, and the handles that the next spawns will get.
///
/// A vacant slot is on the free list, unless its generations are spent.
#[derive(Default)]
pub(crate) struct Entities {
    pub(super) slots: Vec<Slot>,
    pub(super) free: Vec<Entity>,
    /// As a column's version, for both lists.
    pub(super) version: AtomicU64,
}

impl Entities {
    /// The slot of `entity`, if it is alive.
    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> Option<&Slot> {
        self.slots.get(entity.index as usize).filter(|slot| slot.generation == entity.generation())
    }

    pub(crate) fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// The handles that the next spawns will get, last first.
    pub(crate) fn free_list(&self) -> &[Entity] {
        &self.free
    }

    /// The slots whose generations are spent, given how many entities are alive.
    pub(crate) fn retired(&self, living: usize) -> Vec<u32> {
        if living + self.free.len() == self.slots.len() {
            return Vec::new();
        }
        let mut spent: Vec<_> = self.slots.iter().map(|slot| slot.generation == 0).collect();
        self.free.iter().for_each(|entity| spent[entity.index as usize] = false);
        (0..).zip(spent).filter_map(|(index, spent)| spent.then_some(index)).collect()
    }

    #[inline]
    pub(super) fn occupy(&mut self, table: TableId, row: usize, birth: u32) -> Entity {
        *self.version.get_mut() = 0;
        let slot = |generation| Slot { generation, table, row: row as u32, birth };
        if let Some(entity) = self.free.pop() {
            self.slots[entity.index as usize] = slot(entity.generation());
            return entity;
        }
        let index = u32::try_from(self.slots.len()).expect("a world has at most 2^32 slots");
        self.slots.push(slot(1));
        Entity { index, generation: NonZeroU32::MIN }
    }

    /// Frees the slot of a living entity, or retires it if that was its last generation.
    #[inline]
    pub(super) fn vacate(&mut self, entity: Entity) {
        *self.version.get_mut() = 0;
        self.slots[entity.index as usize] = Slot::VACANT;
        if let Some(generation) = entity.generation.checked_add(1) {
            self.free.push(Entity { generation, ..entity });
        }
    }

    /// Notes that a living entity has moved.
    #[inline]
    pub(super) fn relocate(&mut self, entity: Entity, table: TableId, row: usize) {
        *self.version.get_mut() = 0;
        let slot = &mut self.slots[entity.index as usize];
        (slot.table, slot.row) = (table, row as u32);
    }

    pub(super) fn clear(&mut self) {
        *self = Self::default();
    }

    /// Gives the next spawn this generation, so that tests can reach the last one.
    #[cfg(test)]
    pub(crate) fn age_next(&mut self, generation: u32) {
        self.free.last_mut().unwrap().generation = NonZeroU32::new(generation).unwrap();
        *self.version.get_mut() = 0;
    }
}

impl Clone for Entities {
    fn clone(&self) -> Self {
        let version = AtomicU64::new(self.version.load(Ordering::Relaxed));
        Self { slots: self.slots.clone(), free: self.free.clone(), version }
    }
}
