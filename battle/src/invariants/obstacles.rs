//! The blocked cells, worked out apart from the caches and the collision code that are being
//! checked.

use std::collections::{BTreeSet, VecDeque};

use retick_battle_model::map::{Footprint, Map, Walls};
use retick_battle_model::math::{Vec2, floor, max};

/// How far a body's square may reach into a wall. Collision lets it in by about half of this.
const SLACK: f32 = 1.0 / 32.0;

pub(super) type Cell = [i32; 2];

/// A rectangle of cells, with both corners included.
#[derive(Clone, Copy)]
pub(super) struct Area {
    first: Cell,
    last: Cell,
}

impl Area {
    /// The cells that a body covers.
    pub(super) fn of_body(centre: Vec2, radius: f32) -> Self {
        let half = max(radius - SLACK, 0.0);
        let corner = Vec2::new(half, half);
        Self { first: cell_at(centre - corner), last: cell_at(centre + corner) }
    }

    pub(super) fn of_footprint(footprint: Footprint) -> Self {
        let Footprint { x, y, width, height } = footprint;
        let [x, y, width, height] = [x, y, width, height].map(i32::from);
        Self { first: [x, y], last: [x + width - 1, y + height - 1] }
    }

    pub(super) fn of_map(map: &Map) -> Self {
        Self { first: [0, 0], last: [map.width() as i32 - 1, map.height() as i32 - 1] }
    }

    /// The smallest area that holds both.
    pub(super) fn join(self, other: Self) -> Self {
        Self {
            first: [0, 1].map(|axis| self.first[axis].min(other.first[axis])),
            last: [0, 1].map(|axis| self.last[axis].max(other.last[axis])),
        }
    }

    /// With one more cell on each side.
    pub(super) fn grown(self) -> Self {
        Self { first: self.first.map(|it| it - 1), last: self.last.map(|it| it + 1) }
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| {
            self.first[axis] <= other.last[axis] && other.first[axis] <= self.last[axis]
        })
    }

    pub(super) fn cells(self) -> impl Iterator<Item = Cell> {
        let Self { first: [left, top], last: [right, bottom] } = self;
        (top..=bottom).flat_map(move |y| (left..=right).map(move |x| [x, y]))
    }

    fn contains(self, cell: Cell) -> bool {
        self.overlaps(Self { first: cell, last: cell })
    }
}

fn cell_at(point: Vec2) -> Cell {
    point.to_array().map(floor)
}

/// The map's walls and some footprints.
pub(super) struct Obstacles<'a> {
    walls: &'a Walls,
    /// Row by row, whether a footprint covers the cell. It is empty if there are no footprints.
    built: Vec<bool>,
}

impl<'a> Obstacles<'a> {
    pub(super) fn new(map: &'a Map, footprints: impl IntoIterator<Item = Footprint>) -> Self {
        let mut obstacles = Self { walls: map.walls(), built: Vec::new() };
        let cells = footprints.into_iter().flat_map(|it| Area::of_footprint(it).cells());
        for cell in cells.filter(|&cell| Area::of_map(map).contains(cell)) {
            if obstacles.built.is_empty() {
                obstacles.built = vec![false; map.width() as usize * map.height() as usize];
            }
            let index = obstacles.index(cell);
            obstacles.built[index] = true;
        }
        obstacles
    }

    fn index(&self, [x, y]: Cell) -> usize {
        y as usize * self.walls.width() as usize + x as usize
    }

    pub(super) fn is_outside(&self, [x, y]: Cell) -> bool {
        x as u32 >= self.walls.width() || y as u32 >= self.walls.height()
    }

    /// Whether a cell is a wall of the map, or lies outside it.
    pub(super) fn is_wall(&self, [x, y]: Cell) -> bool {
        !self.walls.is_open(x, y)
    }

    pub(super) fn is_blocked(&self, cell: Cell) -> bool {
        self.is_wall(cell) || self.built.get(self.index(cell)) == Some(&true)
    }

    /// Whether a way through open cells, each beside the last, joins two points within an area.
    pub(super) fn joins(&self, from: Vec2, to: Vec2, within: Area) -> bool {
        let (start, goal) = (cell_at(from), cell_at(to));
        if start == goal {
            return true;
        }
        let (mut seen, mut queue) = (BTreeSet::from([start]), VecDeque::from([start]));
        while let Some([x, y]) = queue.pop_front() {
            for next in [[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]] {
                if next == goal {
                    return true;
                }
                if within.contains(next) && !self.is_blocked(next) && seen.insert(next) {
                    queue.push_back(next);
                }
            }
        }
        false
    }
}
