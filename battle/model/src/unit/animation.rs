//! What a renderer needs of a unit, as data. No rule reads any of it.

use std::hint::select_unpredictable;

use retick::prelude::*;

use super::action::Action;
use crate::data::SkillId;

/// What a unit is seen to do.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[retick(name = "battle::Clip")]
#[repr(u8)]
#[non_exhaustive]
pub enum Clip {
    /// It stands.
    #[default]
    Idle,
    /// It walks.
    Walk,
    /// It winds a skill up.
    WindUp,
    /// It is between the strikes of a channel.
    Channel,
    /// It has struck, and is not yet free.
    Recover,
    /// It is being knocked back.
    KnockedBack,
    /// It dashes.
    Dash,
    /// It is stunned.
    Stunned,
    /// It is dead.
    Dead,
}

/// The clip that a unit is in, and for how long.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[retick(name = "battle::Animation", refers_if = Self::has_skill)]
#[repr(C)]
pub struct Animation {
    /// Seconds of game time since the clip started.
    pub elapsed: f32,
    skill: SkillId,
    /// The clip.
    pub clip: Clip,
    uses_skill: bool,
}

impl Animation {
    fn has_skill(&self) -> bool {
        self.uses_skill
    }

    /// The skill or attack under way.
    pub fn skill(&self) -> Option<SkillId> {
        self.uses_skill.then_some(self.skill)
    }

    /// Plays a clip for some more seconds. It starts anew if the clip or the unit's skill has changed.
    #[inline]
    pub fn play(&mut self, clip: Clip, action: &Action, seconds: f32) {
        let is_same = (clip == self.clip) & (action.skill == self.skill);
        // A choice between floats would be compiled to a branch.
        let elapsed =
            f32::from_bits(select_unpredictable(is_same, self.elapsed.to_bits(), 0)) + seconds;
        *self = Self { elapsed, skill: action.skill, clip, uses_skill: action.is_busy() };
    }
}

/// A unit's health bar, in 255ths of full health.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::HealthBar")]
#[repr(C)]
#[non_exhaustive]
pub struct HealthBar {
    /// Its health, rounded up, so that only the dead show none.
    pub fill: u8,
    /// Where the fill lately was. It falls back to the fill by a whole bar a second.
    pub trail: u8,
    /// Its shields.
    pub shield: u8,
    /// Whether to draw it: the unit is alive, and is hurt, shielded or a boss.
    pub visible: bool,
}

impl HealthBar {
    /// A new unit's bar.
    pub(crate) fn full(is_boss: bool) -> Self {
        Self { fill: 255, trail: 255, shield: 0, visible: is_boss }
    }
}
