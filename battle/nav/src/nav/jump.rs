//! A* over jump points, which finds shortest paths on a grid with eight neighbours.
//!
//! It follows Harabor and Grastien, *Improving Jump Point Search* (2014): rows and columns are
//! scanned a word at a time, and the turns on a diagonal are not queued. A diagonal step needs both
//! side cells open. Jumps are bounded here, so that a short search on a vast plain stays short. A
//! search can be paused and resumed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::layer::{Layer, Node, STEPS, toward};
use crate::map::Bits;

/// The costs of the two kinds of step. Their ratio is √2 to one part in 10⁸, and as integers they
/// tie exactly where paths do.
const STRAIGHT: u64 = 5741;
const DIAGONAL: u64 = 8119;
/// The bits of a queue entry that hold the visit. The estimate is above them.
const VISIT_BITS: u32 = 24;
const VISIT_MASK: u64 = (1 << VISIT_BITS) - 1;
/// The words that one straight jump reads at most.
const MAX_WORDS: i32 = 3;
/// A diagonal jump pauses after this many steps, or once it has raised the estimate by `MAX_DETOUR`.
const MAX_DIAGONAL: u64 = 64;
const MAX_DETOUR: u64 = 12 * STRAIGHT;

#[derive(Clone, Copy, Debug)]
struct Visit {
    cost: u64,
    node: Node,
    /// The way from the parent is diagonal first, then straight.
    parent: u32,
    /// A bit for each of `STEPS` that is still to be tried from here.
    ways: u8,
}

#[derive(Debug, Default)]
pub(super) struct JumpSearch {
    goal: [i32; 2],
    visits: Vec<Visit>,
    /// The visit by cell. It is never cleared: an entry is stale unless its visit points back.
    visit_of: Vec<u32>,
    queue: BinaryHeap<Reverse<u64>>,
    /// The work done so far, in units of about one word scanned.
    pub(super) work: u32,
    /// Once the search has ended, the goal's visit if it was reached.
    outcome: Option<Option<u32>>,
}

/// How far along row `y` from `x` the next place is at which a path can end or turn.
#[inline(always)]
fn scan<const FORWARD: bool>(bits: &Bits, x: i32, y: i32, goal: [i32; 2]) -> Option<i32> {
    let (mut travelled, mut blocked) = (0, false);
    while travelled < 63 * MAX_WORDS {
        let at = if FORWARD { x + travelled } else { x - travelled - 63 };
        let [above, here, below] = bits.read_three(at, y);
        let (wall, turn) = if FORWARD {
            (here.trailing_zeros(), (above << 1 & !above | below << 1 & !below).trailing_zeros())
        } else {
            (here.leading_zeros(), (above >> 1 & !above | below >> 1 & !below).leading_zeros())
        };
        if wall.min(turn) < 64 {
            (travelled, blocked) = (travelled + wall.min(turn) as i32, wall <= turn);
            break;
        }
        travelled += 63;
    }
    let to_goal = if FORWARD { goal[0] - x } else { x - goal[0] };
    if y == goal[1] && to_goal > 0 && to_goal < travelled {
        return Some(to_goal);
    }
    (!blocked).then_some(travelled)
}

impl JumpSearch {
    /// Begins a search between two open nodes.
    pub(super) fn start(&mut self, layer: &Layer, from: Node, to: Node) {
        let cells = layer.rows.width() as usize * layer.rows.height() as usize;
        if self.visit_of.len() < cells {
            self.visit_of = vec![0; cells];
        }
        self.visits.clear();
        self.queue.clear();
        (self.goal, self.work, self.outcome) = (to.map(i32::from), 0, None);
        self.reach(layer, from.map(i32::from), 0, 0, !0);
    }

    /// Goes on until the search ends or its work passes `limit`, and returns whether it has ended.
    pub(super) fn resume(&mut self, layer: &Layer, limit: u32) -> bool {
        while self.outcome.is_none() && self.work <= limit {
            let Some(Reverse(entry)) = self.queue.pop() else {
                self.outcome = Some(None);
                break;
            };
            let index = (!entry & VISIT_MASK) as u32;
            let visit = &mut self.visits[index as usize];
            let (at, cost, mut ways) = (visit.node.map(i32::from), visit.cost, visit.ways);
            visit.ways = 0;
            self.work += 4;
            if at == self.goal {
                self.outcome = Some(Some(index));
                break;
            }
            while ways != 0 {
                let way = ways.trailing_zeros() as usize;
                ways &= ways - 1;
                if way.is_multiple_of(2) {
                    self.jump_straight(layer, at, way, cost, index);
                } else {
                    self.jump_diagonally(layer, at, way, cost, index);
                }
            }
        }
        self.outcome.is_some()
    }

    /// Writes the nodes at which the path turns, from the goal back to the start, and returns its
    /// length in cells. There is none if the search failed.
    pub(super) fn trace(&self, turns: &mut Vec<Node>) -> Option<f64> {
        turns.clear();
        let mut index = self.outcome??;
        let (mut straights, mut diagonals) = (0_u32, 0_u32);
        turns.push(self.visits[index as usize].node);
        while index != 0 {
            let Visit { node: to, parent, .. } = self.visits[index as usize];
            let from = self.visits[parent as usize].node;
            let (across, down) = (to[0].abs_diff(from[0]), to[1].abs_diff(from[1]));
            let (diagonal, straight) = (across.min(down), across.abs_diff(down));
            if diagonal > 0 && straight > 0 {
                turns.push(toward(from, to, diagonal));
            }
            turns.push(from);
            straights += u32::from(straight);
            diagonals += u32::from(diagonal);
            index = parent;
        }
        Some(f64::from(straights) + f64::from(diagonals) * std::f64::consts::SQRT_2)
    }

    #[inline]
    fn estimate(&self, [x, y]: [i32; 2]) -> u64 {
        let (across, down) = (x.abs_diff(self.goal[0]), y.abs_diff(self.goal[1]));
        u64::from(across.max(down)) * STRAIGHT + u64::from(across.min(down)) * (DIAGONAL - STRAIGHT)
    }

    /// Queues a node, unless it is known at no greater cost.
    fn reach(&mut self, layer: &Layer, at: [i32; 2], cost: u64, parent: u32, ways: u8) {
        self.work += 2;
        let visit = Visit { cost, node: at.map(|n| n as u16), parent, ways };
        let index = &mut self.visit_of[(at[1] * layer.rows.width() + at[0]) as usize];
        match self.visits.get_mut(*index as usize).filter(|known| known.node == visit.node) {
            Some(known) if known.cost <= cost => return,
            Some(known) => *known = visit,
            None => {
                *index = self.visits.len() as u32;
                self.visits.push(visit);
            }
        }
        // Among equal estimates the latest visit goes first, as it tends to be nearest the goal.
        let order = !u64::from(*index) & VISIT_MASK;
        self.queue.push(Reverse((cost + self.estimate(at)) << VISIT_BITS | order));
    }

    #[inline(always)]
    fn jump_straight(
        &mut self,
        layer: &Layer,
        [x, y]: [i32; 2],
        way: usize,
        cost: u64,
        parent: u32,
    ) {
        self.work += 1;
        let turned = [self.goal[1], self.goal[0]];
        let distance = match way {
            0 => scan::<true>(&layer.rows, x, y, self.goal),
            2 => scan::<true>(&layer.columns, y, x, turned),
            4 => scan::<false>(&layer.rows, x, y, self.goal),
            _ => scan::<false>(&layer.columns, y, x, turned),
        };
        if let Some(distance) = distance {
            self.land(layer, [x, y], way, distance, cost, parent);
        }
    }

    /// Queues the end of a straight jump. A path turns there only around the end of a wall.
    fn land(
        &mut self,
        layer: &Layer,
        from: [i32; 2],
        way: usize,
        distance: i32,
        cost: u64,
        parent: u32,
    ) {
        let [dx, dy] = STEPS[way];
        let (x, y) = (from[0] + dx * distance, from[1] + dy * distance);
        let mut ways = 1 << way;
        for (side, between) in [((way + 2) % 8, (way + 1) % 8), ((way + 6) % 8, (way + 7) % 8)] {
            let (x, y) = (x + STEPS[side][0], y + STEPS[side][1]);
            let turns =
                layer.rows.is_open_nearby(x, y) & !layer.rows.is_open_nearby(x - dx, y - dy);
            ways |= u8::from(turns) * (1 << side | 1 << between);
        }
        self.reach(layer, [x, y], cost + distance as u64 * STRAIGHT, parent, ways);
    }

    fn jump_diagonally(
        &mut self,
        layer: &Layer,
        from: [i32; 2],
        way: usize,
        cost: u64,
        parent: u32,
    ) {
        let ([dx, dy], [mut x, mut y]) = (STEPS[way], from);
        let (left, right) = (way - 1, (way + 1) % 8);
        let bound = self.estimate(from) + MAX_DETOUR;
        let open = |x, y| layer.rows.is_open_nearby(x, y);
        let mut added = 0;
        while open(x + dx, y) & open(x, y + dy) & open(x + dx, y + dy) {
            (x, y, added) = (x + dx, y + dy, added + DIAGONAL);
            let rest = self.estimate([x, y]);
            if rest == 0 || added + rest > bound || added == MAX_DIAGONAL * DIAGONAL {
                return self.reach(
                    layer,
                    [x, y],
                    cost + added,
                    parent,
                    1 << left | 1 << way | 1 << right,
                );
            }
            self.jump_straight(layer, [x, y], left, cost + added, parent);
            self.jump_straight(layer, [x, y], right, cost + added, parent);
        }
    }
}
