//! Parallel loops that measure themselves, and stay on one thread while they are cheap.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use smallvec::SmallVec;

use super::board::Pieces;
use super::pool::WorkerPool;
use super::sinks::Sinks;
use crate::platform::Instant;

/// About how long a piece of a shared loop should take. Threads finish within one piece of each other.
const PIECE: Duration = Duration::from_micros(2);
const MOST_PIECES_PER_THREAD: usize = 32;
const EAGER_LOOPS: usize = 4;

/// The schedule's threads, for parallel work over data of your own. A system can take it as a
/// parameter.
///
/// ```
/// # use retick::prelude::*;
/// fn blur(mut image: CacheMut<Vec<f32>>, workers: Workers) {
///     workers.for_each(image.chunks_mut(256), |row| row.iter_mut().for_each(|x| *x *= 0.5));
/// }
/// # Schedule::new().add("blur", blur).unwrap();
/// ```
#[derive(Clone, Copy)]
pub struct Workers<'w> {
    /// `None` for one thread.
    pool: Option<&'w WorkerPool>,
    /// Loops are shared without being timed until the pool has shared this many.
    eager_until: usize,
}

/// Which of a loop's outputs a stretch of it writes to.
pub(crate) enum Output<'a, S: Sinks> {
    Whole(&'a mut S),
    Part(&'a mut S::Parts),
}

/// The rest of a loop, cut into even pieces.
struct Cut {
    rest: Range<usize>,
    count: usize,
}

impl Cut {
    fn stretch(&self, pieces: Range<usize>) -> Range<usize> {
        let edge = |piece| {
            self.rest.start + (self.rest.len() as u64 * piece as u64 / self.count as u64) as usize
        };
        edge(pieces.start)..edge(pieces.end)
    }

    /// The pieces by how far into its table each lies, given where the tables end. Every loop then
    /// gives the same rows to a thread, whichever other tables it covers.
    fn order(&self, mut ends: impl Iterator<Item = usize>) -> SmallVec<[u32; 64]> {
        let mut table = 0..0;
        let depths = (0..self.count).map(|piece| {
            let stretch = self.stretch(piece..piece + 1);
            let middle = stretch.start.midpoint(stretch.end);
            while table.end <= middle {
                table = table.end..ends.next().unwrap_or(self.rest.end);
            }
            ((middle - table.start) as f32 + 0.5) / table.len() as f32
        });
        let mut keys: SmallVec<[u64; 64]> = depths
            .zip(0..)
            .map(|(depth, piece)| u64::from(depth.to_bits()) << 32 | piece)
            .collect();
        keys.sort_unstable();
        keys.into_iter().map(|key| key as u32).collect()
    }
}

impl<'w> Workers<'w> {
    /// Just the calling thread.
    pub const fn serial() -> Self {
        Self { pool: None, eager_until: 0 }
    }

    #[inline]
    pub(crate) fn new(pool: &'w WorkerPool) -> Self {
        Self { pool: (pool.threads() > 1).then_some(pool), eager_until: 0 }
    }

    /// For a system whose loops were worth sharing in the last tick. Its first few are shared from
    /// their first row if a helper is on watch, which would otherwise wait while they are timed.
    #[inline]
    pub(crate) fn eager(pool: &'w WorkerPool) -> Self {
        Self { eager_until: pool.shared_loops().saturating_add(EAGER_LOOPS), ..Self::new(pool) }
    }

    /// What is left of a loop to share, once `inline` has run its start.
    #[inline]
    fn cut(self, pool: &WorkerPool, total: usize, inline: impl FnMut(Range<usize>)) -> Option<Cut> {
        if pool.shared_loops() < self.eager_until && pool.is_on_watch() {
            let count = total.min(MOST_PIECES_PER_THREAD * pool.threads());
            return Some(Cut { rest: 0..total, count });
        }
        probe(pool, total, inline)
    }

    /// How many threads there are, with the calling one. No result may depend on it.
    #[inline]
    pub fn threads(self) -> usize {
        self.pool.map_or(1, WorkerPool::threads)
    }

    /// Calls `body` on each item, on any thread and in any order.
    ///
    /// Make an item worth a microsecond or more, as with `chunks_mut`: taking one costs a lock.
    /// Fewer than 8 items are taken to be heavy, and are always shared.
    pub fn for_each<I>(self, items: I, body: impl Fn(I::Item) + Sync)
    where
        I: IntoIterator<IntoIter: ExactSizeIterator + DoubleEndedIterator + Send>,
    {
        let mut items = items.into_iter();
        let total = items.len();
        if let Some(pool) = self.pool.filter(|_| total > 1) {
            let inline = |stretch: Range<usize>| items.by_ref().take(stretch.len()).for_each(&body);
            if total < 8 || self.cut(pool, total, inline).is_some() {
                let (threads, items) = (items.len().min(pool.threads()), Mutex::new(items));
                // Helpers take from the back, as in every loop, so each thread keeps its own data.
                let next = |thread: usize| {
                    let mut items = items.lock().unwrap_or_else(PoisonError::into_inner);
                    if thread == 0 { items.next() } else { items.next_back() }
                };
                let drain = |thread| std::iter::from_fn(|| next(thread)).for_each(&body);
                return pool.spread(Pieces::Single(threads.max(1)), &|own| own.for_each(drain));
            }
        }
        items.for_each(body);
    }

    /// Calls both, at the same time if a thread is free. Each should be worth 20 µs or more.
    pub fn join<A: Send, B: Send>(
        self,
        first: impl FnOnce() -> A + Send,
        second: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        let (mut a, mut b) = (None, None);
        let (mut first, mut second) = (Some(first), Some(second));
        let mut first = || a = first.take().map(|call| call());
        let mut second = || b = second.take().map(|call| call());
        self.for_each([&mut first as &mut (dyn FnMut() + Send), &mut second], |call| call());
        a.zip(b).expect("both were called")
    }

    /// Calls `body` on stretches that together cover `0..total` once, and merges their outputs in
    /// order. Where the stretches begin depends on timing, so `body` must not let that show.
    /// `table_ends` only guides which thread gets a stretch.
    #[inline]
    pub(crate) fn split<S: Sinks>(
        self,
        (total, table_ends): (usize, impl Iterator<Item = usize>),
        mut sinks: S,
        body: impl Fn(Range<usize>, Output<'_, S>) + Sync,
    ) {
        let Some(pool) = self.pool.filter(|_| total > 1) else {
            return body(0..total, Output::Whole(&mut sinks));
        };
        let Some(cut) = self.cut(pool, total, |stretch| body(stretch, Output::Whole(&mut sinks)))
        else {
            return;
        };
        let parts: Vec<_> =
            (0..cut.count).map(|_| Padded(Mutex::new(sinks.fork_parts()))).collect();
        let order = &cut.order(table_ends);
        pool.spread(Pieces::Batched { order, threads: pool.threads() }, &|pieces| {
            let mut part = parts[pieces.start].0.lock().unwrap_or_else(PoisonError::into_inner);
            body(cut.stretch(pieces), Output::Part(&mut *part));
        });
        for Padded(part) in parts {
            sinks.join_parts(part.into_inner().unwrap_or_else(PoisonError::into_inner));
        }
    }
}

/// Keeps what two threads write off one cache line.
#[repr(align(64))]
struct Padded<T>(T);

/// Runs the start of a loop on this thread until what is left looks worth sharing, and returns that.
fn probe(pool: &WorkerPool, total: usize, mut inline: impl FnMut(Range<usize>)) -> Option<Cut> {
    let (mut done, mut since) = (0, Instant::now());
    // A short first stretch wastes little of a heavy loop. Later ones catch a loop whose first rows
    // are cheap.
    let mut stretch = total.div_ceil(128);
    loop {
        let end = total.min(done + stretch);
        inline(done..end);
        if end == total {
            return None;
        }
        let now = Instant::now();
        let took = now.duration_since(since);
        let pace = took.as_secs_f32() / (end - done) as f32;
        let left = Duration::from_secs_f32(pace * (total - end) as f32);
        // A stretch of less than a microsecond is mostly the clock's own time and cold misses.
        if took > Duration::from_micros(1) && pool.is_worth_sharing(left) {
            let count = (left.div_duration_f32(PIECE) as usize)
                .min(MOST_PIECES_PER_THREAD * pool.threads());
            return Some(Cut { rest: end..total, count: count.clamp(1, total - end) });
        }
        (done, since, stretch) = (end, now, (stretch * 4).min(total.div_ceil(4)));
    }
}
