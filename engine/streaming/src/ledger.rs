//! Where each chunk stands. It is state, so it is rewound and saved with the entities.

use std::ops::{Range, RangeInclusive};

use retick::prelude::*;

use crate::coord::Coord;
use crate::error::Fault;
use crate::revision::Revision;

/// Where a chunk stands.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "retick::ChunkState")]
#[non_exhaustive]
pub enum ChunkState {
    /// Its entities are stored, or have yet to be generated.
    Unloaded,
    /// It has been asked for.
    Loading,
    /// Its entities are in the world.
    Loaded,
    /// Its entities are still in the world, but no anchor is near. One that returns keeps it.
    Unloading,
    /// It could not be loaded, and what is stored of it is left alone. Entities that walk into it
    /// stay in memory.
    Failed(Fault),
}

impl ChunkState {
    /// Whether the chunk's entities are in the world.
    pub fn is_resident(self) -> bool {
        matches!(self, Self::Loaded | Self::Unloading)
    }
}

/// A chunk has changed its state.
#[derive(Event, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "retick::ChunkEvent")]
#[non_exhaustive]
pub struct ChunkEvent {
    /// Which.
    pub chunk: Coord,
    /// The state that it has left.
    pub from: ChunkState,
    /// The state that it is now in.
    pub to: ChunkState,
}

#[derive(State, Clone, Copy, Debug)]
#[retick(name = "retick::ChunkSlot")]
pub(crate) struct Slot {
    pub(crate) chunk: Coord,
    pub(crate) state: ChunkState,
    /// The tick at which it arrives, unloads, or is asked for again.
    pub(crate) due: u64,
    /// Whether the provider had anything for it, which an empty chunk must then override.
    pub(crate) is_stored: bool,
    /// Whether it was asked for only to take in entities that strayed there.
    pub(crate) for_strays: bool,
}

/// The state of every chunk of a streamed world.
#[derive(Resource, Debug)]
#[retick(name = "retick::Chunks")]
pub struct Chunks {
    /// Those that are not unloaded, in the order of their coordinates.
    pub(crate) slots: Vec<Slot>,
    pub(crate) revision: Revision,
    /// The tick of the next search for strays.
    pub(crate) next_sweep: u64,
    pub(crate) size: u32,
    /// The data version of the resident world.
    pub(crate) version: u32,
}

impl Chunks {
    pub(crate) fn new(size: u32, version: u32) -> Self {
        Self { slots: Vec::new(), revision: Revision::default(), next_sweep: 0, size, version }
    }

    /// The side of a chunk.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// The chunk that holds a point, unless the point is not finite or is off the grid.
    pub fn at(&self, point: [f64; 2]) -> Option<Coord> {
        Coord::of(point, self.size)
    }

    /// The state of a chunk.
    pub fn state(&self, chunk: Coord) -> ChunkState {
        self.slot(chunk).map_or(ChunkState::Unloaded, |slot| slot.state)
    }

    /// The chunks that are not unloaded, in the order of their coordinates.
    pub fn iter(&self) -> impl Iterator<Item = (Coord, ChunkState)> {
        self.slots.iter().map(|slot| (slot.chunk, slot.state))
    }

    /// The revision of the stored chunks that this world goes with.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    fn find(&self, chunk: Coord) -> Result<usize, usize> {
        self.slots.binary_search_by_key(&chunk, |slot| slot.chunk)
    }

    pub(crate) fn slot(&self, chunk: Coord) -> Option<Slot> {
        self.find(chunk).ok().map(|index| self.slots[index])
    }

    /// The indices of the slots in some rows of column `x`.
    pub(crate) fn span(&self, x: i32, rows: RangeInclusive<i32>) -> Range<usize> {
        let (first, last) = (Coord::new(x, *rows.start()), Coord::new(x, *rows.end()));
        self.slots.partition_point(|slot| slot.chunk < first)
            ..self.slots.partition_point(|slot| slot.chunk <= last)
    }
}

/// Puts a chunk in the state of `slot`, and sends the event.
pub(crate) fn enter(world: &mut World, slot: Slot) {
    let Some(chunks) = world.resource_mut::<Chunks>() else { return };
    let from = chunks.state(slot.chunk);
    match (chunks.find(slot.chunk), slot.state) {
        (Ok(index), ChunkState::Unloaded) => _ = chunks.slots.remove(index),
        (Ok(index), _) => chunks.slots[index] = slot,
        (Err(_), ChunkState::Unloaded) => {}
        (Err(index), _) => chunks.slots.insert(index, slot),
    }
    if from != slot.state {
        world.send(ChunkEvent { chunk: slot.chunk, from, to: slot.state });
    }
}

/// Lets the chunks that were found unfit be asked for again: the game or the store may have been
/// mended since. Those that were only unreadable are asked for anyway.
pub(crate) fn forget_unfit(world: &mut World) {
    let slots = world.resource::<Chunks>().map(|chunks| chunks.slots.clone());
    for slot in slots.into_iter().flatten() {
        if matches!(slot.state, ChunkState::Failed(fault) if fault != Fault::Unreadable) {
            enter(world, Slot { state: ChunkState::Unloaded, ..slot });
        }
    }
}
