//! The cache of flow fields.

use std::collections::HashMap;

use retick::prelude::*;

use super::costs::Costs;
use super::flood::{Field, Flood, Window, reach};
use super::layer::{Layers, Node};
use super::weighted_flood::WeightedFlood;
use crate::map::Terrain;

/// A field that has not been asked for in this many steps is forgotten. Until then a rollback finds it.
const KEPT_STEPS: u64 = 64;

/// Which field a body follows. Fields sort by goal, then size, then level.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct FieldName {
    pub(super) goal: Node,
    pub(super) size: u8,
    pub(super) level: u8,
}

impl FieldName {
    pub(super) fn window(self, terrain: &Terrain) -> Window {
        Window::around(self.goal, self.level, terrain.walls().width(), terrain.walls().height())
    }

    /// A hash of the walls that the field depends on.
    pub(super) fn stamp(self, terrain: &Terrain) -> u64 {
        terrain.stamp_around(self.goal, reach(self.level) + i32::from(self.size))
    }
}

/// All that a field depends on: its name, and the sum of its stamp and that of the tolls.
type Key = (FieldName, u64);

#[derive(Debug, Default)]
struct Slot {
    key: Option<Key>,
    last_step: u64,
    field: Field,
}

#[derive(Debug, Default)]
pub(super) struct Fields {
    slots: Vec<Slot>,
    slot_of: HashMap<Key, u32, foldhash::fast::RandomState>,
    free: Vec<u32>,
    flooding: Option<Key>,
    flood: Flood,
    weighted: WeightedFlood,
    /// Counts steps, rolled back or not. It decides only what is forgotten.
    step: u64,
}

impl Fields {
    /// Begins a step, and forgets the fields that have long been unused.
    pub(super) fn age(&mut self) {
        self.step += 1;
        for (index, slot) in (0..).zip(&mut self.slots) {
            if let Some(key) = slot.key.take_if(|_| slot.last_step + KEPT_STEPS < self.step) {
                self.slot_of.remove(&key);
                self.free.push(index);
            }
        }
    }

    #[inline]
    pub(super) fn get(&self, slot: u32) -> &Field {
        &self.slots[slot as usize].field
    }

    /// The slot of a field, for certain if it costs no more than `limit`, and perhaps if it costs more.
    pub(super) fn make(
        &mut self,
        (terrain, costs): (&Terrain, &Costs),
        layers: &mut Layers,
        (name, stamp): (FieldName, u64),
        limit: u32,
    ) -> Option<u32> {
        let key = (name, stamp.wrapping_add(costs.stamp));
        if let Some(&index) = self.slot_of.get(&key) {
            self.slots[index as usize].last_step = self.step;
            return Some(index);
        }
        let (is_new, layer) =
            (self.flooding.replace(key) != Some(key), layers.get(terrain, name.size));
        let is_whole = if costs.is_uniform() {
            if is_new {
                self.flood.start(name.window(terrain), name.goal);
            }
            self.flood.resume(layer, limit)
        } else {
            if is_new {
                self.weighted.start(costs, name.window(terrain), name.goal, name.size);
            }
            self.weighted.resume(layer, costs, limit)
        };
        if !is_whole {
            return None;
        }
        // The idle slot whose memory fits best, which as a rule saves an allocation.
        let area = name.window(terrain).area();
        let waste = |&place: &usize| self.get(self.free[place]).capacity().wrapping_sub(area);
        let best = (0..self.free.len()).min_by_key(waste);
        let index = best.map(|place| self.free.swap_remove(place)).unwrap_or_else(|| {
            self.slots.push(Slot::default());
            // A map that is over half full also grows as keys come and go.
            self.slot_of.reserve(2 * self.slots.len());
            self.slots.len() as u32 - 1
        });
        let slot = &mut self.slots[index as usize];
        (slot.key, slot.last_step) = (Some(key), self.step);
        let made = if costs.is_uniform() { &self.flood.field } else { &self.weighted.field };
        made.copy_to(&mut slot.field);
        self.slot_of.insert(key, index);
        Some(index)
    }
}
