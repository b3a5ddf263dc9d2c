//! Capture and restore, for `retick-rewind`, which owns the memory. None of this is promised.

#![allow(unsafe_code, reason = "it hands the store's unsafe restore on to the arena")]

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::World;
use super::ticking::Status;
use crate::error::WorldError;
use crate::executor::Workers;
use crate::store::{Catalog, ColumnView, Contents, SavedColumn};
use crate::tick::Tick;

/// All that a snapshot holds besides its columns.
#[derive(Clone)]
pub struct Header {
    catalog: Catalog,
    tick: Tick,
    seed: u64,
}

impl Header {
    /// The tick that the world stood at.
    pub fn tick(&self) -> Tick {
        self.tick
    }
}

/// Tells a history that its world was restored, by any history, and has stepped on from there,
/// which leaves the frames after that tick in an abandoned future.
pub struct Divergence {
    earliest: Arc<AtomicU64>,
    /// The world that was last recorded.
    followed: u64,
    /// The last restore into another world, which counts only if that world is recorded next.
    foreign: Option<(u64, Tick)>,
}

impl Default for Divergence {
    fn default() -> Self {
        Self { earliest: Arc::new(AtomicU64::new(u64::MAX)), followed: 0, foreign: None }
    }
}

impl Divergence {
    /// The earliest tick from which `world` has gone another way than the history's frames.
    pub fn earliest(&self, world: &World) -> Option<Tick> {
        if self.followed != world.instance {
            return self
                .foreign
                .filter(|&(other, _)| other == world.instance)
                .map(|(_, tick)| tick);
        }
        Some(Tick(self.earliest.load(Ordering::Relaxed))).filter(|tick| tick.0 != u64::MAX)
    }

    /// Notes that the history has just recorded `world`.
    pub fn recorded(&mut self, world: &World) {
        if self.followed != world.instance {
            *self = Self { followed: world.instance, ..Self::default() };
            let mut followers =
                world.timeline.followers.lock().unwrap_or_else(PoisonError::into_inner);
            followers.retain(|follower| follower.strong_count() > 0);
            followers.push(Arc::downgrade(&self.earliest));
        }
        self.earliest.store(u64::MAX, Ordering::Relaxed);
    }

    /// Notes that the history has just restored `world`.
    pub fn restored(&mut self, world: &World) {
        if self.followed == world.instance {
            self.earliest.store(u64::MAX, Ordering::Relaxed);
        } else {
            self.foreign = Some((world.instance, world.tick));
        }
    }
}

#[derive(Default)]
pub(super) struct Timeline {
    /// Whether the world was restored since it last stepped.
    restored: bool,
    followers: Mutex<Vec<Weak<AtomicU64>>>,
    /// The earliest tick that the world may go back to.
    committed: Tick,
}

impl Timeline {
    pub(super) fn note_restore(&mut self) {
        self.restored = true;
    }

    pub(super) fn go_on_from(&mut self, tick: Tick) {
        if std::mem::take(&mut self.restored) {
            let followers = self.followers.get_mut().unwrap_or_else(PoisonError::into_inner);
            for earliest in followers.iter().filter_map(Weak::upgrade) {
                earliest.fetch_min(tick.0, Ordering::Relaxed);
            }
        }
    }
}

impl World {
    /// Refuses from now on to be restored or loaded to before `tick`, because data outside the
    /// world has moved on. It returns the limit that it had. A copy has none.
    #[doc(hidden)]
    pub fn commit_through(&mut self, tick: Tick) -> Tick {
        std::mem::replace(&mut self.timeline.committed, tick)
    }

    /// Refuses a tick that the world may no longer go back to.
    pub(crate) fn check_reachable(&self, tick: Tick) -> Result<(), WorldError> {
        match self.timeline.committed {
            committed if tick < committed => Err(WorldError::Committed { tick, committed }),
            _ => Ok(()),
        }
    }

    /// Lends the whole state to a snapshot.
    ///
    /// # Errors
    /// If the world is broken, partial or in the middle of a step.
    #[doc(hidden)]
    pub fn capture(
        &self,
    ) -> Result<(Header, impl Iterator<Item = ColumnView<'_>> + Clone), WorldError> {
        self.check_whole()?;
        let header =
            Header { catalog: Arc::clone(self.store.catalog()), tick: self.tick, seed: self.seed };
        Ok((header, self.store.capture()))
    }

    /// The threads of the schedule that last stepped this world, if it has more than one.
    #[doc(hidden)]
    pub fn helpers(&self) -> Option<Workers<'_>> {
        self.pool.as_deref().filter(|pool| pool.threads() > 1).map(Workers::new)
    }

    /// Calls `work` with this world and its [`helpers`](Self::helpers).
    #[doc(hidden)]
    pub fn with_helpers<R>(&mut self, work: impl FnOnce(&mut Self, Option<Workers<'_>>) -> R) -> R {
        let pool = self.pool.clone().filter(|pool| pool.threads() > 1);
        work(self, pool.as_deref().map(Workers::new))
    }

    /// Makes this world what any world was at a capture. No hook is called.
    ///
    /// # Errors
    /// If the world is in the middle of a step, or knows another type by one of the capture's names.
    ///
    /// # Safety
    /// The arguments are the header, all the columns in order, and their contents, of one capture.
    #[doc(hidden)]
    pub unsafe fn restore_capture(
        &mut self,
        header: &Header,
        columns: &[SavedColumn],
        contents: &dyn Contents,
    ) -> Result<(), WorldError> {
        /// Marks the world if the restore unwinds.
        struct Unfinished<'a>(&'a mut World);
        impl Drop for Unfinished<'_> {
            fn drop(&mut self) {
                self.0.mark_broken("a value panicked during a restore".to_owned());
            }
        }

        if self.status == Status::Stepping {
            return Err(WorldError::MidStep);
        }
        self.check_reachable(header.tick)?;
        let unfinished = Unfinished(self);
        // SAFETY: the catalog, the columns and their contents are all of one capture.
        let result = unsafe { unfinished.0.store.restore(&header.catalog, columns, contents) };
        std::mem::forget(unfinished);
        result?;
        (self.seed, self.timeline.restored) = (header.seed, true);
        self.stand_at(header.tick);
        Ok(())
    }
}
