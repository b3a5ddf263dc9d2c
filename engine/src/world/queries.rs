//! Queries from outside systems.

#![allow(unsafe_code, reason = "a cached query vouches for its plan, as a system parameter does")]

use std::sync::{Arc, LazyLock};

use super::World;
use crate::executor::{WorkerPool, Workers};
use crate::query::{Filter, Matches, Query, QueryData, ReadOnlyData, Window};
use crate::store::Moment;

#[inline]
fn workers(pool: &Option<Arc<WorkerPool>>) -> Workers<'_> {
    static UNSCHEDULED: LazyLock<WorkerPool> = LazyLock::new(WorkerPool::for_each_core);
    Workers::new(pool.as_deref().unwrap_or_else(|| &UNSCHEDULED))
}

impl World {
    /// The host has no last run, so it looks back to the start of the last step.
    #[inline]
    pub(super) fn window(&self) -> Window<'static> {
        Window::new(Moment::opening(self.tick.0.saturating_sub(1)), self.store.now)
    }

    /// A query that only reads. Its parallel loops use the threads of the schedule that last
    /// stepped this world.
    #[inline]
    pub fn query<D: ReadOnlyData>(&self) -> Query<'_, D> {
        self.query_filtered()
    }

    /// A query that only reads, with a filter.
    #[inline]
    pub fn query_filtered<D: ReadOnlyData, F: Filter>(&self) -> Query<'_, D, F> {
        Query::shared(&self.store, self.window(), workers(&self.pool))
    }

    /// A query that may write.
    ///
    /// # Panics
    /// If `D` writes a component and borrows it again, as `(&mut A, &A)` does.
    #[inline]
    #[track_caller]
    pub fn query_mut<D: QueryData>(&mut self) -> Query<'_, D> {
        self.query_filtered_mut()
    }

    /// A query that may write, with a filter.
    ///
    /// # Panics
    /// As [`query_mut`](Self::query_mut) does.
    #[inline]
    #[track_caller]
    pub fn query_filtered_mut<D: QueryData, F: Filter>(&mut self) -> Query<'_, D, F> {
        let window = self.window();
        Query::exclusive(&mut self.store, window, workers(&self.pool))
    }
}

/// A query that remembers which archetypes match, as a system's does. It pays in a world with many
/// archetypes. It works with any world, and starts anew when it is given another.
pub struct CachedQuery<D: QueryData, F: Filter = ()> {
    world: u64,
    matches: Matches<D::Ids, F::Ids>,
}

impl<D: QueryData, F: Filter> Default for CachedQuery<D, F> {
    fn default() -> Self {
        Self::new()
    }
}

impl<D: QueryData, F: Filter> CachedQuery<D, F> {
    /// A query that has seen no world yet.
    pub fn new() -> Self {
        Self { world: 0, matches: Matches::default() }
    }

    /// # Safety
    /// As for [`Query::new`].
    #[inline]
    #[track_caller]
    unsafe fn open<'w, Q: QueryData<Ids = D::Ids>>(
        &'w mut self,
        world: &'w World,
    ) -> Query<'w, Q, F> {
        if self.world != world.instance {
            *self = Self { world: world.instance, matches: Matches::default() };
        }
        // SAFETY: the matches are this world's, a query and its read-only form match the same
        // archetypes, and for `'w` nothing else writes what `Q` reads or uses what it writes.
        unsafe { Query::new(self.matches.plan(&world.store, world.window()), workers(&world.pool)) }
    }

    /// The query on `world`, reading only.
    #[inline]
    pub fn query<'w>(&'w mut self, world: &'w World) -> Query<'w, D::ReadOnly, F> {
        // SAFETY: it writes nothing, and nothing writes a world that safe code shares.
        unsafe { self.open(world) }
    }

    /// The query on `world`.
    ///
    /// # Panics
    /// As [`World::query_mut`] does.
    #[inline]
    #[track_caller]
    pub fn query_mut<'w>(&'w mut self, world: &'w mut World) -> Query<'w, D, F> {
        // SAFETY: the world is borrowed exclusively for `'w`, so nothing else reads or writes it.
        unsafe { self.open(world) }
    }
}
