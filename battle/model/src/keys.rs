//! Naming units so that an input never lands on one that it did not mean.
//!
//! A client that predicts can see a new unit under an id that the confirmed fight gives to another.
//! So an input names a unit by its id and its birth key. The key is a hash of state that the
//! checksum covers, which the engine's own `Birth` is not: peers that agree on the checksum must
//! agree on what an input does.

use retick::prelude::*;
use retick_rewind::PlayerId;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use crate::data::Scenario;
use crate::unit::{Born, Origin, Unit};

/// A birth this many ticks ago is past any rollback.
const SETTLED: u64 = 128;
/// A span of a bitmap goes on over this many empty bytes, which is what a new one would cost.
const GAP: usize = 3;

/// A unit, told apart from any other that has its id in another future.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnitKey {
    unit: Entity,
    birth: [u8; 4],
}

impl UnitKey {
    /// The key of a unit, living or dead. `None` if it is no unit.
    pub fn of(world: &World, unit: Entity) -> Option<Self> {
        let (&Unit { owner, character, team, .. }, origin) =
            (world.get(unit)?, world.get::<Origin>(unit)?);
        let born = world.get::<Born>(unit).map_or(0, |born| born.0 as u32);
        let sort = u32::from(character.0) << 8 | u32::from(team.0);
        let words = [born, owner, sort, origin.at.x.to_bits(), origin.at.y.to_bits()];
        let hash = XxHash3_64::oneshot(words.map(u32::to_le_bytes).as_flattened());
        Some(Self { unit, birth: (hash as u32).max(1).to_le_bytes() })
    }

    /// The key of a unit, or if the id is no unit's, a key that finds nobody in any world. The id of
    /// a prediction that was withdrawn goes to the next unit that is born.
    pub(crate) fn or_nobody(world: &World, unit: Entity) -> Self {
        Self::of(world, unit).unwrap_or(Self { unit, birth: [0; 4] })
    }

    pub(crate) fn id(self) -> Entity {
        self.unit
    }

    /// The unit, unless it is gone or another has its id.
    pub fn find(self, world: &World) -> Option<Entity> {
        (Self::of(world, self.unit)? == self).then_some(self.unit)
    }
}

/// Any number of a player's units, in about a bit each.
///
/// Only those born in the last 128 ticks need their keys. An older unit was there before any tick
/// that can be rolled back, so the one unit of that age in its slot is the one that was meant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    /// The last tick in which a unit of `slots` may have been born.
    born_by: u64,
    /// Spans of a bitmap of entity indices, in order, each after the number of its first byte.
    slots: Vec<(u32, Vec<u8>)>,
    young: Vec<UnitKey>,
}

impl Selection {
    /// Selects units of the world that the player sees. What is no unit selects nobody.
    pub fn of(world: &World, units: impl IntoIterator<Item = Entity>) -> Self {
        let born_by = world.tick().0.saturating_sub(SETTLED);
        // A unit that comes back with its chunk is old, and yet has a new id.
        let is_streamed = world.constant::<Scenario>().is_some_and(|it| it.frontier.is_some());
        let (mut young, mut indices) = (Vec::new(), Vec::new());
        let mut unknown = None;
        for unit in units {
            let Some(key) = UnitKey::of(world, unit) else {
                unknown = Some(unit);
                continue;
            };
            if is_streamed || world.get::<Born>(key.unit).is_some_and(|born| born.0 > born_by) {
                young.push(key);
            } else {
                indices.push(key.unit.index());
            }
        }
        if young.is_empty() && indices.is_empty() {
            // The player is then told that the order reached nobody.
            young.extend(unknown.map(|unit| UnitKey::or_nobody(world, unit)));
        }
        indices.sort_unstable();
        let mut slots: Vec<(u32, Vec<u8>)> = Vec::new();
        for index in indices {
            let (byte, bit) = (index / 8, 1 << (index % 8));
            match slots.last_mut() {
                Some((first, bytes)) if (byte - *first) as usize <= bytes.len() + GAP => {
                    let place = (byte - *first) as usize;
                    bytes.resize(place + 1, 0);
                    bytes[place] |= bit;
                }
                _ => slots.push((byte, vec![bit])),
            }
        }
        Self { born_by, slots, young }
    }

    /// Whether it was made of no ids at all.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty() && self.young.is_empty()
    }

    /// The selected units that are in this world and belong to `player`.
    pub fn units(&self, world: &World, player: PlayerId) -> Vec<Entity> {
        let units = world.query::<(Entity, &Unit, Option<&Born>)>();
        let owned = units.iter().filter(|(_, unit, _)| unit.owner() == Some(player));
        let mut young: Vec<_> = self.young.iter().filter_map(|key| key.find(world)).collect();
        young.sort_unstable();
        let selected = owned.filter(|&(unit, _, born)| {
            born.is_none_or(|born| born.0 <= self.born_by) && self.has_slot(unit.index())
                || young.binary_search(&unit).is_ok()
        });
        selected.map(|(unit, ..)| unit).collect()
    }

    fn has_slot(&self, index: u32) -> bool {
        let after = self.slots.partition_point(|&(first, _)| first <= index / 8);
        let byte = self.slots[..after]
            .last()
            .and_then(|(first, bytes)| bytes.get((index / 8).checked_sub(*first)? as usize));
        byte.is_some_and(|byte| byte >> (index % 8) & 1 == 1)
    }
}
