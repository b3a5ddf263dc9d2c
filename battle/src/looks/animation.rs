//! Animation state.

use retick::prelude::*;

use crate::crowd::{Heading, Motion};
use crate::data::{SkillId, Status};
use crate::unit::{Action, Statuses, Step, is_walking};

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
#[retick(name = "battle::Animation")]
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
    units.par_for_each(|(animation, statuses, action, motion, &heading)| {
        // The first that holds is shown. It is found by a bit scan, as branches would be mispredicted.
        const CLIPS: [Clip; 9] = {
            use Clip::*;
            [Dead, Dash, KnockedBack, Stunned, WindUp, Channel, Recover, Walk, Idle]
        };
        let holds = [
            !statuses.is_alive(),
            motion.is_shoved() & (statuses.flags & Statuses::DASHING != 0),
            motion.is_shoved(),
            statuses.has(Status::Stun),
            action.step == Step::WindUp,
            action.step == Step::Channel,
            action.step == Step::Recover,
            is_walking(motion, heading),
        ];
        let bits = holds.iter().rfold(0, |bits: u8, &holds| bits << 1 | u8::from(holds));
        let clip = CLIPS[bits.trailing_zeros() as usize];
        let same = (clip == animation.clip) & (action.skill == animation.skill);
        let elapsed = if same { animation.elapsed + delta } else { delta };
        *animation = Animation { elapsed, skill: action.skill, clip, uses_skill: action.is_busy() };
    });
}
