//! The skills and effects tables.

use serde::{Deserialize, Serialize};

use super::{BuffId, CharacterId, EffectId, Extra, SkillId, Tags};

/// What a skill is aimed at, and so where its shape lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Aim {
    /// The caster. The shape lies on it, along its facing.
    Caster,
    /// A unit in range. A circle lies on that unit; other shapes start at the caster.
    #[default]
    Unit,
    /// A point in range. The shape lies on the point, facing away from the caster.
    Point,
    /// A direction. The shape starts at the caster.
    Direction,
}

/// The area in which a skill touches the units whose centres it holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Shape {
    /// No area: only the unit aimed at, or the caster.
    #[default]
    Single,
    /// A disc.
    Circle {
        /// Its radius.
        radius: f32,
    },
    /// A slice of a disc.
    Cone {
        /// Its radius.
        radius: f32,
        /// Its whole opening, in radians.
        angle: f32,
    },
    /// A rectangle that starts at the origin and runs ahead.
    Rectangle {
        /// From side to side.
        width: f32,
        /// From the origin to the far edge.
        length: f32,
    },
    /// Three or more corners in order, each `[ahead, right]` of the origin. It may be concave.
    Polygon(Vec<[f32; 2]>),
}

/// Whom a skill, bullet or aura touches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Filter {
    /// The caster's enemies.
    #[default]
    Enemies,
    /// The caster, its team and its allies.
    Allies,
    /// Everyone but the caster.
    Others,
    /// Everyone.
    All,
}

/// Whether a skill gets to units on the ground, to flyers, or to both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reach {
    /// Every unit.
    #[default]
    Both,
    /// Those that do not fly.
    Ground,
    /// Those that fly.
    Air,
}

impl Reach {
    /// Whether it gets to a flyer, or else to a unit on the ground.
    #[inline]
    pub fn gets_to(self, flyer: bool) -> bool {
        self != if flyer { Self::Ground } else { Self::Air }
    }

    fn is_both(&self) -> bool {
        *self == Self::Both
    }
}

/// A row of the skills table. The caster stands still from the start of a skill to its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SkillRow {
    /// The text by which other rows refer to it.
    pub id: String,
    /// The ids that it had before, by which saves may know it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub was: Vec<String>,
    /// The name shown.
    pub name: String,
    /// Mana, paid at the start.
    pub cost: i32,
    /// Seconds from its start until it can start again.
    pub cooldown: f32,
    /// How far it reaches, from the caster's centre to a point or to the edge of a unit. A unit
    /// that decides for itself uses the skill when its target is this near.
    pub range: f32,
    /// Seconds from its start to its strike.
    pub wind_up: f32,
    /// Seconds after the first strike in which it strikes again, every `period`.
    pub channel: f32,
    /// Seconds between the strikes of a channel.
    pub period: f32,
    /// Seconds from its start until the caster is free, if more than `wind_up + channel`.
    pub total: f32,
    /// Whether a knockback cancels it. A stun always does, and silence does unless it is the attack.
    pub interruptible: bool,
    /// What it is aimed at.
    pub aim: Aim,
    /// Its area.
    pub shape: Shape,
    /// Whom it touches.
    pub filter: Filter,
    /// Whether it can be aimed at, and touches, units on the ground, flyers or both. Its bullets do
    /// the same.
    #[serde(default, skip_serializing_if = "Reach::is_both")]
    pub reaches: Reach,
    /// The most units that one strike touches, nearest first. 0 is no limit.
    pub cap: u32,
    /// What each strike does, in order.
    pub effects: Vec<EffectId>,
    /// The skill that follows at once, free of cost and cooldown. Chains must end.
    pub combo: Option<SkillId>,
    /// Users' own columns.
    pub extra: Extra,
}

impl Default for SkillRow {
    fn default() -> Self {
        Self {
            id: String::new(),
            was: Vec::new(),
            name: String::new(),
            cost: 0,
            cooldown: 0.0,
            range: 1.0,
            wind_up: 0.0,
            channel: 0.0,
            period: 1.0,
            total: 0.0,
            interruptible: true,
            aim: Aim::Unit,
            shape: Shape::Single,
            filter: Filter::Enemies,
            reaches: Reach::Both,
            cap: 0,
            effects: Vec::new(),
            combo: None,
            extra: Extra::default(),
        }
    }
}

/// Who receives an effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Recipient {
    /// Each unit touched.
    #[default]
    Target,
    /// The caster, once a strike.
    Caster,
}

/// How a bullet flies and what it does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct BulletSpec {
    /// Cells a second.
    pub speed: f32,
    /// Cells that it flies before it is spent.
    pub range: f32,
    /// Its own radius.
    pub radius: f32,
    /// Whether it turns towards the unit that it was aimed at.
    pub homing: bool,
    /// How many units it passes through before the one that stops it.
    pub pierce: u32,
    /// If above 0, it explodes where it ends, and touches every unit this near instead.
    pub blast: f32,
    /// Whom it hits. It flies past the rest.
    pub filter: Filter,
    /// What it does to each.
    pub effects: Vec<EffectId>,
}

impl Default for BulletSpec {
    fn default() -> Self {
        Self {
            speed: 12.0,
            range: 10.0,
            radius: 0.1,
            homing: false,
            pierce: 0,
            blast: 0.0,
            filter: Filter::Enemies,
            effects: Vec::new(),
        }
    }
}

/// What an effect does. Dashes, summons, bullets and recalls happen once a strike, whomever it
/// touches; the rest happen to each [`Recipient`].
///
/// A variant with named fields gains one when the table gains a column, so make it with the
/// function of its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Effect {
    /// Deals `amount + scale × power`, before criticals, armour and shields.
    #[non_exhaustive]
    Damage {
        /// The fixed part.
        amount: i32,
        /// The share of the caster's power that is added.
        scale: f32,
        /// Whether armour is ignored.
        pure: bool,
    },
    /// Restores `amount + scale × power` health.
    #[non_exhaustive]
    Heal {
        /// The fixed part.
        amount: i32,
        /// The share of the caster's power that is added.
        scale: f32,
    },
    /// Applies a buff.
    Buff(BuffId),
    /// Removes buffs that have any of these tags.
    #[non_exhaustive]
    Dispel {
        /// The tags.
        tags: Tags,
        /// The most buffs removed, oldest first. 0 is no limit.
        count: u32,
    },
    /// Cancels the victim's move and attack, and pushes it along the attacker's facing.
    #[non_exhaustive]
    Knockback {
        /// How far. With 0 it only cancels.
        distance: f32,
        /// Cells a second.
        speed: f32,
    },
    /// Carries the caster along its facing, no further than the point or unit aimed at.
    #[non_exhaustive]
    Dash {
        /// How far at most.
        distance: f32,
        /// Cells a second.
        speed: f32,
    },
    /// Creates units, or places a building, for the caster's team at the point aimed at.
    #[non_exhaustive]
    Summon {
        /// What appears.
        character: CharacterId,
        /// How many.
        count: u32,
        /// Seconds until they vanish. With `None` they stay.
        lifetime: Option<f32>,
    },
    /// Fires a bullet from the caster.
    Bullet(BulletSpec),
    /// Takes a hero's position and health back in time.
    #[non_exhaustive]
    Recall {
        /// How far back, at most [`RECALL_SECONDS`](super::limits::RECALL_SECONDS).
        seconds: f32,
    },
    /// Does nothing but send an event, for a user's own system to act on.
    #[non_exhaustive]
    Custom {
        /// The name by which that system knows it.
        name: String,
        /// A number for it. Further ones go in the row's own columns.
        amount: i32,
    },
}

impl Effect {
    /// An [`Effect::Damage`].
    pub fn damage(amount: i32, scale: f32, pure: bool) -> Self {
        Self::Damage { amount, scale, pure }
    }

    /// An [`Effect::Heal`].
    pub fn heal(amount: i32, scale: f32) -> Self {
        Self::Heal { amount, scale }
    }

    /// An [`Effect::Dispel`].
    pub fn dispel(tags: Tags, count: u32) -> Self {
        Self::Dispel { tags, count }
    }

    /// An [`Effect::Knockback`].
    pub fn knockback(distance: f32, speed: f32) -> Self {
        Self::Knockback { distance, speed }
    }

    /// An [`Effect::Dash`].
    pub fn dash(distance: f32, speed: f32) -> Self {
        Self::Dash { distance, speed }
    }

    /// An [`Effect::Summon`].
    pub fn summon(character: CharacterId, count: u32, lifetime: Option<f32>) -> Self {
        Self::Summon { character, count, lifetime }
    }

    /// An [`Effect::Recall`].
    pub fn recall(seconds: f32) -> Self {
        Self::Recall { seconds }
    }

    /// An [`Effect::Custom`].
    pub fn custom(name: impl Into<String>, amount: i32) -> Self {
        Self::Custom { name: name.into(), amount }
    }
}

/// A row of the effects table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct EffectRow {
    /// The text by which other rows refer to it.
    pub id: String,
    /// The ids that it had before, by which saves may know it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub was: Vec<String>,
    /// What it does.
    pub effect: Effect,
    /// Who receives it.
    pub on: Recipient,
    /// The chance that it happens, rolled for each recipient.
    pub chance: f32,
    /// Users' own columns.
    pub extra: Extra,
}

impl EffectRow {
    /// Whether it happens once a strike, and not once for each unit that is touched.
    pub fn happens_once(&self) -> bool {
        use Effect::{Bullet, Dash, Recall, Summon};
        self.on == Recipient::Caster
            || matches!(self.effect, Dash { .. } | Summon { .. } | Bullet(_) | Recall { .. })
    }
}

impl Default for EffectRow {
    fn default() -> Self {
        Self {
            id: String::new(),
            was: Vec::new(),
            effect: Effect::Damage { amount: 0, scale: 1.0, pure: false },
            on: Recipient::Target,
            chance: 1.0,
            extra: Extra::default(),
        }
    }
}
