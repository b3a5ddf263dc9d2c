//! Runs tasks as soon as those that they depend on have finished.
//!
//! No thread ever waits for a dependency: whoever finishes the last one starts the task.

use std::sync::atomic::Ordering::{AcqRel, Relaxed};

use smallvec::SmallVec;

use super::sync::AtomicUsize;

/// Calls a task for each number below a count, perhaps in parallel, and returns when all have.
pub(super) type Spread<'a> = &'a (dyn Fn(usize, &(dyn Fn(usize) + Sync)) + Sync);

struct Node {
    predecessors: Vec<usize>,
    successors: Vec<usize>,
    /// How many predecessors have yet to finish in the present run.
    pending: AtomicUsize,
}

/// Tasks numbered in their declared order, each of which may depend on earlier ones.
#[derive(Default)]
pub(crate) struct Graph {
    nodes: Vec<Node>,
    roots: Vec<usize>,
}

impl Graph {
    /// Adds the next task.
    pub(crate) fn push(&mut self, predecessors: Vec<usize>) {
        let index = self.nodes.len();
        if predecessors.is_empty() {
            self.roots.push(index);
        }
        for &earlier in &predecessors {
            self.nodes[earlier].successors.push(index);
        }
        self.nodes.push(Node {
            predecessors,
            successors: Vec::new(),
            pending: AtomicUsize::new(0),
        });
    }

    pub(crate) fn predecessors(&self, task: usize) -> &[usize] {
        &self.nodes[task].predecessors
    }

    /// Runs each task once. If one returns false, those that depend on it are left out.
    pub(super) fn run(&mut self, spread: Spread<'_>, task: &(dyn Fn(usize) -> bool + Sync)) {
        for node in &self.nodes {
            node.pending.store(node.predecessors.len(), Relaxed);
        }
        self.start(SmallVec::from_slice(&self.roots), spread, task);
    }

    fn start(
        &self,
        mut ready: SmallVec<[usize; 16]>,
        spread: Spread<'_>,
        task: &(dyn Fn(usize) -> bool + Sync),
    ) {
        while let [only] = ready[..] {
            ready = self.finish(only, task);
        }
        if !ready.is_empty() {
            spread(ready.len(), &|index| self.start(self.finish(ready[index], task), spread, task));
        }
    }

    /// Runs one task, and returns the tasks that it was the last to hold back.
    fn finish(&self, index: usize, task: &(dyn Fn(usize) -> bool + Sync)) -> SmallVec<[usize; 16]> {
        if !task(index) {
            return SmallVec::new();
        }
        // `AcqRel` hands what every predecessor wrote to the thread that takes the count to zero.
        let is_ready = |&next: &usize| self.nodes[next].pending.fetch_sub(1, AcqRel) == 1;
        self.nodes[index].successors.iter().copied().filter(is_ready).collect()
    }
}
