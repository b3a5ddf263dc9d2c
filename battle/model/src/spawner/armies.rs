//! Laying out two armies, in pairs of facing squads, on any map.

use std::ops::Range;

use super::birth::{Recruit, Spawner};
use crate::data::{Armies, CharacterId, Kind};
use crate::error::BattleError;
use crate::map::Walls;
use crate::math::{Vec2, max};
use crate::unit::{Legion, March, Unit};

/// Half of the cells between two facing squads.
const HALF_GAP: f32 = 2.0;
/// How many times wider a squad is than deep. The wider, the more of it can fight at once.
const BREADTH: f32 = 5.0;
/// The cells looked at for each unit of a pair, among which the best placed are chosen.
const CHOICE: usize = 6;

type Cell = (i32, i32);

/// Spreads pairs of squads evenly over the map's largest region, each to march on its middle.
pub(crate) fn muster(spawner: &mut Spawner, armies: &Armies) -> Result<(), BattleError> {
    let (walls, units) = (spawner.book.map.walls().largest_region(), armies.units as usize);
    let room = walls.open_cells();
    if units > room {
        return Err(BattleError::NoRoom { map: spawner.book.map.name().into(), room, units });
    }
    let sorts: Vec<Vec<CharacterId>> = (armies.squads.iter())
        .map(|troops| troops.iter().flat_map(|it| (0..it.count).map(|_| it.character)).collect())
        .collect();
    let (mut pairs, mut left) = (Vec::<(&[CharacterId], Range<usize>)>::new(), units);
    for sort in sorts.iter().cycle() {
        let size = left.min(2 * sort.len());
        if size == 0 {
            break;
        }
        pairs.push((sort, units - left..units - left + size));
        left -= size;
    }

    let cells = in_bands(&walls, (room / pairs.len().max(1)).isqrt().max(1));
    let mut ground = Ground::new(&walls);
    let first_group = spawner.book.scenario.groups.len();
    for (pair, (sort, share)) in pairs.into_iter().enumerate() {
        let middle = (share.start + share.end) as u64 * room as u64 / (2 * units as u64);
        let middle = cells[middle as usize];
        let mut free = ground.free_around(middle, share.len(), pair as u32 + 1);
        for (side, size) in [share.len().div_ceil(2), share.len() / 2].into_iter().enumerate() {
            let facing = Vec2::new(1.0 - 2.0 * side as f32, 0.0);
            let places = ground.claim_block(&mut free, centre_of(middle), facing, size);
            let group = u16::try_from(first_group + 2 * pair + side).unwrap_or(Unit::NO_GROUP);
            // The last pair may be short, and takes an even sample of its sort.
            let members = places.iter().enumerate().map(|(rank, &at)| {
                let character = sort[rank * sort.len() / size];
                let mut recruit = Recruit::new(&spawner.book, character, armies.teams[side], at);
                let radius = spawner.book.profile(character).radius;
                recruit.origin.march = Some(March::new(centre_of(middle), size, radius));
                (recruit.unit.group, recruit.unit.replaced, recruit.facing) = (group, true, facing);
                recruit
            });
            enlist(members.collect(), spawner);
        }
    }
    Ok(())
}

fn enlist(mut squad: Vec<Recruit>, spawner: &mut Spawner) {
    let hero = squad.iter().position(|recruit| recruit.unit.kind == Kind::Hero);
    let leader = hero.and_then(|hero| spawner.create(squad.remove(hero)));
    let mut slot = 0;
    for mut recruit in squad {
        if recruit.unit.kind == Kind::Legion {
            let radius = spawner.book.profile(recruit.unit.character).radius;
            recruit.legion = Legion::new(leader, slot, radius);
            slot += 1;
        }
        spawner.create(recruit);
    }
}

fn centre_of((x, y): Cell) -> Vec2 {
    Vec2::new(x as f32 + 0.5, y as f32 + 0.5)
}

/// The open cells, column by column within bands of about this height, so that any run of them is
/// a compact patch.
fn in_bands(walls: &Walls, height: usize) -> Vec<Cell> {
    let (columns, rows) = (walls.width() as i32, walls.height() as i32);
    let bands = (rows / height as i32).max(1);
    let mut cells = Vec::new();
    for band in 0..bands {
        for step in 0..columns {
            let x = if band % 2 == 0 { step } else { columns - 1 - step };
            let column = (band * rows / bands..(band + 1) * rows / bands).map(|y| (x, y));
            let open = column.filter(|&(x, y)| walls.is_open(x, y));
            cells.extend(open);
        }
    }
    // Within its column, a run's middle could be at either edge of the band.
    for column in cells.chunk_by_mut(|a, b| a.0 == b.0 && a.1 + 1 == b.1) {
        column.fill(column[column.len() / 2]);
    }
    cells
}

struct Ground<'a> {
    walls: &'a Walls,
    taken: Vec<bool>,
    /// The last search that reached each cell.
    visited: Vec<u32>,
}

impl<'a> Ground<'a> {
    fn new(walls: &'a Walls) -> Self {
        let cells = walls.width() as usize * walls.height() as usize;
        Self { walls, taken: vec![false; cells], visited: vec![0; cells] }
    }

    fn index(&self, (x, y): Cell) -> usize {
        y as usize * self.walls.width() as usize + x as usize
    }

    /// The free cells that are the shortest walk from `start`: `needed` of them at least.
    fn free_around(&mut self, start: Cell, needed: usize, search: u32) -> Vec<Cell> {
        let (mut reached, mut free, mut next) = (vec![start], Vec::new(), 0);
        let first = self.index(start);
        self.visited[first] = search;
        while let Some(&(x, y)) = reached.get(next) {
            if next >= CHOICE * needed && free.len() >= needed {
                break;
            }
            next += 1;
            free.extend((!self.taken[self.index((x, y))]).then_some((x, y)));
            for cell in [(x, y + 1), (x, y - 1), (x + 1, y), (x - 1, y)] {
                if self.walls.is_open(cell.0, cell.1) {
                    let index = self.index(cell);
                    let fresh = std::mem::replace(&mut self.visited[index], search) != search;
                    reached.extend(fresh.then_some(cell));
                }
            }
        }
        free
    }

    /// Takes from `free` the `size` cells that are most like a block that faces `middle`, and
    /// returns their centres from the front rank to the rear.
    fn claim_block(
        &mut self,
        free: &mut Vec<Cell>,
        middle: Vec2,
        facing: Vec2,
        size: usize,
    ) -> Vec<Vec2> {
        let depth = (size as f32 / BREADTH).sqrt();
        let centre = middle - facing * (HALF_GAP + 0.5 * depth);
        let misfit = |&cell: &Cell| {
            let offset = centre_of(cell) - centre;
            max(offset.x.abs() * BREADTH, offset.y.abs())
        };
        free.sort_by(|a, b| misfit(a).total_cmp(&misfit(b)));
        let mut block: Vec<_> = free.drain(..size.min(free.len())).collect();
        block.sort_by_key(|&(x, _)| -x * facing.x as i32);
        for &cell in &block {
            let index = self.index(cell);
            self.taken[index] = true;
        }
        block.into_iter().map(centre_of).collect()
    }
}
