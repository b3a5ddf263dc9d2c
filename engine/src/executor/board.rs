//! Where a thread posts work that others may help with.
//!
//! The poster can always finish alone, so a helper that is late, busy or absent costs only time.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::PoisonError;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use super::sync::{AtomicU64, AtomicUsize, Mutex, pause};

/// What a poster does while helpers finish its last pieces.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Waiting {
    /// Nothing: the pieces are short, and another job could hold it up for long.
    Idle,
    /// It helps with other jobs: the pieces are whole systems.
    Helping,
}

/// One claim from the back, in [`Job::claims`].
const BACK: u64 = 1 << 32;

/// The pieces of a job, and how threads take them.
#[derive(Clone, Copy)]
pub(super) enum Pieces<'a> {
    /// So many, taken one at a time.
    Single(usize),
    /// These, in this order. A thread takes its share of half of what is left, so that claims are
    /// few, and yet the last ones are small.
    Batched { order: &'a [u32], threads: usize },
}

impl Pieces<'_> {
    pub(super) fn count(self) -> usize {
        match self {
            Self::Single(count) => count,
            Self::Batched { order, .. } => order.len(),
        }
    }
}

/// Does the pieces with these numbers, in rising order.
pub(super) type Task<'a> = &'a (dyn Fn(Range<usize>) + Sync);

struct Job<'a> {
    task: Task<'a>,
    pieces: Pieces<'a>,
    count: u64,
    /// How many pieces were claimed from the front (low half) and from the back (high half). The
    /// poster works from the front and helpers from the back, so that from one loop to the next a
    /// thread meets the rows that its cache already holds.
    claims: AtomicU64,
    /// How many helpers hold a reference to the job.
    visitors: AtomicUsize,
    /// The panic of the earliest piece that had one.
    panic: Mutex<Option<(usize, Box<dyn Any + Send>)>>,
}

impl Job<'_> {
    fn left(&self, claims: u64) -> u64 {
        self.count.saturating_sub(claims % BACK + claims / BACK)
    }

    /// Runs pieces until none is left to claim. It never unwinds.
    fn work(&self, end: u64) {
        let mut left = self.count;
        while left > 0 {
            let wanted = match self.pieces {
                Pieces::Single(_) => 1,
                Pieces::Batched { threads, .. } => left.div_ceil(2 * threads as u64),
            };
            let claims = self.claims.fetch_add(end * wanted, Relaxed);
            let taken = wanted.min(self.left(claims));
            if taken == 0 {
                return;
            }
            let first =
                if end == BACK { self.count - claims / BACK - taken } else { claims % BACK };
            let claimed = first as usize..(first + taken) as usize;
            match self.pieces {
                Pieces::Single(_) => self.call(claimed),
                Pieces::Batched { order, .. } => {
                    for run in order[claimed].chunk_by(|&piece, &next| piece + 1 == next) {
                        self.call(run[0] as usize..run[0] as usize + run.len());
                    }
                }
            }
            left = self.left(self.claims.load(Relaxed));
        }
    }

    fn call(&self, pieces: Range<usize>) {
        let first = pieces.start;
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| (self.task)(pieces))) {
            let mut kept = self.panic.lock().unwrap_or_else(PoisonError::into_inner);
            let loser = match &*kept {
                Some((earlier, _)) if *earlier < first => Some((first, payload)),
                _ => kept.replace((first, payload)),
            };
            drop(kept);
            // A payload's own `Drop` may panic too.
            std::mem::forget(catch_unwind(AssertUnwindSafe(|| drop(loser))).err());
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Posted(*const Job<'static>);

// SAFETY: a `Job` is `Sync`, and `Board::run` keeps it alive while any thread can reach it.
unsafe impl Send for Posted {}

pub(super) struct Board {
    jobs: Mutex<Vec<Posted>>,
    /// The length of `jobs`, which idle helpers poll without taking the lock.
    posted: AtomicUsize,
}

impl Board {
    pub(super) fn new() -> Self {
        Self { jobs: Mutex::new(Vec::new()), posted: AtomicUsize::new(0) }
    }

    fn edit<R>(&self, edit: impl FnOnce(&mut Vec<Posted>) -> R) -> R {
        let mut jobs = self.jobs.lock().unwrap_or_else(PoisonError::into_inner);
        let result = edit(&mut jobs);
        self.posted.store(jobs.len(), SeqCst);
        result
    }

    pub(super) fn has_work(&self) -> bool {
        self.posted.load(SeqCst) > 0
    }

    /// Has `task` do each piece once, here or on a helper, and returns when all are done.
    /// `wake` is called once the job is posted. A panic in a piece resumes here.
    pub(super) fn run(
        &self,
        pieces: Pieces<'_>,
        waiting: Waiting,
        task: Task<'_>,
        wake: impl FnOnce(),
    ) {
        /// Takes the job down and outwaits its visitors, even if `wake` unwinds.
        struct Withdraw<'a>(&'a Board, &'a Job<'a>, Waiting);
        impl Drop for Withdraw<'_> {
            fn drop(&mut self) {
                let Self(board, job, waiting) = *self;
                let posted = Posted(std::ptr::from_ref(job).cast());
                board.edit(|jobs| jobs.retain(|&other| other != posted));
                // Visitors sign in under the lock, so none can arrive now. `Acquire` pairs with
                // their `Release`, and makes what their pieces wrote visible here.
                let mut rounds = 0_u32;
                while job.visitors.load(Acquire) > 0 {
                    if waiting == Waiting::Helping && board.help() {
                        rounds = 0;
                    } else {
                        pause(rounds);
                        rounds = rounds.saturating_add(1);
                    }
                }
            }
        }

        let count = pieces.count();
        assert!((count as u64) < BACK / 2, "a job has fewer than 2^31 pieces");
        let job = Job {
            task,
            pieces,
            count: count as u64,
            claims: AtomicU64::new(0),
            visitors: AtomicUsize::new(0),
            panic: Mutex::new(None),
        };
        let withdraw = Withdraw(self, &job, waiting);
        self.edit(|jobs| jobs.push(Posted(std::ptr::from_ref(&job).cast())));
        wake();
        job.work(1);
        drop(withdraw);
        let panic = job.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some((_, payload)) = panic {
            resume_unwind(payload);
        }
    }

    /// Works on the oldest job that has pieces left, and says whether there was one.
    pub(super) fn help(&self) -> bool {
        if !self.has_work() {
            return false;
        }
        let job = self.edit(|jobs| {
            // SAFETY: a job is alive while it is listed, and the lock is held.
            let job = |posted: &Posted| unsafe { &*posted.0 };
            jobs.retain(|posted| job(posted).left(job(posted).claims.load(Relaxed)) > 0);
            // Signing in keeps it alive after the lock is released.
            jobs.first().map(job).inspect(|job| _ = job.visitors.fetch_add(1, Relaxed))
        });
        let Some(job) = job else { return false };
        job.work(BACK);
        job.visitors.fetch_sub(1, Release);
        true
    }
}
