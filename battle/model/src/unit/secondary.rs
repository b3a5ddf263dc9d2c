//! The numbers that few units have modified.

use retick::prelude::*;

use crate::data::{Aim, Shape, SkillId, SkillRow, limits};
use crate::math::min;
use crate::rulebook::Rulebook;

/// What modifiers do to a number that differs from skill to skill: a factor and then an addend, for
/// each of the two layers.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Formula")]
pub(crate) struct Formula(pub(crate) [[f64; 2]; 2]);

impl Formula {
    fn apply(self, value: f32, most: f32) -> f32 {
        let layer = |value: f64, [factor, addend]: [f64; 2]| {
            Some(value * factor + addend).filter(|&value| value > 0.0).unwrap_or(0.0)
        };
        min(self.0.into_iter().fold(value.into(), layer) as f32, most)
    }
}

/// A unit's attack speed, cooldowns, ranges, sight and detection, after buffs and items. Only a unit
/// that has had a modifier for one of them has this. The others go by their rows.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::SecondaryStats")]
pub struct SecondaryStats {
    /// How many times as fast as its row says its plain attack goes.
    pub attack_speed: f32,
    /// How far it sees.
    pub sight: f32,
    /// How far it reveals the stealthy.
    pub detection: f32,
    pub(crate) cooldown: Formula,
    pub(crate) range: Formula,
}

impl SecondaryStats {
    /// The range of a skill. One whose area starts at its user keeps its own, since the area does
    /// not grow.
    pub fn range(&self, skill: &SkillRow) -> f32 {
        match (skill.aim, &skill.shape) {
            (Aim::Point, _)
            | (Aim::Unit, Shape::Single | Shape::Circle { .. })
            | (Aim::Direction, Shape::Single) => self.range.apply(skill.range, limits::LENGTH),
            _ => skill.range,
        }
    }

    /// The cooldown of a skill. That of the plain attack follows the attack speed alone.
    ///
    /// # Panics
    /// If the skill is no row of the tables.
    pub fn cooldown(&self, book: &Rulebook, skill: SkillId, is_plain_attack: bool) -> Ticks {
        if is_plain_attack {
            return self.hastened(book.plan(skill).cooldown);
        }
        book.ticks(self.cooldown.apply(book.tables.skills[skill].cooldown, limits::SECONDS))
    }

    /// How long a part of its plain attack takes.
    pub(crate) fn hastened(&self, time: Ticks) -> Ticks {
        Ticks::from_raw((time.raw() as f64 / f64::from(self.attack_speed)) as u64)
    }
}
