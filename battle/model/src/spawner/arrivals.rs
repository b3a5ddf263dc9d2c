//! Units that come in mid-fight: reinforcements, waves and summons.

use retick::prelude::*;

use super::birth::{Recruit, Spawner};
use crate::data::validation::check_spawn;
use crate::data::{Kind, Spawn, limits};
use crate::effects::Summons;
use crate::error::BattleError;
use crate::events::BattleEvent;
use crate::math::Vec2;
use crate::unit::{Legion, Lifetime, Summoned, Unit};

/// Turning by this angle again and again spreads points evenly around a centre.
const GOLDEN_TURN: Vec2 = Vec2::new(-0.737_368_9, 0.675_490_3);

/// Who is waiting for the `spawns` system.
#[derive(Resource, Debug, Default)]
#[retick(name = "battle::Arrivals")]
pub struct Arrivals {
    reinforcements: Vec<Recruit>,
    waves: Vec<u16>,
}

impl Arrivals {
    /// Sends for a newcomer.
    pub fn reinforce(&mut self, recruit: Recruit) {
        self.reinforcements.push(recruit);
    }

    /// Sends for the wave with this index in the scenario.
    pub fn call_wave(&mut self, wave: u16) {
        self.waves.push(wave);
    }

    /// The newcomers, in order.
    pub fn reinforcements(&self) -> &[Recruit] {
        &self.reinforcements
    }

    /// The waves, in order.
    pub fn waves(&self) -> &[u16] {
        &self.waves
    }

    /// Forgets them all, once they are seen to.
    pub fn clear(&mut self) {
        self.reinforcements.clear();
        self.waves.clear();
    }
}

impl Spawner<'_> {
    /// Adds a newcomer at the nearest free place. It takes the place of the dead, so the cap on
    /// units for each cell does not hold it back.
    pub fn reinforce(&mut self, recruit: Recruit) -> Option<Entity> {
        self.create(recruit)
    }

    /// Adds the units of a spawn at the nearest free places, up to the cap on units, as a wave does.
    ///
    /// # Errors
    /// If the spawn refers to what the battle lacks, or has a value out of range.
    pub fn add(&mut self, spawn: &Spawn) -> Result<Vec<Entity>, BattleError> {
        // Any group will do, since those of armies and camps have no names in the scenario.
        let ungrouped = Spawn { group: None, ..spawn.clone() };
        check_spawn(&ungrouped, &self.book.scenario, &self.book.tables, None)?;
        self.cut_room_to_map();
        Ok(self.place(spawn, false))
    }

    fn cut_room_to_map(&mut self) {
        if !std::mem::replace(&mut self.siting.is_cut[0], true) {
            let most = self.ground().open_cells() * limits::UNITS_PER_CELL as usize;
            self.siting.room = self.siting.room.min(most.saturating_sub(self.units()));
        }
    }

    /// Adds summoned units, up to the caps on units. Legions follow a hero who summons them.
    pub fn summon(&mut self, summons: Summons) {
        self.cut_room_to_map();
        if !std::mem::replace(&mut self.siting.is_cut[1], true) {
            let summoned = self.world.query::<&Summoned>().count();
            let most = limits::SUMMONED as usize + self.units().saturating_sub(summoned);
            self.siting.room = self.siting.room.min(most.saturating_sub(summoned));
        }
        self.create_summoned(summons);
    }

    fn create_summoned(&mut self, summons: Summons) -> Option<()> {
        let Summons { source, character, count, at, facing, until } = summons;
        self.book
            .tables
            .characters
            .get(character)
            .filter(|_| at.is_finite() && facing.is_finite())?;
        let summoner = self.world.get::<Unit>(source.entity()).copied();
        let leader = summoner.filter(|it| it.kind == Kind::Hero).map(|_| source.entity());
        let radius = self.book.profile(character).radius;
        let walls = self.book.map.walls_for(self.book.profile(character).flies);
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
            let walls = self.walls_for(character);
            recruit.origin.at = if walls.line_of_sight(at, place) { place } else { at };
            recruit.legion = Legion::new(leader, slot, radius);
            outward = outward.rotate(GOLDEN_TURN);
            let unit = self.create(recruit)?;
            self.world.insert(unit, (Summoned,)).ok()?;
            if let Some(until) = until {
                self.world.insert(unit, (Lifetime(until),)).ok()?;
            }
        }
        Some(())
    }
}
