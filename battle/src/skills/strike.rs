//! Whom a strike touches.

use retick::prelude::*;
use smallvec::SmallVec;

use super::aim::Field;
use crate::data::{Aim, Shape, SkillId, SkillRow};
use crate::effects::{Allowance, Application, CROWDED, Cause, Source};
use crate::math::{Vec2, in_polygon};
use crate::rulebook::{Sides, SkillPlan, aim_point, gap, nearest_point};
use crate::unit::{Facing, Weapon};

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
        queue: &mut Vec<Application>,
    ) {
        let Self { bodies, cause, skill, origin } = self;
        let (tables, plan) = (&field.book.tables, field.book.plan(skill));
        let row = &tables.skills[skill];
        allowance.spend(bodies, queue, |queue| {
            let touch = |unit| cause.touch(tables, &row.effects, unit, |it| queue.push(it));
            each_inside(cause.source, row, plan, (origin, cause.facing), field, touch);
        });
    }
}

/// Where a strike leaves its effects, or itself if it is crowded.
pub(super) type Sinks<'a> = (&'a mut Vec<Application>, &'a mut Vec<Crowded>);

/// Queues the effects of one strike, and returns the origin of its shape.
pub(super) fn strike(
    source: Source,
    at: Vec2,
    skill: SkillId,
    weapon: &mut Weapon,
    facing: &mut Facing,
    field: &Field,
    (queue, crowded): Sinks,
) -> Vec2 {
    let mut queue = |application| queue.push(application);
    let (tables, plan) = (&field.book.tables, field.book.plan(skill));
    let row = &tables.skills[skill];
    let aimed = weapon.target.and_then(|target| field.index.get(target));
    if let Some(aimed) = aimed.filter(|_| row.aim == Aim::Unit) {
        weapon.point = aim_point(at, &aimed);
        facing.0 = (weapon.point - at).normalize_or(facing.0);
    }
    let (point, radius) = (weapon.point, field.book.profile(source.character).radius);
    let (origin, to, dash_limit) = match (row.aim, &row.shape) {
        (Aim::Direction, _) => (at, at + facing.0 * row.range, f32::MAX),
        (Aim::Point, _) => (point, point, at.distance(point)),
        (Aim::Unit, shape) => (
            if matches!(shape, Shape::Single | Shape::Circle { .. }) { point } else { at },
            point,
            aimed.map_or(at.distance(point), |aimed| gap(at, &aimed) - radius),
        ),
        _ => (at, at, f32::MAX),
    };
    let cause = Cause { to, dash_limit, ..Cause::new(source, at, facing.0) };
    let mut touch = |unit| cause.touch(tables, &row.effects, unit, &mut queue);
    match (&row.shape, row.aim, aimed) {
        (Shape::Single, Aim::Caster, _) => touch(source.entity()),
        (Shape::Single, Aim::Unit, Some(aimed)) if gap(at, &aimed) <= row.range + GRACE => {
            touch(aimed.entity);
        }
        (Shape::Single, ..) => {}
        _ => match field.index.bodies_around(origin, plan.extent + field.book.widest) {
            0..=CROWDED => each_inside(source, row, plan, (origin, facing.0), field, touch),
            bodies => crowded.push(Crowded { bodies, cause, skill, origin }),
        },
    }
    cause.finish(tables, &row.effects, aimed.map(|aimed| aimed.entity), queue);
    origin
}

fn each_inside(
    source: Source,
    row: &SkillRow,
    plan: &SkillPlan,
    (origin, facing): (Vec2, Vec2),
    field: &Field,
    mut touch: impl FnMut(Entity),
) {
    let (cap, mut nearest) = (row.cap as usize, SmallVec::<[(f32, Entity); 32]>::new());
    let mask = field.book.sides.mask(source.side, row.filter, Sides::FIGHTERS);
    // A building counts by its nearest point, and its corner is further out than its radius.
    field.index.for_each_touching(origin, plan.extent + 0.5 * field.book.widest, mask, |found| {
        let offset = nearest_point(origin, &found) - origin;
        if !holds(row, plan, offset, facing) || !field.admits(source.side, row, &found) {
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

fn holds(row: &SkillRow, plan: &SkillPlan, offset: Vec2, facing: Vec2) -> bool {
    let local = offset.unrotate(facing);
    match row.shape {
        Shape::Circle { radius } => offset.length() <= radius,
        Shape::Cone { radius, .. } => {
            offset.length() <= radius && local.x >= plan.cosine * local.length()
        }
        Shape::Rectangle { width, length } => {
            (0.0..=length).contains(&local.x) && local.y.abs() <= 0.5 * width
        }
        Shape::Polygon(_) => in_polygon(local, &plan.corners),
        _ => false,
    }
}
