//! The words that designers write for the values of enums, and for rows.

use std::collections::HashMap;

use crate::problem::{nearest, quoted};
use crate::sheet::canonical_name;
use retick_battle_model::data::{
    Aim, Filter, Kind, Outcome, Rank, Recipient, Sex, Slot, Stacking, Stat, Status,
};

/// What is wrong with one value, before its place is known.
pub(super) struct Mistake {
    pub(super) message: String,
    pub(super) suggestion: Option<String>,
}

impl From<String> for Mistake {
    fn from(message: String) -> Self {
        Self { message, suggestion: None }
    }
}

/// A type whose values are chosen by name.
pub(super) trait Choice: Copy + 'static {
    const NAMES: &[(&str, Self)];

    fn choose(text: &str) -> Result<Self, Mistake> {
        let name = canonical_name(text);
        let names = || Self::NAMES.iter().map(|(name, _)| *name);
        Self::NAMES.iter().find(|(known, _)| *known == name).map(|(_, value)| *value).ok_or_else(
            || Mistake {
                message: format!(
                    "{} is not one of {}",
                    quoted(text),
                    names().collect::<Vec<_>>().join(", ")
                ),
                suggestion: nearest(&name, names()).map(str::to_owned),
            },
        )
    }
}

macro_rules! choices {
    ($($type:ty { $($name:literal => $variant:ident),* $(,)? })*) => {$(
        impl $crate::names::Choice for $type {
            const NAMES: &[(&str, Self)] = &[$(($name, Self::$variant)),*];
        }
    )*};
}
pub(super) use choices;

choices! {
    Kind {
        "hero" => Hero, "legion" => Legion, "monster" => Monster,
        "tower" => Tower, "building" => Building, "npc" => Npc,
    }
    Rank { "melee" => Melee, "ranged" => Ranged, "elite" => Elite, "boss" => Boss }
    Sex { "none" => None, "female" => Female, "male" => Male }
    Aim { "self" => Caster, "unit" => Unit, "point" => Point, "direction" => Direction }
    Filter { "enemies" => Enemies, "allies" => Allies, "others" => Others, "all" => All }
    Recipient { "target" => Target, "self" => Caster }
    Stacking { "target" => Target, "source" => Source }
    Status {
        "stun" => Stun, "root" => Root, "silence" => Silence,
        "taunt" => Taunt, "invulnerable" => Invulnerable, "stealth" => Stealth,
    }
    Stat {
        "health" => Health, "mana" => Mana, "power" => Power, "armour" => Armour,
        "speed" => Speed, "crit_chance" => CritChance, "resistance" => Resistance,
        "attack_speed" => AttackSpeed, "cooldown" => Cooldown, "range" => Range,
        "sight" => Sight, "detection" => Detection,
    }
    Slot { "weapon" => Weapon, "armour" => Armour, "ring" => Ring, "gem" => Gem, "boots" => Boots }
    Outcome { "win" => Win, "lose" => Lose }
}

/// Names that can be referred to, numbered in the order in which they were first added.
pub(super) struct Names {
    /// What one of them is called in a message.
    noun: &'static str,
    ordered: Vec<String>,
    numbers: HashMap<String, usize>,
    /// False if the file that lists them could not be read, so that no name is known to be wrong.
    pub(super) complete: bool,
}

impl Names {
    pub(super) fn new<'a>(noun: &'static str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut all = Self { noun, ordered: Vec::new(), numbers: HashMap::new(), complete: true };
        for name in names {
            all.add(name);
        }
        all
    }

    pub(super) fn add(&mut self, name: &str) -> usize {
        self.get(name).unwrap_or_else(|| {
            self.numbers.insert(name.to_owned(), self.ordered.len());
            self.ordered.push(name.to_owned());
            self.ordered.len() - 1
        })
    }

    pub(super) fn get(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub(super) fn all(&self) -> &[String] {
        &self.ordered
    }

    /// The number of a name. A suggestion is looked for only if `suggest` is set.
    pub(super) fn find(&self, name: &str, suggest: bool) -> Result<Option<usize>, Mistake> {
        match self.get(name) {
            None if self.complete => Err(Mistake {
                message: format!("there is no {} {}", self.noun, quoted(name)),
                suggestion: suggest
                    .then(|| nearest(name, self.ordered.iter().map(String::as_str)))
                    .flatten()
                    .map(str::to_owned),
            }),
            found => Ok(found),
        }
    }
}
