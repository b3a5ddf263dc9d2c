//! Damage, healing and death.

use retick::prelude::*;

use super::buff_changes::{Change, Changes};
use super::targets::Targets;
use super::{Application, Cause, Death};
use crate::crowd::Goal;
use crate::data::{BuffRow, EffectId, Kind, Status, limits};
use crate::events::BattleEvent;
use crate::unit::{Statuses, Unit};

/// `amount + scale × power` to the nearest whole number, for each stack.
pub(super) fn strength(amount: i32, scale: f32, cause: &Cause) -> i32 {
    let one = f64::from(amount) + f64::from(scale) * f64::from(cause.source.power);
    ((one + 0.5) as i32).saturating_mul(i32::from(cause.stacks))
}

fn through_armour(damage: i32, armour: i32) -> i32 {
    (i64::from(damage) * 100 / (100 + i64::from(armour.max(0)))).max(1) as i32
}

pub(super) struct Blow {
    pub(super) amount: i32,
    pub(super) critical: bool,
    pub(super) pure: bool,
}

impl Targets<'_> {
    pub(super) fn damage(
        &mut self,
        blow: Blow,
        cause: &Cause,
        target: Entity,
        queue: &mut Vec<Application>,
        changes: &mut Changes,
    ) -> Option<()> {
        let (unit, health, stats, statuses) = self.vitals.get_mut(target)?;
        if !statuses.is_alive() || statuses.has(Status::Invulnerable) || unit.kind == Kind::Npc {
            return None;
        }
        let Blow { mut amount, critical, pure } = blow;
        if amount <= 0 {
            return None;
        }
        if critical {
            let factor = self.book.tables.characters[cause.source.character].crit_multiplier;
            amount = (f64::from(amount) * f64::from(factor) + 0.5) as i32;
        }
        if !pure {
            amount = through_armour(amount, stats.armour);
        }
        let before_shields = amount;
        if statuses.shield > 0 {
            for active in self.buffs.on_mut(target).filter(|active| active.shield > 0) {
                let taken = active.shield.min(amount);
                (active.shield, amount) = (active.shield - taken, amount - taken);
                active.stacks *= u16::from(active.shield > 0);
                if amount == 0 {
                    break;
                }
            }
            // With all its shields spent, later hits need not look for one.
            statuses.shield *= i32::from(amount == 0);
            changes.push(target, Change::Refresh);
        }
        health.current = health.current.saturating_sub(amount).max(0);

        let (unit, lethal, source) = (*unit, health.current == 0, cause.source.entity());
        let (at, absorbed) = (self.places.get(target)?.0.0, before_shields - amount);
        self.events.send(BattleEvent::Hit { source, target, amount, absorbed, critical, at });
        let hostile = self.book.sides.is_enemy(cause.source.side, &unit);
        self.remember(source, target, hostile);
        if !cause.triggered && source != target {
            self.trigger(source, target, |row| &row.on_hit, queue);
            self.trigger(target, source, |row| &row.on_hurt, queue);
        }
        if !lethal {
            return self.change_phase(target);
        }
        self.trigger(target, source, |row| &row.on_death, queue);
        let character = unit.character;
        self.events.send(BattleEvent::Died { unit: target, killer: source, character, at });
        let owner = cause.source.side.owner;
        let credit = (hostile && owner != Unit::NO_OWNER).then_some(owner);
        self.aftermath.deaths.push(Death { unit: target, credit });
        changes.push(target, Change::Refresh);
        self.lay_down(target)
    }

    fn remember(&mut self, source: Entity, target: Entity, hostile: bool) {
        let stamp = self.book.clock(&self.time).stamp();
        if let Some(mind) = self.minds.get_mut(source) {
            mind.fought = stamp;
            // Whom a player strikes is whom its legion should fight.
            if mind.steered && hostile {
                mind.target = Some(target);
            }
        }
        if let Some(mind) = self.minds.get_mut(target) {
            mind.fought = stamp;
            if hostile && !mind.returning {
                mind.grudge = Some(source);
            }
        }
    }

    /// Queues what the buffs on `bearer` do to `other`.
    fn trigger(
        &self,
        bearer: Entity,
        other: Entity,
        effects: fn(&BuffRow) -> &Vec<EffectId>,
        queue: &mut Vec<Application>,
    ) -> Option<()> {
        let (.., statuses) = self.vitals.get(bearer)?;
        if statuses.flags & Statuses::TRIGGERS == 0 || !statuses.is_alive() {
            return None;
        }
        let (at, facing) = self.places.get(bearer)?;
        let toward = self.places.get(other).map_or(facing.0, |(other, _)| other.0 - at.0);
        let cause = Cause::new(self.source(bearer)?, at.0, toward.normalize_or(facing.0));
        let (cause, tables) = (Cause { triggered: true, ..cause }, &self.book.tables);
        for active in self.buffs.on(bearer) {
            cause.apply(tables, effects(&tables.buffs[active.buff]), other, |it| queue.push(it));
        }
        Some(())
    }

    fn change_phase(&mut self, target: Entity) -> Option<()> {
        let caster = self.casters.get_mut(target)?;
        let (unit, health, ..) = self.vitals.get(target)?;
        let phases = &self.book.tables.characters[unit.character].phases;
        let phase = phases.iter().take_while(|phase| health.share() <= phase.below).count() as u8;
        if phase > caster.phase {
            (caster.phase, caster.ready) = (phase, [Ticks::ZERO; limits::SKILLS]);
            self.events.send(BattleEvent::PhaseChanged { unit: target, phase });
        }
        Some(())
    }

    fn lay_down(&mut self, target: Entity) -> Option<()> {
        self.vitals.get_mut(target)?.3.flags |= Statuses::DEAD;
        self.bodies.get_mut(target)?.present = false;
        let (action, motion) = self.doings.get_mut(target)?;
        action.end();
        motion.cancel_shove();
        motion.goal = Goal::Stand;
        let mind = self.minds.get_mut(target)?;
        mind.forget();
        mind.returning = false;
        Some(())
    }

    pub(super) fn heal(&mut self, amount: i32, source: Entity, target: Entity) -> Option<()> {
        let (_, health, _, statuses) = self.vitals.get_mut(target)?;
        let amount = amount.min(health.max.saturating_sub(health.current));
        if statuses.is_alive() && amount > 0 {
            health.current += amount;
            self.events.send(BattleEvent::Healed { source, target, amount });
        }
        Some(())
    }
}
