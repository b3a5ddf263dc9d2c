//! A function made ready for a schedule, with the conditions under which it runs.

use std::sync::Arc;

use super::access::{Access, Conflict};
use super::function::{Body, Bound, BoxError, Failure, Function, Outcome};
use super::param::{Needs, SystemParam};
use crate::error::WorldError;
use crate::executor::Workers;
use crate::store::{Moment, Store};
use crate::world::World;

type Exclusive = Arc<dyn Fn(&mut World) -> Result<(), BoxError> + Send + Sync>;

/// A system's code: its conditions, and then its function.
pub(crate) struct Work {
    /// The function is last, unless it is exclusive.
    bodies: Vec<Box<dyn Body>>,
    exclusive: Option<Exclusive>,
    /// Whether any of them keeps a list of the disabled entities that it skipped.
    skips: bool,
}

/// A function with its settings, ready to be added to a [`Schedule`](crate::Schedule).
pub struct System {
    pub(crate) work: Work,
    pub(crate) access: Result<Access, Conflict>,
    /// The conditions' share of the access.
    pub(crate) condition_access: Access,
    pub(crate) conditions: u32,
    pub(crate) every: Option<u32>,
    pub(crate) is_confirmed_only: bool,
    /// Whether it takes over the conditions and the interval of a system that it replaces.
    pub(crate) inherits: bool,
    pub(crate) version: u32,
}

/// What can be a system: a function or closure whose arguments are [`SystemParam`]s, or that takes
/// just `&mut World` and so runs alone. It returns `()` or `Result<(), E>`; an error fails the step.
///
/// A system is `Fn`, since all that the future depends on must be in the world.
#[diagnostic::on_unimplemented(
    message = "this is not a system",
    note = "a system is a `Fn` whose arguments are each a `retick::SystemParam`, or just `&mut World`",
    note = "it returns `()` or `Result<(), E>`, and keeps its state in a `Local`, not in what it captures"
)]
pub trait IntoSystem<Marker>: Sized {
    /// The system, with the default settings.
    fn into_system(self) -> System;

    /// Runs the system only when `condition` returns true. A condition takes parameters as a system
    /// does, but may only read. Several are tried in order, until one is false.
    fn run_if<M: 'static, C: Function<M, Output = bool>>(self, condition: C) -> System {
        let mut system = self.into_system();
        let access = declare::<C::Params>();
        if let Ok(access) = &access {
            system.condition_access.merge(access.clone());
        }
        system.access = system.access.and_then(|mut own| {
            own.merge(access?);
            Ok(own)
        });
        let body = Bound::new(Arc::new(condition), Ok);
        system.work.bodies.insert(system.conditions as usize, Box::new(body));
        system.conditions += 1;
        system
    }

    /// Runs the system only on ticks that are multiples of `ticks`.
    fn every(self, ticks: u32) -> System {
        System { every: Some(ticks), ..self.into_system() }
    }

    /// Leaves the system out of the ticks of a [partial](World::partial_copy) world, which is what
    /// a client predicts in once it has a view. It is for a system that judges the whole world, such
    /// as a rule for winning. It changes nothing in a whole world, and so is no part of the rules.
    fn confirmed_only(self) -> System {
        System { is_confirmed_only: true, ..self.into_system() }
    }

    /// In [`Schedule::replace`](crate::Schedule::replace), leaves behind the conditions, the interval
    /// and the [mark](Self::confirmed_only) of the system that is replaced. This system's own still apply.
    fn without_inherited_conditions(self) -> System {
        System { inherits: false, ..self.into_system() }
    }

    /// Declares the version of the system's behaviour, which is 1 unless set. It is part of the
    /// [`Rules`](crate::Rules), so raising it keeps older replays and peers from running under it.
    fn version(self, version: u32) -> System {
        System { version, ..self.into_system() }
    }
}

fn declare<P: SystemParam>() -> Result<Access, Conflict> {
    let mut access = Access::default();
    P::declare(&mut access).map(|()| access)
}

impl System {
    fn new(work: Work, access: Result<Access, Conflict>) -> Self {
        Self {
            work,
            access,
            condition_access: Access::default(),
            conditions: 0,
            every: None,
            is_confirmed_only: false,
            inherits: true,
            version: 1,
        }
    }

    /// A system that shares the world with others.
    pub(crate) fn shared(body: Box<dyn Body>, access: Result<Access, Conflict>) -> Self {
        Self::new(Work { bodies: vec![body], exclusive: None, skips: false }, access)
    }
}

impl IntoSystem<()> for System {
    fn into_system(self) -> System {
        self
    }
}

impl<Marker: 'static, F: Function<Marker, Output: Outcome>> IntoSystem<(Marker,)> for F {
    fn into_system(self) -> System {
        let answer = |outcome: F::Output| outcome.into_result().map(|()| true);
        System::shared(Box::new(Bound::new(Arc::new(self), answer)), declare::<F::Params>())
    }
}

impl<Out: Outcome, F: Fn(&mut World) -> Out + Send + Sync + 'static> IntoSystem<fn(World) -> Out>
    for F
{
    fn into_system(self) -> System {
        let exclusive: Exclusive = Arc::new(move |world| self(world).into_result());
        let mut access = Access::default();
        access.exclusive = true;
        System::new(
            Work { bodies: Vec::new(), exclusive: Some(exclusive), skips: false },
            Ok(access),
        )
    }
}

impl Work {
    /// The same code, bound to no world.
    pub(crate) fn unbound(&self) -> Self {
        let bodies = self.bodies.iter().map(|body| body.unbound()).collect();
        Self { bodies, exclusive: self.exclusive.clone(), skips: false }
    }

    /// Moves the first `count` conditions of `forerunner` to before its own.
    pub(crate) fn take_conditions(&mut self, forerunner: &mut Self, count: u32) {
        self.bodies.splice(..0, forerunner.bodies.drain(..count as usize));
    }

    pub(crate) fn bind(&mut self, world: &mut World, name: &str) -> Result<Needs, WorldError> {
        let mut needs = Needs::default();
        let conditions = self.bodies.len() - usize::from(self.exclusive.is_none());
        for (index, body) in self.bodies.iter_mut().enumerate() {
            let owner =
                if index < conditions { format!("{name}#if {index}") } else { name.to_owned() };
            let required = needs.required.len();
            body.bind(world, &owner, &mut needs)?;
            // What follows a condition may never run, so what it takes may be absent.
            if index > 0 {
                needs.required.truncate(required);
            }
        }
        self.skips = !needs.optional_locals.is_empty();
        Ok(needs)
    }

    /// Runs the conditions and, unless it is exclusive, the function. Says whether all held.
    ///
    /// # Safety
    /// As for [`Body::run`].
    #[inline]
    pub(crate) unsafe fn run_shared(
        &mut self,
        world: &World,
        now: Moment,
        workers: Workers<'_>,
    ) -> Result<bool, Failure> {
        for body in &mut self.bodies {
            // SAFETY: each body is bound to this world, and their access, taken together, conflicts
            // with nothing that is running.
            if !unsafe { body.run(world, now, workers)? } {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Runs the conditions and the function, with nothing else running.
    ///
    /// # Safety
    /// It was last bound to this world.
    #[inline]
    pub(crate) unsafe fn run_alone(
        &mut self,
        world: &mut World,
        now: Moment,
        workers: Workers<'_>,
    ) -> Result<(), Failure> {
        // SAFETY: it is bound to this world, which is borrowed exclusively.
        let holds = unsafe { self.run_shared(world, now, workers)? };
        self.finish(Some(&mut world.store));
        if holds && let Some(exclusive) = &self.exclusive {
            world.store.now = now;
            exclusive(world).map_err(Failure::Error)?;
        }
        Ok(())
    }

    /// Follows [`run_shared`](Self::run_shared), before any entity is enabled or disabled. With no
    /// store it forgets the run.
    #[inline]
    pub(crate) fn finish(&mut self, mut store: Option<&mut Store>) {
        if self.skips {
            self.bodies.iter_mut().for_each(|body| body.look_back().finish(store.as_deref_mut()));
        }
    }

    pub(crate) fn flush(&mut self, mut world: Option<&mut World>) {
        self.bodies.iter_mut().for_each(|body| body.flush(world.as_deref_mut()));
    }
}
