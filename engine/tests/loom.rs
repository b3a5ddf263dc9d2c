//! Checks the executor's own source files in every interleaving, by compiling them against loom.

#![allow(unsafe_code)]

#[path = "../src/executor/board.rs"]
mod board;
#[allow(dead_code, reason = "the scheduler alone asks for a task's predecessors")]
#[path = "../src/executor/graph.rs"]
mod graph;

mod sync {
    pub(super) use loom::sync::Mutex;
    pub(super) use loom::sync::atomic::{AtomicU64, AtomicUsize};

    pub(super) fn pause(_rounds: u32) {
        loom::thread::yield_now();
    }
}

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use board::{Board, Pieces, Waiting};
use graph::Graph;
use loom::cell::UnsafeCell;

/// Unsynchronised memory, as a column is. Loom fails if two accesses to it could race.
struct Column(UnsafeCell<u32>);

// SAFETY: loom runs one thread at a time, and checks each access.
unsafe impl Sync for Column {}

impl Column {
    fn new() -> Self {
        Self(UnsafeCell::new(0))
    }

    fn get(&self) -> u32 {
        // SAFETY: loom fails the test before this read if a write could race with it.
        self.0.with(|value| unsafe { *value })
    }

    fn add(&self, amount: u32) {
        // SAFETY: loom fails the test before this write if another access could race with it.
        self.0.with_mut(|value| unsafe { *value += amount });
    }
}

/// Runs `poster` beside helpers that each visit the board `visits` times.
fn model(helpers: usize, visits: usize, poster: impl Fn(&Board) + Send + Sync + 'static) {
    let ever_helped = Arc::new(AtomicBool::new(false));
    let helped = Arc::clone(&ever_helped);
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(3);
    builder.check(move || {
        let board = Arc::new(Board::new());
        let start = |_| {
            let (board, helped) = (Arc::clone(&board), Arc::clone(&helped));
            loom::thread::spawn(move || {
                (0..visits).for_each(|_| _ = helped.fetch_or(board.help(), Relaxed));
            })
        };
        let threads: Vec<_> = (0..helpers).map(start).collect();
        poster(&board);
        threads.into_iter().for_each(|thread| thread.join().unwrap());
        assert!(!board.has_work());
    });
    assert!(ever_helped.load(Relaxed), "no interleaving let a helper take a job");
}

fn run(board: &Board, count: usize, waiting: Waiting, task: &(dyn Fn(usize) + Sync)) {
    board.run(Pieces::Single(count), waiting, &|pieces| pieces.for_each(task), || {});
}

fn run_graph(board: &Board, edges: &[&[usize]], task: &(dyn Fn(usize) -> bool + Sync)) {
    let mut graph = Graph::default();
    edges.iter().for_each(|earlier| graph.push(earlier.to_vec()));
    graph.run(&|count, piece| run(board, count, Waiting::Helping, piece), task);
}

#[test]
fn every_piece_runs_once_and_the_poster_sees_what_it_wrote() {
    model(1, 2, |board| {
        let columns = [(); 3].map(|()| Column::new());
        run(board, 3, Waiting::Idle, &|piece| columns[piece].add(1));
        assert_eq!(columns.each_ref().map(Column::get), [1, 1, 1]);
    });
}

#[test]
fn batches_that_meet_in_the_middle_do_not_overlap() {
    model(1, 1, |board| {
        let columns = [(); 7].map(|()| Column::new());
        // Batches for one thread are the largest, and so the likeliest to collide.
        let pieces = Pieces::Batched { order: &[0, 1, 4, 2, 3, 5, 6], threads: 1 };
        board.run(
            pieces,
            Waiting::Idle,
            &|run| columns[run].iter().for_each(|it| it.add(1)),
            || {},
        );
        assert_eq!(columns.each_ref().map(Column::get), [1; 7]);
    });
}

#[test]
fn two_helpers_never_take_the_same_piece() {
    model(2, 1, |board| {
        let columns = [(); 2].map(|()| Column::new());
        run(board, 2, Waiting::Idle, &|piece| columns[piece].add(1));
        assert_eq!(columns.each_ref().map(Column::get), [1, 1]);
    });
}

#[test]
fn a_system_sees_all_that_its_predecessors_wrote() {
    model(1, 2, |board| {
        let [top, left, right, bottom] = [(); 4].map(|()| Column::new());
        run_graph(board, &[&[], &[0], &[0], &[1, 2]], &|task| {
            match task {
                0 => top.add(1),
                1 => left.add(top.get() * 10),
                2 => right.add(top.get() * 100),
                _ => bottom.add(left.get() + right.get()),
            }
            true
        });
        assert_eq!(bottom.get(), 110);
    });
}

#[test]
fn a_parallel_loop_inside_a_parallel_system_finishes() {
    model(1, 2, |board| {
        let columns = [(); 3].map(|()| Column::new());
        run_graph(board, &[&[], &[]], &|task| {
            match task {
                0 => columns[2].add(1),
                _ => run(board, 2, Waiting::Idle, &|piece| columns[piece].add(1)),
            }
            true
        });
        assert_eq!(columns.each_ref().map(Column::get), [1, 1, 1]);
    });
}

#[test]
fn a_failed_system_holds_back_its_dependants_and_nobody_hangs() {
    model(1, 1, |board| {
        let runs = [(); 3].map(|()| Column::new());
        run_graph(board, &[&[], &[], &[0, 1]], &|task| {
            runs[task].add(1);
            task != 1
        });
        assert_eq!(runs.each_ref().map(Column::get), [1, 1, 0]);
    });
}

#[test]
fn the_poster_gets_the_panic_of_the_earliest_piece() {
    model(1, 1, |board| {
        let panicking = |piece: usize| resume_unwind(Box::new(piece));
        let job = AssertUnwindSafe(|| run(board, 2, Waiting::Idle, &panicking));
        assert_eq!(catch_unwind(job).unwrap_err().downcast_ref(), Some(&0_usize));
    });
}
