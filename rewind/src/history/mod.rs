//! A ring of whole-world snapshots.

mod arena;
mod blocks;
mod frame;
mod memory;
mod pages;
mod record;
mod slab;
mod transfers;

use std::collections::VecDeque;
use std::fmt;

use retick::__private::{ColumnCopy, Divergence, SavedColumn};
use retick::{Tick, World, WorldError};

use self::blocks::Blocks;
use self::frame::{Columns, Frame};
use self::record::Source;
use self::transfers::Transfers;

/// The last so many recorded ticks of a world, any of which can be brought back exactly.
///
/// A record copies whole columns into a ring arena, and shares those that were not written with the
/// frame before. The arena is sized at the first record and follows the world's size, within a
/// budget; past that, the history holds fewer frames. Several histories can serve one world.
/// A large frame is copied on the threads of the schedule that last stepped the world.
///
/// ```
/// # use retick::prelude::*;
/// # use retick_rewind::History;
/// # #[derive(Component)] struct Vase;
/// let (mut world, mut schedule) = (World::new(), Schedule::new());
/// let vase = world.spawn(Vase);
/// let mut history = History::new(120);
/// history.record(&world)?;
/// world.despawn(vase)?;
/// schedule.step(&mut world)?;
///
/// history.restore(&mut world, Tick(0))?;
/// assert!(world.contains(vase));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct History {
    capacity: usize,
    budget: usize,
    /// In rising order of tick.
    frames: VecDeque<Frame>,
    blocks: Blocks,
    transfers: Transfers,
    divergence: Divergence,
    /// The last record's size, and how much of that it copied.
    last: (usize, usize),
    /// Memory that is kept from record to record.
    saved: Vec<SavedColumn>,
    sources: Vec<Source>,
    copies: VecDeque<ColumnCopy>,
    spare_lists: Vec<Columns>,
}

/// Why a [`History`] refused a call. Neither it nor the world was changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are explained by their variants' messages")]
pub enum HistoryError {
    /// No frame is of this tick.
    #[error("tick {tick} is not held; the history {}", holding(*frames, *span))]
    NotHeld { tick: Tick, frames: usize, span: Option<(Tick, Tick)> },
    /// One frame alone is larger than the budget.
    #[error("a frame needs {needed} bytes, and the history's budget is {budget}")]
    OverBudget { needed: usize, budget: usize },
    /// The history was made to hold no frames.
    #[error("the history has a capacity of 0 frames")]
    NoCapacity,
    /// The world cannot be recorded or restored now.
    #[error(transparent)]
    World(#[from] WorldError),
}

fn holding(frames: usize, span: Option<(Tick, Tick)>) -> String {
    match span {
        None => "is empty".to_owned(),
        Some((only, _)) if frames == 1 => format!("holds only tick {only}"),
        Some((oldest, newest)) => {
            format!("holds {frames} frames, from tick {oldest} to tick {newest}")
        }
    }
}

/// How much a [`History`] holds. Heap data is counted by its length, and a foreign type by its
/// encoding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HistoryStats {
    /// How many frames it holds. If that stays below `capacity`, the budget is the limit.
    pub frames: usize,
    /// The most frames that it may hold.
    pub capacity: usize,
    /// The most bytes that it may hold.
    pub budget: usize,
    /// The bytes of all its frames, with each shared column counted once.
    pub held_bytes: usize,
    /// The bytes of memory that it has taken: the arena, and the columns that are not plain.
    pub arena_bytes: usize,
    /// The size of the last frame recorded, with the columns that it shares.
    pub frame_bytes: usize,
    /// How much of that had to be copied.
    pub copied_bytes: usize,
}

impl History {
    /// The budget unless another is set: 1 GiB.
    pub const DEFAULT_BUDGET: usize = 1 << 30;

    /// An empty history that holds up to `capacity` frames. It takes no memory until it records.
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity,
            budget: Self::DEFAULT_BUDGET,
            frames: VecDeque::new(),
            blocks: Blocks::default(),
            transfers: Transfers::default(),
            divergence: Divergence::default(),
            last: (0, 0),
            saved: Vec::new(),
            sources: Vec::new(),
            copies: VecDeque::new(),
            spare_lists: Vec::new(),
        }
    }

    /// Sets the most bytes that the frames may take, from the next record on.
    #[must_use]
    pub fn with_budget(mut self, bytes: usize) -> Self {
        self.budget = bytes;
        self
    }

    /// Makes `world` exactly what was recorded at `tick`, and mends it if it was broken.
    ///
    /// No frame is dropped, so a timeline can be scrubbed both ways. Columns that already match are
    /// skipped, and no hook is fired. It may be any world, such as a scratch copy; its rules stay.
    ///
    /// # Errors
    /// If the tick is not held, the world is in the middle of a step, or it knows another type by a
    /// name in the frame.
    ///
    /// # Panics
    /// If a value's `Clone` or `Drop` does. The world is then empty, and marked as broken.
    pub fn restore(&mut self, world: &mut World, tick: Tick) -> Result<(), HistoryError> {
        let place = self.place(tick).ok_or_else(|| HistoryError::NotHeld {
            tick,
            frames: self.len(),
            span: self.oldest().zip(self.newest()),
        })?;
        self.frames[place].restore(&self.blocks, &mut self.transfers, world)?;
        self.divergence.restored(world);
        Ok(())
    }

    fn place(&self, tick: Tick) -> Option<usize> {
        self.frames.binary_search_by_key(&tick, Frame::tick).ok()
    }

    /// Whether it holds a frame of `tick`.
    pub fn contains(&self, tick: Tick) -> bool {
        self.place(tick).is_some()
    }

    /// The ticks that it holds, oldest first.
    pub fn ticks(&self) -> impl DoubleEndedIterator<Item = Tick> + ExactSizeIterator {
        self.frames.iter().map(Frame::tick)
    }

    /// The earliest tick that it holds.
    pub fn oldest(&self) -> Option<Tick> {
        self.ticks().next()
    }

    /// The latest tick that it holds.
    pub fn newest(&self) -> Option<Tick> {
        self.ticks().next_back()
    }

    /// How many frames it holds.
    pub fn len(&self) -> usize {
        self.frames.len()
    }

    /// Whether it holds no frame.
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// Drops every frame, and gives the memory back.
    pub fn clear(&mut self) {
        drop(std::mem::replace(self, Self::new(self.capacity).with_budget(self.budget)));
    }

    /// How much it holds.
    pub fn stats(&self) -> HistoryStats {
        HistoryStats {
            frames: self.len(),
            capacity: self.capacity,
            budget: self.budget,
            held_bytes: self.blocks.held.total(),
            arena_bytes: self.blocks.arena.size() + self.blocks.held.deep,
            frame_bytes: self.last.0,
            copied_bytes: self.last.1,
        }
    }
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "History that {}", holding(self.len(), self.oldest().zip(self.newest())))
    }
}
