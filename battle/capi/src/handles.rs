//! The two handles that C holds, and how a call gets in through one. That of a world serves the
//! host and a system alike.

use std::ptr::NonNull;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use retick::dynamic::{Mode, View};
use retick::{Birth, Entity, World, WorldError};
use retick_battle::{BattleError, Rulebook};

use crate::arguments::{entity, null};
use crate::catalog::Catalog;
use crate::components::{RETICK_TYPE_POSITION, RetickEntity, RetickType};
use crate::context::{SystemContext, undeclared};
use crate::direct::{self, DirectContext};
use crate::instance::Instance;
use crate::status::*;

/// One fight, with its history and its threads. Any thread may use it, one at a time.
pub struct RetickBattle {
    pub(crate) instance: Mutex<Instance>,
    pub(crate) world: RetickWorld,
}

/// Takes a lock that only a call further up this stack, or on another thread, could hold.
pub(crate) fn enter<T>(lock: &Mutex<T>) -> Outcome<MutexGuard<'_, T>> {
    match lock.try_lock() {
        Ok(guard) => Ok(guard),
        // The world marks itself if a panic leaves it unfit.
        Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => Err(Failure::new(
            RETICK_ERROR_BUSY,
            "another call on this handle is under way; a callback may use only the world that it \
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
    /// The innermost seam or exclusive system that is running on the calling thread.
    Direct,
}

// SAFETY: what each pointer leads to is reached only under a lock.
unsafe impl Send for RetickWorld {}
// SAFETY: threads that share a handle reach its battle or its context only under a lock.
unsafe impl Sync for RetickWorld {}

impl RetickWorld {
    pub(crate) fn of_host(battle: NonNull<RetickBattle>) -> Self {
        Self(Owner::Host(battle))
    }

    pub(crate) fn of_system() -> Self {
        Self(Owner::System(Mutex::new(None)))
    }

    /// The handle of every seam and exclusive system.
    pub(crate) fn direct() -> *mut Self {
        static DIRECT: RetickWorld = RetickWorld(Owner::Direct);
        (&raw const DIRECT).cast_mut()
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
    Direct(&'a mut DirectContext<'w>),
}

impl Caller<'_, '_> {
    /// A view from which addresses will be taken in this mode.
    pub(crate) fn view(&mut self, mode: Mode) -> Outcome<View<'_>> {
        match self {
            Self::System(context) => Ok(context.view),
            Self::Direct(context) => context.reach.view(mode),
            Self::Host(instance) => {
                if mode == Mode::Read {
                    return Ok(instance.session.world().lookup().view());
                }
                instance.session.check_editable()?;
                Ok(instance.session.dynamic_view()?)
            }
        }
    }

    /// As [`view`](Self::view), of the world in which an entity is shown.
    pub(crate) fn view_of(&mut self, entity: Entity, mode: Mode) -> Outcome<View<'_>> {
        if matches!((&*self, mode), (Self::Host(_), Mode::Read)) {
            return Ok(self.world_of(entity)?.lookup().view());
        }
        self.view(mode)
    }

    /// The whole world, if the caller may read all of it.
    pub(crate) fn world(&self) -> Outcome<&World> {
        match self {
            Self::Host(instance) => Ok(instance.session.world()),
            Self::System(_) => Err(undeclared("RETICK_USES_WORLD")),
            Self::Direct(context) => context.reach.world(),
        }
    }

    /// As [`world`](Self::world), but the predicted one for an entity that is near the host's view.
    pub(crate) fn world_of(&self, entity: Entity) -> Outcome<&World> {
        match self {
            Self::Host(instance) => Ok(instance.session.world_of(entity)),
            _ => self.world(),
        }
    }

    /// The content in force, which while a replay is open is the replay's.
    pub(crate) fn book(&self) -> Outcome<&Rulebook> {
        let book = match self {
            Self::Host(instance) => instance.session.world().constant(),
            Self::System(context) => Some(&*context.book),
            Self::Direct(context) => context.reach.lookup().constant(),
        };
        Ok(book.ok_or(BattleError::NotABattle)?)
    }

    /// Notes that C is about to get an address of this type, with which it might move a unit.
    pub(crate) fn lend(&mut self, ty: RetickType, mode: Mode) {
        match self {
            _ if (ty, mode) != (RETICK_TYPE_POSITION, Mode::Write) => {}
            Self::Host(instance) => instance.index.expose(),
            Self::Direct(context) => context.index.expose(),
            Self::System(_) => {}
        }
    }

    pub(crate) fn living(&mut self, bits: RetickEntity) -> Outcome<(Entity, Birth)> {
        let entity = entity(bits)?;
        let birth = self.view_of(entity, Mode::Read)?.birth(entity);
        Ok((entity, birth.ok_or(WorldError::NoSuchEntity(entity))?))
    }

    /// Makes an edit now and gives its result, or in a system queues it for the end of the stage.
    /// By then its entity may have died or lost the component, or the rules may refuse, and it is
    /// skipped.
    pub(crate) fn edit<R>(
        &mut self,
        edit: impl FnOnce(&mut World) -> Outcome<R> + Send + 'static,
    ) -> Outcome<Option<R>> {
        match self {
            Self::Host(instance) => edit(instance.edit()?.world_mut()).map(Some),
            Self::Direct(context) => edit(context.edit()?).map(Some),
            Self::System(context) => {
                context.commands.run(|world| match edit(world) {
                    Err(failure) if !failure.is_passed_over() => failure.fail_step(),
                    _ => {}
                });
                Ok(None)
            }
        }
    }
}

fn used_late() -> Failure {
    let message = "a callback's world was used after it returned, or on another thread";
    Failure::new(RETICK_ERROR_STATE, message)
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
        Owner::Direct => direct::with_context(|context| {
            let catalog = context.catalog;
            body(&mut Caller::Direct(context), catalog)
        })
        .unwrap_or_else(|| Err(used_late())),
        Owner::System(slot) => {
            let mut slot = enter(slot)?;
            let context = slot.as_mut().ok_or_else(used_late)?;
            // SAFETY: `during` keeps the context alive and unused while the slot holds it, and must
            // take this lock to end it.
            let context = unsafe { context.as_mut() };
            let catalog = context.catalog;
            body(&mut Caller::System(context), catalog)
        }
    })
}
