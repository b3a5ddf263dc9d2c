//! How a world is streamed. All of it is part of the rules.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use retick::prelude::*;

use crate::error::StreamError;
use crate::placement::{Accessors, Placement, by_shape};
use crate::stand_in::{StandIn, Swap};

/// The farthest that an anchor loads, in chunks, whatever its weight.
pub(crate) const MAX_RADIUS: u32 = 64;
/// It keeps every border of the grid exact in an `f64`.
const MAX_SIZE: u32 = 1 << 20;
const MAX_BUDGET: u32 = 1024;
const MAX_LATENCY: u32 = 3600;

type Filter = dyn Fn(&str) -> bool + Send + Sync;
type BeforeUnload = dyn Fn(&mut World, &[Entity]) + Send + Sync;
type Upgrade = dyn Fn(&mut World) + Send + Sync;

/// The settings of a streamed world. [`install`](Self::install) makes them part of its rules,
/// under the name `streaming`.
#[derive(Clone)]
#[must_use]
pub struct Streaming {
    pub(crate) placement: Arc<dyn Placement>,
    pub(crate) size: u32,
    pub(crate) load_radius: u32,
    pub(crate) unload_radius: u32,
    /// `None` is three seconds, at the world's tick rate.
    pub(crate) unload_delay: Option<u32>,
    pub(crate) prefetch: u32,
    pub(crate) loads: u32,
    pub(crate) unloads: u32,
    /// `None` if chunks enter as they are ready.
    pub(crate) latency: Option<u32>,
    pub(crate) version: u32,
    pub(crate) filter: Option<Arc<Filter>>,
    pub(crate) stand_ins: Vec<Arc<dyn StandIn>>,
    pub(crate) before_unload: Vec<Arc<BeforeUnload>>,
    upgrades: BTreeMap<u32, Arc<Upgrade>>,
}

impl Streaming {
    /// Streams the entities that have a `P`, with their descendants. Where one stands is read from
    /// the fields `x` and `y` of `P`, at any depth, or else from its first two numbers.
    ///
    /// # Panics
    /// If `P` does not start with two such numbers. Use [`with_position`](Self::with_position).
    #[track_caller]
    pub fn new<P: Component>() -> Self {
        let Some(placement) = by_shape::<P>() else {
            panic!(
                "`{}` does not start with two coordinates; use `with_position`",
                P::stable_name()
            )
        };
        Self::around(Arc::new(placement))
    }

    /// As [`new`](Self::new), with your own way to read and set the two coordinates that count.
    /// `set` must leave the rest of the component alone.
    pub fn with_position<P: Component>(
        get: impl Fn(&P) -> [f64; 2] + Send + Sync + 'static,
        set: impl Fn(&mut P, [f64; 2]) + Send + Sync + 'static,
    ) -> Self {
        Self::around(Arc::new(Accessors::new(get, set)))
    }

    fn around(placement: Arc<dyn Placement>) -> Self {
        Self {
            placement,
            size: 512,
            load_radius: 2,
            unload_radius: 4,
            unload_delay: None,
            prefetch: 60,
            loads: 2,
            unloads: 1,
            latency: Some(6),
            version: 1,
            filter: None,
            stand_ins: Vec::new(),
            before_unload: Vec::new(),
            upgrades: BTreeMap::new(),
        }
    }

    /// Sets a chunk's side, from 1 to 2²⁰ units. The default is 512. A stored world keeps its size.
    pub fn chunk_size(self, size: u32) -> Self {
        Self { size, ..self }
    }

    /// Sets how many chunks each way an anchor of weight 1 loads, and keeps. The defaults are 2 and
    /// 4, and the most is 64. An anchor always keeps at least one chunk farther than it loads.
    pub fn radii(self, load: u32, unload: u32) -> Self {
        Self { load_radius: load, unload_radius: unload, ..self }
    }

    /// Sets for how many ticks a chunk stays after the last anchor has left. The default is three
    /// seconds' worth.
    pub fn unload_delay(self, ticks: u32) -> Self {
        Self { unload_delay: Some(ticks), ..self }
    }

    /// Also loads around where each anchor will be in this many ticks, as far as it would keep
    /// those chunks. The default is 60.
    pub fn prefetch(self, ticks: u32) -> Self {
        Self { prefetch: ticks, ..self }
    }

    /// Sets how many chunks a tick may load and unload, from 1 to 1,024. The defaults are 2 and 1.
    pub fn budgets(self, loads: u32, unloads: u32) -> Self {
        Self { loads, unloads, ..self }
    }

    /// Makes a chunk enter the world exactly `ticks` after it was asked for, from 1 to 3,600. The
    /// host waits if the provider is late. This is the default, with 6 ticks.
    pub fn deterministic(self, ticks: u32) -> Self {
        Self { latency: Some(ticks), ..self }
    }

    /// Makes a chunk enter the world as soon as it has been read, so the host never waits. Two runs
    /// may then differ, though each still rewinds and replays exactly.
    pub fn when_ready(self) -> Self {
        Self { latency: None, ..self }
    }

    /// Sets the data version that chunks are written with, from 1. A chunk of a later one fails.
    pub fn version(self, version: u32) -> Self {
        Self { version, ..self }
    }

    /// Sets what takes data of version `from` to the next. It is given a world that holds just one
    /// chunk, or else the resident world, after the engine's own migrations have been applied.
    ///
    /// A chunk is as it was stored: its positions are local, and it has the stand-ins of
    /// [`store_as`](Self::store_as). The resident world has neither.
    pub fn upgrade(mut self, from: u32, step: impl Fn(&mut World) + Send + Sync + 'static) -> Self {
        self.upgrades.insert(from, Arc::new(step));
        self
    }

    /// Stores only the components whose stable names `is_stored` accepts, and drops the others when
    /// their entity unloads. The position and the hierarchy are always stored.
    pub fn filter(self, is_stored: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        Self { filter: Some(Arc::new(is_stored)), ..self }
    }

    /// Stores each `C` as an `S`, a component that serves no other purpose.
    pub fn store_as<C: Component, S: Component>(
        mut self,
        encode: impl Fn(&C) -> S + Send + Sync + 'static,
        decode: impl Fn(S) -> C + Send + Sync + 'static,
    ) -> Self {
        self.stand_ins.push(Arc::new(Swap::new(encode, decode)));
        self
    }

    /// Calls `pack` with the entities that are about to leave with a chunk. It can move what a
    /// resource holds for them into components, which then leave too. It must not despawn them.
    ///
    /// Unpack such components after each [`advance`](crate::advance): they come back with their
    /// chunk, and they stay if it cannot be stored.
    pub fn before_unload(
        mut self,
        pack: impl Fn(&mut World, &[Entity]) + Send + Sync + 'static,
    ) -> Self {
        self.before_unload.push(Arc::new(pack));
        self
    }

    pub(crate) fn check(&self) -> Result<(), StreamError> {
        let ranges = [
            ("the chunk size", self.size, 1, MAX_SIZE),
            ("the load radius", self.load_radius, 0, MAX_RADIUS),
            ("the unload radius", self.unload_radius, 0, MAX_RADIUS),
            ("the budget of loads", self.loads, 1, MAX_BUDGET),
            ("the budget of unloads", self.unloads, 1, MAX_BUDGET),
            ("the ticks that a load takes", self.latency.unwrap_or(1), 1, MAX_LATENCY),
            ("the data version", self.version, 1, u32::MAX),
        ];
        match ranges.into_iter().find(|(_, value, least, most)| value < least || value > most) {
            Some((name, value, least, most)) => {
                Err(StreamError::Setting { name, value, least, most })
            }
            None => Ok(()),
        }
    }

    /// Brings data of version `from` up to date.
    pub(crate) fn apply_upgrades(&self, world: &mut World, from: u32) {
        self.upgrades.range(from..self.version).for_each(|(_, step)| step(world));
    }
}

impl fmt::Debug for Streaming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Streaming").field("position", &self.placement.name()))
            .field("chunk_size", &self.size)
            .field("version", &self.version)
            .finish_non_exhaustive()
    }
}
