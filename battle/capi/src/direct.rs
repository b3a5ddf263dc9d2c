//! What the calls of a seam or an exclusive system reach: the world itself.
//!
//! A seam can run on several threads at once, and inside an operation of another callback. So the
//! context is not in the handle, but on the thread's stack.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::{PoisonError, RwLock};

use retick::dynamic::{Mode, View};
use retick::{Lookup, World};

use crate::catalog::Catalog;
use crate::index::HostIndex;
use crate::status::*;

/// How much of the world a callback was given.
pub(crate) enum Reach<'w> {
    Write(&'w mut World),
    Read(&'w World),
    /// Other systems' loops are under way.
    LookUp(Lookup<'w>),
}

fn read_only() -> Failure {
    Failure::new(RETICK_ERROR_ACCESS, "the damage and targeting seams may only read the world")
}

impl Reach<'_> {
    pub(crate) fn world(&self) -> Outcome<&World> {
        match self {
            Self::Write(world) => Ok(world),
            Self::Read(world) => Ok(world),
            Self::LookUp(_) => Err(Failure::new(
                RETICK_ERROR_ACCESS,
                "the targeting seam may only get and query components, and read rows",
            )),
        }
    }

    pub(crate) fn lookup(&self) -> Lookup<'_> {
        match self {
            Self::Write(world) => world.lookup(),
            Self::Read(world) => world.lookup(),
            Self::LookUp(lookup) => *lookup,
        }
    }

    pub(crate) fn view(&mut self, mode: Mode) -> Outcome<View<'_>> {
        match self {
            Self::Write(world) => Ok(world.view()),
            _ if mode == Mode::Write => Err(read_only()),
            _ => Ok(self.lookup().view()),
        }
    }
}

/// What one run of such a callback has at hand.
pub(crate) struct DirectContext<'w> {
    pub(crate) reach: Reach<'w>,
    pub(crate) catalog: &'w Catalog,
    pub(crate) index: HostIndex,
    pub(crate) events_taken: usize,
    pub(crate) inputs_seen: usize,
}

impl DirectContext<'_> {
    /// The world, to be changed.
    pub(crate) fn edit(&mut self) -> Outcome<&mut World> {
        let Reach::Write(world) = &mut self.reach else { return Err(read_only()) };
        self.index.outdate();
        Ok(world)
    }
}

type Slot = Option<NonNull<DirectContext<'static>>>;

thread_local! {
    /// The context of the callback that is running, unless a call is using it.
    static CURRENT: Cell<Slot> = const { Cell::new(None) };
}

/// Puts back what the slot held before, however its scope ends.
struct Restore(Slot);

impl Drop for Restore {
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}

/// Runs a callback, whose calls on this thread reach the world so.
pub(crate) fn lend(
    reach: Reach<'_>,
    catalog: &RwLock<Catalog>,
    callback: impl FnOnce() -> RetickStatus,
) -> Outcome {
    let catalog = &*catalog.read().unwrap_or_else(PoisonError::into_inner);
    let index = HostIndex::default();
    let mut context = DirectContext { reach, catalog, index, events_taken: 0, inputs_seen: 0 };
    let _restore = Restore(CURRENT.replace(Some(NonNull::from(&mut context).cast())));
    call_back(callback)
}

/// Runs the body of a call, if a callback is running on this thread.
pub(crate) fn with_context<R>(body: impl FnOnce(&mut DirectContext<'_>) -> R) -> Option<R> {
    let restore = Restore(CURRENT.take());
    // SAFETY: `lend` is further up this stack, and leaves the context alone until its callback
    // returns. The slot is empty meanwhile, so no other call can borrow it.
    restore.0.map(|mut context| body(unsafe { context.as_mut() }))
}
