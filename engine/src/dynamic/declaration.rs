//! Systems that declare their access at run time.

#![allow(unsafe_code)]

use std::any::{Any, TypeId};
use std::error::Error;
use std::sync::Arc;

use super::definition::Type;
use super::terms::{Mode, Terms};
use super::view::{Permits, View};
use crate::describe::State;
use crate::error::WorldError;
use crate::executor::Workers;
use crate::store::{Disabled, Moment};
use crate::system::{
    Access, Binder, Body, BoxError, Claim, Conflict, Failure, LookBack, Needs, Run, Subject,
    System, SystemParam, claims,
};
use crate::world::World;

type Kept = Box<dyn Any + Send + Sync>;

/// A [`SystemParam`] whose type is forgotten.
struct Param {
    ty: TypeId,
    declare: fn(&mut Access) -> Result<(), Conflict>,
    bind: fn(&mut Binder<'_>) -> Result<Kept, WorldError>,
    flush: fn(&mut Kept, Option<&mut World>),
    kept: Option<Kept>,
    /// Whether this run has fetched it.
    taken: bool,
}

fn downcast<P: SystemParam>(kept: &mut Kept) -> &mut P::Kept {
    crate::system::kept(&mut **kept)
}

/// What a system reads and writes, put together at run time.
///
/// Its queries and resources may overlap each other, since a [`View`] hands out only addresses.
/// They must not conflict with its Rust parameters.
#[derive(Default)]
#[must_use]
pub struct Declaration {
    queries: Vec<Terms>,
    resources: Vec<(Type, Mode)>,
    params: Vec<Param>,
}

impl Declaration {
    /// A declaration of no access.
    pub fn new() -> Self {
        Self::default()
    }

    /// Allows the system the columns that a query yields, on the entities that it matches.
    pub fn query(mut self, terms: Terms) -> Self {
        self.queries.push(terms);
        self
    }

    /// Allows the system a resource.
    pub fn resource(mut self, ty: &Type, mode: Mode) -> Self {
        self.resources.push((ty.clone(), mode));
        self
    }

    /// Gives the system a Rust parameter, such as `Commands`, to take from its [`Params`].
    pub fn param<P: SystemParam + 'static>(mut self) -> Self {
        self.params.push(Param {
            ty: TypeId::of::<P>(),
            declare: P::declare,
            bind: |binder| Ok(Box::new(P::bind(binder)?)),
            flush: |kept, world| P::flush(downcast::<P>(kept), world),
            kept: None,
            taken: false,
        });
        self
    }

    /// The system that calls `function`, to add to a [`Schedule`](crate::Schedule). An error from
    /// it fails the step.
    pub fn into_system(
        self,
        function: impl for<'w> Fn(View<'w>, Params<'w>) -> Result<(), Box<dyn Error + Send + Sync>>
        + Send
        + Sync
        + 'static,
    ) -> System {
        let access = self.access();
        let body = Declared {
            own: self,
            function: Arc::new(function),
            permits: Permits::default(),
            look_back: LookBack::default(),
        };
        System::shared(Box::new(body), access)
    }

    fn access(&self) -> Result<Access, Conflict> {
        let mut all = Vec::new();
        for Terms(terms) in &self.queries {
            let terms = terms
                .iter()
                .map(|term| (term.ty.description.name.clone(), term.usage, term.binding));
            let terms: Vec<_> = terms.collect();
            let sees_disabled = terms.iter().any(|(name, ..)| *name == Disabled::stable_name());
            all.extend(claims(&terms, sees_disabled));
        }
        all.extend(self.resources.iter().map(|(ty, mode)| {
            Claim::whole(Subject::Resource(ty.description.name.clone()), *mode == Mode::Write)
        }));
        let mut access = Access::default();
        access.claim(all)?;
        let terms = self.queries.iter().flat_map(|terms| &terms.0);
        terms.for_each(|term| access.takes("component", &term.ty.description));
        self.resources.iter().for_each(|(ty, _)| access.takes("resource", &ty.description));
        self.params.iter().try_for_each(|param| (param.declare)(&mut access))?;
        Ok(access)
    }
}

/// The Rust parameters of one run of a system that was made from a [`Declaration`].
pub struct Params<'w> {
    params: &'w mut [Param],
    run: Run<'w>,
}

impl<'w> Params<'w> {
    /// A parameter, unless it was not declared, has been taken in this run, or is a resource or a
    /// constant that the world lacks.
    pub fn take<P: SystemParam + 'static>(&mut self) -> Option<P::Item<'w>> {
        let is_free = |param: &&mut Param| param.ty == TypeId::of::<P>() && !param.taken;
        let param = self.params.iter_mut().find(is_free)?;
        param.taken = true;
        let kept: *mut P::Kept = downcast::<P>(param.kept.as_mut()?);
        // SAFETY: what it keeps has an allocation of its own that outlives the run, and is lent only
        // this once. It was declared, and bound to this world.
        unsafe { P::fetch(&mut *kept, self.run) }.ok()
    }
}

struct Declared<F> {
    own: Declaration,
    function: Arc<F>,
    permits: Permits,
    look_back: LookBack,
}

impl<F> Body for Declared<F>
where
    F: for<'w> Fn(View<'w>, Params<'w>) -> Result<(), BoxError> + Send + Sync + 'static,
{
    fn bind(
        &mut self,
        world: &mut World,
        owner: &str,
        needs: &mut Needs,
    ) -> Result<(), WorldError> {
        let store = &mut world.store;
        self.permits = Permits::default();
        for terms in &self.own.queries {
            // The claims go by name, so they hold only once each name is known to be one type's.
            for term in &terms.0 {
                store.registry.register(Arc::clone(&term.ty.description))?;
            }
            self.permits.queries.push(terms.resolve(&store.registry)?);
        }
        for (ty, mode) in &self.own.resources {
            self.permits.resources.push((store.dynamic_resource_table(&ty.description)?, *mode));
        }
        let mut binder = Binder::new(world, needs, owner);
        for param in &mut self.own.params {
            param.kept = Some((param.bind)(&mut binder)?);
        }
        self.look_back = LookBack::new(binder)?;
        Ok(())
    }

    unsafe fn run(
        &mut self,
        world: &World,
        now: Moment,
        workers: Workers<'_>,
    ) -> Result<bool, Failure> {
        // SAFETY: it is bound to this world, the permits are what `access` claimed, and nothing
        // that conflicts with that is running.
        let (run, view) = unsafe {
            let view = View::new(&world.store, now, Some(&self.permits));
            (self.look_back.begin(world, now, workers), view)
        };
        self.own.params.iter_mut().for_each(|param| param.taken = false);
        (self.function)(view, Params { params: &mut self.own.params, run })
            .map_err(Failure::Error)?;
        Ok(true)
    }

    fn unbound(&self) -> Box<dyn Body> {
        let Declaration { queries, resources, params } = &self.own;
        let params = params.iter().map(|param| Param { kept: None, ..*param }).collect();
        Box::new(Self {
            own: Declaration { queries: queries.clone(), resources: resources.clone(), params },
            function: Arc::clone(&self.function),
            permits: Permits::default(),
            look_back: LookBack::default(),
        })
    }

    fn look_back(&mut self) -> &mut LookBack {
        &mut self.look_back
    }

    fn flush(&mut self, mut world: Option<&mut World>) {
        for param in &mut self.own.params {
            if let Some(kept) = &mut param.kept {
                (param.flush)(kept, world.as_deref_mut());
            }
        }
    }
}
