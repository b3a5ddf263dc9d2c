//! A flow field, and the flood that makes it.

use super::layer::{Layer, Node, STEPS};

/// A field of level 0 reaches this many cells from its goal, and each level twice the last.
const REACH: i32 = 32;
/// The highest level. A body farther away takes a path of its own until it is in range.
pub(super) const MAX_LEVEL: u8 = 5;
/// What a straight and a diagonal step cost. Their ratio is √2 to one part in a hundred.
const COSTS: [u32; 2] = [5, 7];
/// The `arrivals` of the goal, and of a node that the flood did not reach.
pub(super) const GOAL: u8 = 8;
pub(super) const UNREACHED: u8 = 9;

/// How many cells a field of this level reaches from its goal.
pub(super) fn reach(level: u8) -> i32 {
    REACH << level
}

/// The part of the map that a field covers, with a blocked rim one node wide.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Window {
    pub(super) left: i32,
    pub(super) top: i32,
    pub(super) width: i32,
    pub(super) height: i32,
}

impl Window {
    pub(super) fn around([x, y]: Node, level: u8, columns: u32, rows: u32) -> Self {
        let side = |middle: u16, side: u32| {
            let first = (i32::from(middle) - reach(level)).max(0) - 1;
            (first, (i32::from(middle) + reach(level) + 1).min(side as i32) + 1 - first)
        };
        let ((left, width), (top, height)) = (side(x, columns), side(y, rows));
        Self { left, top, width, height }
    }

    pub(super) fn area(self) -> usize {
        (self.width * self.height) as usize
    }

    #[inline]
    pub(super) fn index(self, [x, y]: Node) -> Option<usize> {
        let (x, y) = (i32::from(x) - self.left, i32::from(y) - self.top);
        ((0..self.width).contains(&x) && (0..self.height).contains(&y))
            .then(|| (y * self.width + x) as usize)
    }
}

/// The way to one goal from every node around it.
#[derive(Debug, Default)]
pub(super) struct Field {
    pub(super) window: Window,
    /// For each node, which of `STEPS` the flood came by. The way to the goal is the opposite.
    pub(super) arrivals: Vec<u8>,
    /// The work that it takes to make.
    pub(super) cost: u32,
}

impl Field {
    /// Makes it ready for a flood of this window.
    pub(super) fn clear(&mut self, window: Window) {
        (self.window, self.cost) = (window, 0);
        self.arrivals.clear();
        self.arrivals.reserve(window.area());
    }

    /// Copies it into `field`, whose memory is kept unless it is far too much.
    pub(super) fn copy_to(&self, field: &mut Self) {
        (field.window, field.cost) = (self.window, self.cost);
        field.arrivals.clear();
        field.arrivals.shrink_to(self.arrivals.len().max(1 << 14) * 4);
        field.arrivals.extend_from_slice(&self.arrivals);
    }

    /// The nodes that it has memory for.
    pub(super) fn capacity(&self) -> usize {
        self.arrivals.capacity()
    }

    /// The first `N` nodes on the way from `from`, which is the first of them. The goal repeats if
    /// it is nearer. There are none if the field does not lead from there.
    #[inline]
    pub(super) fn trail<const N: usize>(&self, from: Node) -> Option<[Node; N]> {
        const BACK: [[i16; 2]; 16] = {
            let (mut back, mut way) = ([[0; 2]; 16], 0);
            while way < STEPS.len() {
                back[way] = [-STEPS[way][0] as i16, -STEPS[way][1] as i16];
                way += 1;
            }
            back
        };
        let mut index = self.window.index(from).filter(|&at| self.arrivals[at] != UNREACHED)?;
        let mut trail = [from; N];
        for step in 1..N {
            let ([x, y], [dx, dy]) =
                (trail[step - 1], BACK[usize::from(self.arrivals[index] % 16)]);
            trail[step] = [x.wrapping_add_signed(dx), y.wrapping_add_signed(dy)];
            index =
                index.wrapping_add_signed(dy as isize * self.window.width as isize + dx as isize);
        }
        Some(trail)
    }
}

/// Dijkstra's algorithm with a bucket for each distance, which can be paused and resumed.
///
/// As in a jump point search, a node tries only the steps that no equally short way makes needless:
/// one after most straight steps, and three after a diagonal.
#[derive(Debug, Default)]
pub(super) struct Flood {
    pub(super) field: Field,
    goal: Node,
    /// By node: 0 if it is blocked, and otherwise its distance plus 1.
    distances: Vec<u32>,
    buckets: [Vec<u32>; 8],
    distance: u32,
    queued: u32,
}

impl Flood {
    pub(super) fn start(&mut self, window: Window, goal: Node) {
        self.field.clear(window);
        (self.goal, self.queued) = (goal, 0);
        self.distances.clear();
        self.distances.reserve(window.area());
        self.buckets.iter_mut().for_each(Vec::clear);
    }

    /// Goes on until the field is whole or its cost passes `limit`, and returns whether it is whole.
    pub(super) fn resume(&mut self, layer: &Layer, limit: u32) -> bool {
        while self.field.cost <= limit {
            if self.distances.len() < self.field.window.area() {
                self.lay_row(layer);
            } else if self.queued > 0 {
                self.spread();
            } else {
                return true;
            }
        }
        false
    }

    fn lay_row(&mut self, layer: &Layer) {
        let Window { left, top, width, height } = self.field.window;
        let first = self.distances.len();
        let row = first as i32 / width;
        self.distances.resize(first + width as usize, 0);
        self.field.arrivals.resize(first + width as usize, UNREACHED);
        self.field.cost += 1 + width as u32 / 8;
        if row > 0 && row < height - 1 {
            let inside = &mut self.distances[first + 1..first + width as usize - 1];
            for (x, distances) in (left + 1..).step_by(32).zip(inside.chunks_mut(32)) {
                let blocked = layer.rows.read(x, top + row) as u32;
                for (bit, distance) in distances.iter_mut().enumerate() {
                    *distance = if blocked & 1 << bit == 0 { u32::MAX } else { 0 };
                }
            }
        } else if let Some(goal) = self.field.window.index(self.goal).filter(|_| row > 0)
            && self.distances[goal] != 0
        {
            (self.distances[goal], self.field.arrivals[goal]) = (1, GOAL);
            (self.distance, self.queued) = (1, 1);
            self.buckets[1].push(goal as u32);
        }
    }

    /// Steps on from every node at the present distance.
    fn spread(&mut self) {
        let (now, width) = (self.distance, self.field.window.width);
        let offsets = STEPS.map(|[dx, dy]| (dy * width + dx) as isize);
        let mut bucket = std::mem::take(&mut self.buckets[now as usize % 8]);
        let (distances, arrivals) = (&mut self.distances[..], &mut self.field.arrivals[..]);
        self.queued -= bucket.len() as u32;
        self.field.cost += 1 + bucket.len() as u32;
        for at in bucket.drain(..).map(|at| at as usize) {
            if distances[at] != now {
                continue;
            }
            let beside = |way: usize| at.wrapping_add_signed(offsets[way % 8]);
            let came = usize::from(arrivals[at]);
            let mut ways: u8 = if came == usize::from(GOAL) {
                !0
            } else if came % 2 == 1 {
                0b111_u8.rotate_left(came as u32 - 1)
            } else {
                let left = u8::from(distances[beside(came + 5)] == 0) * 0b1100_0000;
                let right = u8::from(distances[beside(came + 3)] == 0) * 0b0000_0110;
                (left | 1 | right).rotate_left(came as u32)
            };
            while ways != 0 {
                let way = ways.trailing_zeros() as usize;
                ways &= ways - 1;
                let (next, distance) = (beside(way), now + COSTS[way % 2]);
                if distance < distances[next]
                    && (way.is_multiple_of(2)
                        || distances[beside(way + 1)] != 0 && distances[beside(way + 7)] != 0)
                {
                    (distances[next], arrivals[next]) = (distance, way as u8);
                    self.buckets[distance as usize % 8].push(next as u32);
                    self.queued += 1;
                }
            }
        }
        self.buckets[now as usize % 8] = bucket;
        self.distance += 1;
    }
}
