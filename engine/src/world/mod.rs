//! The world: the store, with time, rules that travel with it, and everything safe to do to it.

mod bulk;
mod cascade;
mod checksum;
mod children;
mod commands;
mod copies;
mod entities;
mod events;
mod hierarchy;
mod hooks;
mod inspect;
mod layouts;
mod loading;
mod playback;
mod prefab;
mod queries;
mod resources;
mod saves;
mod snapshot;
mod sorting;
mod ticking;
mod transplant;
mod unstable;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use self::checksum::{Checksum, Checksummer, NanField};
pub(crate) use self::commands::CommandHome;
pub use self::commands::{Commands, Spawned, Target};
pub use self::hierarchy::{Children, Parent};
pub use self::loading::Load;
pub use self::playback::{Identifier, Part, blend_worlds};
pub use self::queries::CachedQuery;
pub use self::snapshot::{Divergence, Header};
use self::ticking::Status;
pub use self::transplant::{
    blank_world, copy_entities, evict_entities, family_of, insert_by_name, remap_entities,
};
pub use self::unstable::find_unstable;
use crate::executor::WorkerPool;
use crate::random::Random;
use crate::save::Migrations;
use crate::store::{Caches, Disabled, Store};
use crate::tick::Tick;
use crate::time::Time;

/// All that a game's future depends on: entities, resources, events, systems' locals and the tick.
///
/// It also carries the constants and hooks, which are rules and are never restored, and the caches.
pub struct World {
    pub(crate) store: Store,
    pub(crate) caches: Caches,
    constants: resources::Constants,
    hooks: hooks::Hooks,
    cascade: cascade::Cascade,
    /// `None` until the first step.
    fixed_layouts: Option<layouts::Layouts>,
    pub(crate) migrations: Migrations,
    loading: loading::Loading,
    tick: Tick,
    seed: u64,
    status: Status,
    /// Unique to this world, so that what is bound to one world notices another.
    instance: u64,
    /// The threads of the schedule that last stepped it, for the host's own parallel loops.
    pool: Option<Arc<WorkerPool>>,
    timeline: snapshot::Timeline,
}

impl World {
    /// An empty world at tick 0, with seed 0 and 60 ticks a second.
    pub fn new() -> Self {
        let mut world = Self::around(Store::new());
        world.insert_resource(Time::DEFAULT);
        world.register_hierarchy();
        or_panic(world.register::<Disabled>().and_then(|()| world.register_resource::<Time>()));
        world
    }

    fn around(store: Store) -> Self {
        static NEXT_INSTANCE: AtomicU64 = AtomicU64::new(1);
        Self {
            store,
            caches: Caches::default(),
            constants: resources::Constants::default(),
            hooks: hooks::Hooks::default(),
            cascade: cascade::Cascade::default(),
            fixed_layouts: None,
            migrations: Migrations::default(),
            loading: loading::Loading::default(),
            tick: Tick(0),
            seed: 0,
            status: Status::Ready,
            instance: NEXT_INSTANCE.fetch_add(1, Ordering::Relaxed),
            pool: None,
            timeline: snapshot::Timeline::default(),
        }
    }

    /// A world with these rules around a store that has this one's ids.
    fn with_store(&self, store: Store) -> Self {
        Self {
            constants: self.constants.clone(),
            hooks: self.hooks.clone(),
            fixed_layouts: self.fixed_layouts.clone(),
            migrations: self.migrations.clone(),
            loading: self.loading.clone(),
            tick: self.tick,
            seed: self.seed,
            pool: self.pool.clone(),
            ..Self::around(store)
        }
    }

    /// How many steps the world has taken.
    #[inline]
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// Game time. To change its scale, use `resource_mut::<Time>()`.
    pub fn time(&self) -> &Time {
        self.resource().unwrap_or(&Time::DEFAULT)
    }

    /// The seed of all randomness. It is state.
    #[inline]
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Sets the seed.
    pub fn set_seed(&mut self, seed: u64) {
        self.seed = seed;
    }

    /// The random numbers of the present tick.
    #[inline]
    pub fn random(&self) -> Random {
        Random::new(self.seed, self.tick)
    }

    #[inline]
    pub(crate) fn instance(&self) -> u64 {
        self.instance
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

/// An exact copy, with the same checksum and the same future, for look-ahead and AI.
///
/// It shares the constants and hooks, and starts with empty caches. A copy that is made during a
/// step, by an exclusive system, takes that tick to be over.
impl Clone for World {
    fn clone(&self) -> Self {
        let mut copy = Self { status: self.status.clone(), ..self.with_store(self.store.clone()) };
        if copy.status == Status::Stepping {
            copy.end_tick();
        }
        copy
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("World").field("tick", &self.tick.0).field("entities", &self.len()))
            .finish_non_exhaustive()
    }
}

/// The value of a call that fails only through a mistake in the program's types.
#[inline]
#[track_caller]
fn or_panic<T>(result: Result<T, crate::error::WorldError>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
