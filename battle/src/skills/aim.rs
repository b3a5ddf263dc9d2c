//! Starting a skill.

use retick::prelude::*;

use crate::crowd::{Found, SpatialIndex};
use crate::data::{Aim, SkillId, SkillRow, Status};
use crate::events::Refusal;
use crate::map::{Terrain, Walls};
use crate::math::Vec2;
use crate::rulebook::{Clock, Rulebook, Side, aim_point, gap, sees};
use crate::unit::{Action, Caster, Facing, Statuses, Step, Unit, Weapon};

#[derive(SystemParam)]
pub(crate) struct Surroundings<'w> {
    book: Const<'w, Rulebook>,
    time: Res<'w, Time>,
    index: Cache<'w, SpatialIndex>,
    terrain: Cache<'w, Terrain>,
    units: Query<'w, &'static Unit>,
}

impl<'w> Surroundings<'w> {
    pub(super) fn field(&self) -> Field<'_, 'w> {
        let Self { book, time, index, terrain, units } = self;
        Field { book, clock: book.clock(time), index, walls: terrain.walls(), units }
    }
}

/// What skills are aimed by.
pub(super) struct Field<'a, 'w> {
    pub(super) book: &'a Rulebook,
    pub(super) clock: Clock,
    pub(super) index: &'a SpatialIndex,
    pub(super) walls: &'a Walls,
    units: &'a Query<'w, &'static Unit>,
}

impl Field<'_, '_> {
    #[inline]
    pub(super) fn admits(&self, side: Side, row: &SkillRow, found: &Found) -> bool {
        self.book.sides.admits(side, row.filter, found, self.units)
    }

    #[inline]
    pub(super) fn reaches(&self, at: Vec2, row: &SkillRow, found: &Found) -> bool {
        gap(at, found) <= row.range && sees(self.walls, at, found)
    }
}

/// What a skill is started on.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) unit: Option<Entity>,
    pub(super) point: Vec2,
}

impl Mark {
    #[inline]
    pub(super) fn on(at: Vec2, found: &Found) -> Self {
        Self { unit: Some(found.entity), point: aim_point(at, found) }
    }
}

/// A unit that is free to start a skill.
pub(super) struct Actor<'a> {
    pub(super) side: Side,
    pub(super) at: Vec2,
    pub(super) statuses: Statuses,
    pub(super) facing: &'a mut Facing,
    pub(super) action: &'a mut Action,
    pub(super) weapon: &'a mut Weapon,
    pub(super) caster: Option<&'a mut Caster>,
}

impl Actor<'_> {
    /// Whether the skill in this slot, or the attack, is ready and can be paid for.
    #[inline]
    pub(super) fn can_use(
        &self,
        slot: Option<usize>,
        row: &SkillRow,
        clock: Clock,
    ) -> Result<(), Refusal> {
        let caster = self.caster.as_deref();
        let ready = slot.zip(caster).map_or(self.weapon.attack_ready, |(slot, it)| it.ready[slot]);
        if slot.is_some() && self.statuses.has(Status::Silence) {
            Err(Refusal::Silenced)
        } else if ready > clock.now {
            Err(Refusal::CoolingDown)
        } else if row.cost > 0 && caster.is_none_or(|caster| caster.mana < row.cost) {
            Err(Refusal::NoMana)
        } else {
            Ok(())
        }
    }

    /// Pays for the skill and starts it. [`Self::can_use`] must have allowed it.
    pub(super) fn start(&mut self, slot: Option<usize>, skill: SkillId, mark: Mark, field: &Field) {
        let (row, now) = (&field.book.tables.skills[skill], field.clock.now);
        let ready = now + field.book.plan(skill).cooldown;
        match (slot, &mut self.caster) {
            (Some(slot), Some(caster)) => caster.ready[slot] = ready,
            _ => self.weapon.attack_ready = ready,
        }
        if let Some(caster) = &mut self.caster {
            caster.mana -= row.cost;
        }
        self.facing.0 = (mark.point - self.at).normalize_or(self.facing.0);
        (self.weapon.target, self.weapon.point) = (mark.unit, mark.point);
        self.action.plain = slot.is_none();
        wind_up(self.action, self.weapon, skill, self.at, now, field.book);
    }
}

/// Sets an action that has its mark to wind up a skill from the game time `start`.
pub(super) fn wind_up(
    action: &mut Action,
    weapon: &mut Weapon,
    skill: SkillId,
    at: Vec2,
    start: Ticks,
    book: &Rulebook,
) {
    let (row, plan) = (&book.tables.skills[skill], book.plan(skill));
    (action.skill, action.step) = (skill, Step::WindUp);
    (action.due, action.strikes_left) = (start + plan.wind_up, plan.strikes);
    if row.aim == Aim::Point {
        weapon.point = at + (weapon.point - at).clamp_length(row.range);
    }
}
