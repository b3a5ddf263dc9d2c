//! Where a thread posts work that others may help with.
//!
//! The poster can always finish alone, so a helper that is late, busy or absent costs only time.

use std::any::Any;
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

struct Job<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    count: u64,
    /// How many pieces were claimed from the front (low half) and from the back (high half). The
    /// poster works from the front and helpers from the back, so that from one loop to the next a
    /// thread meets the rows that its cache already holds.
    claims: AtomicU64,
    /// How many helpers hold a reference to the job.
    visitors: AtomicUsize,
    /// The panic of the earliest piece that had one.
    panic: Mutex<Option<(u64, Box<dyn Any + Send>)>>,
}

impl Job<'_> {
    fn is_spent(&self, claims: u64) -> bool {
        claims % BACK + claims / BACK >= self.count
    }

    /// Runs pieces until none is left to claim. It never unwinds.
    fn work(&self, end: u64) {
        loop {
            let claims = self.claims.fetch_add(end, Relaxed);
            if self.is_spent(claims) {
                return;
            }
            let piece = if end == BACK { self.count - 1 - claims / BACK } else { claims % BACK };
            if let Err(payload) = catch_unwind(AssertUnwindSafe(|| (self.task)(piece as usize))) {
                let mut kept = self.panic.lock().unwrap_or_else(PoisonError::into_inner);
                let loser = match &*kept {
                    Some((earlier, _)) if *earlier < piece => Some((piece, payload)),
                    _ => kept.replace((piece, payload)),
                };
                drop(kept);
                // A payload's own `Drop` may panic too.
                std::mem::forget(catch_unwind(AssertUnwindSafe(|| drop(loser))).err());
            }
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

    /// Calls `task` once for each number below `count`, here or on a helper, and returns when all
    /// calls have. `wake` is called once the job is posted. A panic in a piece resumes here.
    pub(super) fn run(
        &self,
        count: usize,
        waiting: Waiting,
        task: &(dyn Fn(usize) + Sync),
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

        assert!((count as u64) < BACK / 2, "a job has fewer than 2^31 pieces");
        let job = Job {
            task,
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
            jobs.retain(|posted| !job(posted).is_spent(job(posted).claims.load(Relaxed)));
            // Signing in keeps it alive after the lock is released.
            jobs.first().map(job).inspect(|job| _ = job.visitors.fetch_add(1, Relaxed))
        });
        let Some(job) = job else { return false };
        job.work(BACK);
        job.visitors.fetch_sub(1, Release);
        true
    }
}
