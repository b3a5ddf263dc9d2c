//! The kinds of terrain on a map, and all that follows from them.

use super::{Bits, Walls};

/// What it costs a search to cross a cell of plain ground. Most speeds divide it exactly.
pub(crate) const PLAIN_COST: u16 = 2520;

/// A kind of terrain, such as water or forest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TerrainKind {
    /// Its name. In a battle, that is the id of its row in the terrain table.
    pub name: String,
    /// What the speed of a walker on it is multiplied by. It counts as
    /// [`SLOWEST`](Self::SLOWEST) at least and [`FASTEST`](Self::FASTEST) at most.
    pub speed: f32,
    /// Whether it is a wall to bodies that do not fly.
    pub stops_walkers: bool,
    /// Whether shots end in it.
    pub stops_shots: bool,
    /// Whether it hides what is behind it.
    pub stops_sight: bool,
}

impl TerrainKind {
    /// The least speed.
    pub const SLOWEST: f32 = 0.05;
    /// The greatest speed.
    pub const FASTEST: f32 = 4.0;
    /// The most kinds on one map.
    pub const MOST: usize = 255;

    /// A kind that is no different from plain ground.
    pub fn new(name: &str) -> Self {
        let name = name.to_owned();
        Self { name, speed: 1.0, stops_walkers: false, stops_shots: false, stops_sight: false }
    }
}

/// A map's cells while they are being read.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Drawing {
    /// The plain walls, which stop everything.
    pub(super) walls: Bits,
    /// Row by row, 0 or else the place of the cell's kind in `kinds` plus 1. It is empty if they are.
    pub(super) cells: Vec<u8>,
    pub(super) kinds: Vec<TerrainKind>,
}

impl From<Bits> for Drawing {
    fn from(walls: Bits) -> Self {
        Self { walls, cells: Vec::new(), kinds: Vec::new() }
    }
}

impl Drawing {
    /// The number by which cells have the kind with this name. There must be room for the kind.
    pub(super) fn number(&mut self, name: &str) -> u8 {
        let place = self.kinds.iter().position(|kind| kind.name == name).unwrap_or_else(|| {
            self.kinds.push(TerrainKind::new(name));
            self.kinds.len() - 1
        });
        self.cells.resize((self.walls.width() * self.walls.height()) as usize, 0);
        place as u8 + 1
    }

    /// Gives a cell a kind, if it is on the map.
    pub(super) fn paint(&mut self, x: i32, y: i32, number: u8) {
        if self.walls.contains(x, y) {
            self.cells[(y * self.walls.width() + x) as usize] = number;
        }
    }

    /// Takes the terrain from under the walls, drops the kinds that no cell has, and sorts the rest
    /// by name. So two drawings of the same ground are equal.
    pub(super) fn tidy(&mut self) {
        let (width, mut is_used) = (self.walls.width(), [false; 256]);
        for (at, cell) in (0..).zip(&mut self.cells).filter(|(_, cell)| **cell != 0) {
            *cell *= u8::from(self.walls.is_open(at % width, at / width));
            is_used[usize::from(*cell)] = true;
        }
        let mut kept: Vec<_> = (1..).zip(self.kinds.drain(..)).filter(|it| is_used[it.0]).collect();
        kept.sort_by(|a, b| a.1.name.cmp(&b.1.name));
        let mut renumbered = [0; 256];
        for (old, kind) in kept {
            self.kinds.push(kind);
            renumbered[old] = self.kinds.len() as u8;
        }
        self.cells.iter_mut().for_each(|cell| *cell = renumbered[usize::from(*cell)]);
    }

    #[inline]
    fn kind(&self, cell: u8) -> Option<&TerrainKind> {
        self.kinds.get(usize::from(cell).wrapping_sub(1))
    }

    #[inline]
    pub(super) fn kind_at(&self, x: i32, y: i32) -> Option<&TerrainKind> {
        let at = self.walls.contains(x, y).then(|| y * self.walls.width() + x)?;
        self.kind(self.cells[at as usize])
    }

    /// The plain walls, with each cell whose kind `stops`.
    pub(super) fn walls_with(&self, stops: impl Fn(&TerrainKind) -> bool) -> Walls {
        let (mut walls, width) = (self.walls.clone(), self.walls.width());
        if self.kinds.iter().any(&stops) {
            for (at, _) in (0..).zip(&self.cells).filter(|it| self.kind(*it.1).is_some_and(&stops))
            {
                walls.fill(at % width, at / width, 1, 1, true);
            }
        }
        Walls::new(walls)
    }
}

/// The ground of a map that has terrain.
#[derive(Debug, PartialEq)]
pub(super) struct Surface {
    pub(super) drawing: Drawing,
    /// For shots and then for sight: the cells that stop them, and those that stop walkers too.
    pub(super) screens: [[Walls; 2]; 2],
    /// The cost of each cell, row by row. It is empty if no walker's speed is changed.
    pub(super) costs: Vec<u16>,
    /// The least and the greatest of them.
    pub(super) cost_range: [u16; 2],
}

impl Surface {
    pub(super) fn new(mut drawing: Drawing) -> Self {
        for kind in &mut drawing.kinds {
            kind.speed = crate::math::clamp(kind.speed, TerrainKind::SLOWEST, TerrainKind::FASTEST);
        }
        let screen = |stops: fn(&TerrainKind) -> bool| {
            [drawing.walls_with(stops), drawing.walls_with(|it| stops(it) && it.stops_walkers)]
        };
        let screens = [screen(|kind| kind.stops_shots), screen(|kind| kind.stops_sight)];
        let cost = |kind: &TerrainKind| match kind.stops_walkers {
            true => PLAIN_COST,
            false => (f32::from(PLAIN_COST) / kind.speed + 0.5) as u16,
        };
        let by_kind: Vec<u16> =
            [PLAIN_COST].into_iter().chain(drawing.kinds.iter().map(cost)).collect();
        let cost_range = [Ord::min, Ord::max]
            .map(|pick: fn(u16, u16) -> u16| by_kind.iter().copied().fold(PLAIN_COST, pick));
        let cells = if cost_range == [PLAIN_COST; 2] { &[] } else { &drawing.cells[..] };
        let costs = cells.iter().map(|&cell| by_kind[usize::from(cell)]).collect();
        Self { drawing, screens, costs, cost_range }
    }
}
