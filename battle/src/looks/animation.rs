//! Animation state.

use retick::prelude::*;

use crate::crowd::{Heading, Motion};
use crate::data::SkillId;
use crate::unit::{Action, Statuses, is_walking};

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
}

pub(crate) fn animate(
    mut units: Query<(&mut Animation, &Statuses, &Action, &Motion, &Heading)>,
    time: Res<Time>,
) {
    let delta = time.delta_seconds();
    units.par_for_each(move |(animation, statuses, action, motion, &heading)| {
        let clip = if motion.is_shoved() | statuses.is_down() {
            helpless_clip(*statuses, motion)
        } else {
            // A look-up, since branches on what each unit is doing would be mispredicted.
            const CLIPS: [[Clip; 2]; 4] = {
                use Clip::*;
                [[Idle, Walk], [WindUp; 2], [Channel; 2], [Recover; 2]]
            };
            CLIPS[action.step as usize][usize::from(is_walking(motion, heading))]
        };
        let same = (clip == animation.clip) & (action.skill == animation.skill);
        let elapsed = animation.elapsed * f32::from(u8::from(same)) + delta;
        *animation = Animation { elapsed, skill: action.skill, clip, uses_skill: action.is_busy() };
    });
}

#[cold]
fn helpless_clip(statuses: Statuses, motion: &Motion) -> Clip {
    match motion.is_shoved() {
        _ if !statuses.is_alive() => Clip::Dead,
        true if statuses.flags & Statuses::DASHING != 0 => Clip::Dash,
        true => Clip::KnockedBack,
        false => Clip::Stunned,
    }
}
