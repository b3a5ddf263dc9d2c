//! The flood that makes a flow field over cells that differ in cost.

use super::costs::{Costs, STEP_LENGTHS};
use super::flood::{Field, GOAL, UNREACHED, Window};
use super::layer::{Layer, Node, STEPS};

/// The work of stepping on from one node.
const WORK: u32 = 2;

/// Dijkstra's algorithm, with a ring of buckets that are each as wide as the cheapest step. No node can
/// then improve another of its own bucket, so their order does not matter. It can be paused and resumed.
#[derive(Debug, Default)]
pub(super) struct WeightedFlood {
    pub(super) field: Field,
    goal: Node,
    size: u8,
    /// By node: its cost, or 0 if it is blocked.
    costs: Vec<u32>,
    /// By node: the least distance that is known, or 0 once the flood has stepped on from it.
    distances: Vec<u64>,
    buckets: Vec<Vec<u32>>,
    /// How many of the buckets are in use, which is a power of two.
    ring: usize,
    /// The width of a bucket, as a power of two.
    shift: u32,
    next: usize,
    queued: usize,
}

impl WeightedFlood {
    pub(super) fn start(&mut self, costs: &Costs, window: Window, goal: Node, size: u8) {
        self.field.clear(window);
        (self.goal, self.size, self.next, self.queued) = (goal, size, 0, 0);
        self.costs.clear();
        self.distances.clear();
        self.shift = (2 * u64::from(costs.cheapest) * STEP_LENGTHS[0]).ilog2();
        let longest = 2 * u64::from(costs.dearest) * STEP_LENGTHS[1];
        self.ring = ((longest >> self.shift) as usize + 2).next_power_of_two();
        self.buckets.iter_mut().for_each(Vec::clear);
        self.buckets.resize_with(self.ring.max(self.buckets.len()), Vec::new);
    }

    /// Goes on until the field is whole or its cost passes `limit`, and returns whether it is whole.
    pub(super) fn resume(&mut self, layer: &Layer, costs: &Costs, limit: u32) -> bool {
        while self.field.cost <= limit {
            if self.costs.len() < self.field.window.area() {
                self.lay_row(layer, costs);
            } else if self.queued > 0 {
                self.spread();
            } else {
                return true;
            }
        }
        false
    }

    fn lay_row(&mut self, layer: &Layer, costs: &Costs) {
        let window @ Window { left, top, width, height } = self.field.window;
        let row = self.costs.len() as i32 / width;
        self.costs.extend((0..width).map(|column| {
            let is_inside = (1..width - 1).contains(&column) && (1..height - 1).contains(&row);
            let (x, y) = (left + column, top + row);
            let is_open = is_inside && layer.rows.is_open_nearby(x, y);
            if is_open { costs.of_node([x as u16, y as u16], self.size) } else { 0 }
        }));
        self.distances.resize(self.costs.len(), u64::MAX);
        self.field.arrivals.resize(self.costs.len(), UNREACHED);
        self.field.cost += 1 + width as u32 / 4;
        if let Some(goal) = window.index(self.goal).filter(|_| row == height - 1)
            && self.costs[goal] != 0
        {
            (self.distances[goal], self.field.arrivals[goal], self.queued) = (1, GOAL, 1);
            self.buckets[0].push(goal as u32);
        }
    }

    /// Steps on from every node of the next bucket.
    fn spread(&mut self) {
        let offsets = STEPS.map(|[dx, dy]| (dy * self.field.window.width + dx) as isize);
        let mut bucket = std::mem::take(&mut self.buckets[self.next]);
        self.queued -= bucket.len();
        self.field.cost += 1;
        for at in bucket.drain(..).map(|at| at as usize) {
            let so_far = std::mem::take(&mut self.distances[at]);
            if so_far == 0 {
                continue;
            }
            self.field.cost += WORK;
            let around = offsets.map(|offset| self.costs[at.wrapping_add_signed(offset)]);
            for way in 0..STEPS.len() {
                let next = at.wrapping_add_signed(offsets[way]);
                let distance =
                    so_far + u64::from(self.costs[at] + around[way]) * STEP_LENGTHS[way % 2];
                if distance < self.distances[next]
                    && around[way] != 0
                    && (way % 2 == 0 || around[way - 1] != 0 && around[(way + 1) % 8] != 0)
                {
                    (self.distances[next], self.field.arrivals[next]) = (distance, way as u8);
                    self.buckets[(distance >> self.shift) as usize & (self.ring - 1)]
                        .push(next as u32);
                    self.queued += 1;
                }
            }
        }
        self.buckets[self.next] = bucket;
        self.next = (self.next + 1) & (self.ring - 1);
    }
}
