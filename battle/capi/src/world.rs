//! Look-ups in a world: the time, chance, and one entity's values.

use std::ffi::{c_char, c_void};

use retick::dynamic::Mode;

use crate::arguments::{Blank, Growing, Out, entity, text};
use crate::catalog::Role;
use crate::components::{RetickEntity, RetickType};
use crate::handles::{Caller, RetickWorld, in_world};
use crate::status::*;

/// The tick and game time.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickTime {
    /// `sizeof` this struct.
    pub size: usize,
    /// How many steps the world has finished.
    pub tick: u64,
    /// Game time, in 65,536ths of a tick.
    pub now: u64,
    /// Ticks a second.
    pub tick_rate: u32,
    /// How far a tick advances game time. It is 0 during a pause.
    pub delta_seconds: f32,
}

// SAFETY: it is numbers after its `size`, and ends in no padding.
unsafe impl Growing for RetickTime {}

/// Fills `time`, whose `size` must be set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_time(
    world: *mut RetickWorld,
    time: *mut RetickTime,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `time` is writable
    // for its `size`.
    let (world, out) = unsafe { (world.as_ref(), Blank::new(time, "time")) };
    in_world(world, |caller, _| {
        let (tick, time) = match caller {
            Caller::System(context) => (context.tick, &*context.time),
            Caller::Host(instance) => {
                let world = instance.session.predicted_game().world();
                (world.tick(), world.time())
            }
            Caller::Direct(context) => context.reach.world().map(|it| (it.tick(), it.time()))?,
        };
        let (now, tick_rate, delta_seconds) = (time.now().raw(), time.rate(), time.delta_seconds());
        out.map(|out| out.fill(RetickTime { size: 0, tick: tick.0, now, tick_rate, delta_seconds }))
    })
}

/// Gives 64 random bits that follow from the seed, the tick, `key` and `purpose` alone. Use an
/// entity as the key, and another purpose for another roll.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_random(
    world: *mut RetickWorld,
    key: u64,
    purpose: *const c_char,
    bits: *mut u64,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `purpose` ends in a
    // NUL, and `bits` is writable.
    let (world, purpose, bits) =
        unsafe { (world.as_ref(), text(purpose, "purpose"), Out::new(bits, "bits")) };
    in_world(world, |caller, _| {
        let random = match caller {
            Caller::System(context) => context.random,
            _ => caller.world()?.random(),
        };
        bits?.set(random.for_key(key, purpose?).next_u64());
        Ok(())
    })
}

/// Gives a living entity's birth key. After a restore an id can come to mean something else, so
/// key sprites and sounds by both. Rules must not depend on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_birth(
    world: *mut RetickWorld,
    entity: RetickEntity,
    birth: *mut u32,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `birth` is
    // writable.
    let (world, birth) = unsafe { (world.as_ref(), Out::new(birth, "birth")) };
    in_world(world, |caller, _| {
        birth?.set(caller.living(entity)?.1.to_bits());
        Ok(())
    })
}

/// # Safety
/// As for any function of the library.
unsafe fn look_up(
    world: *mut RetickWorld,
    (bits, ty, mode): (RetickEntity, RetickType, Mode),
    value: *mut *mut c_void,
) -> RetickStatus {
    // SAFETY: the caller promises that, unless null, `world` is a live handle and `value` is
    // writable.
    let (world, value) = unsafe { (world.as_ref(), Out::new(value, "value")) };
    in_world(world, |caller, catalog| {
        caller.lend(ty, mode);
        let (value, entry) = (value?, catalog.entry(ty)?);
        let address = match entry.role {
            Role::Resource if bits == 0 => caller.view(mode)?.resource(&entry.ty, mode)?,
            _ => {
                let entity = entity(bits)?;
                caller.view_of(entity, mode)?.get(entity, entry.open_component(mode)?, mode)?
            }
        };
        value.set(address.as_ptr().cast());
        Ok(())
    })
}

/// Gives the address of an entity's component, or with entity 0 of a resource, for reading. It
/// lasts as long as those of `retick_world_query`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_get(
    world: *mut RetickWorld,
    entity: RetickEntity,
    r#type: RetickType,
    value: *mut *const c_void,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `value` is
    // writable.
    unsafe { look_up(world, (entity, r#type, Mode::Read), value.cast()) }
}

/// As `retick_world_get`, for writing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_get_mut(
    world: *mut RetickWorld,
    entity: RetickEntity,
    r#type: RetickType,
    value: *mut *mut c_void,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `value` is
    // writable.
    unsafe { look_up(world, (entity, r#type, Mode::Write), value) }
}

/// Says whether a living entity has a component, which may be opaque. A system declares nothing
/// for this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_has(
    world: *mut RetickWorld,
    entity: RetickEntity,
    r#type: RetickType,
    has: *mut bool,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `has` is writable.
    let (world, has) = unsafe { (world.as_ref(), Out::new(has, "has")) };
    in_world(world, |caller, catalog| {
        let (ty, (entity, _)) =
            (catalog.entry(r#type)?.component(Mode::Read)?, caller.living(entity)?);
        has?.set(caller.view_of(entity, Mode::Read)?.has(entity, ty));
        Ok(())
    })
}
