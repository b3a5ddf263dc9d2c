//! The name of every table and of every column.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::load) struct Schema {
    pub(in crate::load) name: &'static str,
    /// What one row is called in a message.
    pub(super) noun: &'static str,
    /// The columns, split by spaces. The first is the key.
    names: &'static str,
    /// How many of the first columns must be there, and be filled in every row.
    required: usize,
}

impl Schema {
    pub(in crate::load) fn columns(&self) -> Vec<&'static str> {
        self.names.split_whitespace().collect()
    }

    pub(super) fn required(&self) -> impl Iterator<Item = &'static str> {
        self.names.split_whitespace().take(self.required)
    }
}

// The place of each table in `SCHEMAS`.
pub(super) const CHARACTERS: usize = 0;
pub(super) const SKILLS: usize = 1;
pub(super) const EFFECTS: usize = 2;
pub(super) const BUFFS: usize = 3;
pub(super) const ITEMS: usize = 4;
pub(super) const LOOT: usize = 5;
pub(super) const QUESTS: usize = 6;

pub(in crate::load) const SCHEMAS: [Schema; 7] = [
    Schema {
        name: "characters",
        noun: "character",
        names: "id kind health name rank job sex mana mana_regen power armour crit_chance \
                crit_multiplier speed radius sight home_radius resistance targets attack skills \
                phases buffs immune revive bounty loot shop quests",
        required: 3,
    },
    Schema {
        name: "skills",
        noun: "skill",
        names: "id aim name cost cooldown range wind_up channel period total interruptible shape \
                radius angle width length points filter cap effects combo",
        required: 2,
    },
    Schema {
        name: "effects",
        noun: "effect",
        names: "id type on chance amount scale pure buff tags count distance speed character \
                seconds radius homing pierce blast filter effects custom",
        required: 2,
    },
    Schema {
        name: "buffs",
        noun: "buff",
        names: "id duration name modifiers statuses slow shield period pulse stacking max_stacks \
                refresh_duration refresh_period tags immune aura aura_radius aura_filter on_hit \
                on_hurt on_death",
        required: 2,
    },
    Schema {
        name: "items",
        noun: "item",
        names: "id price name slot modifiers effects",
        required: 2,
    },
    Schema { name: "loot", noun: "loot table", names: "id weight item rolls", required: 2 },
    Schema {
        name: "quests",
        noun: "quest",
        names: "id name kill collect count after gold items",
        required: 1,
    },
];
