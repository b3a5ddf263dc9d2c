//! Makes parameters of the types that also serve outside systems.

use std::sync::Arc;

use super::access::{Access, Claim, Conflict, Subject};
use super::param::{Binder, Missing, Run, SystemParam};
use crate::describe::State;
use crate::error::WorldError;
use crate::executor::Workers;
use crate::query::{Filter, Matches, Plan, Query, QueryData, Term, Usage, aliased};
use crate::random::Random;
use crate::store::Disabled;
use crate::tick::Tick;
use crate::world::{CommandHome, Commands, World};

fn terms<D: QueryData, F: Filter>() -> Vec<Term> {
    let mut terms = Vec::new();
    Plan::<D, F>::terms(|term| terms.push(term));
    terms
}

/// The claims of a query, from each term's component, its usage and whether it binds.
pub(crate) fn claims(terms: &[(String, Usage, bool)], sees_disabled: bool) -> Vec<Claim> {
    let names = |absent: bool| -> Vec<String> {
        let binding =
            terms.iter().filter(|&&(_, usage, binds)| binds && (usage == Usage::Absence) == absent);
        binding.map(|(name, ..)| name.clone()).collect()
    };
    let (with, mut without) = (names(false), names(true));
    without.extend((!sees_disabled).then(Disabled::stable_name));
    let used = terms.iter().filter(|(_, usage, _)| matches!(usage, Usage::Read | Usage::Write));
    used.map(|(name, usage, _)| Claim {
        subject: Subject::Component(name.clone()),
        writes: *usage == Usage::Write,
        with: with.clone(),
        without: without.clone(),
    })
    .collect()
}

// SAFETY: it claims each column that a term reads or writes, on the entities that it can match.
unsafe impl<D: QueryData, F: Filter> SystemParam for Query<'_, D, F> {
    type Kept = Matches<D::Ids, F::Ids>;
    type Item<'w> = Query<'w, D, F>;

    fn declare(access: &mut Access) -> Result<(), Conflict> {
        match aliased::<D>() {
            Some(component) => Err(Conflict(Subject::Component((component.name)()))),
            None => {
                Plan::<D, F>::terms(|term| access.takes("component", &(term.component.describe)()));
                let named = |term: Term| ((term.component.name)(), term.usage, term.binding);
                let terms: Vec<_> = terms::<D, F>().into_iter().map(named).collect();
                access.claim(claims(&terms, Plan::<D, F>::mentions_disabled()))
            }
        }
    }

    fn bind(binder: &mut Binder<'_>) -> Result<Self::Kept, WorldError> {
        // The claims go by name, so they hold only once each name is known to be one type's.
        for term in terms::<D, F>() {
            binder.world.store.registry.register(Arc::new((term.component.describe)()))?;
        }
        binder.looks_back |= F::BY_ROW;
        if !Plan::<D, F>::mentions_disabled() {
            // In a filter, only `Added` and `Changed` read.
            let mut read = Vec::new();
            F::terms(true, &mut |term| read.extend((term.usage == Usage::Read).then_some(term)));
            for term in read {
                binder.watched.push(binder.world.store.registry.named(&(term.component.name)())?);
            }
        }
        Ok(Matches::default())
    }

    #[inline]
    unsafe fn fetch<'w>(kept: &'w mut Self::Kept, run: Run<'w>) -> Result<Self::Item<'w>, Missing> {
        // SAFETY: the matches were bound to this store, and `declare` claimed every column of the
        // plan.
        Ok(unsafe { Query::new(kept.plan(&run.world.store, run.window), run.workers) })
    }
}

// SAFETY: `fetch` lends only its own buffer, which no other system can reach.
unsafe impl SystemParam for Commands<'_> {
    type Kept = CommandHome;
    type Item<'w> = Commands<'w>;

    fn declare(access: &mut Access) -> Result<(), Conflict> {
        access.defers = true;
        Ok(())
    }

    fn bind(_: &mut Binder<'_>) -> Result<CommandHome, WorldError> {
        Ok(CommandHome::default())
    }

    #[inline]
    unsafe fn fetch<'w>(kept: &'w mut CommandHome, _: Run<'w>) -> Result<Commands<'w>, Missing> {
        Ok(Commands::new(kept))
    }

    #[inline]
    fn flush(kept: &mut CommandHome, world: Option<&mut World>) {
        kept.0.flush(world);
    }
}

macro_rules! constant_in_a_stage {
    ($($Param:ty => $Item:ty, |$run:ident| $value:expr;)*) => {$(
        // SAFETY: no system can write what it reads.
        unsafe impl SystemParam for $Param {
            type Kept = ();
            type Item<'w> = $Item;

            fn bind(_: &mut Binder<'_>) -> Result<(), WorldError> {
                Ok(())
            }

            #[inline]
            unsafe fn fetch<'w>((): &'w mut (), $run: Run<'w>) -> Result<$Item, Missing> {
                Ok($value)
            }
        }
    )*};
}

constant_in_a_stage! {
    Tick => Tick, |run| run.world.tick();
    Random => Random, |run| run.world.random();
    Workers<'_> => Workers<'w>, |run| run.workers;
}
