//! Placing the units of a [`Spawn`].

use std::fmt;

use retick::prelude::*;

use super::birth::{Recruit, Spawner, site_at};
use crate::crowd::Position;
use crate::data::validation::check_spawn;
use crate::data::{CharacterId, Kind, Spawn, limits};
use crate::error::BattleError;
use crate::formation::{form_up, lattice};
use crate::map::{Footprint, Map};
use crate::math::{Vec2, max};
use crate::order_queues::OrderQueues;
use crate::rulebook::Rulebook;
use crate::unit::{ActiveOrder, Legion, March, Names, Order, SpawnOrders, Unit};

/// Adds units to a battle's world, as a scenario's spawn does, and returns them, legions included.
/// Call it from an exclusive system, or between steps as an edit from outside.
///
/// # Errors
/// If [`Sites::check`] refuses the spawn, if it has more units than the map has open cells or the
/// fight may hold, or if it is a building that would shut somebody in. Nothing is added then.
pub fn spawn(world: &mut World, spawn: &Spawn) -> Result<Vec<Entity>, BattleError> {
    let mut spawner = Spawner::new(world).ok_or(BattleError::NotABattle)?;
    check_site(
        spawn,
        &spawner.book,
        &spawner.book.map,
        spawner.world.query::<&Footprint>().iter(),
    )?;
    spawner.check_room([spawn])?;
    spawner.survey();
    if units_of(spawn) > spawner.siting.room {
        return Err(refusal(format!("a fight holds at most {} units", limits::UNITS)));
    }
    let units = spawner.place(spawn, false);
    if units.is_empty() && spawn.count > 0 {
        let (id, [x, y]) = (&spawner.book.tables.characters[spawn.character].id, spawn.at);
        return Err(refusal(format!("`{id}` has no room at ({x}, {y}), or would shut a unit in")));
    }
    Ok(units)
}

/// Lets a system ask whether a spawn may go where it says, before it queues a call of [`spawn`].
#[derive(SystemParam)]
pub struct Sites<'w> {
    book: Const<'w, Rulebook>,
    footprints: Query<'w, &'static Footprint>,
}

impl Sites<'_> {
    /// Checks a spawn against the battle as it stands.
    ///
    /// # Errors
    /// If the spawn refers to what the battle lacks, stands in a wall or a building, or is a
    /// building that would overlap another.
    pub fn check(&self, spawn: &Spawn) -> Result<(), BattleError> {
        check_site(spawn, &self.book, &self.book.map, self.footprints.iter())
    }
}

impl fmt::Debug for Sites<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sites").finish_non_exhaustive()
    }
}

fn check_site<'a>(
    spawn: &Spawn,
    book: &Rulebook,
    map: &Map,
    mut footprints: impl Iterator<Item = &'a Footprint>,
) -> Result<(), BattleError> {
    check_spawn(spawn, &book.scenario, &book.tables, Some(map))?;
    let (row, at) = (&book.tables.characters[spawn.character], Vec2::from(spawn.at));
    let radius = book.profile(spawn.character).radius;
    let is_in_the_way = |other: &Footprint| match row.kind {
        Kind::Building => other.touches(site_at(at, radius).centre(), radius),
        _ => other.contains(at),
    };
    if footprints.any(is_in_the_way) {
        return Err(refusal(format!(
            "a building is in the way of `{}` at ({}, {})",
            row.id, at.x, at.y
        )));
    }
    Ok(())
}

fn refusal(problem: String) -> BattleError {
    BattleError::Invalid { place: "spawn".into(), problem }
}

fn units_of(spawn: &Spawn) -> usize {
    spawn.count as usize * (1 + spawn.legion.iter().map(|it| it.count as usize).sum::<usize>())
}

impl Spawner<'_> {
    /// Refuses spawns that have more units between them than the map has open cells.
    pub(crate) fn check_room<'a>(
        &self,
        spawns: impl IntoIterator<Item = &'a Spawn>,
    ) -> Result<(), BattleError> {
        let units = spawns.into_iter().map(units_of).sum();
        let room = self.book.map.walls().open_cells();
        if units > room {
            return Err(BattleError::NoRoom { map: self.book.map.name().into(), room, units });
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
        let is_building = recruit.unit.kind == Kind::Building;
        let spacing = if is_building { max(spawn.spacing, 2.0 * radius) } else { spawn.spacing };
        let mut centre = Vec2::from(spawn.at);
        if !self.walls_for(spawn.character).is_open_at(centre) {
            centre = self.place_for(spawn.character, centre).unwrap_or(centre);
        }
        let most = count.min(self.siting.room + 1);
        let way = spawn.march.map_or(Vec2::ZERO, |to| Vec2::from(to) - centre);
        let places = lattice(
            self.walls_for(spawn.character),
            (centre, way.normalize_or(recruit.facing)),
            spacing,
            most,
        );
        let mut marchers = Vec::new();
        for &at in places.iter().cycle().take(count) {
            recruit.origin.at = at;
            let Some(unit) = self.create_among(recruit, count) else {
                if self.is_capped {
                    break;
                }
                continue;
            };
            units.push(unit);
            marchers.push(unit);
            if !spawn.orders.is_empty() {
                let orders = SpawnOrders(spawn.orders.clone());
                self.world.insert(unit, (orders,)).expect("the unit was just born");
            }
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
                units.extend(self.create_follower(follower, unit, slot));
            }
        }
        if let Some(to) = spawn.march {
            self.give_places(&marchers, spawn.character, to.into());
        }
        if !spawn.orders.is_empty() {
            OrderQueues::edit(self.world).brief(marchers, spawn.orders.clone());
        }
        units
    }

    /// Gives each of the units that march from one spawn its place at their destination.
    fn give_places(&mut self, units: &[Entity], character: CharacterId, to: Vec2) {
        let places = units.iter().filter_map(|&unit| self.world.get::<Position>(unit));
        let members: Vec<_> = places.map(|at| (at.0, character)).collect();
        for (&unit, taken) in units.iter().zip(form_up(&self.book, Order::AttackMove(to), &members))
        {
            self.world.get_mut::<ActiveOrder>(unit).into_iter().for_each(|it| *it = taken);
        }
    }

    /// Creates a unit in its place in the formation behind `leader`.
    fn create_follower(
        &mut self,
        mut recruit: Recruit,
        leader: Entity,
        slot: u32,
    ) -> Option<Entity> {
        let radius = self.book.profile(recruit.unit.character).radius;
        let legion = Legion::new(Some(leader), slot, radius);
        let at = self.world.get::<Position>(leader)?.0;
        let place = legion.place(at, recruit.facing);
        let walls = self.walls_for(recruit.unit.character);
        recruit.origin.at = if walls.line_of_sight(at, place) { place } else { at };
        if recruit.unit.kind == Kind::Legion {
            recruit.legion = legion;
        }
        self.create(recruit)
    }
}
