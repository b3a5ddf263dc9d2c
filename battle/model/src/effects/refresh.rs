//! Working a unit's numbers out from its row, its items and its buffs.

use retick::prelude::*;

use super::buffs::{ActiveBuff, Buffs};
use super::modifiers::Modifiers;
use super::shares::Gauge;
use crate::crowd::Motion;
use crate::data::{CharacterRow, Stat, Status, limits};
use crate::events::BattleEvent;
use crate::math::max;
use crate::rulebook::Rulebook;
use crate::unit::{
    Action, Caster, Health, Inventory, Moment, Remainders, SecondaryStats, Stats, Statuses, Unit,
};

/// As [`refresh`], with the buffs that the world holds for the unit.
pub(crate) fn refresh_unit(world: &mut World, book: &Rulebook, unit: Entity) {
    let Some(buffs) = world.resource_mut::<Buffs>().map(std::mem::take) else { return };
    refresh(world, book, unit, buffs.on(unit), false);
    world.insert_resource(buffs);
}

/// Works out a unit's numbers and states, and stops the skill that those no longer allow. With
/// `refill` it gets full health and mana and its first phase, and otherwise keeps its share of each.
pub(super) fn refresh<'a>(
    world: &mut World,
    book: &Rulebook,
    entity: Entity,
    buffs: impl Iterator<Item = &'a ActiveBuff>,
    refill: bool,
) -> Option<()> {
    let (tables, unit) = (&book.tables, *world.get::<Unit>(entity)?);
    let (mut modifiers, mut slow) = (Modifiers::default(), 0.0);
    for item in world.get::<Inventory>(entity).into_iter().flat_map(Inventory::all_worn) {
        modifiers.add(&tables.items[item].modifiers, 1);
    }
    let flags = world.get::<Statuses>(entity)?.flags & !Statuses::FROM_BUFFS;
    let mut statuses = Statuses { shield: 0, flags };
    for active in buffs {
        let row = &tables.buffs[active.buff];
        modifiers.add(&row.modifiers, active.stacks);
        slow = max(slow, row.slow);
        statuses.shield = statuses.shield.saturating_add(active.shield);
        row.statuses.iter().for_each(|&status| statuses.flags |= Statuses::flag(status));
        if !(row.on_hit.is_empty() && row.on_hurt.is_empty() && row.on_death.is_empty()) {
            statuses.flags |= Statuses::TRIGGERS;
        }
    }
    let row = &tables.characters[unit.character];
    let stats = Stats {
        power: modifiers.whole(Stat::Power, row.power),
        armour: modifiers.whole(Stat::Armour, row.armour),
        speed: modifiers.real(Stat::Speed, row.speed, limits::LENGTH) * (1.0 - slow),
        crit_chance: modifiers.real(Stat::CritChance, row.crit_chance, 1.0),
        resistance: modifiers.real(Stat::Resistance, row.resistance, 1.0),
    };
    let secondary = world.get::<SecondaryStats>(entity).copied();
    // It is never removed, since each change of archetype moves the whole row.
    if secondary.is_some() || modifiers.has_secondary() {
        let new = secondary_stats(&modifiers, row);
        if secondary != Some(new) {
            world.insert(entity, new).ok()?;
        }
        statuses.flags |= if modifiers.has_secondary() { Statuses::SECONDARY } else { 0 };
    }
    *world.get_mut::<Statuses>(entity)? = statuses;
    // A column that is not written is shared between snapshots.
    if *world.get::<Stats>(entity)? != stats {
        *world.get_mut::<Stats>(entity)? = stats;
    }
    let full = [Stat::Health, Stat::Mana].into_iter().zip([row.health, row.mana]);
    let mut full = full.map(|(stat, value)| modifiers.whole(stat, value));
    resize(world, entity, (full.next()?.max(1), full.next()?), refill && statuses.is_alive());

    let action = *world.get::<Action>(entity)?;
    let is_stopped = statuses.has(Status::Stun) || statuses.has(Status::Silence) && !action.plain;
    let stopped = action.skill().filter(|_| is_stopped);
    if let Some(skill) = stopped {
        world.get_mut::<Action>(entity)?.end();
        world.send(BattleEvent::Interrupted { caster: entity, skill });
    }
    let motion = world.get_mut::<Motion>(entity)?;
    motion.speed = if unit.is_mobile() { book.per_tick(stats.speed) } else { 0.0 };
    motion.rooted = action.is_busy() && stopped.is_none() || statuses.is_pinned();
    Some(())
}

fn secondary_stats(modifiers: &Modifiers, row: &CharacterRow) -> SecondaryStats {
    let attack_speed = modifiers.real(Stat::AttackSpeed, 1.0, limits::ATTACK_SPEED);
    SecondaryStats {
        attack_speed: max(attack_speed, 1.0 / limits::ATTACK_SPEED),
        sight: modifiers.real(Stat::Sight, row.sight, limits::LENGTH),
        detection: modifiers.real(Stat::Detection, row.detection, limits::LENGTH),
        cooldown: modifiers.formula(Stat::Cooldown),
        range: modifiers.formula(Stat::Range),
    }
}

/// Gives a unit the share of its health that it had at a moment of its past.
pub(crate) fn restore_health(world: &mut World, entity: Entity, then: Moment) -> Option<()> {
    let before = world.get::<Remainders>(entity).copied().unwrap_or_default();
    let health = world.get_mut::<Health>(entity)?;
    let full = if then.full > 0 { then.full } else { health.max };
    let old = Gauge { left: then.health.min(full).max(1), full, remainder: then.remainder };
    let new = old.resized(health.max, 1);
    health.current = new.left;
    if new.remainder != before.health {
        world.insert(entity, Remainders { health: new.remainder, ..before }).ok()?;
    }
    Some(())
}

/// Gives a unit new full amounts of health and mana.
fn resize(world: &mut World, entity: Entity, full: (i32, i32), refill: bool) -> Option<()> {
    let before = world.get::<Remainders>(entity).copied().unwrap_or_default();
    let mut kept = if refill { Remainders::default() } else { before };
    let health = world.get_mut::<Health>(entity)?;
    if refill {
        health.current = full.0;
    } else if health.current > 0 {
        let old = Gauge { left: health.current, full: health.max, remainder: kept.health };
        let new = old.resized(full.0, 1);
        (health.current, kept.health) = (new.left, new.remainder);
    }
    health.max = full.0;
    if let Some(caster) = world.get_mut::<Caster>(entity) {
        if refill {
            *caster = Caster::new(full.1);
        }
        let old = Gauge { left: caster.mana, full: caster.max_mana, remainder: kept.mana };
        let new = old.resized(full.1, 0);
        (caster.mana, caster.max_mana, kept.mana) = (new.left, full.1, new.remainder);
    }
    if kept != before {
        world.insert(entity, kept).ok()?;
    }
    Some(())
}
