//! Making a chunk from the seed.

use retick::prelude::*;
use retick::{Rng, digest};
use retick_battle_model::crowd::Position;
use retick_battle_model::data::{Frontier, Scenario};
use retick_battle_model::map::{Footprint, Map};
use retick_battle_model::math::Vec2;
use retick_battle_model::{CHUNK_CELLS, Camp, Deposit, Ground, Material, Soil};
use retick_streaming::Coord;

/// Cells around a hero's start in which nothing is put, and around a camp.
const CLEARING: f32 = 6.0;
/// Cells around a hero's start with no camp.
const PEACE: f32 = 24.0;

/// All that the land follows from.
pub(super) struct Plan {
    seed: u64,
    frontier: Frontier,
    map: Map,
    starts: Vec<Vec2>,
}

impl Plan {
    pub(super) fn new(scenario: &Scenario, map: &Map) -> Option<Self> {
        let starts = scenario.players.seats.iter().map(|seat| &seat.hero).chain(&scenario.spawns);
        Some(Self {
            frontier: scenario.frontier.clone()?,
            seed: scenario.seed,
            map: map.clone(),
            starts: starts.map(|spawn| spawn.at.into()).collect(),
        })
    }

    /// Smooth noise from 0 to 1, with hills about `scale` cells apart. It knows no chunk borders.
    fn noise(&self, layer: u64, at: Vec2, scale: f32) -> f32 {
        let [(x, across), (y, down)] = [at.x, at.y].map(|value| {
            let (whole, part) = ((value / scale) as u64, (value / scale).fract());
            (whole, part * part * (3.0 - 2.0 * part))
        });
        let corner = |x: u64, y: u64| {
            let hash = digest([self.seed, layer, x, y].map(u64::to_le_bytes).as_flattened());
            (hash >> 48) as f32 / 65536.0
        };
        let row = |y: u64| corner(x, y) + (corner(x + 1, y) - corner(x, y)) * across;
        row(y) + (row(y + 1) - row(y)) * down
    }

    fn is_near_start(&self, at: Vec2, reach: f32) -> bool {
        self.starts.iter().any(|start| start.distance(at) < reach)
    }

    fn soil(&self, at: Vec2) -> Soil {
        let height = 0.7 * self.noise(0, at, 22.0) + 0.3 * self.noise(1, at, 9.0);
        match height {
            _ if self.is_near_start(at, CLEARING) => Soil::Grass,
            ..0.24 => Soil::Water,
            0.7.. => Soil::Scree,
            _ if self.noise(2, at, 18.0) > 0.58 => Soil::Moss,
            _ => Soil::Grass,
        }
    }

    pub(super) fn fill(&self, world: &mut World, chunk: Coord) {
        let first = |index: i32, cells: u32| {
            let first = u16::try_from(index).ok()?.checked_mul(CHUNK_CELLS)?;
            (u32::from(first) < cells).then_some(first)
        };
        let (x, y) = (first(chunk.x, self.map.width()), first(chunk.y, self.map.height()));
        let Some((x, y)) = x.zip(y) else { return };
        let origin = Vec2::new(x.into(), y.into());
        let middle = |index: usize| (index as f32 + 0.5) * f32::from(Ground::TILE_CELLS);
        let tile = |x, y| self.soil(origin + Vec2::new(middle(x), middle(y)));
        let ground = Ground { rows: std::array::from_fn(|y| std::array::from_fn(|x| tile(x, y))) };

        for (_, corner, size) in ground.strips().filter(|strip| strip.0 == Soil::Water) {
            let centre = corner + size / 2.0;
            let cells = Footprint::around(origin + centre, size.x as u16, size.y as u16);
            world.spawn((Position(centre), cells));
        }
        let dice = world.random().for_key(0, "land");
        let mut plot =
            Plot { plan: self, origin, ground: &ground, dice, camp: None, used: Vec::new() };
        plot.pitch_camp(world);
        plot.scatter(world, Material::Wood, self.frontier.trees);
        plot.scatter(world, Material::Ore, self.frontier.ore);
        world.spawn((Position(Vec2::ZERO), ground));
    }
}

/// One chunk, as things are put on it.
struct Plot<'a> {
    plan: &'a Plan,
    origin: Vec2,
    ground: &'a Ground,
    dice: Rng,
    camp: Option<Vec2>,
    /// The tiles that have something on them.
    used: Vec<[u32; 2]>,
}

impl Plot<'_> {
    /// The first cell of a tile that is still free, so that deposits always leave gaps between them.
    fn draw(&mut self) -> Option<(Vec2, Soil)> {
        let tile = [(); 2].map(|()| self.dice.below(Ground::TILES.into()));
        let [x, y] = tile.map(|index| (index * u32::from(Ground::TILE_CELLS)) as f32 + 0.5);
        let at = Vec2::new(x, y);
        let is_free = !self.used.contains(&tile)
            && self.plan.map.walls().is_open_at(self.origin + at)
            && !self.plan.is_near_start(self.origin + at, CLEARING)
            && self.camp.is_none_or(|camp| camp.distance(at) > CLEARING);
        self.used.push(tile);
        is_free.then_some((at, self.ground.rows[tile[1] as usize][tile[0] as usize]))
    }

    fn pitch_camp(&mut self, world: &mut World) {
        let sorts = self.plan.frontier.camps.len() as u32;
        if let Some((at, Soil::Grass)) = self.draw()
            && sorts > 0
            && !self.plan.is_near_start(self.origin + at, PEACE)
        {
            world.spawn((Position(at), Camp { sort: self.dice.below(sorts) as u16 }));
            self.camp = Some(at);
        }
    }

    /// About `count` deposits in a chunk of mixed ground, and many more where the soil suits them.
    fn scatter(&mut self, world: &mut World, material: Material, count: u32) {
        let (tries, home, elsewhere) = match material {
            Material::Wood => (3 * count, Soil::Moss, 0.1),
            _ => (5 * count, Soil::Scree, 0.05),
        };
        for _ in 0..tries {
            if let Some((at, soil)) = self.draw()
                && (soil == home || soil != Soil::Water && self.dice.chance(elsewhere))
            {
                let deposit = Deposit::new(material);
                world.spawn((Position(at), Footprint::around(self.origin + at, 1, 1), deposit));
            }
        }
    }
}
