//! Where things were a tick ago, to draw them between two ticks.

use retick::prelude::*;
use retick_battle::Facing;
use retick_battle::crowd::Position;

use crate::scene::Pose;

/// A longer move in one tick is a jump, such as through a portal, and is not drawn on its way.
const LONGEST_STRIDE: f32 = 6.0;

/// Each entity's last two poses.
#[derive(Default)]
pub(super) struct Poses(SideTable<[Pose; 2]>);

impl Poses {
    /// Call it after each tick.
    pub(super) fn note(&mut self, world: &World) {
        self.0.sync::<With<Facing>>(world);
        for (entity, &Position(at), &Facing(facing)) in
            world.query::<(Entity, &Position, &Facing)>()
        {
            let pose = Pose { at, facing };
            match self.0.get_mut(entity) {
                Some(poses) => *poses = [poses[1], pose],
                None => drop(self.0.insert(world, entity, [pose; 2])),
            }
        }
    }

    /// `share` of the way from the pose before to `now`. If the world was rewound to `now`, the
    /// pose before is not known, and `now` it is.
    pub(super) fn between(&self, entity: Entity, now: Pose, share: f32) -> Pose {
        match self.0.get(entity) {
            Some(&[old, new]) if new == now && old.at.distance(now.at) < LONGEST_STRIDE => Pose {
                at: old.at.lerp(now.at, share),
                facing: old.facing.lerp(now.facing, share).normalize_or(now.facing),
            },
            _ => now,
        }
    }
}
