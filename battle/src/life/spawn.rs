//! Placing the units of a [`Spawn`].

use std::collections::BTreeSet;

use retick::prelude::*;

use super::birth::{Nursery, Recruit};
use crate::BattleError;
use crate::crowd::Position;
use crate::data::{Kind, Spawn};
use crate::map::Walls;
use crate::math::Vec2;
use crate::rulebook::check_spawn;
use crate::unit::{Legion, March, Names, Unit};

/// Adds units to a battle's world, as a scenario's spawn does, and returns them, legions included.
/// Call it from an exclusive system, or between steps as an edit from outside.
///
/// # Errors
/// If the spawn refers to what the battle lacks, stands in a wall, or has more units than the map
/// has open cells. Nothing is added then.
pub fn spawn(world: &mut World, spawn: &Spawn) -> Result<Vec<Entity>, BattleError> {
    let mut nursery = Nursery::new(world).ok_or(BattleError::NotABattle)?;
    check_spawn(spawn, &nursery.book.scenario, &nursery.book.tables, &nursery.map)?;
    nursery.check_room([spawn])?;
    Ok(nursery.place(spawn, false))
}

impl Nursery<'_> {
    /// Refuses spawns that have more units between them than the map has open cells.
    pub(crate) fn check_room<'a>(
        &self,
        spawns: impl IntoIterator<Item = &'a Spawn>,
    ) -> Result<(), BattleError> {
        let legion = |spawn: &Spawn| spawn.legion.iter().map(|it| it.count as usize).sum::<usize>();
        let units = spawns.into_iter().map(|it| it.count as usize * (1 + legion(it))).sum();
        let room = self.map.walls().open_cells();
        if units > room {
            return Err(BattleError::NoRoom { map: self.map.name().into(), room, units });
        }
        Ok(())
    }

    /// Places a spawn that has passed its check. With `avatar`, it is a player's own hero.
    pub(crate) fn place(&mut self, spawn: &Spawn, avatar: bool) -> Vec<Entity> {
        let (count, radius) = (spawn.count as usize, self.book.profile(spawn.character).radius);
        let mut recruit = Recruit::new(&self.book, spawn.character, spawn.team, spawn.at.into());
        recruit.unit.owner = spawn.owner.unwrap_or(Unit::NO_OWNER);
        recruit.unit.group = spawn.group.map_or(Unit::NO_GROUP, |group| group.0);
        recruit.unit.sex = spawn.sex.unwrap_or(recruit.unit.sex);
        recruit.origin.march = spawn.march.map(|to| March::new(to.into(), count, radius));
        (recruit.facing, recruit.avatar) = (Vec2::from_angle(spawn.facing), avatar);

        let mut units = Vec::with_capacity(count);
        let places = lattice(self.map.walls(), spawn.at.into(), spawn.spacing, count);
        for &at in places.iter().cycle().take(count) {
            recruit.origin.at = at;
            let Some(unit) = self.bear(recruit) else { break };
            units.push(unit);
            if spawn.nickname.is_some() || spawn.job.is_some() {
                let names = Names { nickname: spawn.nickname.clone(), job: spawn.job.clone() };
                self.world.insert(unit, (names,)).expect("the unit was just born");
            }
            let troops = spawn.legion.iter();
            let characters = troops.flat_map(|troop| (0..troop.count).map(|_| troop.character));
            for (slot, character) in (0..).zip(characters) {
                let mut follower = Recruit::new(&self.book, character, spawn.team, at);
                (follower.unit.owner, follower.unit.group) =
                    (recruit.unit.owner, recruit.unit.group);
                follower.facing = recruit.facing;
                units.extend(self.bear_follower(follower, unit, slot));
            }
        }
        units
    }

    /// Creates a unit in its place in the formation behind `leader`.
    fn bear_follower(&mut self, mut recruit: Recruit, leader: Entity, slot: u32) -> Option<Entity> {
        let radius = self.book.profile(recruit.unit.character).radius;
        let legion = Legion::new(Some(leader), slot, radius);
        let at = self.world.get::<Position>(leader)?.0;
        let place = legion.place(at, recruit.facing);
        recruit.origin.at = if self.map.walls().line_of_sight(at, place) { place } else { at };
        if recruit.unit.kind == Kind::Legion {
            recruit.legion = legion;
        }
        self.bear(recruit)
    }
}

/// Up to `count` points of a square lattice, nearest to `centre` first, that can be walked to from
/// it: a camp never spills through a wall into the next room.
fn lattice(walls: &Walls, centre: Vec2, spacing: f32, count: usize) -> Vec<Vec2> {
    let point = |x: i32, y: i32| centre + Vec2::new(x as f32, y as f32) * spacing;
    let (mut places, mut seen) = (Vec::new(), BTreeSet::from([(0, 0)]));
    let mut frontier = BTreeSet::from([(0_i64, 0, 0)]);
    while let Some((_, x, y)) = frontier.pop_first().filter(|_| places.len() < count) {
        places.push(point(x, y));
        for (next_x, next_y) in [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)] {
            if walls.line_of_sight(point(x, y), point(next_x, next_y))
                && seen.insert((next_x, next_y))
            {
                let distance = i64::from(next_x).pow(2) + i64::from(next_y).pow(2);
                frontier.insert((distance, next_x, next_y));
            }
        }
    }
    places
}
