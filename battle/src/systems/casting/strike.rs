//! Whom a strike touches.

use retick::prelude::*;
use retick_battle_model::data::{Aim, Shape, SkillId};
use retick_battle_model::math::Vec2;
use retick_battle_model::reach::{aim_point, gap, nearest_point};
use retick_battle_model::{
    Allowance, Cause, Facing, Field, QueuedEffect, SecondaryStats, Source, Weapon,
};
use smallvec::SmallVec;

use super::actor::range;

/// How far beyond its range a skill still lands on a unit that was in range when it started.
const GRACE: f32 = 0.5;

/// A strike with a crowd around it, which waits for its share of the tick's effects.
pub(super) struct Crowded {
    bodies: usize,
    cause: Cause,
    skill: SkillId,
    origin: Vec2,
}

impl Crowded {
    pub(super) fn land(
        self,
        field: &Field,
        allowance: &mut Allowance,
        queue: &mut Vec<QueuedEffect>,
    ) {
        let Self { bodies, cause, skill, origin } = self;
        let tables = field.book.tables();
        let effects = &tables.skills[skill].effects;
        allowance.spend(bodies, queue, |queue| {
            let touch = |unit| cause.touch(tables, effects, unit, |it| queue.push(it));
            each_inside(&cause, skill, origin, field, touch);
        });
    }
}

/// Where a strike leaves its effects, or itself if it is crowded.
pub(super) type Sinks<'a> = (&'a mut Vec<QueuedEffect>, &'a mut Vec<Crowded>);

/// Queues the effects of one strike, and returns the origin of its shape.
pub(super) fn strike(
    (source, stats): (Source, Option<&SecondaryStats>),
    at: Vec2,
    skill: SkillId,
    weapon: &mut Weapon,
    facing: &mut Facing,
    field: &Field,
    (queue, crowded): Sinks,
) -> Vec2 {
    let mut queue = |effect| queue.push(effect);
    let (book, tables) = (field.book, field.book.tables());
    let row = &tables.skills[skill];
    let range = range(row, stats);
    let aimed = weapon.target().and_then(|target| field.index.get(target));
    if let Some(aimed) = aimed.filter(|_| row.aim == Aim::Unit) {
        weapon.aim(Some(aimed.entity), aim_point(at, &aimed));
        facing.0 = (weapon.point() - at).normalize_or(facing.0);
    }
    let (point, mut cause) = (weapon.point(), Cause::new(source, at, facing.0));
    let origin;
    (origin, cause.to, cause.dash_limit) = match row.aim {
        Aim::Direction => (at, at + facing.0 * range, f32::MAX),
        Aim::Point => (point, point, at.distance(point)),
        Aim::Unit => {
            let radius = book.profile(source.character()).radius;
            let is_round = matches!(row.shape, Shape::Single | Shape::Circle { .. });
            let room = aimed.map_or(at.distance(point), |aimed| gap(at, &aimed) - radius);
            (if is_round { point } else { at }, point, room)
        }
        _ => (at, at, f32::MAX),
    };
    let mut touch = |unit| cause.touch(tables, &row.effects, unit, &mut queue);
    match (&row.shape, row.aim, aimed) {
        (Shape::Single, Aim::Caster, _) => touch(source.entity()),
        (Shape::Single, Aim::Unit, Some(aimed)) if gap(at, &aimed) <= range + GRACE => {
            touch(aimed.entity);
        }
        (Shape::Single, ..) => {}
        _ => match field.index.bodies_around(origin, book.plan(skill).extent + book.widest()) {
            0..=Allowance::CROWDED => each_inside(&cause, skill, origin, field, touch),
            bodies => crowded.push(Crowded { bodies, cause, skill, origin }),
        },
    }
    cause.finish(tables, &row.effects, aimed.map(|aimed| aimed.entity), queue);
    origin
}

fn each_inside(
    cause: &Cause,
    skill: SkillId,
    origin: Vec2,
    field: &Field,
    mut touch: impl FnMut(Entity),
) {
    let (row, plan) = (&field.book.tables().skills[skill], field.book.plan(skill));
    let (cap, mut nearest) = (row.cap as usize, SmallVec::<[(f32, Entity); 32]>::new());
    let mask = field.mask(cause.source.side(), row.filter);
    // A building counts by its nearest point, and its corner is further out than its radius.
    field.index.for_each_touching(origin, plan.extent + 0.5 * field.book.widest(), mask, |found| {
        let offset = nearest_point(origin, &found) - origin;
        if !plan.covers(&row.shape, offset, cause.facing)
            || !field.may_touch(&cause.source, row.filter, &found)
        {
            return;
        }
        if cap == 0 {
            return touch(found.entity);
        }
        let entry = (offset.length_squared(), found.entity);
        nearest.insert(nearest.partition_point(|other| *other < entry), entry);
        nearest.truncate(cap);
    });
    nearest.into_iter().for_each(|(_, unit)| touch(unit));
}
