//! Parallel loops that measure themselves, and stay on one thread while they are cheap.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::board::Waiting;
use super::crew::Crew;
use super::sinks::Sinks;

/// About how long a piece of a shared loop should take. Threads finish within one piece of each other.
const PIECE: Duration = Duration::from_micros(4);
const MOST_PIECES_PER_THREAD: usize = 32;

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
    crew: Option<&'w Crew>,
}

/// Which of a loop's outputs a stretch of it writes to.
pub(crate) enum Output<'a, S: Sinks> {
    Whole(&'a mut S),
    Part(&'a mut S::Parts),
}

/// The rest of a loop, cut into even pieces.
struct Pieces {
    rest: Range<usize>,
    count: usize,
}

impl Pieces {
    fn get(&self, piece: usize) -> Range<usize> {
        let edge = |piece| {
            self.rest.start + (self.rest.len() as u64 * piece as u64 / self.count as u64) as usize
        };
        edge(piece)..edge(piece + 1)
    }
}

impl<'w> Workers<'w> {
    /// Just the calling thread.
    pub const fn serial() -> Self {
        Self { crew: None }
    }

    #[inline]
    pub(crate) fn new(crew: &'w Crew) -> Self {
        Self { crew: (crew.threads() > 1).then_some(crew) }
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
        if let Some(crew) = self.crew.filter(|_| total > 1) {
            let inline = |stretch: Range<usize>| items.by_ref().take(stretch.len()).for_each(&body);
            if total < 8 || probe(crew, total, inline).is_some() {
                let (threads, items) = (items.len().min(crew.threads()), Mutex::new(items));
                // Helpers take from the back, as in every loop, so each thread keeps its own data.
                let next = |thread: usize| {
                    let mut items = items.lock().unwrap_or_else(PoisonError::into_inner);
                    if thread == 0 { items.next() } else { items.next_back() }
                };
                let drain = |thread| std::iter::from_fn(|| next(thread)).for_each(&body);
                return crew.spread(threads.max(1), Waiting::Idle, &drain);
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
    #[inline]
    pub(crate) fn split<S: Sinks>(
        self,
        total: usize,
        mut sinks: S,
        body: impl Fn(Range<usize>, Output<'_, S>) + Sync,
    ) {
        let Some(crew) = self.crew.filter(|_| total > 1) else {
            return body(0..total, Output::Whole(&mut sinks));
        };
        let Some(pieces) = probe(crew, total, |stretch| body(stretch, Output::Whole(&mut sinks)))
        else {
            return;
        };
        let parts: Vec<_> =
            (0..pieces.count).map(|_| Padded(Mutex::new(sinks.fork_parts()))).collect();
        crew.spread(pieces.count, Waiting::Idle, &|piece| {
            let mut part = parts[piece].0.lock().unwrap_or_else(PoisonError::into_inner);
            body(pieces.get(piece), Output::Part(&mut *part));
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
fn probe(crew: &Crew, total: usize, mut inline: impl FnMut(Range<usize>)) -> Option<Pieces> {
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
        let pace = (now - since).as_secs_f32() / (end - done) as f32;
        let left = Duration::from_secs_f32(pace * (total - end) as f32);
        // A stretch of less than a microsecond is mostly the clock's own time and cold misses.
        if now - since > Duration::from_micros(1) && crew.is_worth_sharing(left) {
            let count = (left.div_duration_f32(PIECE) as usize)
                .min(MOST_PIECES_PER_THREAD * crew.threads());
            return Some(Pieces { rest: end..total, count: count.clamp(1, total - end) });
        }
        (done, since, stretch) = (end, now, (stretch * 4).min(total.div_ceil(4)));
    }
}
