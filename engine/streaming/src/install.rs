//! Making a world a streamed one, and what it then carries among its rules.

use std::sync::{Arc, Mutex, Weak};

use retick::prelude::*;
use retick::{WorldError, digest};

use crate::anchor::{Anchor, Resident};
use crate::chunk::{Name, UnnamedRows};
use crate::error::StreamError;
use crate::ids::Ids;
use crate::journal::{Journal, lock};
use crate::ledger::{ChunkEvent, Chunks};
use crate::settings::Streaming;

impl Streaming {
    /// Makes `world` a streamed world. A chunk can hold only components that the world knows, so
    /// register those that no system names.
    ///
    /// # Errors
    /// If a setting is out of range, a type's name is taken, or a streamer serves the world.
    pub fn install(self, world: &mut World) -> Result<(), StreamError> {
        self.check()?;
        if world.constant::<Installed>().is_some_and(|old| old.journal().is_some()) {
            return Err(StreamError::OtherStreamer);
        }
        self.register(world)?;
        if world.resource::<Chunks>().is_none() {
            world.insert_resource(Chunks::new(self.size, self.version));
            world.insert_resource(Ids::default());
        }
        world.insert_constant(Installed { settings: self, journal: Mutex::default() });
        Ok(())
    }

    fn register(&self, world: &mut World) -> Result<(), WorldError> {
        self.placement.register(world)?;
        self.stand_ins.iter().try_for_each(|stand_in| stand_in.register(world))?;
        world.register::<Anchor>()?;
        world.register::<Resident>()?;
        world.register::<Name>()?;
        world.register_event::<ChunkEvent>()?;
        world.register_resource::<Chunks>()?;
        world.register_resource::<UnnamedRows>()?;
        world.register_resource::<Ids>()
    }
}

/// The settings, as a world's constant.
pub(crate) struct Installed {
    pub(crate) settings: Streaming,
    /// Where unloaded chunks go, while a streamer serves the world. The step only ever writes to
    /// it, so it cannot change the future; a replay has none.
    journal: Mutex<Weak<Mutex<Journal>>>,
}

impl Installed {
    pub(crate) fn of(world: &World) -> Result<Arc<Self>, StreamError> {
        world.shared_constant().ok_or(StreamError::NotInstalled)
    }

    pub(crate) fn journal(&self) -> Option<Arc<Mutex<Journal>>> {
        lock(&self.journal).upgrade()
    }

    pub(crate) fn attach(&self, journal: &Arc<Mutex<Journal>>) {
        *lock(&self.journal) = Arc::downgrade(journal);
    }
}

impl Constant for Installed {
    fn name() -> String {
        "streaming".to_owned()
    }

    fn part_name() -> String {
        Self::name()
    }

    fn digest(&self) -> u64 {
        let it = &self.settings;
        let given = |value: Option<u32>| value.map_or(u64::MAX, u64::from);
        let counts = [it.size, it.load_radius, it.unload_radius, it.prefetch, it.loads, it.unloads];
        let numbers = (counts.into_iter().chain([it.version, it.filter.is_some().into()]))
            .map(u64::from)
            .chain([given(it.unload_delay), given(it.latency)]);
        let names = it.stand_ins.iter().map(|stand_in| stand_in.replaced());
        let names = names.chain([it.placement.name()]).map(|name| digest(name.as_bytes()));
        digest(&numbers.chain(names).flat_map(u64::to_le_bytes).collect::<Vec<_>>())
    }
}
