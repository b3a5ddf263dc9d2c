//! The items, loot and quests tables.

use serde::{Deserialize, Serialize};

use super::{CharacterId, EffectId, Extra, ItemId, Modifier, QuestId};

/// Where an item is worn. A hero wears one item in each slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Slot {
    /// A weapon.
    Weapon,
    /// Body armour.
    Armour,
    /// A ring.
    Ring,
    /// A gem.
    Gem,
    /// Boots.
    Boots,
}

/// A row of the items table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ItemRow {
    /// The text by which other rows and scenarios refer to it.
    pub id: String,
    /// The ids that it had before, by which saves may know it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub was: Vec<String>,
    /// The name shown.
    pub name: String,
    /// Where it is worn. It is put on when gained if the slot is free, and otherwise when used.
    pub slot: Option<Slot>,
    /// What it does to its wearer's numbers.
    pub modifiers: Vec<Modifier>,
    /// What using it does to the hero, if it has no slot. That uses it up.
    pub effects: Vec<EffectId>,
    /// Gold that a shop asks for it.
    pub price: i32,
    /// Users' own columns.
    pub extra: Extra,
}

/// One outcome of a roll on a loot table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LootEntry {
    /// What drops, if anything.
    pub item: Option<ItemId>,
    /// Its chance is its weight over the sum of the table's weights.
    pub weight: u32,
}

/// A weighted loot table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LootRow {
    /// The text by which characters refer to it.
    pub id: String,
    /// The ids that it had before, by which saves may know it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub was: Vec<String>,
    /// How many times it is rolled at a death.
    pub rolls: u32,
    /// The outcomes of a roll.
    pub entries: Vec<LootEntry>,
    /// Users' own columns.
    pub extra: Extra,
}

impl Default for LootRow {
    fn default() -> Self {
        Self {
            id: String::new(),
            was: Vec::new(),
            rolls: 1,
            entries: Vec::new(),
            extra: Extra::default(),
        }
    }
}

/// What a quest asks for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum QuestGoal {
    /// Kills by the player's units, after the quest is taken.
    Kill {
        /// Of what.
        character: CharacterId,
        /// How many.
        count: u32,
    },
    /// Items that the hero carries or wears, which are handed over.
    Collect {
        /// Which.
        item: ItemId,
        /// How many.
        count: u32,
    },
}

/// A row of the quests table. A hero talks to an NPC to take a quest, and again to hand it in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct QuestRow {
    /// The text by which other rows and scenarios refer to it.
    pub id: String,
    /// The ids that it had before, by which saves may know it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub was: Vec<String>,
    /// The name shown.
    pub name: String,
    /// What it asks for.
    pub goal: QuestGoal,
    /// The quest that must be handed in first.
    pub after: Option<QuestId>,
    /// Gold paid for it.
    pub gold: i32,
    /// Items given for it.
    pub items: Vec<ItemId>,
    /// Users' own columns.
    pub extra: Extra,
}

impl Default for QuestRow {
    fn default() -> Self {
        Self {
            id: String::new(),
            was: Vec::new(),
            name: String::new(),
            goal: QuestGoal::Kill { character: CharacterId(0), count: 1 },
            after: None,
            gold: 0,
            items: Vec::new(),
            extra: Extra::default(),
        }
    }
}
