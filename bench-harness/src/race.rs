//! Timing several sides of one workload in turns, so that the machine's drift hits them alike.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Serialize;

/// Within this share of the peer's speed counts as a tie.
pub const TIE: f64 = 1.0 / 1.1;

/// One line of the report.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// The workload.
    pub name: String,
    /// Our median time.
    pub ours_ns: f64,
    /// What we are compared with.
    pub peer: String,
    /// Its median time.
    pub peer_ns: f64,
    /// The least `peer_ns / ours_ns` that is asked for.
    pub target: f64,
    /// Our 99th percentile.
    pub ours_p99_ns: f64,
    /// The peer's 99th percentile.
    pub peer_p99_ns: f64,
}

/// One side's times.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The side.
    pub name: &'static str,
    /// Its median, in nanoseconds.
    pub median: f64,
    /// Its 99th percentile, in nanoseconds.
    pub p99: f64,
}

impl Timing {
    /// Something that is counted once and is no time, such as bytes.
    pub fn amount(name: &'static str, amount: f64) -> Self {
        Self { name, median: amount, p99: amount }
    }

    /// The median and the 99th percentile of `samples`, of which there must be some.
    pub fn of(name: &'static str, mut samples: Vec<Duration>) -> Self {
        samples.sort_unstable();
        let at = |percent: usize| samples[samples.len() * percent / 100].as_nanos() as f64;
        Self { name, median: at(50), p99: at(99) }
    }
}

impl Row {
    /// Compares two sides.
    pub fn new(name: &str, ours: Timing, peer: Timing, target: f64) -> Self {
        Self {
            name: name.to_owned(),
            ours_ns: ours.median,
            peer: peer.name.to_owned(),
            peer_ns: peer.median,
            target,
            ours_p99_ns: ours.p99,
            peer_p99_ns: peer.p99,
        }
    }

    /// How many times faster we are.
    pub fn ratio(&self) -> f64 {
        self.peer_ns / self.ours_ns
    }
}

/// How long `work` takes. What it returns is dropped after the clock stops.
pub fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let result = std::hint::black_box(work());
    let took = start.elapsed();
    drop(result);
    took
}

/// Has glibc keep the memory that is freed. Otherwise it returns a dropped world's columns to the
/// system at some sizes and not at others, and the next round mostly measures page faults.
pub fn keep_freed_memory() {
    // Freeing a mapped block raises the allocator's thresholds to that block's size.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
}

/// Gives Bevy two threads for its parallel loops. It has one pool a process, and on two cores its
/// default leaves those loops a single thread.
#[cfg(feature = "peers")]
pub(crate) fn start_bevy_threads() {
    use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};
    let pool = ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(2).build());
    assert_eq!(pool.thread_num(), 2, "the pool was started elsewhere");
}

/// One way of doing a workload.
pub struct Side<'a> {
    name: &'static str,
    run: Box<dyn FnMut() -> (Duration, u64) + 'a>,
}

impl<'a> Side<'a> {
    /// `run` does the workload once. It returns the time of the part that counts, and a summary of
    /// what it computed, which must be the same on every side in every round.
    pub fn new(name: &'static str, run: impl FnMut() -> (Duration, u64) + 'a) -> Self {
        Self { name, run: Box::new(run) }
    }

    /// Does the workload once, and returns the time of the part that counts.
    pub fn time(&mut self) -> Duration {
        (self.run)().0
    }
}

/// The times of all the sides of one workload, ours first.
#[derive(Debug)]
pub struct Results {
    name: String,
    timings: Vec<Timing>,
}

/// Runs the sides in turns, for `rounds` rounds. In its turn, a side first runs once untimed, so
/// that none inherits a cold cache from the one before.
///
/// # Panics
/// If the sides compute different things.
pub fn race(name: &str, rounds: usize, mut sides: Vec<Side<'_>>) -> Results {
    let mut samples = vec![Vec::new(); sides.len()];
    for round in 0..rounds {
        let mut agreed = None;
        // Each side gets each place in the order.
        for index in (0..sides.len()).map(|turn| (turn + round) % samples.len()).collect::<Vec<_>>()
        {
            let side = &mut sides[index];
            (side.run)();
            let (took, summary) = (side.run)();
            assert_eq!(summary, *agreed.get_or_insert(summary), "{name}: {} disagrees", side.name);
            samples[index].push(took);
        }
    }
    let timings = sides.iter().zip(samples).map(|(side, samples)| Timing::of(side.name, samples));
    Results { name: name.to_owned(), timings: timings.collect() }
}

impl Results {
    /// The row against the fastest of the named sides that were built in, if any was.
    pub fn against(&self, peers: &[&str], target: f64) -> Option<Row> {
        let present = self.timings[1..].iter().filter(|timing| peers.contains(&timing.name));
        let fastest = present.min_by(|a, b| a.median.total_cmp(&b.median))?;
        Some(Row::new(&self.name, self.timings[0], *fastest, target))
    }
}

/// Gathers the rows of the workloads that were asked for.
#[derive(Debug, Default)]
pub struct Report {
    /// Only workloads whose names hold this are run.
    pub only: String,
    /// The folder of the maps for the rows of paths.
    pub maps: PathBuf,
    /// The rows so far.
    pub rows: Vec<Row>,
    /// How many parts of the run failed a check of their own.
    pub failures: usize,
}

impl Report {
    /// Runs one part. If a check in it fails, the rows of the others are still reported.
    pub fn attempt(&mut self, part: fn(&mut Self)) {
        let failed = catch_unwind(AssertUnwindSafe(|| part(self))).is_err();
        self.failures += usize::from(failed);
    }

    /// Whether the named workload should be run.
    pub fn wants(&self, name: &str) -> bool {
        name.contains(&self.only)
    }

    /// Races the sides, if the workload is wanted, and adds a row for each set of peers and target.
    pub fn race<'a>(
        &mut self,
        (name, rounds): (&str, usize),
        targets: &[(&[&str], f64)],
        sides: impl FnOnce() -> Vec<Side<'a>>,
    ) {
        if self.wants(name) {
            let results = race(name, rounds, sides());
            self.rows.extend(
                targets.iter().filter_map(|(peers, target)| results.against(peers, *target)),
            );
        }
    }
}
