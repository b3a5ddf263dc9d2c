//! Ways round other bodies.
//!
//! Paths and fields know only the ground. A body that others hold up searches the cells around it
//! with A*. There a body that makes no way is a wall, and one that stands or queues is slow going.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;

use super::costs::Costs;
use super::layer::{Node, STEPS, centre, node_at, steps_between};
use super::paths::CORNERS;
use crate::crowd::{Body, Goal, Motion, Stance};
use crate::map::{MAX_RADIUS, Walls, cells_across};
use crate::math::{Vec2, clamp, floor, min, segment_hits_circle};

/// How many cells each way a search covers, for a goal that is near and for any other.
pub(super) const NEAR_REACH: u16 = 12;
pub(super) const FAR_REACH: u16 = 40;
/// The nodes that a search may close, for each cell of its reach.
const PATIENCE: usize = 40;
/// A search that has come within three cells of its aim closes only so many more nodes. The aim is often
/// an enemy among its attackers, and the search would otherwise go on until its patience was spent.
const LAST_STRETCH: u32 = 3 * COSTS[0];
const LAST_PATIENCE: usize = 64;
/// What a straight and a diagonal step cost, and how many times that in a throng.
const COSTS: [u32; 2] = [5, 7];
const THRONG_FACTOR: u32 = 6;
/// The throng within so many cells of a body is the one that it has to leave in any case.
const OWN_THRONG: u16 = 2;
/// A way through more cells of a throng than this is no better than waiting.
const MOST_THRONGED: usize = 2;
/// The cells by which a search widens the box in which it knows the bodies.
const WIDENING: i32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Going {
    Free,
    Thronged,
    Blocked,
    Wall,
}

#[derive(Clone, Copy, Debug)]
struct Cell {
    cost: u32,
    going: Going,
    /// Whether `going` allows for the walls, which are looked at only where the search comes.
    is_surveyed: bool,
    /// Which of `STEPS` the search came by.
    arrival: u8,
}

/// A node that the search has reached. Its fields are packed in the order in which they are
/// compared, which then takes no branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(u128);

impl Candidate {
    /// `whole` and `rest` are the estimates of the whole way and of what is left.
    fn new(whole: u32, rest: u32, bearing: i32, [x, y]: Node) -> Self {
        let words = [whole, rest, bearing.abs_diff(i32::MIN), u32::from(x) << 16 | u32::from(y)];
        Self(words.into_iter().fold(0, |packed, word| packed << 32 | u128::from(word)))
    }

    /// The two estimates and the node.
    fn parts(self) -> (u32, u32, Node) {
        ((self.0 >> 96) as u32, (self.0 >> 64) as u32, [(self.0 >> 16) as u16, self.0 as u16])
    }
}

/// A body that is held up.
#[derive(Clone, Copy)]
pub(super) struct Seeker<'a> {
    pub(super) at: Vec2,
    pub(super) body: &'a Body,
    pub(super) motion: &'a Motion,
    pub(super) walls: &'a Walls,
    pub(super) costs: Costs<'a>,
    pub(super) others: Others<'a>,
    /// From [`Detours::margin`].
    pub(super) margin: f32,
}

/// Visits the bodies whose centres are in a box.
type Others<'a> = &'a dyn Fn([Vec2; 2], &mut dyn FnMut(Vec2, &Body, &Motion));

/// The working memory of a search.
#[derive(Debug)]
pub(super) struct Detours {
    start: Node,
    reach: u16,
    cells: Vec<Cell>,
    /// The first and last node of the box whose cells allow for the bodies. It grows with the search,
    /// which seldom comes to more than a small part of its reach.
    known: [[i32; 2]; 2],
    /// Whether the seeker is up against a body that makes no way.
    is_barred: bool,
    /// A bit for each of `STEPS` that would take the seeker from where it really is through a body.
    barred_steps: u8,
    open: BinaryHeap<Reverse<Candidate>>,
    way: Vec<Node>,
}

impl Default for Detours {
    fn default() -> Self {
        let most = PATIENCE * usize::from(FAR_REACH);
        Self {
            start: [0; 2],
            reach: 0,
            known: [[0; 2]; 2],
            is_barred: false,
            barred_steps: 0,
            cells: Vec::with_capacity((2 * usize::from(FAR_REACH) + 1).pow(2)),
            open: BinaryHeap::with_capacity(STEPS.len() * most),
            way: Vec::with_capacity(most),
        }
    }
}

fn estimate(a: Node, b: Node) -> u32 {
    let [x, y] = [0, 1].map(|axis| u32::from(a[axis].abs_diff(b[axis])));
    COSTS[0] * x.abs_diff(y) + COSTS[1] * x.min(y)
}

/// How far a node is to the left of the line from `start` to `aim`. It settles ties, so that a search
/// goes the same way round whichever way it faces. Map coordinates would favour one of two armies.
fn bearing(start: Node, aim: Node, node: Node) -> i32 {
    let [[ax, ay], [x, y]] =
        [aim, node].map(|to| [0, 1].map(|axis| i32::from(to[axis]) - i32::from(start[axis])));
    x * ay - y * ax
}

fn step([x, y]: Node, way: usize) -> Node {
    let [dx, dy] = STEPS[way % STEPS.len()];
    [x.wrapping_add_signed(dx as i16), y.wrapping_add_signed(dy as i16)]
}

impl Detours {
    /// How far from a node a body of this radius can be, and still be in the way of a seeker there.
    pub(super) fn margin(seeker: &Body, radius: f32) -> f32 {
        clamp(seeker.radius + radius, 0.0, 2.0 * MAX_RADIUS) + 0.5
    }

    /// The first corners of a way toward `aim` that is better than pressing on, and their number,
    /// which is at least two. The last only tells which way the detour ends.
    pub(super) fn find(
        &mut self,
        seeker: Seeker,
        (aim, reach): (Node, u16),
    ) -> Option<([Node; CORNERS], usize)> {
        let size = cells_across(seeker.body.radius);
        (self.start, self.reach) = (node_at(seeker.at, size, seeker.walls), reach);
        let free = Cell { cost: u32::MAX, going: Going::Free, is_surveyed: false, arrival: 0 };
        self.cells.clear();
        self.cells.resize((2 * usize::from(reach) + 1).pow(2), free);
        (self.is_barred, self.barred_steps) = (false, 0);
        self.known = [-WIDENING, WIDENING].map(|by| self.start.map(|line| i32::from(line) + by));
        self.mark(seeker, self.known_area(seeker));
        let end = self.search(seeker, aim);
        if estimate(end, aim) + COSTS[0] > estimate(self.start, aim) {
            return None;
        }
        self.way.clear();
        let mut node = end;
        while node != self.start {
            self.way.push(node);
            node = step(node, usize::from(self.cells[self.index(node)?].arrival) + 4);
        }
        self.way.reverse();
        let thronged = self.way.iter().filter(|&&node| self.is_shunned(node)).count();
        if !self.is_barred && thronged > MOST_THRONGED {
            return None;
        }

        let (mut corners, mut count, mut from) = ([aim; CORNERS], 0, seeker.at);
        let mut rest = &self.way[..];
        while count < CORNERS && !rest.is_empty() {
            let is_plain = |node: &&Node| self.is_plain(seeker, from, centre(**node, size));
            let passed = rest[1..].iter().take_while(is_plain).count();
            (corners[count], from) = (rest[passed], centre(rest[passed], size));
            (count, rest) = (count + 1, &rest[passed + 1..]);
        }
        // A way that falls short of the aim is walked to its end.
        count += usize::from(end != aim && count < CORNERS);
        (count > 1).then_some((corners, count))
    }

    #[inline]
    fn index(&self, node: Node) -> Option<usize> {
        let side = 2 * usize::from(self.reach) + 1;
        let place =
            |axis: usize| node[axis].wrapping_add(self.reach).wrapping_sub(self.start[axis]);
        let [x, y] = [0, 1].map(|axis| usize::from(place(axis)));
        (x < side && y < side).then_some(y * side + x)
    }

    /// The box that holds the centre of every body that bears on the known nodes.
    fn known_area(&self, seeker: Seeker) -> [Vec2; 2] {
        let middle = centre([0, 0], cells_across(seeker.body.radius));
        let [low, high] = self.known.map(|[x, y]| Vec2::new(x as f32, y as f32) + middle);
        [low - Vec2::splat(seeker.margin), high + Vec2::splat(seeker.margin)]
    }

    /// Widens the known box, if it does not hold all the nodes around one that it holds.
    #[inline]
    fn widen(&mut self, seeker: Seeker, node: Node) {
        for (end, axis) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            if self.known[end][axis] == i32::from(node[axis]) {
                let edge = self.known_area(seeker)[end].to_array()[axis];
                self.known[end][axis] += [-WIDENING, WIDENING][end];
                let mut strip = self.known_area(seeker).map(Vec2::to_array);
                strip[1 - end][axis] = edge;
                self.mark(seeker, strip.map(Vec2::from));
            }
        }
    }

    /// Enters the bodies in a box. It does no harm to enter one again.
    fn mark(&mut self, Seeker { at, body, motion, walls, others, .. }: Seeker, area: [Vec2; 2]) {
        let size = cells_across(body.radius);
        others(area, &mut |place, other, its| {
            let stance = Stance::of(its);
            let is_firm =
                stance.yielding_speed(1.0) == 0.0 && !Stance::of(motion).pushes_past(stance);
            let is_slow = its.is_held_up() || matches!(its.goal, Goal::Stand | Goal::Hold);
            if !other.present || other.crowd != body.crowd || place == at || !is_firm && !is_slow {
                return;
            }
            // A step that comes within `touch` of a point starts or ends within `reach` of it.
            let touch = clamp(body.radius + other.radius, 0.0, 2.0 * MAX_RADIUS);
            let reach = (touch * touch + 0.25).sqrt();
            if is_firm && place.distance(at) < touch + 0.5 {
                self.is_barred = true;
                let core = 0.95 * min(touch, place.distance(at));
                for way in 0..STEPS.len() {
                    let to = centre(step(self.start, way), size);
                    let is_in_the_way = segment_hits_circle(at, to, place, core).is_some();
                    self.barred_steps |= u8::from(is_in_the_way) << way;
                }
            }
            let going = if is_firm { Going::Blocked } else { Going::Thronged };
            let [low, high] =
                [-reach, reach].map(|by| node_at(place + Vec2::splat(by), size, walls));
            for y in low[1]..high[1] + 1 {
                for x in low[0]..high[0] + 1 {
                    if let Some(index) = self.index([x, y]) {
                        let is_met = centre([x, y], size).distance_squared(place) < reach * reach;
                        let cell = &mut self.cells[index].going;
                        *cell = select_unpredictable(is_met, going, Going::Free).max(*cell);
                    }
                }
            }
        });
    }

    /// The place of a node that the seeker can stand on.
    #[inline(always)]
    fn passable(&mut self, walls: &Walls, size: u8, node: Node) -> Option<usize> {
        let index = self.index(node)?;
        let cell = &mut self.cells[index];
        if !std::mem::replace(&mut cell.is_surveyed, true) {
            let ([x, y], size) = (node.map(i32::from), i32::from(size));
            let fits = match size {
                1 => walls.is_open(x, y),
                _ => walls.bits().rect_is_open(x, y, x + size - 1, y + size - 1),
            };
            if !fits {
                cell.going = Going::Wall;
            }
        }
        (cell.going < Going::Blocked).then_some(index)
    }

    /// Gives `aim`, or else the nearest node to it that was reached.
    fn search(&mut self, seeker: Seeker, aim: Node) -> Node {
        let (middle, whole) = (self.cells.len() / 2, estimate(self.start, aim));
        let size = cells_across(seeker.body.radius);
        self.cells[middle].cost = 0;
        self.open.clear();
        self.open.push(Reverse(Candidate::new(whole, whole, 0, self.start)));
        let (mut best, mut patience) = ((whole, self.start), PATIENCE * usize::from(self.reach));
        while best.0 > 0
            && patience > 0
            && let Some(Reverse(candidate)) = self.open.pop()
        {
            let (whole, rest, node) = candidate.parts();
            let cost = whole - rest;
            if self.index(node).is_none_or(|index| self.cells[index].cost != cost) {
                continue;
            }
            patience -= 1;
            if rest < best.0 {
                best = (rest, node);
                if rest <= LAST_STRETCH {
                    patience = patience.min(LAST_PATIENCE);
                }
            }
            self.widen(seeker, node);
            let mut around = [None; 8];
            for (way, index) in around.iter_mut().enumerate() {
                *index = self.passable(seeker.walls, size, step(node, way));
            }
            for (way, index) in around.into_iter().enumerate() {
                let cuts_corner =
                    way % 2 == 1 && around[way - 1].and(around[(way + 1) % 8]).is_none();
                let is_barred = cuts_corner || cost == 0 && self.barred_steps >> way & 1 == 1;
                let Some(cell) = index.filter(|_| !is_barred).map(|it| &mut self.cells[it]) else {
                    continue;
                };
                let factor = if cell.going == Going::Free { 1 } else { THRONG_FACTOR };
                let next = step(node, way);
                let ground = seeker.costs.of_node(next, size);
                let cost = cost + COSTS[way % 2] * factor * ground / seeker.costs.cheapest;
                if cost < cell.cost {
                    (cell.cost, cell.arrival) = (cost, way as u8);
                    let (rest, side) = (estimate(next, aim), bearing(self.start, aim, next));
                    self.open.push(Reverse(Candidate::new(cost + rest, rest, side, next)));
                }
            }
        }
        best.1
    }

    fn is_shunned(&self, node: Node) -> bool {
        match self.index(node).map(|index| self.cells[index].going) {
            Some(Going::Free | Going::Wall) => false,
            Some(Going::Thronged) => steps_between(node, self.start) > OWN_THRONG,
            _ => node != self.start,
        }
    }

    /// Whether a straight line keeps clear of the walls and the bodies. A free cell may be free only
    /// at its centre, so the line needs the cells beside it too, once it has left the seeker's.
    fn is_plain(&self, Seeker { at, body, walls, .. }: Seeker, from: Vec2, to: Vec2) -> bool {
        let (size, samples) = (cells_across(body.radius), floor(2.0 * from.distance(to)) + 1);
        let aside = (to - from).normalize_or_zero().perp() * 0.45;
        let is_shunned = |point: Vec2| self.is_shunned(node_at(point, size, walls));
        let mut points = (1..samples).map(|sample| from.lerp(to, sample as f32 / samples as f32));
        !points.any(|point| {
            let has_left = point.distance_squared(at) > 4.0;
            is_shunned(point)
                || has_left && (is_shunned(point + aside) || is_shunned(point - aside))
        }) && walls.sweep_is_clear(from, to, body.radius)
    }
}
