//! Starting a skill.

use retick::prelude::*;
use retick_battle_model::crowd::Found;
use retick_battle_model::data::{Aim, SkillId, SkillRow, Status};
use retick_battle_model::math::Vec2;
use retick_battle_model::reach::{aim_point, gap};
use retick_battle_model::{
    Action, Caster, Clock, Facing, Field, Refusal, SecondaryStats, Side, Statuses, Weapon,
};

/// The range of a skill for a unit with these stats.
#[inline]
pub(super) fn range(row: &SkillRow, stats: Option<&SecondaryStats>) -> f32 {
    stats.map_or(row.range, |stats| stats.range(row))
}

/// Whether a skill that an actor uses gets to a unit.
#[inline]
pub(super) fn reaches(field: &Field, actor: &Actor, row: &SkillRow, found: &Found) -> bool {
    let at = actor.at;
    gap(at, found) <= range(row, actor.stats) && field.has_shot(actor.side.entity(), at, found)
}

/// Draws the point of a skill that is aimed at the ground in to its range.
pub(super) fn draw_in(
    weapon: &mut Weapon,
    at: Vec2,
    row: &SkillRow,
    stats: Option<&SecondaryStats>,
) {
    if row.aim == Aim::Point {
        weapon.aim(weapon.target(), at + (weapon.point() - at).clamp_length(range(row, stats)));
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
    pub(super) stats: Option<&'a SecondaryStats>,
    pub(super) facing: &'a mut Facing,
    pub(super) action: &'a mut Action,
    pub(super) weapon: &'a mut Weapon,
    pub(super) caster: Option<&'a mut Caster>,
}

impl Actor<'_> {
    /// Whether it may choose this unit as the target of a skill.
    #[inline]
    pub(super) fn may_aim(&self, field: &Field, skill: SkillId, found: &Found) -> bool {
        field.may_aim(self.side, field.book.tables().skills[skill].filter, Some(skill), found)
    }

    /// Whether the skill in this slot, or the attack, is ready and can be paid for.
    #[inline]
    pub(super) fn can_use(
        &self,
        slot: Option<usize>,
        row: &SkillRow,
        clock: Clock,
    ) -> Result<(), Refusal> {
        let caster = self.caster.as_deref();
        let ready = slot.zip(caster).map_or(self.weapon.ready_at(), |(slot, it)| it.ready_at(slot));
        if slot.is_some() && self.statuses.has(Status::Silence) {
            Err(Refusal::Silenced)
        } else if ready > clock.now {
            Err(Refusal::CoolingDown)
        } else if row.cost > 0 && caster.is_none_or(|caster| caster.mana() < row.cost) {
            Err(Refusal::NoMana)
        } else {
            Ok(())
        }
    }

    /// Pays for the skill and starts it. [`Self::can_use`] must have allowed it.
    pub(super) fn start(&mut self, slot: Option<usize>, skill: SkillId, mark: Mark, field: &Field) {
        let (row, plan) = (&field.book.tables().skills[skill], field.book.plan(skill));
        let modified = self.stats.map(|stats| stats.cooldown(field.book, skill, slot.is_none()));
        let (now, ready) = (field.clock.now, field.clock.now + modified.unwrap_or(plan.cooldown));
        match (slot, &mut self.caster) {
            (Some(slot), Some(caster)) => caster.set_ready_at(slot, ready),
            _ => self.weapon.set_ready_at(ready),
        }
        if let Some(caster) = &mut self.caster {
            caster.add_mana(-row.cost);
        }
        self.facing.0 = (mark.point - self.at).normalize_or(self.facing.0);
        self.weapon.aim(mark.unit, mark.point);
        draw_in(self.weapon, self.at, row, self.stats);
        self.action.start(field.book, skill, now, slot.is_none());
        self.stats.into_iter().for_each(|stats| self.action.hasten(now, stats));
    }
}
