//! Adding a frame: what to share, what to evict, and how large the arena should be.

use retick::__private::{ColumnView, SavedColumn};
use retick::{Tick, World};

use super::blocks::{Block, Blocks, Size};
use super::frame::Frame;
use super::transfers::Transfers;
use super::{History, HistoryError};

/// The arena is cut back when it is this many times what the world now needs.
const SHRINK_FACTOR: usize = 4;

/// Where a new frame gets one of its columns.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Shared(Block),
    /// Its size.
    Plain(usize),
    /// Its size. Its copy is the next of [`History::copies`].
    Deep(usize),
}

/// A new frame's bytes: all of them, and those that it cannot share.
#[derive(Clone, Copy, Default)]
struct Sizes {
    whole: Size,
    new: Size,
    deep_columns: usize,
}

impl History {
    /// Adds a frame for the world's tick, and evicts the oldest if the ring is full.
    ///
    /// It first drops any frames from that tick on. If the world was restored, by this history or by
    /// another, and has stepped since, it also drops the abandoned future: all after that tick.
    ///
    /// # Errors
    /// If this one frame is over the budget, the capacity is 0, or the world is broken or in the
    /// middle of a step. The history is as it was, also if a value's `Clone` panics.
    pub fn record(&mut self, world: &World) -> Result<(), HistoryError> {
        if self.capacity == 0 {
            return Err(HistoryError::NoCapacity);
        }
        let (header, columns) = world.capture()?;
        let tick = header.tick();
        let last_valid = self.divergence.earliest(world).map_or(tick, |forked| forked.min(tick));

        let sizes = self.choose_sources(columns.clone(), last_valid);
        if sizes.whole.total() > self.budget {
            return Err(HistoryError::OverBudget {
                needed: sizes.whole.total(),
                budget: self.budget,
            });
        }
        self.copies.clear();
        if sizes.deep_columns > 0 {
            for (column, source) in columns.clone().zip(&self.sources) {
                if let Source::Deep(_) = source {
                    self.copies.push_back(self.blocks.copy_deep(&column));
                }
            }
        }

        // Nothing below can fail, and none of users' code runs until the frame is in.
        for source in &self.sources {
            if let Source::Shared(block) = source {
                self.blocks.share(*block);
            }
        }
        while let Some(abandoned) =
            self.frames.pop_back_if(|f| f.tick() > last_valid || f.tick() == tick)
        {
            // The head goes back with it, to memory that is still in the cache.
            self.blocks.arena.head = abandoned.head;
            self.retire(abandoned);
        }
        self.make_room(sizes);

        let mut frame = Frame {
            header,
            columns: self.spare_lists.pop().unwrap_or_default(),
            head: self.blocks.arena.head,
        };
        std::mem::swap(&mut frame.columns.saved, &mut self.saved);
        let sources = self.sources.iter().zip(&frame.columns.saved);
        frame.columns.blocks.extend(sources.map(|(source, saved)| match *source {
            Source::Shared(block) => block,
            Source::Plain(size) => self.blocks.add_plain(size),
            Source::Deep(size) => {
                self.blocks.add_deep(saved.key, size, self.copies.pop_front().expect("it was made"))
            }
        }));
        // The copies come last, one straight after another, so that their cache misses overlap.
        let new = columns.enumerate().filter_map(|(position, column)| {
            let Source::Plain(_) = self.sources[position] else { return None };
            frame.columns.blocks[position].stored().zip(column.plain_bytes())
        });
        let workers = world.helpers().filter(|_| sizes.new.plain >= Transfers::WORTH_SHARING);
        #[allow(unsafe_code)]
        // SAFETY: each of these blocks was allocated just above.
        unsafe {
            self.blocks.arena.store(workers.map(|workers| (workers, &mut self.transfers)), new);
        }
        self.frames.push_back(frame);
        self.divergence.recorded(world);
        self.last = (sizes.whole.total(), sizes.new.total());

        let room = self.budget.saturating_sub(self.blocks.arena.size() + self.blocks.held.deep);
        self.blocks.drop_spares(sizes.deep_columns, sizes.whole.deep, room);
        Ok(())
    }

    /// Lists the columns, and decides for each whether the last frame up to `last_valid` has it already.
    fn choose_sources<'w>(
        &mut self,
        columns: impl Iterator<Item = ColumnView<'w>>,
        last_valid: Tick,
    ) -> Sizes {
        let before = self.frames.iter().rev().find(|frame| frame.tick() <= last_valid);
        let (known, mut next) = (before.map_or(&[][..], |frame| &frame.columns.saved), 0);
        let mut sizes = Sizes::default();
        self.sources.clear();
        self.saved.clear();
        // `for_each`, because it makes nested loops of the tables' columns, and `for` does not.
        columns.for_each(|column| {
            let ColumnView { key, version, .. } = column;
            self.saved.push(SavedColumn { key, version, rows: column.rows() });
            while known.get(next).is_some_and(|saved| saved.key < key) {
                next += 1;
            }
            let is_same =
                known.get(next).is_some_and(|old| old.key == key && old.version == version);
            let same = before.filter(|_| is_same).map(|frame| frame.columns.blocks[next]);
            let shared = same.filter(|&block| self.blocks.can_share(block));
            let is_plain = column.plain_bytes().is_some();
            let size = shared.map_or_else(|| Blocks::size_for(&column), |block| block.size);
            *sizes.whole.of(is_plain) += size;
            *sizes.new.of(is_plain) += if shared.is_some() { 0 } else { size };
            sizes.deep_columns += usize::from(!is_plain);
            self.sources.push(match shared {
                Some(block) => Source::Shared(block),
                None if is_plain => Source::Plain(size),
                None => Source::Deep(size),
            });
        });
        sizes
    }

    /// Evicts frames, and grows or shrinks the arena, until the new frame fits.
    fn make_room(&mut self, Sizes { whole, mut new, .. }: Sizes) {
        while self.frames.len() >= self.capacity {
            self.evict_oldest();
        }
        // The arena gets the share of the budget that plain columns have in a frame.
        let share =
            (self.budget as u128 * whole.plain as u128 / whole.total().max(1) as u128) as usize;
        let ring = whole.plain.saturating_mul(self.capacity);
        let wanted = ring.saturating_add(ring / 8).min(share);

        let Blocks { arena, held, .. } = &self.blocks;
        let open = arena.open_size();
        // The other columns have grown since the arena took its share, and much of that lies idle.
        let is_hoarding = arena.size() == open
            && open + held.deep + new.deep > self.budget
            && arena.free() > new.plain + open / 4;
        let is_crowding = is_hoarding || open + whole.deep > self.budget;
        if is_crowding || open / SHRINK_FACTOR > wanted.max(1 << 20) {
            self.blocks.arena.close_to(if is_hoarding { wanted.min(open - 1) } else { wanted });
            // What is left in a closed segment does not count as room, so it is copied forward.
            for source in &mut self.sources {
                if let Source::Shared(block) = *source
                    && !self.blocks.can_share(block)
                {
                    self.blocks.release(block);
                    (*source, new.plain) = (Source::Plain(block.size), new.plain + block.size);
                }
            }
        }
        loop {
            let Blocks { arena, held, .. } = &mut self.blocks;
            let deep = held.deep + new.deep;
            let lacking = new.plain.saturating_sub(arena.free());
            if lacking > 0 {
                // By a quarter at least, so that a world that keeps growing seldom comes here.
                let open = arena.open_size();
                let goal = wanted.max(open + lacking).max(open + open / 4).min(share);
                arena.grow_to(goal.min(self.budget.saturating_sub(deep + arena.size() - open)));
            }
            let fits = new.plain <= arena.free();
            if self.frames.is_empty() || (fits && arena.size() + deep <= self.budget) {
                // Alone, a frame that is within the budget always fits.
                return arena.grow_to(arena.open_size() + new.plain.saturating_sub(arena.free()));
            }
            self.evict_oldest();
        }
    }

    fn evict_oldest(&mut self) {
        if let Some(oldest) = self.frames.pop_front() {
            self.retire(oldest);
        }
    }

    fn retire(&mut self, Frame { mut columns, .. }: Frame) {
        columns.saved.clear();
        columns.blocks.drain(..).for_each(|block| self.blocks.release(block));
        self.spare_lists.push(columns);
    }
}
