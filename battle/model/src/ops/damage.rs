//! Damage and healing.

use retick::prelude::*;

use super::death::lay_down;
use crate::crowd::Position;
use crate::data::{EffectId, Kind, Status, limits};
use crate::effects::{Buffs, Effects, Source, trigger};
use crate::events::BattleEvent;
use crate::rulebook::Rulebook;
use crate::seams::{Hit, Seams};
use crate::unit::{Caster, Health, Mind, Stats, Statuses, Unit};

/// The built-in damage formula: the critical multiplier, and then `100 / (100 + armour)`.
pub fn standard_damage(world: &World, hit: &Hit) -> i32 {
    let mut amount = hit.amount;
    if amount <= 0 {
        return 0;
    }
    if hit.critical
        && let Some(book) = world.constant::<Rulebook>()
        && let Some(row) = book.tables.characters.get(hit.source.character)
    {
        amount = (f64::from(amount) * f64::from(row.crit_multiplier) + 0.5) as i32;
    }
    if hit.pure {
        return amount;
    }
    let armour = world.get::<Stats>(hit.target).map_or(0, |stats| stats.armour.max(0));
    (i64::from(amount) * 100 / (100 + i64::from(armour))).max(1) as i32
}

/// Lands a hit at once, through the damage formula and shields, with its triggers and any death.
///
/// It gives the damage that got past the shields, or `None` if the hit did not happen: the target
/// is dead, invulnerable or an NPC, or the formula left nothing.
pub fn damage(world: &mut World, hit: &Hit) -> Option<i32> {
    let (target, source) = (hit.target, hit.source.entity());
    let (unit, statuses) = (*world.get::<Unit>(target)?, *world.get::<Statuses>(target)?);
    if !statuses.is_alive() || statuses.has(Status::Invulnerable) || unit.kind == Kind::Npc {
        return None;
    }
    let dealt = match world.constant::<Seams>().and_then(|seams| seams.damage.as_ref()) {
        Some(formula) => formula(world, hit),
        None => standard_damage(world, hit),
    };
    if dealt <= 0 {
        return None;
    }
    let (book, at) = (Rulebook::of(world)?, world.get::<Position>(target)?.0);
    let amount = if statuses.shield > 0 { pass_shields(world, target, dealt)? } else { dealt };
    let health = world.get_mut::<Health>(target)?;
    health.current = health.current.saturating_sub(amount).max(0);
    let health = *health;

    let (absorbed, critical, skill) = (dealt - amount, hit.critical, hit.source.skill);
    world.send(BattleEvent::Hit { source, target, amount, absorbed, critical, at });
    world.send(BattleEvent::HitBy { source, target, amount, skill, effect: hit.effect });
    remember(world, &book, hit, &unit);
    if !hit.triggered && source != target {
        trigger(world, &book, (source, target), |row| &row.on_hit);
        trigger(world, &book, (target, source), |row| &row.on_hurt);
    }
    if health.current == 0 {
        lay_down(world, &book, target, Some(hit.source.side));
    } else {
        change_phase(world, &book, target, (&unit, health));
    }
    Some(amount)
}

/// Has the target's shields take what they can, oldest first, and gives the rest.
fn pass_shields(world: &mut World, target: Entity, mut amount: i32) -> Option<i32> {
    for active in world.resource_mut::<Buffs>()?.on_mut(target).filter(|it| it.shield > 0) {
        let taken = active.shield.min(amount);
        (active.shield, amount) = (active.shield - taken, amount - taken);
        active.stacks *= u16::from(active.shield > 0);
        if amount == 0 {
            break;
        }
    }
    // With all its shields spent, later hits need not look for one.
    world.get_mut::<Statuses>(target)?.shield *= i32::from(amount == 0);
    world.resource_mut::<Effects>()?.refresh(target);
    Some(amount)
}

fn remember(world: &mut World, book: &Rulebook, hit: &Hit, victim: &Unit) {
    let stamp = book.clock(world.time()).stamp();
    let is_hostile = book.alliances.is_enemy(hit.source.side, victim);
    if let Some(mind) = world.get_mut::<Mind>(hit.source.entity()) {
        mind.fought = stamp;
        // Whom a player strikes is whom its legion should fight.
        if mind.steered && is_hostile {
            mind.target = Some(hit.target);
        }
    }
    if let Some(mind) = world.get_mut::<Mind>(hit.target) {
        mind.fought = stamp;
        if is_hostile && !mind.returning {
            mind.set_grudge(hit.source.entity());
        }
    }
}

fn change_phase(
    world: &mut World,
    book: &Rulebook,
    entity: Entity,
    (unit, health): (&Unit, Health),
) {
    let phase = Caster::phase_at(&book.tables.characters[unit.character], health);
    if phase > 0
        && let Some(caster) = world.get_mut::<Caster>(entity).filter(|it| phase > it.phase)
    {
        (caster.phase, caster.ready) = (phase, [Ticks::ZERO; limits::SKILLS]);
        world.send(BattleEvent::PhaseChanged { unit: entity, phase });
    }
}

/// Restores health at once, and gives how much. `effect` is the row that it comes from, if any.
pub fn heal(
    world: &mut World,
    source: &Source,
    target: Entity,
    amount: i32,
    effect: Option<EffectId>,
) -> i32 {
    let is_alive = world.get::<Statuses>(target).is_some_and(|statuses| statuses.is_alive());
    let Some(health) = world.get_mut::<Health>(target).filter(|it| is_alive && it.current > 0)
    else {
        return 0;
    };
    let amount = amount.min(health.max.saturating_sub(health.current)).max(0);
    if amount > 0 {
        health.current += amount;
        let (skill, source) = (source.skill, source.entity());
        world.send(BattleEvent::Healed { source, target, amount });
        world.send(BattleEvent::HealedBy { source, target, amount, skill, effect });
    }
    amount
}
