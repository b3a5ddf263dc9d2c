//! A* from node to node, for maps whose cells differ in cost. A search can be paused and resumed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::costs::{Costs, STEP_LENGTHS};
use super::layer::{Layer, Node, STEPS};
use crate::map::PLAIN_COST;

/// The work of stepping on from one node.
const WORK: u32 = 4;

#[derive(Clone, Copy, Debug)]
struct Visit {
    cost: u64,
    node: Node,
    parent: u32,
    is_done: bool,
}

#[derive(Debug, Default)]
pub(super) struct WeightedSearch {
    goal: Node,
    size: u8,
    visits: Vec<Visit>,
    /// The visit by cell. It is never cleared: an entry is stale unless its visit points back.
    visit_of: Vec<u32>,
    /// The estimate, and the visit. Of equal estimates, the latest visit comes first.
    queue: BinaryHeap<(Reverse<u64>, u32)>,
    pub(super) work: u32,
    /// Once the search has ended, the goal's visit if it was reached.
    outcome: Option<Option<u32>>,
}

impl WeightedSearch {
    /// Begins a search between two open nodes.
    pub(super) fn start(
        &mut self,
        (layer, costs): (&Layer, &Costs),
        size: u8,
        from: Node,
        to: Node,
    ) {
        let cells = layer.rows.width() as usize * layer.rows.height() as usize;
        if self.visit_of.len() < cells {
            self.visit_of = vec![0; cells];
        }
        self.visits.clear();
        self.queue.clear();
        (self.goal, self.size, self.work, self.outcome) = (to, size, 0, None);
        self.reach((layer, costs), Visit { cost: 0, node: from, parent: 0, is_done: false });
    }

    /// Goes on until the search ends or its work passes `limit`, and returns whether it has ended.
    pub(super) fn resume(&mut self, (layer, costs): (&Layer, &Costs), limit: u32) -> bool {
        while self.outcome.is_none() && self.work <= limit {
            let Some((_, parent)) = self.queue.pop() else {
                self.outcome = Some(None);
                break;
            };
            let visit = &mut self.visits[parent as usize];
            if std::mem::replace(&mut visit.is_done, true) {
                continue;
            }
            let Visit { cost: so_far, node, .. } = *visit;
            self.work += WORK;
            if node == self.goal {
                self.outcome = Some(Some(parent));
                break;
            }
            let ([x, y], here) = (node.map(i32::from), costs.of_node(node, self.size));
            let open = STEPS.map(|[dx, dy]| layer.rows.is_open_nearby(x + dx, y + dy));
            for (way, [dx, dy]) in STEPS.into_iter().enumerate() {
                if open[way] && (way % 2 == 0 || open[way - 1] && open[(way + 1) % 8]) {
                    let node = [(x + dx) as u16, (y + dy) as u16];
                    let both = u64::from(here + costs.of_node(node, self.size));
                    let cost = so_far + both * STEP_LENGTHS[way % 2];
                    self.reach((layer, costs), Visit { cost, node, parent, is_done: false });
                }
            }
        }
        self.outcome.is_some()
    }

    fn reach(&mut self, (layer, costs): (&Layer, &Costs), visit: Visit) {
        let [x, y] = visit.node;
        let index =
            &mut self.visit_of[usize::from(y) * layer.rows.width() as usize + usize::from(x)];
        match self.visits.get_mut(*index as usize).filter(|known| known.node == visit.node) {
            Some(known) if known.cost <= visit.cost => return,
            Some(known) => *known = visit,
            None => {
                *index = self.visits.len() as u32;
                self.visits.push(visit);
            }
        }
        let (across, down) = (x.abs_diff(self.goal[0]), y.abs_diff(self.goal[1]));
        let left = u64::from(across.abs_diff(down)) * STEP_LENGTHS[0]
            + u64::from(across.min(down)) * STEP_LENGTHS[1];
        self.queue.push((Reverse(visit.cost + 2 * u64::from(costs.cheapest) * left), *index));
    }

    /// Writes the nodes at which the path turns, from the goal back to the start, and returns the
    /// length of plain ground that costs as much. There is none if the search failed.
    pub(super) fn trace(&self, turns: &mut Vec<Node>) -> Option<f64> {
        turns.clear();
        let mut index = self.outcome??;
        let (cost, mut last_step) = (self.visits[index as usize].cost, None);
        while index != 0 {
            let Visit { node, parent, .. } = self.visits[index as usize];
            let before = self.visits[parent as usize].node;
            let step = [0, 1].map(|axis| node[axis].cmp(&before[axis]));
            turns.extend((last_step.replace(step) != Some(step)).then_some(node));
            index = parent;
        }
        turns.push(self.visits[0].node);
        Some(cost as f64 / (2 * u64::from(PLAIN_COST) * STEP_LENGTHS[0]) as f64)
    }
}
