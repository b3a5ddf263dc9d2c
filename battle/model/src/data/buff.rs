//! The buffs table, and the modifiers that buffs and items share.

use serde::{Deserialize, Serialize};

use super::{BuffId, EffectId, Extra, Filter, Tags};

/// A number of a [`CharacterRow`](super::CharacterRow) that modifiers can change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stat {
    /// Full health.
    Health,
    /// Full mana.
    Mana,
    /// Attack power.
    #[default]
    Power,
    /// Armour.
    Armour,
    /// Speed.
    Speed,
    /// The chance of a critical.
    CritChance,
    /// The chance to shrug off a knockback.
    Resistance,
    /// How fast the plain attack goes. It starts from 1.
    AttackSpeed,
    /// The cooldown of each skill but the plain attack, in seconds.
    Cooldown,
    /// The range of the plain attack and of each skill.
    Range,
    /// How far it sees.
    Sight,
    /// How far it reveals the stealthy.
    Detection,
}

/// How a modifier changes a number. Within a layer they apply in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Operation {
    /// Adds the value, once for each stack.
    #[default]
    Flat,
    /// Adds a share (0.25 is +25%), once for each stack. Shares are summed, then applied.
    Percent,
    /// Replaces the number. The latest wins.
    Override,
}

/// Which value a modifier changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Layer {
    /// The base value, which starts from the character's row.
    Base,
    /// The current value, which starts from the modified base.
    #[default]
    Current,
}

/// A change to one number of a unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Modifier {
    /// The number changed.
    pub stat: Stat,
    /// How.
    pub operation: Operation,
    /// Its base or its current value.
    pub layer: Layer,
    /// By how much.
    pub value: f32,
}

/// Which applications of a buff share one pile of stacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stacking {
    /// All of them: the target has one pile.
    #[default]
    Target,
    /// Those from one source: the target has a pile for each.
    Source,
}

/// A state that a buff holds its bearer in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// It neither moves nor acts.
    Stun,
    /// It does not walk or dash.
    Root,
    /// It uses no skill but its attack.
    Silence,
    /// Unless a player steers it, it attacks the buff's source.
    Taunt,
    /// It takes no damage and no knockback.
    Invulnerable,
    /// Under fog, enemies see it only where they detect.
    Stealth,
}

/// A buff that the bearer of another keeps on the units around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Aura {
    /// How far it reaches.
    pub radius: f32,
    /// Whom it touches.
    pub filter: Filter,
    /// The buff that they have while near, whatever its duration. It must not be an aura itself.
    pub buff: BuffId,
}

/// A row of the buffs table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BuffRow {
    /// The text by which other rows refer to it.
    pub id: String,
    /// The ids that it had before, by which saves may know it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub was: Vec<String>,
    /// The name shown.
    pub name: String,
    /// Seconds that it lasts. With `None` it lasts until dispel or death.
    pub duration: Option<f32>,
    /// What it does to the bearer's numbers.
    pub modifiers: Vec<Modifier>,
    /// The states that it holds the bearer in.
    pub statuses: Vec<Status>,
    /// The share of speed that it takes away. Only the strongest slow on a unit counts.
    pub slow: f32,
    /// Damage that it absorbs. It ends when that is used up, and a new application refills it.
    pub shield: i32,
    /// Seconds between pulses, the first one period after it takes hold. 0 is no pulses.
    pub period: f32,
    /// What each pulse does to the bearer. Damage and healing are multiplied by the stacks.
    pub pulse: Vec<EffectId>,
    /// Which applications stack together.
    pub stacking: Stacking,
    /// The most stacks in one pile, 1 or more.
    pub max_stacks: u16,
    /// Whether a new application starts the duration again.
    pub refresh_duration: bool,
    /// Whether a new application starts the period again.
    pub refresh_period: bool,
    /// Its tags, for immunity and dispel.
    pub tags: Tags,
    /// While it lasts, buffs with any of these tags do not take hold.
    pub immune: Tags,
    /// The aura that it gives.
    pub aura: Option<Aura>,
    /// What the bearer does to each unit that it damages.
    pub on_hit: Vec<EffectId>,
    /// What the bearer does to each unit that damages it.
    pub on_hurt: Vec<EffectId>,
    /// What the bearer does to its killer as it dies. Summons and bullets start where it fell.
    pub on_death: Vec<EffectId>,
    /// Users' own columns.
    pub extra: Extra,
}

impl Default for BuffRow {
    fn default() -> Self {
        Self {
            id: String::new(),
            was: Vec::new(),
            name: String::new(),
            duration: None,
            modifiers: Vec::new(),
            statuses: Vec::new(),
            slow: 0.0,
            shield: 0,
            period: 0.0,
            pulse: Vec::new(),
            stacking: Stacking::Target,
            max_stacks: 1,
            refresh_duration: true,
            refresh_period: false,
            tags: Tags(0),
            immune: Tags(0),
            aura: None,
            on_hit: Vec::new(),
            on_hurt: Vec::new(),
            on_death: Vec::new(),
            extra: Extra::default(),
        }
    }
}
