//! Breaking through the buildings that seal a destination.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use retick::prelude::*;
use retick_battle_model::crowd::Position;
use retick_battle_model::map::{Footprint, Walls};
use retick_battle_model::math::{Vec2, floor};
use retick_battle_model::nav::Route;
use retick_battle_model::{ActiveOrder, Mind, Order, Rulebook, Task, Unit};

/// How many cells from a destination the way in is looked for, first and then at most.
const REACHES: [i32; 2] = [64, 256];
/// What a building costs, in steps. It is more than any way round.
const BREAKING: u64 = 1 << 20;
/// A flood that no unit has consulted in this many ticks is forgotten.
const KEPT_TICKS: u64 = 64;

/// What a cell holds, if it is not the number of an enemy's building.
const OPEN: u32 = u32::MAX;
const CLOSED: u32 = u32::MAX - 1;

type Cell = [i32; 2];

/// All that a flood depends on, but for the map.
#[derive(Clone, Debug, PartialEq)]
struct Siege {
    goal: Cell,
    reach: i32,
    /// The cells that a besieger spans.
    size: i32,
    /// Each building within reach, and whether it is an enemy's.
    buildings: Vec<(Entity, Footprint, bool)>,
}

/// The cache of [`breaches`]: for the cells around a destination, the first building on the way in.
#[derive(Debug, Default)]
pub struct Sieges {
    floods: Vec<(Siege, Vec<u32>, u64)>,
    runs: u64,
}

/// Sets each unit that fights its way to a sealed destination on the first enemy building in its way.
/// The way is the shortest of those that break the fewest buildings.
pub fn breaches(
    mut units: Query<(&Route, &ActiveOrder, &Unit, &Position, &mut Mind)>,
    buildings: Query<(Entity, &Footprint, &Unit)>,
    book: Const<Rulebook>,
    mut sieges: CacheMut<Sieges>,
) {
    if buildings.count() == 0 {
        return;
    }
    let now = sieges.runs + 1;
    sieges.runs = now;
    sieges.floods.retain(|flood| flood.2 + KEPT_TICKS > now);
    let (walls, mut consulted) = (book.map().walls(), Vec::new());
    for (route, active, unit, at, mind) in units.iter_mut() {
        if !route.falls_short() || mind.task() != Task::Idle || mind.has_finished_order() {
            continue;
        }
        let (profile, order) = (book.profile(unit.character()), active.order());
        let strikes_ground = |attack| book.tables().skills[attack].reaches.gets_to(false);
        let fights = profile.attack.is_some_and(strikes_ground)
            && !profile.tends
            && !matches!(order, Order::Move(_));
        let Some(to) =
            order.destination().filter(|_| fights && !profile.flies && mind.grudge().is_none())
        else {
            continue;
        };
        let size = ((2.0 * profile.radius - 1.0 / 32.0).ceil() as i32).max(1);
        let first = REACHES.into_iter().find_map(|reach| {
            let key = (to, reach, size, unit.team(), unit.owner());
            let known = consulted.iter().find(|&&(asked, _)| asked == key).map(|it| it.1);
            let flood = known.unwrap_or_else(|| {
                let goal = corner(walls.nearest_fit(to, profile.radius).unwrap_or(to), size);
                let mut siege = Siege { goal, reach, size, buildings: Vec::new() };
                for (building, &site, owner) in &buildings {
                    if siege.takes_in(site) {
                        let is_enemy = book.alliances().are_enemies(unit, owner);
                        siege.buildings.push((building, site, is_enemy));
                    }
                }
                siege.buildings.sort_unstable_by_key(|it| it.0);
                let flood = sieges.flood(siege, walls);
                consulted.push((key, flood));
                flood
            });
            let (siege, firsts, _) = &sieges.floods[flood];
            let first =
                *firsts.get(siege.index(corner(at.0, size))?).filter(|&&it| it != CLOSED)?;
            Some(siege.buildings.get(first as usize).map(|it| it.0))
        });
        first.flatten().into_iter().for_each(|building| mind.set_breach(building));
    }
}

/// The top left cell of the square that a unit stands on.
fn corner(at: Vec2, size: i32) -> Cell {
    at.to_array().map(|value| floor(value - (size - 1) as f32 / 2.0))
}

impl Sieges {
    /// The place of the flood for a siege, which is made if need be.
    fn flood(&mut self, siege: Siege, walls: &Walls) -> usize {
        let place = self.floods.iter().position(|flood| flood.0 == siege).unwrap_or_else(|| {
            let has_enemies = siege.buildings.iter().any(|it| it.2);
            let firsts = if has_enemies { siege.flood(walls) } else { Vec::new() };
            self.floods.push((siege, firsts, 0));
            self.floods.len() - 1
        });
        self.floods[place].2 = self.runs;
        place
    }
}

impl Siege {
    fn side(&self) -> usize {
        2 * self.reach as usize + 1
    }

    fn index(&self, cell: Cell) -> Option<usize> {
        let [x, y] = [0, 1].map(|axis| (cell[axis] - self.goal[axis] + self.reach) as usize);
        (x < self.side() && y < self.side()).then(|| y * self.side() + x)
    }

    fn takes_in(&self, site: Footprint) -> bool {
        let goal = Vec2::new(self.goal[0] as f32, self.goal[1] as f32);
        let (offset, half) = (site.centre() - goal, i32::from(site.width.max(site.height)));
        [offset.x, offset.y].iter().all(|by| by.abs() <= (self.reach + self.size + half) as f32)
    }

    /// For each corner, the first building on the way to the goal, or [`OPEN`] or [`CLOSED`].
    fn flood(&self, walls: &Walls) -> Vec<u32> {
        let mut ground = vec![OPEN; self.side().pow(2)];
        for (number, &(_, site, is_enemy)) in (0..).zip(&self.buildings) {
            let span = |first: u16, cells: u16| {
                i32::from(first) + 1 - self.size..i32::from(first) + i32::from(cells)
            };
            let rows = span(site.y, site.height);
            let corners = rows.flat_map(|y| span(site.x, site.width).map(move |x| [x, y]));
            for index in corners.filter_map(|corner| self.index(corner)) {
                if ground[index] != CLOSED {
                    ground[index] = if is_enemy { number } else { CLOSED };
                }
            }
        }
        let fits = |[x, y]: Cell| {
            (y..y + self.size).all(|y| (x..x + self.size).all(|x| walls.is_open(x, y)))
        };
        let mut firsts = vec![CLOSED; ground.len()];
        let mut open = BinaryHeap::from([Reverse((0, self.goal, OPEN))]);
        while let Some(Reverse((cost, [x, y], behind))) = open.pop() {
            let Some(here) = self.index([x, y]).filter(|&it| firsts[it] == CLOSED) else {
                continue;
            };
            firsts[here] = if ground[here] < CLOSED { ground[here] } else { behind };
            for next in [[x + 1, y], [x, y + 1], [x - 1, y], [x, y - 1]] {
                let Some(there) = self.index(next) else { continue };
                if firsts[there] == CLOSED && ground[there] != CLOSED && fits(next) {
                    let breaks = ground[there] != OPEN && ground[there] != ground[here];
                    open.push(Reverse((
                        cost + 1 + BREAKING * u64::from(breaks),
                        next,
                        firsts[here],
                    )));
                }
            }
        }
        firsts
    }
}
