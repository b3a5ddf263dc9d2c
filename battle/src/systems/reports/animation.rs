//! Animation state.

use retick::prelude::*;
use retick_battle_model::crowd::{Heading, Motion};
use retick_battle_model::{Action, Animation, Clip, Statuses};

/// Sets each unit's clip from what it is doing.
pub fn animation(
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
            CLIPS[action.step() as usize][usize::from(motion.is_walking(heading))]
        };
        animation.play(clip, action, delta);
    });
}

#[cold]
fn helpless_clip(statuses: Statuses, motion: &Motion) -> Clip {
    match motion.is_shoved() {
        _ if !statuses.is_alive() => Clip::Dead,
        true if statuses.is_dashing() => Clip::Dash,
        true => Clip::KnockedBack,
        false => Clip::Stunned,
    }
}
