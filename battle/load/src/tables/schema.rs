//! The name of every table and of every column.

use retick_battle_model::data::validation::TableKind;

use crate::appearance::{COLOUR, LABEL, SHAPE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Schema {
    pub(crate) name: &'static str,
    /// What one row is called in a message.
    pub(super) noun: &'static str,
    /// The columns, split by spaces. The first is the key.
    names: &'static str,
    /// How many of the first columns must be there, and be filled in every row.
    required: usize,
    /// The columns that hold one number. Only they show what the sheet's decimal mark is.
    numbers: &'static str,
}

impl Schema {
    pub(crate) fn columns(&self) -> Vec<&'static str> {
        self.names.split_whitespace().collect()
    }

    /// The columns that the battle reads and that a game may also be using for purposes of its own.
    pub(super) fn shared_columns(&self) -> &'static [&'static str] {
        match self.name {
            "characters" => &[STEALTH, DETECTION, FLIES, COLOUR, SHAPE, LABEL],
            "skills" => &[REACHES],
            _ => &[],
        }
    }

    pub(super) fn is_number(&self, column: &str) -> bool {
        self.numbers.split_whitespace().any(|name| name == column)
    }

    pub(super) fn required(&self) -> impl Iterator<Item = &'static str> {
        self.names.split_whitespace().take(self.required)
    }
}

/// The column of former ids, which any table may have. A game may be using the name for a column of
/// its own, so it is in no schema: its cells are also kept as the game's are.
pub(super) const WAS: &str = "was";

/// The columns of the characters table that only fog reads. They are in no schema for the same reason.
pub(super) const STEALTH: &str = "stealth";
pub(super) const DETECTION: &str = "detection";

/// The columns about flight, of characters and of skills. They too are in no schema.
pub(super) const FLIES: &str = "flies";
pub(super) const REACHES: &str = "reaches";

pub(super) const TERRAIN: usize = TableKind::Terrain as usize;
pub(super) const CHARACTERS: usize = TableKind::Characters as usize;
pub(super) const BUFFS: usize = TableKind::Buffs as usize;

/// In the order of [`TableKind`].
pub(crate) const SCHEMAS: [Schema; 8] = [
    Schema {
        name: "characters",
        noun: "character",
        names: "id kind health name rank job sex mana mana_regen power armour crit_chance \
                crit_multiplier speed radius sight home_radius resistance targets attack skills \
                phases buffs immune revive bounty loot shop quests",
        required: 3,
        numbers: "health mana mana_regen power armour crit_chance crit_multiplier speed radius \
                  sight home_radius resistance revive bounty",
    },
    Schema {
        name: "skills",
        noun: "skill",
        names: "id aim name cost cooldown range wind_up channel period total interruptible shape \
                radius angle width length points filter cap effects combo",
        required: 2,
        numbers: "cost cooldown range wind_up channel period total radius angle width length cap",
    },
    Schema {
        name: "effects",
        noun: "effect",
        names: "id type on chance amount scale pure buff tags count distance speed character \
                seconds radius homing pierce blast filter effects custom",
        required: 2,
        numbers: "chance amount scale count distance speed seconds radius pierce blast",
    },
    Schema {
        name: "buffs",
        noun: "buff",
        names: "id duration name modifiers statuses slow shield period pulse stacking max_stacks \
                refresh_duration refresh_period tags immune aura aura_radius aura_filter on_hit \
                on_hurt on_death",
        required: 2,
        numbers: "duration slow shield period max_stacks aura_radius",
    },
    Schema {
        name: "items",
        noun: "item",
        names: "id price name slot modifiers effects",
        required: 2,
        numbers: "price",
    },
    Schema {
        name: "loot",
        noun: "loot table",
        names: "id weight item rolls",
        required: 2,
        numbers: "weight rolls",
    },
    Schema {
        name: "quests",
        noun: "quest",
        names: "id name kill collect count after gold items",
        required: 1,
        numbers: "count gold",
    },
    Schema {
        name: "terrain",
        noun: "terrain",
        names: "id name speed stops",
        required: 1,
        numbers: "speed",
    },
];
