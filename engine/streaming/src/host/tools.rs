//! Exporting and importing single chunks.

use retick::World;

use super::reads::read;
use super::streamer::Streamer;
use crate::chunk::{self, Label};
use crate::coord::Coord;
use crate::error::{Fault, StreamError};
use crate::ids::{Ids, PersistentId};
use crate::journal::lock;
use crate::ledger::{ChunkState, Slot, enter};
use crate::revision::Revision;
use crate::step::{Delivery, file};

impl Streamer {
    /// A chunk as JSON, whether it is loaded or not. It waits for the provider, and changes nothing.
    ///
    /// # Errors
    /// As for [`arrivals`](Self::arrivals), or if the chunk cannot be loaded.
    pub fn export(&mut self, world: &World, chunk: Coord) -> Result<String, StreamError> {
        let chunks = self.check(world)?;
        let settings = &self.installed.settings;
        let contents = match chunks.state(chunk).is_resident() {
            true => {
                let mut copy = world.clone();
                // The world will give its next ids to other entities, so the copy must not use them.
                Ids::lend(&mut copy, |_, ids| ids.reserve(PersistentId(chunk::UNNAMED)));
                chunk::extract(&mut copy, settings, chunk, Ok::<_, StreamError>)?
            }
            false => self.stored(world, chunks.revision, chunk)?,
        };
        Ok(chunk::to_json(Label::new(settings, chunk), &contents)?)
    }

    /// Replaces a chunk that is not loaded by what [`export`](Self::export) wrote, and returns its
    /// coordinate. It is the only way to overwrite a failed chunk.
    ///
    /// Like an unload, it can be rewound until it is committed. Like any edit from outside, it is
    /// unknown to a replay.
    ///
    /// # Errors
    /// As for [`arrivals`](Self::arrivals); or if the chunk is loaded, the provider fails, or the
    /// text is not a chunk of this version of the game.
    pub fn import(&mut self, world: &mut World, json: &str) -> Result<Coord, StreamError> {
        let chunks = self.check(world)?;
        let present = |chunk| {
            if chunks.state(chunk).is_resident() {
                return Err(StreamError::Loaded { chunk });
            }
            match self.stored(world, chunks.revision, chunk) {
                Err(StreamError::Chunk { fault, .. }) if fault != Fault::Unreadable => Ok(None),
                other => other.map(Some),
            }
        };
        let (chunk, contents) = chunk::from_json((world, &self.installed.settings), json, present)?;
        let failed = chunks.slot(chunk).filter(|slot| matches!(slot.state, ChunkState::Failed(_)));
        let save = contents.save().map_err(StreamError::json)?;
        file(world, &self.installed, chunk, (contents.checksum(), &save));
        if let Some(slot) = failed {
            enter(world, Slot { state: ChunkState::Unloaded, ..slot });
        }
        Ok(chunk)
    }

    fn stored(&self, world: &World, head: Revision, chunk: Coord) -> Result<World, StreamError> {
        let unwritten =
            lock(&self.journal).read(head, chunk).map(|it| Delivery::Bytes(it.to_vec()));
        match unwritten.unwrap_or_else(|| read(&*self.provider, chunk)) {
            Delivery::Nothing => Ok(chunk::empty(world)),
            Delivery::Bytes(bytes) => chunk::decode(world, &self.installed.settings, chunk, &bytes),
            Delivery::Error(cause) => Err(StreamError::chunk(chunk, Fault::Unreadable, cause)),
        }
    }
}
