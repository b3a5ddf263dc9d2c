//! Placing mirrors between two ticks, and hiding the corrections of a rollback.

use std::collections::HashMap;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{Real, Time};
use bevy_transform::components::Transform;
use retick_rewind::{Game, Session};

use crate::mirrors::{Mirror, Mirrors};

/// An offset is dropped after this many half-lives, when a thousandth of it is left.
const LIFE: f32 = 10.0;

#[derive(Resource, Clone, Copy, Debug)]
pub(crate) struct Smoothing {
    pub(crate) half_life: Duration,
    pub(crate) snap_distance: f32,
}

/// The value of a part of a transform. An offset between two values is a value too.
pub(crate) trait Blend: Copy + PartialEq + Send + Sync + 'static {
    const NO_OFFSET: Self;

    fn blend(self, to: Self, fraction: f32) -> Self;
    fn offset_from(self, other: Self) -> Self;
    fn offset_by(self, offset: Self) -> Self;
}

impl Blend for Vec3 {
    const NO_OFFSET: Self = Self::ZERO;

    fn blend(self, to: Self, fraction: f32) -> Self {
        self.lerp(to, fraction)
    }

    fn offset_from(self, other: Self) -> Self {
        self - other
    }

    fn offset_by(self, offset: Self) -> Self {
        self + offset
    }
}

impl Blend for Quat {
    const NO_OFFSET: Self = Self::IDENTITY;

    fn blend(self, to: Self, fraction: f32) -> Self {
        self.slerp(to, fraction)
    }

    fn offset_from(self, other: Self) -> Self {
        self * other.inverse()
    }

    fn offset_by(self, offset: Self) -> Self {
        (offset * self).normalize()
    }
}

/// The translation, the rotation or the scale.
pub(crate) struct Part<V> {
    field: fn(&mut Transform) -> &mut V,
    /// Whether a change is too large to be drawn as a movement, given the snap distance.
    is_jump: fn(V, V, f32) -> bool,
}

pub(crate) const TRANSLATION: Part<Vec3> =
    Part { field: |it| &mut it.translation, is_jump: |from, to, limit| from.distance(to) > limit };
pub(crate) const ROTATION: Part<Quat> =
    Part { field: |it| &mut it.rotation, is_jump: |_, _, _| false };
pub(crate) const SCALE: Part<Vec3> = Part { field: |it| &mut it.scale, is_jump: |_, _, _| false };

struct Fading<V> {
    offset: V,
    /// In half-lives.
    age: f32,
}

impl<V: Blend> Fading<V> {
    fn left(&self) -> V {
        V::NO_OFFSET.blend(self.offset, libm::exp2f(-self.age))
    }
}

/// A system that sets one part of each mirror's transform from the component `C`.
pub(crate) fn place<G, C, V>(
    part: Part<V>,
    read: impl Fn(&C) -> V + Send + Sync + 'static,
) -> impl System<In = (), Out = ()>
where
    G: Game + 'static,
    C: retick::Component + Clone + PartialEq,
    V: Blend,
{
    // By the mirror and not by the game's entity, whose id a rollback can give to something else.
    let mut offsets = HashMap::<Entity, Fading<V>>::new();
    let system = move |session: Option<NonSend<Session<G>>>,
                       (smoothing, time): (Res<Smoothing>, Res<Time<Real>>),
                       mirrors: Res<Mirrors>,
                       mut transforms: Query<(Entity, &Mirror, &mut Transform)>| {
        let Some(session) = session else { return };
        let is_jump = |from, to| (part.is_jump)(from, to, smoothing.snap_distance);

        if !smoothing.half_life.is_zero() {
            let half_lives = time.delta().div_duration_f32(smoothing.half_life);
            offsets.retain(|_, fading| {
                fading.age += half_lives;
                fading.age < LIFE
            });
            for correction in session.corrections::<C>() {
                let Some(mirror) = mirrors.get(correction.entity) else { continue };
                let left = offsets.remove(&mirror).map_or(V::NO_OFFSET, |fading| fading.left());
                let (seen, real) =
                    (read(&correction.before).offset_by(left), read(&correction.after));
                if !is_jump(seen, real) {
                    offsets.insert(mirror, Fading { offset: seen.offset_from(real), age: 0.0 });
                }
            }
        }

        let fraction = session.fraction();
        for (id, mirror, mut transform) in &mut transforms {
            let Some((before, now)) = session.between::<C>(mirror.entity()) else { continue };
            let (before, now) = (read(before), read(now));
            let is_moving = before != now && !is_jump(before, now);
            let value = if is_moving { before.blend(now, fraction) } else { now };
            let value = offsets.get(&id).map_or(value, |fading| value.offset_by(fading.left()));
            // Bevy propagates and uploads only the transforms that have changed.
            transform.reborrow().map_unchanged(part.field).set_if_neq(value);
        }
    };
    IntoSystem::into_system(system)
}
