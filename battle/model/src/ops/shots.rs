//! Firing bullets, and the effects that a game defines.

use retick::prelude::*;

use super::unit_vector;
use crate::crowd::{Body, Position};
use crate::data::{Effect, EffectId, limits};
use crate::effects::{Bullet, Cause, Source};
use crate::events::{BattleEvent, Refusal};
use crate::map::Footprint;
use crate::rulebook::Rulebook;
use crate::seams::{CustomEffect, Seams};
use crate::unit::{ActiveOrder, Facing, Order, SecondaryStats, Unit};

/// Fires the bullet of an effect's row from `cause.from` along `cause.facing`. If the row homes, it
/// goes for `aimed`, and if its source has the order to attack that unit, it hits no other on its way.
///
/// # Errors
/// [`Refusal::BadTarget`] if the row fires no bullet or the facing is zero, [`Refusal::NotFinite`], or
/// [`Refusal::Full`] at the cap on bullets.
pub fn fire(
    world: &mut World,
    effect: EffectId,
    cause: &Cause,
    aimed: Option<Entity>,
) -> Result<Entity, Refusal> {
    let row = world.constant::<Rulebook>().and_then(|book| book.tables.effects.get(effect));
    let Some(Effect::Bullet(spec)) = row.map(|row| &row.effect) else {
        return Err(Refusal::BadTarget);
    };
    if !(cause.from.is_finite() && cause.facing.is_finite()) {
        return Err(Refusal::NotFinite);
    }
    let cause = &Cause { facing: unit_vector(cause.facing).ok_or(Refusal::BadTarget)?, ..*cause };
    let most = limits::BULLETS as usize;
    if world.len() >= most
        && world.query::<&Bullet>().count() >= most + world.query::<&Unit>().count()
    {
        return Err(Refusal::Full);
    }
    let (source, skill, at) = (cause.source.entity(), cause.source.skill, cause.from);
    let extra_range = extra_range(world, effect, cause).unwrap_or(0.0);
    let mut bullet = Bullet::new(effect, spec, cause, aimed, extra_range);
    let is_ordered = |prey| world.get(source).map(ActiveOrder::order) == Some(Order::Attack(prey));
    bullet.is_locked_on = bullet.homes_on().is_some_and(is_ordered);
    let flies = |unit| world.get::<Body>(unit).is_some_and(Body::flies);
    bullet.is_high = flies(source) || aimed.is_some_and(flies);
    // No wall stops a high bullet at a building's edge, so it goes for the middle.
    let roof = aimed.filter(|_| bullet.is_high).and_then(|it| world.get::<Footprint>(it));
    let facing = roof.map_or(cause.facing, |it| (it.centre() - at).normalize_or(cause.facing));
    let bullet = world.spawn((bullet, Position(at), Facing(facing)));
    world.send(BattleEvent::Shot { source, effect, at });
    world.send(BattleEvent::Fired { bullet, source, skill, effect });
    Ok(bullet)
}

/// What modifiers add to the range of the skill that fires a bullet, if a skill fires it directly.
fn extra_range(world: &World, effect: EffectId, cause: &Cause) -> Option<f32> {
    let stats = world.get::<SecondaryStats>(cause.source.entity())?;
    let skill = world.constant::<Rulebook>()?.tables.skills.get(cause.source.skill?)?;
    (!cause.triggered && skill.effects.contains(&effect)).then(|| stats.range(skill) - skill.range)
}

/// Has a row of the type `custom` reach a unit: sends `Custom`, and runs the function that the game
/// has set for the row's name.
///
/// # Errors
/// [`Refusal::BadTarget`], if the row is of another type or the target is gone.
pub fn run_custom_effect(
    world: &mut World,
    effect: EffectId,
    source: Source,
    target: Entity,
) -> Result<(), Refusal> {
    let row = world.constant::<Rulebook>().and_then(|book| book.tables.effects.get(effect));
    let (Some(&Effect::Custom { ref name, amount }), Some(&Position(at))) =
        (row.map(|row| &row.effect), world.get(target))
    else {
        return Err(Refusal::BadTarget);
    };
    let run = world.constant::<Seams>().and_then(|seams| seams.effects.get(name).cloned());
    world.send(BattleEvent::Custom { effect, source: source.entity(), target, at });
    if let Some(run) = run {
        run(world, &CustomEffect { effect, amount, source, target, at });
    }
    Ok(())
}
