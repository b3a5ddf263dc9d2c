//! Paths for single bodies: searched, pulled tight, and remembered.

use retick::prelude::*;

use super::costs::Costs;
use super::jump::JumpSearch;
use super::layer::{Layer, Node, centre, node_at, steps_between, toward};
use super::weighted::WeightedSearch;
use crate::map::{Map, PLAIN_COST, Terrain, Walls, cells_across};
use crate::math::Vec2;

/// How many corners of its path a body remembers. It asks again when it has passed them.
pub(super) const CORNERS: usize = 4;
/// How many answers are remembered, as a power of two.
const MEMO_BITS: u32 = 12;

/// Shortest paths over some walls for a body of one radius, outside any fight.
///
/// A straight step costs 1 and a diagonal √2, and a diagonal needs both side cells open.
#[derive(Debug)]
pub struct PathFinder {
    size: u8,
    layer: Layer,
    /// The cost of each cell, with the least and the greatest.
    costs: (Vec<u16>, [u16; 2]),
    search: Search,
    turns: Vec<Node>,
}

/// A jump point search where all cells cost the same, and A* elsewhere.
#[derive(Debug, Default)]
struct Search {
    jump: JumpSearch,
    weighted: WeightedSearch,
}

impl Search {
    fn start(&mut self, (layer, costs): (&Layer, &Costs), size: u8, from: Node, to: Node) {
        match costs.is_uniform() {
            true => self.jump.start(layer, from, to),
            false => self.weighted.start((layer, costs), size, from, to),
        }
    }

    /// Goes on until its work passes `limit`. If it ends, it writes the turns of the path, and gives
    /// the length of plain ground that costs as much, and the work.
    fn resume(
        &mut self,
        (layer, costs): (&Layer, &Costs),
        limit: u32,
        turns: &mut Vec<Node>,
    ) -> Option<(Option<f64>, u32)> {
        let Self { jump, weighted } = self;
        match costs.is_uniform() {
            true => jump.resume(layer, limit).then(|| (jump.trace(turns), jump.work)),
            false => weighted
                .resume((layer, costs), limit)
                .then(|| (weighted.trace(turns), weighted.work)),
        }
    }
}

impl PathFinder {
    /// Prepares to search `walls`.
    pub fn new(walls: &Walls, radius: f32) -> Self {
        let (size, mut layer) = (cells_across(radius), Layer::default());
        layer.build(walls, size);
        let costs = (Vec::new(), [PLAIN_COST; 2]);
        Self { size, layer, costs, search: Search::default(), turns: Vec::new() }
    }

    /// Prepares to find the quickest paths over a map's terrain. Each half of a step then counts as
    /// its length divided by the speed of its cell.
    pub fn over_terrain(map: &Map, radius: f32) -> Self {
        let mut terrain = Terrain::default();
        terrain.refresh(map, std::iter::empty);
        Self::among_buildings(&terrain, radius)
    }

    /// As [`over_terrain`](Self::over_terrain), with the buildings that stand on it.
    pub fn among_buildings(terrain: &Terrain, radius: f32) -> Self {
        let (cells, range) = terrain.costs();
        Self { costs: (cells.to_vec(), range), ..Self::new(terrain.walls(), radius) }
    }

    /// As [`search`](Self::search), between the cells on which the body stands at two points of
    /// the `walls` that it was prepared for.
    pub fn search_between(&mut self, walls: &Walls, from: Vec2, to: Vec2) -> Option<f64> {
        let [start, goal] = [from, to].map(|at| node_at(at, self.size, walls).map(u32::from));
        self.search(start, goal)
    }

    /// The length of a shortest path between two cells, each given as a column and a row, or `None`
    /// if there is no path. For a body wider than a cell, they are its top left cell.
    pub fn search(&mut self, start: [u32; 2], goal: [u32; 2]) -> Option<f64> {
        self.turns.clear();
        let node = |[x, y]: [u32; 2]| Some([u16::try_from(x).ok()?, u16::try_from(y).ok()?]);
        let (start, goal) = (node(start)?, node(goal)?);
        if self.layer.region(start)? != self.layer.region(goal)? {
            return None;
        }
        let costs = Costs::new((&self.costs.0, self.costs.1), self.layer.rows.width() as u32);
        self.search.start((&self.layer, &costs), self.size, start, goal);
        self.search.resume((&self.layer, &costs), u32::MAX, &mut self.turns)?.0
    }

    /// The points that the body's centre joins along the path last found, from start to goal.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Vec2> + '_ {
        self.turns.iter().rev().map(|&node| centre(node, self.size))
    }
}

/// All that a path depends on.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Question {
    pub(super) from: Node,
    pub(super) to: Node,
    pub(super) size: u8,
    pub(super) stamp: u64,
}

/// The first corners of a path.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Answer {
    pub(super) corners: [Node; CORNERS],
    pub(super) count: u8,
    /// The length of the longest path that could cost as little, rounded up.
    pub(super) length: u16,
    /// The work that it takes to find.
    pub(super) cost: u32,
}

/// The search under way and recent answers.
#[derive(Debug, Default)]
pub(super) struct Paths {
    asked: Option<Question>,
    search: Search,
    turns: Vec<Node>,
    memo: Vec<Option<(Question, Answer)>>,
}

impl Paths {
    /// The answer, for certain if it costs no more than `limit`, and perhaps if it costs more.
    pub(super) fn answer(
        &mut self,
        terrain: &Terrain,
        (layer, costs): (&Layer, &Costs),
        question: Question,
        limit: u32,
    ) -> Option<Answer> {
        let Question { from, to, size, .. } = question;
        let key = [from, to].as_flattened().iter().fold(0, |key, &n| key << 16 | u64::from(n));
        let place = ((key ^ u64::from(size) << 60).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            >> (64 - MEMO_BITS)) as usize;
        self.memo.resize(1 << MEMO_BITS, None);
        if let Some((_, answer)) = self.memo[place].filter(|(known, _)| *known == question) {
            return Some(answer);
        }
        if self.asked.replace(question) != Some(question) {
            self.search.start((layer, costs), size, from, to);
        }
        let (length, work) = self.search.resume((layer, costs), limit, &mut self.turns)?;
        let mut answer = match costs.is_uniform() {
            true => pull_tight(terrain.walls(), &self.turns, size),
            false => cut_corners(terrain.walls(), costs, &self.turns, size),
        };
        let stretch = f64::from(PLAIN_COST) / f64::from(costs.cheapest);
        answer.length = (length.unwrap_or_default() * stretch + 1.0) as u16;
        answer.cost += work;
        self.memo[place] = Some((question, answer));
        Some(answer)
    }
}

/// Makes each corner the farthest node of the path that the last one can see. `turns` runs from the
/// goal back to the start.
fn pull_tight(walls: &Walls, turns: &[Node], size: u8) -> Answer {
    let mut answer = Answer::default();
    let mut ahead = turns.iter().rev().copied().peekable();
    let Some(mut anchor) = ahead.next() else { return answer };
    for corner in &mut answer.corners {
        let mut sees = |node: Node| {
            answer.cost += 2 + u32::from(steps_between(anchor, node)) / 2;
            walls.sweep_is_clear(centre(anchor, size), centre(node, size), f32::from(size) / 2.0)
        };
        *corner = ahead.next().unwrap_or(anchor);
        while let Some(next) = ahead.next_if(|&next| sees(next)) {
            *corner = next;
        }
        answer.count += 1;
        let Some(&(mut hidden)) = ahead.peek() else { break };
        // Most turns are at the end of a wall, and then the first step past them is hidden.
        let mut steps = 1;
        while steps_between(*corner, hidden) > 1 {
            let node = toward(*corner, hidden, steps);
            *(if sees(node) { &mut *corner } else { &mut hidden }) = node;
            steps = steps_between(*corner, hidden) / 2;
        }
        anchor = *corner;
    }
    answer
}

/// As [`pull_tight`], but each corner is a turn of the path, and no straight way to it costs more than
/// the path does.
fn cut_corners(walls: &Walls, costs: &Costs, turns: &[Node], size: u8) -> Answer {
    let mut answer = Answer::default();
    let mut ahead = turns.iter().rev().copied().peekable();
    let Some(mut anchor) = ahead.next() else { return answer };
    for corner in &mut answer.corners {
        *corner = ahead.next().unwrap_or(anchor);
        let from = centre(anchor, size);
        let mut cost = costs.along(from, centre(*corner, size));
        while let Some(&next) = ahead.peek() {
            let to = centre(next, size);
            answer.cost += 2 + u32::from(steps_between(anchor, next));
            cost += costs.along(centre(*corner, size), to);
            if !walls.sweep_is_clear(from, to, f32::from(size) / 2.0)
                || !costs.beats(from, to, cost)
            {
                break;
            }
            *corner = next;
            ahead.next();
        }
        answer.count += 1;
        if ahead.peek().is_none() {
            break;
        }
        anchor = *corner;
    }
    answer
}
