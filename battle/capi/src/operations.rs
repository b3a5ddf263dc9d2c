//! The model's operations, each of which does a whole job or is refused.
//!
//! The host, a seam and an exclusive system get the result at once. Any other system's operation
//! waits for the end of its stage, where a refusal skips it, and its result is 0.

use std::ffi::c_char;

use retick::{Entity, World};
use retick_battle::data::{self, CharacterId, EffectId, ItemId};
use retick_battle::math::Vec2;
use retick_battle::{Caster, Cause, Hit, Refusal, Source, UnitView};
use retick_rewind::PlayerId;

use crate::arguments::{Out, finite, known_bits, narrow, optional_text};
use crate::catalog::{Catalog, RETICK_TABLE_CHARACTERS, RETICK_TABLE_EFFECTS, RETICK_TABLE_ITEMS};
use crate::components::{RetickEntity, RetickVec2};
use crate::handles::{Caller, RetickWorld, in_world};
use crate::status::*;

/// The hit is critical.
pub const RETICK_HIT_CRITICAL: u32 = 1;
/// It ignores armour.
pub const RETICK_HIT_PURE: u32 = 2;
/// A buff set it off, so it fires no `on_hit` or `on_hurt`.
pub const RETICK_HIT_TRIGGERED: u32 = 4;

/// Checks the arguments of an operation.
pub(crate) struct Checker<'c, 'a, 'w>(&'c mut Caller<'a, 'w>, &'c Catalog);

impl Checker<'_, '_, '_> {
    pub(crate) fn unit(&mut self, bits: RetickEntity) -> Outcome<Entity> {
        Ok(self.0.living(bits)?.0)
    }

    fn optional_unit(&mut self, bits: RetickEntity) -> Outcome<Option<Entity>> {
        (bits != 0).then(|| self.unit(bits)).transpose()
    }

    fn item(&self, row: u32) -> Outcome<ItemId> {
        self.1.row(RETICK_TABLE_ITEMS, row).map(ItemId)
    }
}

/// Runs the operation that `prepare` makes of the arguments.
///
/// # Safety
/// `world` is null or a live handle, and `result` is null or writable.
pub(crate) unsafe fn operate<R: Default, F>(
    world: *mut RetickWorld,
    result: *mut R,
    prepare: impl FnOnce(&mut Checker<'_, '_, '_>) -> Outcome<F>,
) -> RetickStatus
where
    F: FnOnce(&mut World) -> Result<R, Refusal> + Send + 'static,
{
    // SAFETY: `world` is null or live, and `result` is null or writable.
    let (world, give) = unsafe { (world.as_ref(), Out::optional(result)) };
    in_world(world, |caller, catalog| {
        let operation = prepare(&mut Checker(caller, catalog))?;
        give(caller.edit(move |world| Ok(operation(world)?))?.unwrap_or_default());
        Ok(())
    })
}

/// For an operation that gives nothing.
pub(crate) const NO_RESULT: *mut () = std::ptr::null_mut();

fn source_of(world: &World, unit: Entity) -> Result<Source, Refusal> {
    Source::of(world, unit).ok_or(Refusal::BadTarget)
}

/// Lands a hit now, with armour, shields, triggers and any death. `flags` are `RETICK_HIT_` bits,
/// and `dealt` gets the health that was lost. `dealt` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_damage(
    world: *mut RetickWorld,
    source: RetickEntity,
    target: RetickEntity,
    amount: u32,
    flags: u32,
    dealt: *mut i32,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle, and `dealt` is null or writable.
    unsafe {
        operate(world, dealt, |check| {
            known_bits(
                flags,
                RETICK_HIT_CRITICAL | RETICK_HIT_PURE | RETICK_HIT_TRIGGERED,
                "RETICK_HIT_",
            )?;
            let (source, target) = (check.unit(source)?, check.unit(target)?);
            let amount = narrow(amount, "amount")?;
            Ok(move |world: &mut World| {
                let mut hit = Hit::new(source_of(world, source)?, target, amount);
                [hit.critical, hit.pure, hit.triggered] =
                    [RETICK_HIT_CRITICAL, RETICK_HIT_PURE, RETICK_HIT_TRIGGERED]
                        .map(|flag| flags & flag != 0);
                Ok(retick_battle::damage(world, &hit).unwrap_or(0))
            })
        })
    }
}

/// Restores health now, and `healed` gets how much. `healed` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_heal(
    world: *mut RetickWorld,
    source: RetickEntity,
    target: RetickEntity,
    amount: u32,
    healed: *mut i32,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle, and `healed` is null or writable.
    unsafe {
        operate(world, healed, |check| {
            let (source, target) = (check.unit(source)?, check.unit(target)?);
            let amount = narrow(amount, "amount")?;
            Ok(move |world: &mut World| {
                let source = source_of(world, source)?;
                Ok(retick_battle::heal(world, &source, target, amount, None))
            })
        })
    }
}

/// Adds to the mana of a unit that has skills, or with a negative amount takes from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_add_mana(
    world: *mut RetickWorld,
    unit: RetickEntity,
    amount: i32,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |check| {
            let unit = check.unit(unit)?;
            Ok(move |world: &mut World| {
                world.get_mut::<Caster>(unit).ok_or(Refusal::BadTarget)?.add_mana(amount);
                Ok(())
            })
        })
    }
}

/// Kills a unit, with its `on_death` and its loot. The credit goes to `killer`, which may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_kill(
    world: *mut RetickWorld,
    unit: RetickEntity,
    killer: RetickEntity,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |check| {
            let (unit, killer) = (check.unit(unit)?, check.optional_unit(killer)?);
            Ok(move |world: &mut World| match killer {
                Some(killer) => retick_battle::kill_by(world, unit, killer),
                None => retick_battle::kill(world, unit),
            })
        })
    }
}

/// Brings a corpse back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_revive(
    world: *mut RetickWorld,
    unit: RetickEntity,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |check| {
            let unit = check.unit(unit)?;
            Ok(move |world: &mut World| retick_battle::revive(world, unit))
        })
    }
}

/// Takes a unit out of the fight with no death, as when its summons runs out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_dismiss(
    world: *mut RetickWorld,
    unit: RetickEntity,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |check| {
            let unit = check.unit(unit)?;
            Ok(move |world: &mut World| retick_battle::remove(world, unit))
        })
    }
}

/// Adds a unit of a character next to `producer` and toward a point, with its team and owner, as a
/// barracks does. `entity` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_spawn_beside(
    world: *mut RetickWorld,
    producer: RetickEntity,
    character: u32,
    toward: RetickVec2,
    entity: *mut RetickEntity,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle, and `entity` is null or writable.
    unsafe {
        operate(world, entity, |check| {
            let (producer, toward) = (check.unit(producer)?, toward.checked("toward")?);
            let character = CharacterId(check.1.row(RETICK_TABLE_CHARACTERS, character)?);
            Ok(move |world: &mut World| {
                retick_battle::spawn_beside(world, producer, character, toward).map(Entity::to_bits)
            })
        })
    }
}

/// Gives a unit items. If they do not all fit it gets none, or with `drop_rest` the rest fall to
/// the ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_give(
    world: *mut RetickWorld,
    unit: RetickEntity,
    item: u32,
    count: u32,
    drop_rest: bool,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |check| {
            let (unit, item, count) =
                (check.unit(unit)?, check.item(item)?, narrow(count, "count")?);
            Ok(move |world: &mut World| match drop_rest {
                true => retick_battle::give_or_drop(world, unit, item, count),
                false => retick_battle::give(world, unit, item, count),
            })
        })
    }
}

/// Takes items from a unit, either all or none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_take(
    world: *mut RetickWorld,
    unit: RetickEntity,
    item: u32,
    count: u32,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |check| {
            let (unit, item, count) =
                (check.unit(unit)?, check.item(item)?, narrow(count, "count")?);
            Ok(move |world: &mut World| retick_battle::take(world, unit, item, count))
        })
    }
}

/// Has a unit put on an item from its bag.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_wear(
    world: *mut RetickWorld,
    unit: RetickEntity,
    item: u32,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |check| {
            let (unit, item) = (check.unit(unit)?, check.item(item)?);
            Ok(move |world: &mut World| {
                retick_battle::edit_inventory(world, unit, |bag| bag.wear(item))
            })
        })
    }
}

/// Gives a unit gold, or with a negative amount takes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_pay(
    world: *mut RetickWorld,
    unit: RetickEntity,
    gold: i32,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |check| {
            let unit = check.unit(unit)?;
            Ok(move |world: &mut World| retick_battle::pay(world, unit, gold))
        })
    }
}

/// Puts an item on the ground. `entity` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_drop_item(
    world: *mut RetickWorld,
    item: u32,
    at: RetickVec2,
    entity: *mut RetickEntity,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle, and `entity` is null or writable.
    unsafe {
        operate(world, entity, |check| {
            let (item, at) = (check.item(item)?, at.checked("at")?);
            Ok(move |world: &mut World| {
                retick_battle::drop_item(world, item, at, None).map(Entity::to_bits)
            })
        })
    }
}

/// Puts a unit down as near to a point as it fits, which is the place that `landed` gets. `landed`
/// may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_teleport(
    world: *mut RetickWorld,
    unit: RetickEntity,
    to: RetickVec2,
    landed: *mut RetickVec2,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle, and `landed` is null or writable.
    unsafe {
        operate(world, landed, |check| {
            let (unit, to) = (check.unit(unit)?, to.checked("to")?);
            Ok(move |world: &mut World| {
                retick_battle::teleport(world, unit, to).map(RetickVec2::from)
            })
        })
    }
}

/// # Safety
/// `world` is null or a live handle.
unsafe fn shove(
    world: *mut RetickWorld,
    operation: fn(&mut World, Entity, Vec2, f32, f32) -> Result<(), Refusal>,
    unit: RetickEntity,
    direction: RetickVec2,
    [distance, speed]: [f32; 2],
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle, and there is no result to write.
    unsafe {
        operate(world, NO_RESULT, |check| {
            let (unit, direction) = (check.unit(unit)?, direction.checked("direction")?);
            let (distance, speed) = (finite(distance, "distance")?, finite(speed, "speed")?);
            Ok(move |world: &mut World| operation(world, unit, direction, distance, speed))
        })
    }
}

/// Throws a unit some cells along a direction, at so many cells a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_knock_back(
    world: *mut RetickWorld,
    unit: RetickEntity,
    direction: RetickVec2,
    distance: f32,
    speed: f32,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe { shove(world, retick_battle::knock_back, unit, direction, [distance, speed]) }
}

/// Has a unit rush some cells along a direction, at so many cells a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_dash(
    world: *mut RetickWorld,
    unit: RetickEntity,
    direction: RetickVec2,
    distance: f32,
    speed: f32,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe { shove(world, retick_battle::dash, unit, direction, [distance, speed]) }
}

/// Takes a unit that has a skill for it back to the place and the health that it had some seconds
/// ago.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_recall(
    world: *mut RetickWorld,
    unit: RetickEntity,
    seconds: f32,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |check| {
            let (unit, seconds) = (check.unit(unit)?, finite(seconds, "seconds")?);
            Ok(move |world: &mut World| retick_battle::recall(world, unit, seconds))
        })
    }
}

/// Cancels the skill that a unit is using, and `was_busy` gets whether there was one. `was_busy`
/// may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_interrupt(
    world: *mut RetickWorld,
    unit: RetickEntity,
    was_busy: *mut bool,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle, and `was_busy` is null or writable.
    unsafe {
        operate(world, was_busy, |check| {
            let unit = check.unit(unit)?;
            Ok(move |world: &mut World| Ok(retick_battle::interrupt(world, unit)))
        })
    }
}

/// Has a unit fire the bullet of an effect along a direction. One that homes goes after `target`,
/// which may be 0. `bullet` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_fire(
    world: *mut RetickWorld,
    unit: RetickEntity,
    effect: u32,
    direction: RetickVec2,
    target: RetickEntity,
    bullet: *mut RetickEntity,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle, and `bullet` is null or writable.
    unsafe {
        operate(world, bullet, |check| {
            let (unit, target) = (check.unit(unit)?, check.optional_unit(target)?);
            let effect = EffectId(check.1.row(RETICK_TABLE_EFFECTS, effect)?);
            let direction = direction.checked("direction")?;
            Ok(move |world: &mut World| {
                let at = UnitView::new(world, unit).ok_or(Refusal::BadTarget)?.position();
                let cause = Cause::new(source_of(world, unit)?, at, direction);
                retick_battle::fire(world, effect, &cause, target).map(Entity::to_bits)
            })
        })
    }
}

/// Seats a player, whose `name` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_enter(
    world: *mut RetickWorld,
    player: u32,
    name: *const c_char,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle, and `name` is null or ends in a NUL.
    unsafe {
        operate(world, NO_RESULT, |_| {
            let name = optional_text(name, "name")?.unwrap_or("").to_owned();
            Ok(move |world: &mut World| retick_battle::enter(world, PlayerId(player), &name))
        })
    }
}

/// Takes a player out of the fight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_leave(world: *mut RetickWorld, player: u32) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |_| {
            Ok(move |world: &mut World| retick_battle::leave(world, PlayerId(player)))
        })
    }
}

/// Gives a unit to a player to order. It keeps its team and its orders.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_hand_over(
    world: *mut RetickWorld,
    unit: RetickEntity,
    player: u32,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |check| {
            let unit = check.unit(unit)?;
            Ok(move |world: &mut World| retick_battle::hand_over(world, unit, PlayerId(player)))
        })
    }
}

/// Wins or loses the fight. The first outcome stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_set_outcome(
    world: *mut RetickWorld,
    is_won: bool,
) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |_| {
            let outcome = if is_won { data::Outcome::Win } else { data::Outcome::Lose };
            Ok(move |world: &mut World| {
                retick_battle::set_outcome(world, outcome);
                Ok(())
            })
        })
    }
}

/// Brings what the teams see up to date at once, as after a teleport.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_refresh_vision(world: *mut RetickWorld) -> RetickStatus {
    // SAFETY: `world` is null or a live handle.
    unsafe {
        operate(world, NO_RESULT, |_| {
            Ok(|world: &mut World| {
                retick_battle::refresh_vision(world);
                Ok(())
            })
        })
    }
}
