//! Units that come in mid-fight: reinforcements, waves and summons.

use retick::prelude::*;

use super::birth::{Nursery, Recruit};
use crate::data::{Kind, limits};
use crate::effects::{Aftermath, Summons};
use crate::events::{BattleEvent, Cap};
use crate::map::{Footprint, Terrain};
use crate::math::Vec2;
use crate::unit::{Legion, Lifetime, Summoned, Unit};

/// Turning by this angle again and again spreads points evenly around a centre.
const GOLDEN_TURN: Vec2 = Vec2::new(-0.737_368_9, 0.675_490_3);

/// Who is waiting for the `spawns` system.
#[derive(Resource, Default)]
#[retick(name = "battle::Arrivals")]
pub(crate) struct Arrivals {
    pub(super) reinforcements: Vec<Recruit>,
    pub(crate) waves: Vec<u16>,
}

pub(crate) fn arrive(world: &mut World) {
    let Some(mut nursery) = Nursery::new(world) else { return };
    nursery.admit_all();
    // Portals run before the next survey, and must not put anyone in a building that just rose.
    if !nursery.book.scenario.portals.is_empty() {
        let Nursery { world, map, .. } = nursery;
        let mut terrain = std::mem::take(world.cache_mut::<Terrain>());
        let footprints = world.query::<&Footprint>();
        terrain.refresh(&map, || footprints.iter().copied());
        *world.cache_mut() = terrain;
    }
}

impl Nursery<'_> {
    fn admit_all(&mut self) -> Option<()> {
        let arrivals = self.world.resource::<Arrivals>()?;
        let summons = self.world.resource::<Aftermath>()?.summons.len();
        let adds_units = summons > 0 || !arrivals.waves.is_empty();
        // Reinforcements only take the places of the dead, so they come whatever room is left.
        for next in 0..arrivals.reinforcements.len() {
            self.bear(self.world.resource::<Arrivals>()?.reinforcements[next]);
        }
        if adds_units {
            let most = self.ground().open_cells() * limits::UNITS_PER_CELL as usize;
            self.siting.room = self.siting.room.min(most.saturating_sub(self.units()));
        }
        for next in 0..self.world.resource::<Arrivals>()?.waves.len() {
            let (wave, book) = (self.world.resource::<Arrivals>()?.waves[next], self.book.clone());
            for spawn in &book.scenario.waves[usize::from(wave)].spawns {
                self.place(spawn, false);
            }
        }
        if summons > 0 {
            let summoned = self.world.query::<&Summoned>().count();
            let most = limits::SUMMONED as usize + self.units().saturating_sub(summoned);
            self.siting.room = self.siting.room.min(most.saturating_sub(summoned));
        }
        for next in 0..summons {
            self.summon(self.world.resource::<Aftermath>()?.summons[next]);
        }
        self.turned_away.drain(..).for_each(|event| self.world.send(event));
        if self.is_capped {
            self.world.send(BattleEvent::Capped { cap: Cap::Units });
        }
        self.world.resource_mut::<Aftermath>()?.summons.clear();
        let arrivals = self.world.resource_mut::<Arrivals>()?;
        arrivals.reinforcements.clear();
        arrivals.waves.clear();
        Some(())
    }

    /// Summoned units share their summoner's team, owner and group, and legions follow a hero.
    fn summon(&mut self, summons: Summons) -> Option<()> {
        let Summons { source, character, count, at, facing, until } = summons;
        let summoner = self.world.get::<Unit>(source.entity()).copied();
        let leader = summoner.filter(|it| it.kind == Kind::Hero).map(|_| source.entity());
        let radius = self.book.profile(character).radius;
        let walls = self.map.walls();
        let is_this_side = |&place: &Vec2| !walls.is_open_at(at) || walls.line_of_sight(at, place);
        let Some(at) = walls.nearest_fit(at, radius).filter(is_this_side) else {
            self.turned_away.push(BattleEvent::NoRoom { character, at });
            return None;
        };
        let mut recruit = Recruit::new(&self.book, character, source.side.team, at);
        recruit.unit.owner = source.side.owner;
        recruit.unit.group = summoner.map_or(Unit::NO_GROUP, |summoner| summoner.group);
        recruit.facing = facing;
        let mut outward = facing;
        for slot in 0..count {
            let place = at + outward * (1.5 * radius * (slot as f32).sqrt());
            let walls = self.ground().walls();
            recruit.origin.at = if walls.line_of_sight(at, place) { place } else { at };
            recruit.legion = Legion::new(leader, slot, radius);
            outward = outward.rotate(GOLDEN_TURN);
            let unit = self.bear(recruit)?;
            self.world.insert(unit, (Summoned,)).ok()?;
            if let Some(until) = until {
                self.world.insert(unit, (Lifetime(until),)).ok()?;
            }
        }
        Some(())
    }
}
