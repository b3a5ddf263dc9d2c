//! The two handles that C holds, and how a call gets in through one. That of a world serves the
//! host and a system alike.

use std::ptr::NonNull;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use retick::dynamic::{Mode, View};
use retick::{Birth, Entity, World, WorldError};

use crate::arguments::{entity, null};
use crate::catalog::Catalog;
use crate::components::{RETICK_TYPE_POSITION, RetickEntity, RetickType};
use crate::context::SystemContext;
use crate::instance::Instance;
use crate::status::*;

/// One fight, with its history and its threads. Any thread may use it, one at a time.
pub struct RetickBattle {
    pub(crate) instance: Mutex<Instance>,
    pub(crate) world: RetickWorld,
}

/// Takes a lock that only a call further up this stack, or on another thread, could hold.
fn enter<T>(lock: &Mutex<T>) -> Outcome<MutexGuard<'_, T>> {
    match lock.try_lock() {
        Ok(guard) => Ok(guard),
        // The world marks itself if a panic leaves it unfit.
        Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => Err(Failure::new(
            RETICK_ERROR_BUSY,
            "another call on this battle is under way; a callback may use only the world that it \
             is given, and threads must take turns",
        )),
    }
}

impl RetickBattle {
    pub(crate) fn instance(&self) -> Outcome<MutexGuard<'_, Instance>> {
        enter(&self.instance)
    }
}

/// Runs the body of a call on a battle.
pub(crate) fn in_battle(
    battle: Option<&RetickBattle>,
    body: impl FnOnce(&mut Instance) -> Outcome,
) -> RetickStatus {
    guard(|| body(&mut *battle.ok_or_else(|| null("battle"))?.instance()?))
}

/// Entities, components and resources. The host gets one from `retick_battle_world`, and may do
/// anything through it. A callback is given its own, which keeps to what its system declared.
pub struct RetickWorld(Owner);

enum Owner {
    /// The battle that this handle is part of.
    Host(NonNull<RetickBattle>),
    /// The system's context, while it runs.
    System(Mutex<Option<NonNull<SystemContext<'static>>>>),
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

    /// Makes a system's handle lead to `context` while `body` runs.
    pub(crate) fn during<R>(
        &self,
        context: &mut SystemContext<'_>,
        body: impl FnOnce(*mut Self) -> R,
    ) -> R {
        struct Loan<'a>(&'a RetickWorld);
        impl Loan<'_> {
            fn point_at(&self, context: Option<NonNull<SystemContext<'static>>>) {
                if let Owner::System(slot) = &self.0.0 {
                    *slot.lock().unwrap_or_else(PoisonError::into_inner) = context;
                }
            }
        }
        impl Drop for Loan<'_> {
            fn drop(&mut self) {
                self.point_at(None);
            }
        }
        let loan = Loan(self);
        loan.point_at(Some(NonNull::from(context).cast()));
        body(std::ptr::from_ref(self).cast_mut())
    }
}

/// Who is calling.
pub(crate) enum Caller<'a, 'w> {
    Host(&'a mut Instance),
    System(&'a mut SystemContext<'w>),
}

impl Caller<'_, '_> {
    /// A view from which addresses will be taken in this mode.
    pub(crate) fn view(&mut self, mode: Mode) -> Outcome<View<'_>> {
        match self {
            Self::System(context) => Ok(context.view),
            Self::Host(instance) => {
                if mode == Mode::Write {
                    instance.session.check_editable()?;
                }
                Ok(instance.session.dynamic_view()?)
            }
        }
    }

    /// Notes that C is about to get an address of this type, with which it might move a unit.
    pub(crate) fn lend(&mut self, ty: RetickType, mode: Mode) {
        if let (Self::Host(instance), RETICK_TYPE_POSITION, Mode::Write) = (self, ty, mode) {
            instance.index.expose();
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
            Self::Host(instance) => edit(instance.edit()?.world_mut()).map(Some),
            Self::System(context) => {
                context.commands.run(|world| match edit(world) {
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
            let instance = &mut *unsafe { battle.as_ref() }.instance()?;
            let catalog = Arc::clone(&instance.catalog);
            body(
                &mut Caller::Host(instance),
                &catalog.read().unwrap_or_else(PoisonError::into_inner),
            )
        }
        Owner::System(slot) => {
            let mut slot = enter(slot)?;
            let context = slot.as_mut().ok_or_else(|| {
                Failure::new(RETICK_ERROR_STATE, "a callback's world was used after it returned")
            })?;
            // SAFETY: `during` keeps the context alive and unused while the slot holds it, and must
            // take this lock to end it.
            let context = unsafe { context.as_mut() };
            let catalog = context.catalog;
            body(&mut Caller::System(context), catalog)
        }
    })
}
