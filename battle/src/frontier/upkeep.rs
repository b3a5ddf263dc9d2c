//! Moving chunks in and out of a fight.

use retick::prelude::*;
use retick_rewind::Action;
use retick_streaming::{Anchor, Resident};

use super::land::{CHUNK_CELLS, Camp};
use crate::crowd::{Body, Position};
use crate::data::{Frontier, GroupId, Spawn};
use crate::effects::{Buffs, Effects, Source, Work, unpack_buffs};
use crate::life::{Fallen, Nursery};
use crate::map::Map;
use crate::nav::Route;
use crate::players::{Command, Inputs};
use crate::progress::Progress;
use crate::rulebook::Rulebook;
use crate::story::Gate;
use crate::unit::{Avatar, Stats, Statuses, Unit};

/// Seconds until a fallen hero is back at its start, since a stored world must stay playable.
const HERO_REVIVAL: f32 = 5.0;
/// Camps share a group only if they are a multiple of this many chunks apart.
const GROUP_GRID: u16 = 32;

pub(super) fn stream(world: &mut World) {
    let Some(mut nursery) = Nursery::new(world) else { return };
    let (book, map) = (nursery.book.clone(), nursery.map.clone());
    let Some(frontier) = &book.scenario.frontier else { return };
    let world = &mut *nursery.world;
    mark(world, &book, frontier);

    let inputs = std::mem::take(world.cache_mut::<Inputs>());
    let arrivals = inputs.0.iter().filter_map(|input| match &input.action {
        Action::Play(Command::Chunk(arrival)) => Some(arrival),
        _ => None,
    });
    let before = arrivals.clone().next().map(|_| units(world));
    retick_streaming::advance(world, arrivals);
    *world.cache_mut() = inputs;

    drop_absent_buffs(world);
    unpack_buffs(world, &book);
    if let Some(before) = before {
        for unit in units(world).into_iter().filter(|unit| before.binary_search(unit).is_err()) {
            welcome(world, (&book, &map), unit);
        }
        man_camps(&mut nursery, frontier);
    }
}

fn units(world: &World) -> Vec<Entity> {
    let mut units: Vec<_> = world.query_filtered::<Entity, With<Unit>>().iter().collect();
    units.sort_unstable();
    units
}

/// Players' heroes are the anchors. Of the units, only the frontier's own living monsters may leave:
/// the scenario's conditions and the list of the fallen count on all the others.
fn mark(world: &mut World, book: &Rulebook, frontier: &Frontier) {
    let heroes = world.query_filtered::<(Entity, &Statuses, Has<Anchor>), With<Avatar>>();
    let heroes: Vec<_> =
        heroes.iter().map(|(it, state, has)| (it, state.is_alive(), has)).collect();
    let back = world.time().now() + book.ticks(HERO_REVIVAL);
    for (hero, is_alive, is_anchor) in heroes {
        if !is_anchor {
            world.insert(hero, Anchor::default()).expect("the hero was just found");
        }
        if !is_alive && let Some(fallen) = world.resource_mut::<Fallen>() {
            fallen.spare(hero, back);
        }
    }

    let is_wild = |unit: &Unit| {
        let is_named = usize::from(unit.group) < book.scenario.groups.len();
        unit.team == frontier.team && unit.owner().is_none() && !is_named
    };
    let units = world.query::<(Entity, &Unit, &Statuses, Has<Resident>)>();
    let wrong = units
        .iter()
        .filter(|(_, unit, state, stays)| *stays == (is_wild(unit) && state.is_alive()));
    let mut wrong: Vec<_> = wrong.map(|(unit, .., stays)| (unit, stays)).collect();
    let gates = world.query_filtered::<Entity, (With<Gate>, Without<Resident>)>();
    wrong.extend(gates.iter().map(|gate| (gate, false)));
    for (entity, stays) in wrong {
        let outcome = match stays {
            true => world.remove::<Resident>(entity).map(drop),
            false => world.insert(entity, Resident),
        };
        outcome.expect("the entity was just found");
    }
}

/// A unit that has left has taken its buffs along. Their list is kept in the order of its bearers' handles.
fn drop_absent_buffs(world: &mut World) {
    if world.resource::<Buffs>().is_some_and(|buffs| buffs.bearers().any(|it| !world.contains(it)))
        && let Some(mut buffs) = world.resource_mut::<Buffs>().map(std::mem::take)
    {
        buffs.retain_bearers(|bearer| world.contains(bearer));
        world.insert_resource(buffs);
    }
}

/// Has a unit that has returned plan its way anew, and gives it what the present tables and map call
/// for: its numbers, any buff of its row that it lacks, and open ground.
fn welcome(world: &mut World, (book, map): (&Rulebook, &Map), entity: Entity) -> Option<()> {
    let (unit, stats) = (*world.get::<Unit>(entity)?, *world.get::<Stats>(entity)?);
    *world.get_mut::<Route>(entity)? = Route::default();
    let (radius, walls) = (world.get::<Body>(entity)?.radius, map.walls());
    let at = world.get_mut::<Position>(entity)?;
    if unit.is_mobile() && !walls.fits(at.0, radius) {
        at.0 = walls.nearest_fit(at.0, radius).unwrap_or(at.0);
    }
    world.resource_mut::<Progress>()?.count_in(&unit);

    let borne: Vec<_> = world.resource::<Buffs>()?.on(entity).map(|it| it.buff()).collect();
    let effects = world.resource_mut::<Effects>()?;
    effects.upkeep(Work::Refresh, entity);
    let own = &book.tables.characters.get(unit.character)?.buffs;
    for &buff in own.iter().filter(|buff| !borne.contains(buff)) {
        effects.buff(Source::new(entity, &unit, &stats), entity, buff);
    }
    Some(())
}

fn man_camps(nursery: &mut Nursery, frontier: &Frontier) {
    let camps = nursery.world.query::<(Entity, &Camp, &Position)>();
    let camps: Vec<_> = camps.iter().map(|(entity, camp, at)| (entity, *camp, at.0)).collect();
    for (marker, camp, at) in camps {
        nursery.world.despawn(marker).expect("the camp was just found");
        let [x, y] = [at.x, at.y].map(|cell| cell as u16 / CHUNK_CELLS % GROUP_GRID);
        let group = nursery.book.scenario.groups.len() + usize::from(y * GROUP_GRID + x);
        let group = u16::try_from(group).ok().filter(|&it| it != Unit::NO_GROUP).map(GroupId);
        for troop in frontier.camps.get(usize::from(camp.sort)).into_iter().flatten() {
            let (character, count, team) = (troop.character, troop.count, frontier.team);
            let mut spawn = Spawn::new(character, team, at);
            (spawn.count, spawn.group) = (count, group);
            nursery.place(&spawn, false);
        }
    }
}
