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

/// Whom a strike touches.
#[derive(Clone, Copy)]
enum Touched {
    Nobody,
    Unit(Entity),
    /// Those inside its shape, which has this many bodies around it.
    Area(usize),
}

/// A strike that is about to land. A crowded one waits for its share of the tick's effects.
pub(super) struct Strike {
    cause: Cause,
    skill: SkillId,
    origin: Vec2,
    touched: Touched,
    aimed: Option<Entity>,
}

impl Strike {
    fn bodies(&self) -> usize {
        if let Touched::Area(bodies) = self.touched { bodies } else { 1 }
    }

    #[inline]
    fn touch(&self, field: &Field, mut queue: impl FnMut(QueuedEffect)) {
        let tables = field.book.tables();
        let effects = &tables.skills[self.skill].effects;
        let mut touch = |unit| self.cause.touch(tables, effects, unit, &mut queue);
        match self.touched {
            Touched::Nobody => {}
            Touched::Unit(unit) => touch(unit),
            Touched::Area(_) => each_inside(&self.cause, self.skill, self.origin, field, touch),
        }
    }

    pub(super) fn land(
        &self,
        field: &Field,
        allowance: &mut Allowance,
        queue: &mut Vec<QueuedEffect>,
    ) {
        let tables = field.book.tables();
        let effects = &tables.skills[self.skill].effects;
        allowance.spend(self.bodies(), queue, |queue| {
            self.touch(field, &mut *queue);
            if Allowance::is_long(effects.len()) {
                self.cause.finish(tables, effects, self.aimed, queue);
            }
        });
    }
}

/// Where a strike leaves its effects, or itself if it is crowded.
pub(super) type Sinks<'a> = (&'a mut Vec<QueuedEffect>, &'a mut Vec<Strike>);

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
    let touched = match (&row.shape, row.aim, aimed) {
        (Shape::Single, Aim::Caster, _) => Touched::Unit(source.entity()),
        (Shape::Single, Aim::Unit, Some(aimed)) if gap(at, &aimed) <= range + GRACE => {
            Touched::Unit(aimed.entity)
        }
        (Shape::Single, ..) => Touched::Nobody,
        _ => Touched::Area(
            field.index.bodies_around(origin, book.plan(skill).extent + book.widest()),
        ),
    };
    let aimed = aimed.map(|aimed| aimed.entity);
    let strike = Strike { cause, skill, origin, touched, aimed };
    if Allowance::is_crowded(strike.bodies(), row.effects.len()) {
        crowded.push(strike);
    } else {
        strike.touch(field, &mut queue);
    }
    if !Allowance::is_long(row.effects.len()) {
        cause.finish(tables, &row.effects, aimed, queue);
    }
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
