//! Acting through the fight's own rules: goals, targets, damage, healing and buffs.

use retick::dynamic::{Mode, View};
use retick::{Component, Entity, World};
use retick_battle::crowd::{Goal, Motion};
use retick_battle::data::{BuffId, EffectId};
use retick_battle::{Effects, Mind, Source, Stats, Unit};

use crate::arguments::{entity, finite, narrow};
use crate::catalog::{Catalog, RETICK_TABLE_BUFFS, RETICK_TABLE_EFFECTS};
use crate::components::*;
use crate::context::undeclared;
use crate::handles::{Caller, RetickWorld, in_world};
use crate::operations::{NO_RESULT, operate};
use crate::status::*;

/// The unit goes nowhere, but makes way for others.
pub const RETICK_GOAL_STAND: u32 = 1;
/// It goes nowhere, and makes way for nobody.
pub const RETICK_GOAL_HOLD: u32 = 2;
/// It walks along the vector.
pub const RETICK_GOAL_DIRECTION: u32 = 3;
/// It finds its way to the point, which can change every tick.
pub const RETICK_GOAL_POINT: u32 = 4;
/// It goes to a point that many share and that seldom changes, by one flow field.
pub const RETICK_GOAL_CROWD: u32 = 5;

/// `amount` is damage, before criticals, armour and shields.
pub const RETICK_AFFECT_DAMAGE: u32 = 1;
/// `amount` is health to restore.
pub const RETICK_AFFECT_HEAL: u32 = 2;
/// `amount` is a row of the buffs table.
pub const RETICK_AFFECT_BUFF: u32 = 3;
/// `amount` is a row of the effects table.
pub const RETICK_AFFECT_EFFECT: u32 = 4;

/// The address of one of the fight's components.
fn address<C: Component>(
    (view, catalog): (View<'_>, &Catalog),
    entity: Entity,
    id: RetickType,
    mode: Mode,
) -> Outcome<*mut C> {
    Ok(view.get(entity, &catalog.entry(id)?.ty, mode)?.cast().as_ptr())
}

fn checked_goal(goal: u32, vector: RetickVec2, within: f32) -> Outcome<Goal> {
    let (to, within) = (vector.checked("vector")?, finite(within, "within")?);
    Ok(match goal {
        RETICK_GOAL_STAND => Goal::Stand,
        RETICK_GOAL_HOLD => Goal::Hold,
        RETICK_GOAL_DIRECTION => Goal::Direction(to.normalize_or_zero()),
        RETICK_GOAL_POINT => Goal::Point { to, within },
        RETICK_GOAL_CROWD => Goal::Crowd { to, within },
        _ => return Err(Failure::unknown(goal, "RETICK_GOAL_")),
    })
}

/// Sets where a unit wants to go: a `RETICK_GOAL_`, its point or direction, and how near to a point
/// is near enough. It holds until set again, as the system that decides for the unit does each
/// tick. A system must declare that it writes `RETICK_TYPE_MOTION`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_set_goal(
    world: *mut RetickWorld,
    unit: RetickEntity,
    goal: u32,
    vector: RetickVec2,
    within: f32,
) -> RetickStatus {
    // SAFETY: the host promises that `world` is null or a live handle.
    in_world(unsafe { world.as_ref() }, |caller, catalog| {
        let goal = checked_goal(goal, vector, within)?;
        let reach = (caller.view(Mode::Write)?, catalog);
        let motion = address::<Motion>(reach, entity(unit)?, RETICK_TYPE_MOTION, Mode::Write)?;
        // SAFETY: that id is `Motion`'s, and C never has its address.
        unsafe { (*motion).goal = goal };
        Ok(())
    })
}

/// An operation that takes a player's hero off any order, and has it walk to a goal as
/// `retick_world_set_goal` takes one. It decides nothing for itself until its next order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_steer(
    world: *mut RetickWorld,
    hero: RetickEntity,
    goal: u32,
    vector: RetickVec2,
    within: f32,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |check| {
            let (hero, goal) = (check.unit(hero)?, checked_goal(goal, vector, within)?);
            Ok(move |world: &mut World| retick_battle::steer(world, hero, goal))
        })
    }
}

/// Sets whom a unit uses its attack and skills on, or with 0 nobody. A system must declare that it
/// writes `RETICK_TYPE_MIND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_set_target(
    world: *mut RetickWorld,
    unit: RetickEntity,
    target: RetickEntity,
) -> RetickStatus {
    // SAFETY: the host promises that `world` is null or a live handle.
    in_world(unsafe { world.as_ref() }, |caller, catalog| {
        let target = (target != 0).then(|| caller.living(target)).transpose()?;
        let reach = (caller.view(Mode::Write)?, catalog);
        let mind = address::<Mind>(reach, entity(unit)?, RETICK_TYPE_MIND, Mode::Write)?;
        // SAFETY: that id is `Mind`'s, and C never has its address.
        unsafe { (*mind).set_target(target.map(|(target, _)| target)) };
        Ok(())
    })
}

fn queue_of<'a>(caller: &'a mut Caller<'_, '_>) -> Outcome<&'a mut Effects> {
    let missing = || Failure::new(RETICK_ERROR_MISSING, "the world has no queue of effects");
    match caller {
        Caller::System(context) => {
            context.effects.as_deref_mut().ok_or_else(|| undeclared("RETICK_USES_EFFECTS"))
        }
        Caller::Host(instance) => instance.edit()?.world_mut().resource_mut().ok_or_else(missing),
        Caller::Direct(context) => context.edit()?.resource_mut().ok_or_else(missing),
    }
}

/// Queues a `RETICK_AFFECT_` from one unit on another. The next `bullet_hits` or `effects` system
/// carries it out, with armour, triggers, death and rewards. A system needs `RETICK_USES_EFFECTS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_affect(
    world: *mut RetickWorld,
    source: RetickEntity,
    target: RetickEntity,
    how: u32,
    amount: u32,
) -> RetickStatus {
    // SAFETY: the host promises that `world` is null or a live handle.
    in_world(unsafe { world.as_ref() }, |caller, catalog| {
        queue_of(caller)?;
        let (source, (target, _)) = (entity(source)?, caller.living(target)?);
        let reach = (caller.view(Mode::Read)?, catalog);
        let unit = address::<Unit>(reach, source, RETICK_TYPE_UNIT, Mode::Read)?;
        let stats = address::<Stats>(reach, source, RETICK_TYPE_STATS, Mode::Read)?;
        // SAFETY: those ids are of these types, which C only reads.
        let source = unsafe { Source::new(source, &*unit, &*stats) };
        let (queue, points) = (queue_of(caller)?, narrow(amount, "amount")?);
        let row = |table| catalog.row(table, amount);
        match how {
            RETICK_AFFECT_DAMAGE => queue.damage(source, target, points),
            RETICK_AFFECT_HEAL => queue.heal(source, target, points),
            RETICK_AFFECT_BUFF => queue.buff(source, target, BuffId(row(RETICK_TABLE_BUFFS)?)),
            RETICK_AFFECT_EFFECT => {
                queue.apply(source, target, EffectId(row(RETICK_TABLE_EFFECTS)?))
            }
            _ => return Err(Failure::unknown(how, "RETICK_AFFECT_")),
        }
        Ok(())
    })
}
