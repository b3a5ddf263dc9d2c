//! What is counted.

use std::ops::Index;

use serde::{Serialize, Serializer};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Figure {
    /// Units that entered the fight.
    Units,
    Survivors,
    /// What the survivors have left.
    Health,
    Deaths,
    /// Damage taken, from anyone.
    Taken,
    /// Damage dealt to enemies, after armour and shields.
    Damage,
    /// Damage dealt to anyone else.
    FriendlyFire,
    Healing,
    /// Of enemies.
    Kills,
    Casts,
    /// Times that it dealt damage or healed.
    Hits,
}

impl Figure {
    pub(crate) const ALL: [Self; 11] = [
        Self::Units,
        Self::Survivors,
        Self::Health,
        Self::Deaths,
        Self::Taken,
        Self::Damage,
        Self::FriendlyFire,
        Self::Healing,
        Self::Kills,
        Self::Casts,
        Self::Hits,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Units => "units",
            Self::Survivors => "survivors",
            Self::Health => "health",
            Self::Deaths => "deaths",
            Self::Taken => "taken",
            Self::Damage => "damage",
            Self::FriendlyFire => "friendly_fire",
            Self::Healing => "healing",
            Self::Kills => "kills",
            Self::Casts => "casts",
            Self::Hits => "hits",
        }
    }
}

/// Each figure of one team, character or skill, as a mean over some fights.
#[derive(Clone, Copy, Default)]
pub(crate) struct Figures {
    pub(super) means: [f64; Figure::ALL.len()],
    pub(super) is_of_skill: bool,
}

impl Figures {
    /// A skill has no figure that is about units.
    pub(crate) fn get(&self, figure: Figure) -> Option<f64> {
        (!self.is_of_skill || figure as usize >= Figure::Damage as usize).then(|| self[figure])
    }
}

impl Index<Figure> for Figures {
    type Output = f64;

    fn index(&self, figure: Figure) -> &f64 {
        &self.means[figure as usize]
    }
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let plain = |mean: f64| match mean.fract() {
            0.0 => serde_json::Value::from(mean as i64),
            _ => mean.into(),
        };
        let all = Figure::ALL.into_iter().filter_map(|it| Some((it.name(), plain(self.get(it)?))));
        serializer.collect_map(all)
    }
}
