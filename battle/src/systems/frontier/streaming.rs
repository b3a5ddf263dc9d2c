//! Moving chunks in and out of a fight.

use retick::prelude::*;
use retick_battle_model::crowd::Position;
use retick_battle_model::data::{Frontier, GroupId, RowId, Spawn};
use retick_battle_model::{
    Avatar, CHUNK_CELLS, Camp, Command, Fallen, Gate, Inputs, Rulebook, Spawner, Statuses, Unit,
    welcome_back,
};
use retick_rewind::Action;
use retick_streaming::{Anchor, Resident};

/// Seconds until a fallen hero is back at its start, since a stored world must stay playable.
const HERO_REVIVAL: f32 = 5.0;
/// Camps share a group only if they are a multiple of this many chunks apart.
const GROUP_GRID: u16 = 32;

/// Lets in the chunks that have arrived, mans their camps, and sends away those that nobody is near.
pub fn streaming(world: &mut World) {
    let Some(book) = Rulebook::of(world) else { return };
    let Some(frontier) = &book.scenario().frontier else { return };
    mark(world, &book, frontier);

    let inputs = std::mem::take(world.cache_mut::<Inputs>());
    let arrivals = inputs.all().iter().filter_map(|input| match &input.action {
        Action::Play(Command::Chunk(arrival)) => Some(arrival),
        _ => None,
    });
    let before = arrivals.clone().next().map(|_| units(world));
    retick_streaming::advance(world, arrivals);
    *world.cache_mut() = inputs;

    let mut returned = before.as_ref().map_or(Vec::new(), |_| units(world));
    returned.retain(|unit| before.iter().all(|before| before.binary_search(unit).is_err()));
    welcome_back(world, &returned);
    if before.is_some() {
        man_camps(world, &book, frontier);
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
        let is_named = unit.group().is_some_and(|it| it.index() < book.scenario().groups.len());
        unit.team() == frontier.team && unit.owner().is_none() && !is_named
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

fn man_camps(world: &mut World, book: &Rulebook, frontier: &Frontier) {
    let camps = world.query::<(Entity, &Camp, &Position)>();
    let camps: Vec<_> = camps.iter().map(|(entity, camp, at)| (entity, *camp, at.0)).collect();
    camps.iter().for_each(|camp| world.despawn(camp.0).expect("the camp was just found"));
    let Some(mut spawner) = Spawner::new(world) else { return };
    for (_, camp, at) in camps {
        let [x, y] = [at.x, at.y].map(|cell| cell as u16 / CHUNK_CELLS % GROUP_GRID);
        let group = book.scenario().groups.len() + usize::from(y * GROUP_GRID + x);
        let group = u16::try_from(group).ok().filter(|&it| it != u16::MAX).map(GroupId);
        for troop in frontier.camps.get(usize::from(camp.sort)).into_iter().flatten() {
            let mut spawn = Spawn::new(troop.character, frontier.team, at);
            (spawn.count, spawn.group) = (troop.count, group);
            _ = spawner.add(&spawn);
        }
    }
}
