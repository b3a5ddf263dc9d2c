//! The skill that a unit is using, and those that it could use.

use retick::prelude::*;

use crate::crowd::{Heading, Motion};
use crate::data::{CharacterRow, SkillId, limits};
use crate::math::Vec2;

#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[retick(name = "battle::Step")]
#[repr(u8)]
pub(crate) enum Step {
    #[default]
    Free,
    WindUp,
    Channel,
    Recover,
}

/// The attack or skill under way. Times are deadlines, so that waiting writes nothing. Most systems
/// read this in every tick, so what only a start or a strike needs is in the [`Weapon`].
#[derive(Component, Clone, Copy)]
#[retick(name = "battle::Action", refers_if = Self::is_busy)]
pub(crate) struct Action {
    /// When it next strikes, or ends.
    pub(crate) due: Ticks,
    pub(crate) skill: SkillId,
    pub(crate) strikes_left: u16,
    pub(crate) step: Step,
    /// Whether a combo led to this skill.
    pub(crate) chained: bool,
    /// Whether it is the plain attack or part of its combo, which silence does not stop.
    pub(crate) plain: bool,
}

impl Action {
    pub(crate) const FREE: Self = Self {
        due: Ticks::ZERO,
        skill: SkillId(0),
        strikes_left: 0,
        step: Step::Free,
        chained: false,
        plain: false,
    };

    #[inline]
    pub(crate) fn is_busy(&self) -> bool {
        self.step != Step::Free
    }

    /// Ends the skill, and with it any combo. Its cost and cooldown stay paid.
    #[inline]
    pub(crate) fn end(&mut self) {
        *self = Self::FREE;
    }
}

/// Whether a unit is going somewhere on its own feet.
#[inline]
pub(crate) fn is_walking(motion: &Motion, Heading(way): Heading) -> bool {
    let has_heading = (way.x.to_bits() | way.y.to_bits()) << 1 != 0;
    !motion.rooted & !motion.is_shoved() & has_heading
}

/// What a unit's last skill was aimed at, and when it can attack again.
#[derive(Component, Clone, Copy)]
#[retick(name = "battle::Weapon")]
pub(crate) struct Weapon {
    /// When the cooldown of the plain attack ends.
    pub(crate) attack_ready: Ticks,
    pub(crate) target: Option<Entity>,
    pub(crate) point: Vec2,
}

impl Weapon {
    pub(crate) const READY: Self =
        Self { attack_ready: Ticks::ZERO, target: None, point: Vec2::ZERO };
}

/// Mana and cooldowns, which only characters with mana or skills have.
#[derive(Component, Clone, Copy)]
#[retick(name = "battle::Caster")]
pub(crate) struct Caster {
    /// When the cooldown of each skill of this phase ends.
    pub(crate) ready: [Ticks; limits::SKILLS],
    pub(crate) mana: i32,
    pub(crate) max_mana: i32,
    /// The number of health thresholds passed.
    pub(crate) phase: u8,
}

impl Caster {
    pub(crate) fn is_needed(row: &CharacterRow) -> bool {
        row.mana > 0 || !row.skills.is_empty() || !row.phases.is_empty()
    }

    pub(crate) fn new(mana: i32) -> Self {
        Self { ready: [Ticks::ZERO; limits::SKILLS], mana, max_mana: mana, phase: 0 }
    }

    pub(crate) fn skills<'a>(&self, row: &'a CharacterRow) -> &'a [SkillId] {
        let phase = usize::from(self.phase).checked_sub(1).and_then(|phase| row.phases.get(phase));
        phase.map_or(&row.skills, |phase| &phase.skills)
    }
}
