//! The helpers: tasks on a rayon pool that watch a board.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::board::{Board, Pieces, Task, Waiting};
use super::graph::Graph;
use crate::platform::Instant;

/// How long a helper watches an empty board before it gives its thread back to the pool. It spans
/// the serial stretches of a tick, and the records between the ticks of a rollback.
const LINGER: Duration = Duration::from_micros(300);

/// The least work that is worth sharing with a helper that is on watch, and with one that is not.
const WORTH_SHARING: Duration = Duration::from_micros(12);
const WORTH_WAKING: Duration = Duration::from_micros(80);

struct Shared {
    board: Board,
    /// How many helpers are on watch, or on their way.
    awake: AtomicUsize,
}

impl Shared {
    #[cfg_attr(not(feature = "parallel"), allow(dead_code))]
    fn run_helper(&self) {
        let (mut idle_since, mut rounds) = (Instant::now(), 0_u32);
        loop {
            if self.board.help() {
                (idle_since, rounds) = (Instant::now(), 0);
                continue;
            }
            rounds += 1;
            if !rounds.is_multiple_of(64) {
                std::hint::spin_loop();
            } else if idle_since.elapsed() < LINGER {
                // With more threads than cores, this lets the one with work have the core.
                std::thread::yield_now();
            } else {
                // A poster writes the board and then reads `awake`, and this does the reverse, so
                // one of the two sees the other.
                self.awake.fetch_sub(1, SeqCst);
                if !self.board.has_work() {
                    return;
                }
                self.awake.fetch_add(1, SeqCst);
            }
        }
    }
}

/// The calling thread and its helpers.
pub(crate) struct WorkerPool {
    shared: Arc<Shared>,
    threads: usize,
    shared_loops: AtomicUsize,
    /// Where helpers run, if not on rayon's global pool.
    #[cfg(feature = "parallel")]
    spawner: Option<Spawner>,
}

/// Has a helper run on another thread.
#[cfg(feature = "parallel")]
type Spawner = Box<dyn Fn(Box<dyn FnOnce() + Send>) + Send + Sync>;

impl WorkerPool {
    /// `threads` in all, with the helpers on rayon's global pool.
    fn new(threads: usize) -> Self {
        Self {
            shared: Arc::new(Shared { board: Board::new(), awake: AtomicUsize::new(0) }),
            threads: if cfg!(feature = "parallel") { threads } else { 1 },
            shared_loops: AtomicUsize::new(0),
            #[cfg(feature = "parallel")]
            spawner: None,
        }
    }

    /// A thread for each core, with the helpers on rayon's global pool.
    pub(crate) fn for_each_core() -> Self {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        Self::new(*CORES)
    }

    /// `threads` in all, with the helpers on a pool of their own.
    pub(crate) fn with_threads(threads: usize) -> Result<Self, String> {
        #[cfg(feature = "parallel")]
        if threads > 1 {
            let rayon_pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads - 1)
                .thread_name(|index| format!("retick-{index}"))
                .build()
                .map_err(|error| error.to_string())?;
            return Ok(Self::with_spawner(
                threads,
                Box::new(move |helper| rayon_pool.spawn(helper)),
            ));
        }
        Ok(Self::new(threads))
    }

    /// As many threads in all as `pool` has, with the helpers on it.
    #[cfg(feature = "parallel")]
    pub(crate) fn on_pool(pool: Arc<rayon::ThreadPool>) -> Self {
        Self::with_spawner(pool.current_num_threads(), Box::new(move |helper| pool.spawn(helper)))
    }

    /// `threads` in all, with the helpers wherever `spawner` puts them.
    #[cfg(feature = "parallel")]
    pub(crate) fn with_spawner(threads: usize, spawner: Spawner) -> Self {
        Self { spawner: Some(spawner), ..Self::new(threads) }
    }

    #[inline]
    pub(crate) fn threads(&self) -> usize {
        self.threads
    }

    /// Whether work that would take this long alone is done sooner with help.
    pub(crate) fn is_worth_sharing(&self, work: Duration) -> bool {
        work > WORTH_WAKING || (work > WORTH_SHARING && self.is_on_watch())
    }

    /// Whether a helper is on watch, or on its way.
    pub(super) fn is_on_watch(&self) -> bool {
        self.shared.awake.load(SeqCst) > 0
    }

    /// Has all the threads do the pieces of a loop.
    pub(super) fn spread(&self, pieces: Pieces<'_>, task: Task<'_>) {
        self.shared_loops.fetch_add(1, Relaxed);
        self.post(pieces, Waiting::Idle, task);
    }

    /// A number that changes whenever a loop is shared.
    #[inline]
    pub(crate) fn shared_loops(&self) -> usize {
        self.shared_loops.load(Relaxed)
    }

    /// Runs the tasks of `graph` on all the threads.
    pub(crate) fn run_graph(&self, graph: &mut Graph, task: &(dyn Fn(usize) -> bool + Sync)) {
        let spread = |count, task: &(dyn Fn(usize) + Sync)| {
            self.post(Pieces::Single(count), Waiting::Helping, &|pieces| pieces.for_each(task));
        };
        graph.run(&spread, task);
    }

    fn post(&self, pieces: Pieces<'_>, waiting: Waiting, task: Task<'_>) {
        self.shared
            .board
            .run(pieces, waiting, task, || self.wake(pieces.count().saturating_sub(1)));
    }

    /// Wakes up to `wanted` more helpers.
    fn wake(&self, wanted: usize) {
        let one_more = |awake: usize| (awake + 1 < self.threads).then_some(awake + 1);
        for _ in 0..wanted {
            if self.shared.awake.fetch_update(SeqCst, SeqCst, one_more).is_err() {
                return;
            }
            #[cfg(feature = "parallel")]
            {
                let shared = Arc::clone(&self.shared);
                match &self.spawner {
                    Some(spawner) => spawner(Box::new(move || shared.run_helper())),
                    None => rayon::spawn(move || shared.run_helper()),
                }
            }
        }
    }
}
