//! The handle of a world, which serves the host and a system alike, and look-ups through it.

use std::ffi::{c_char, c_void};
use std::ptr::NonNull;
use std::sync::{Arc, Mutex, PoisonError};

use retick::dynamic::{Mode, View};
use retick::{Birth, Entity, World, WorldError};

use crate::arguments::{Blank, Growing, Out, entity, null, text};
use crate::battle::{RetickBattle, enter};
use crate::catalog::{Catalog, Role};
use crate::components::{RETICK_TYPE_POSITION, RetickEntity, RetickType};
use crate::session::Session;
use crate::status::*;
use crate::systems::Turn;

/// Entities, components and resources. The host gets one from `retick_battle_world`, and may do
/// anything through it. A callback is given its own, which keeps to what its system declared.
pub struct RetickWorld(Owner);

enum Owner {
    /// The battle that this handle is part of.
    Host(NonNull<RetickBattle>),
    /// The system's turn, while one is under way.
    System(Mutex<Option<NonNull<Turn<'static>>>>),
}

// SAFETY: what either pointer leads to is reached only under a lock.
unsafe impl Send for RetickWorld {}
// SAFETY: as above.
unsafe impl Sync for RetickWorld {}

impl RetickWorld {
    pub(crate) fn of_host(battle: NonNull<RetickBattle>) -> Self {
        Self(Owner::Host(battle))
    }

    pub(crate) fn of_system() -> Self {
        Self(Owner::System(Mutex::new(None)))
    }

    /// Makes a system's handle lead to `turn` while `body` runs.
    pub(crate) fn during<R>(&self, turn: &mut Turn<'_>, body: impl FnOnce(*mut Self) -> R) -> R {
        struct Lent<'a>(&'a RetickWorld);
        impl Lent<'_> {
            fn point_at(&self, turn: Option<NonNull<Turn<'static>>>) {
                if let Owner::System(slot) = &self.0.0 {
                    *slot.lock().unwrap_or_else(PoisonError::into_inner) = turn;
                }
            }
        }
        impl Drop for Lent<'_> {
            fn drop(&mut self) {
                self.point_at(None);
            }
        }
        let lent = Lent(self);
        lent.point_at(Some(NonNull::from(turn).cast()));
        body(std::ptr::from_ref(self).cast_mut())
    }
}

/// Who is calling.
pub(crate) enum Caller<'a, 'w> {
    Host(&'a mut Session),
    System(&'a mut Turn<'w>),
}

impl Caller<'_, '_> {
    /// A view from which addresses will be taken in this mode.
    pub(crate) fn view(&mut self, mode: Mode) -> Outcome<View<'_>> {
        match self {
            Self::System(turn) => Ok(turn.view),
            Self::Host(session) => {
                if mode == Mode::Write {
                    session.check_live()?;
                }
                Ok(session.stage.battle_mut().world_mut().view())
            }
        }
    }

    /// Notes that C is about to get an address of this type, with which it might move a unit.
    pub(crate) fn lend(&mut self, ty: RetickType, mode: Mode) {
        if let (Self::Host(session), RETICK_TYPE_POSITION, Mode::Write) = (self, ty, mode) {
            session.index.expose();
        }
    }

    pub(crate) fn living(&mut self, bits: RetickEntity) -> Outcome<(Entity, Birth)> {
        let entity = entity(bits)?;
        let birth = self.view(Mode::Read)?.birth(entity).ok_or(WorldError::NoSuchEntity(entity))?;
        Ok((entity, birth))
    }

    /// Makes an edit now and gives its result, or in a system queues it for the end of the stage.
    /// By then its entity may have died or lost the component, and it is skipped.
    pub(crate) fn edit<R>(
        &mut self,
        edit: impl FnOnce(&mut World) -> Outcome<R> + Send + 'static,
    ) -> Outcome<Option<R>> {
        match self {
            Self::Host(session) => edit(session.edit()?.world_mut()).map(Some),
            Self::System(turn) => {
                turn.commands.run(|world| match edit(world) {
                    Err(failure) if !failure.is_absence() => failure.fail_step(),
                    _ => {}
                });
                Ok(None)
            }
        }
    }
}

/// Runs the body of a call on a world.
pub(crate) fn in_world(
    world: Option<&RetickWorld>,
    body: impl FnOnce(&mut Caller<'_, '_>, &Catalog) -> Outcome,
) -> RetickStatus {
    guard(|| match &world.ok_or_else(|| null("world"))?.0 {
        Owner::Host(battle) => {
            // SAFETY: the handle is a field of that battle.
            let session = &mut *unsafe { battle.as_ref() }.session()?;
            let catalog = Arc::clone(&session.catalog);
            body(
                &mut Caller::Host(session),
                &catalog.read().unwrap_or_else(PoisonError::into_inner),
            )
        }
        Owner::System(slot) => {
            let mut slot = enter(slot)?;
            let turn = slot.as_mut().ok_or_else(|| {
                Failure::new(RETICK_ERROR_STATE, "a callback's world was used after it returned")
            })?;
            // SAFETY: `during` keeps the turn alive and unused while the slot holds it, and must
            // take this lock to end it.
            let turn = unsafe { turn.as_mut() };
            let catalog = turn.catalog;
            body(&mut Caller::System(turn), catalog)
        }
    })
}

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
    // SAFETY: the caller's promise.
    let (world, out) = unsafe { (world.as_ref(), Blank::new(time, "time")) };
    in_world(world, |caller, _| {
        let (tick, time) = match caller {
            Caller::System(turn) => (turn.tick, &*turn.time),
            Caller::Host(session) => {
                let world = session.stage.battle().world();
                (world.tick(), world.time())
            }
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
    // SAFETY: the caller's promise.
    let (world, purpose, bits) =
        unsafe { (world.as_ref(), text(purpose, "purpose"), Out::new(bits, "bits")) };
    in_world(world, |caller, _| {
        let random = match caller {
            Caller::System(turn) => turn.random,
            Caller::Host(session) => session.stage.battle().world().random(),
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
    // SAFETY: the caller's promise.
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
    // SAFETY: the caller's promise.
    let (world, value) = unsafe { (world.as_ref(), Out::new(value, "value")) };
    in_world(world, |caller, catalog| {
        caller.lend(ty, mode);
        let (value, entry, view) = (value?, catalog.entry(ty)?, caller.view(mode)?);
        let address = match entry.role {
            Role::Resource if bits == 0 => view.resource(&entry.ty, mode)?,
            _ => view.get(entity(bits)?, entry.open_component(mode)?, mode)?,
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
    // SAFETY: the caller's promise.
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
    // SAFETY: the caller's promise.
    unsafe { look_up(world, (entity, r#type, Mode::Write), value) }
}
