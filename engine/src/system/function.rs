//! Calling a function with its parameters.

use std::error::Error;
use std::marker::PhantomData;
use std::sync::Arc;

use super::look_back::LookBack;
use super::param::{Binder, Missing, Needs, SystemParam};
use crate::error::WorldError;
use crate::executor::Workers;
use crate::store::Moment;
use crate::world::World;

pub(crate) type BoxError = Box<dyn Error + Send + Sync>;

/// Why a system did not finish.
pub(crate) enum Failure {
    Missing(Missing),
    Error(BoxError),
    Panic(Box<dyn std::any::Any + Send>),
}

/// What a system can return.
#[diagnostic::on_unimplemented(message = "a system returns `()` or `Result<(), E>`, not `{Self}`")]
pub trait Outcome: 'static {
    fn into_result(self) -> Result<(), BoxError>;
}

impl Outcome for () {
    #[inline]
    fn into_result(self) -> Result<(), BoxError> {
        Ok(())
    }
}

impl<E: Into<BoxError> + 'static> Outcome for Result<(), E> {
    #[inline]
    fn into_result(self) -> Result<(), BoxError> {
        self.map_err(Into::into)
    }
}

/// Names `!`, which is what a closure that only panics returns.
pub trait Returns {
    type Output;
}

impl<T> Returns for fn() -> T {
    type Output = T;
}

impl Outcome for <fn() -> ! as Returns>::Output {
    fn into_result(self) -> Result<(), BoxError> {
        self
    }
}

/// A function whose arguments are all system parameters. `Marker` is its signature.
#[diagnostic::on_unimplemented(
    message = "this is not a function of system parameters",
    note = "see `retick::SystemParam`; a system is `Fn`, so it keeps its state in a `Local`"
)]
pub trait Function<Marker>: Send + Sync + 'static {
    type Params: SystemParam;
    type Output;

    fn call(&self, params: <Self::Params as SystemParam>::Item<'_>) -> Self::Output;
}

macro_rules! function {
    ($($P:ident $i:tt),*) => {
        // The first `Fn` bound lets the compiler infer the parameters' types, and the second makes
        // the function accept them with the lifetime of one run.
        #[allow(non_snake_case, unused_variables, clippy::too_many_arguments)]
        impl<F, Out, $($P: SystemParam),*> Function<fn($($P),*) -> Out> for F
        where
            F: Send + Sync + 'static,
            for<'a> &'a F: Fn($($P),*) -> Out + Fn($($P::Item<'_>),*) -> Out,
        {
            type Params = ($($P,)*);
            type Output = Out;

            #[inline]
            fn call(&self, params: ($($P::Item<'_>,)*)) -> Out {
                fn call<Out, $($P),*>(function: impl Fn($($P),*) -> Out, $($P: $P),*) -> Out {
                    function($($P),*)
                }
                call(self, $(params.$i),*)
            }
        }
    };
}

for_each_tuple!(function);

/// A system or a run condition that shares the world with others.
pub(crate) trait Body: Send + Sync {
    /// Registers its parameters in `world`, and names its locals after `owner`.
    fn bind(&mut self, world: &mut World, owner: &str, needs: &mut Needs)
    -> Result<(), WorldError>;

    /// Runs it, and returns a condition's answer, or true.
    ///
    /// # Safety
    /// It was last bound to this world, and nothing that conflicts with its access is running.
    unsafe fn run(
        &mut self,
        world: &World,
        now: Moment,
        workers: Workers<'_>,
    ) -> Result<bool, Failure>;

    /// The same code, bound to no world.
    fn unbound(&self) -> Box<dyn Body>;

    fn look_back(&mut self) -> &mut LookBack;

    /// Applies what it queued, or drops that if there is no world.
    fn flush(&mut self, world: Option<&mut World>);
}

pub(super) struct Bound<F: Function<Marker>, Marker, Answer> {
    function: Arc<F>,
    /// Turns what the function returns into the answer of [`Body::run`].
    answer: Answer,
    kept: Option<<F::Params as SystemParam>::Kept>,
    look_back: LookBack,
    marker: PhantomData<fn(Marker)>,
}

impl<F: Function<Marker>, Marker, Answer> Bound<F, Marker, Answer> {
    pub(super) fn new(function: Arc<F>, answer: Answer) -> Self {
        Self { function, answer, kept: None, look_back: LookBack::default(), marker: PhantomData }
    }
}

impl<F, Marker: 'static, Answer> Body for Bound<F, Marker, Answer>
where
    F: Function<Marker>,
    Answer: Fn(F::Output) -> Result<bool, BoxError> + Copy + Send + Sync + 'static,
{
    fn bind(
        &mut self,
        world: &mut World,
        owner: &str,
        needs: &mut Needs,
    ) -> Result<(), WorldError> {
        let mut binder = Binder::new(world, needs, owner);
        F::Params::declare(&mut binder.access).expect("a system with a conflict joins no schedule");
        self.kept = Some(F::Params::bind(&mut binder)?);
        self.look_back = LookBack::new(binder)?;
        Ok(())
    }

    unsafe fn run(
        &mut self,
        world: &World,
        now: Moment,
        workers: Workers<'_>,
    ) -> Result<bool, Failure> {
        // SAFETY: it was bound to this world, and its locals are this body's alone.
        let run = unsafe { self.look_back.begin(world, now, workers) };
        let kept = self.kept.as_mut().expect("it was bound");
        // SAFETY: `kept` was bound to this world, and nothing that conflicts with it is running.
        let params = unsafe { F::Params::fetch(kept, run) }.map_err(Failure::Missing)?;
        (self.answer)(self.function.call(params)).map_err(Failure::Error)
    }

    fn unbound(&self) -> Box<dyn Body> {
        Box::new(Self::new(Arc::clone(&self.function), self.answer))
    }

    fn look_back(&mut self) -> &mut LookBack {
        &mut self.look_back
    }

    fn flush(&mut self, world: Option<&mut World>) {
        if let Some(kept) = &mut self.kept {
            F::Params::flush(kept, world);
        }
    }
}
