//! Working out again, in a save that was just read, all that follows from the tables, the scenario
//! and the map. The engine has already given every reference the number that its row has now.

use std::collections::BTreeMap;

use retick::Load;
use retick::prelude::*;

use super::{checks, names};
use crate::crowd::{Body, Position};
use crate::data::{CharacterRow, Effect, Kind, Scenario, SkillId, Tables, TeamId, building_side};
use crate::effects::{self, Bullet};
use crate::error::LoadError;
use crate::fog;
use crate::map::{Footprint, Map, Walls};
use crate::nav::Route;
use crate::progress::Progress;
use crate::rulebook::Rulebook;
use crate::things::{Gate, Loot};
use crate::unit::{Avatar, Caster, Health, HealthBar, Inventory, Past, Unit};

const BY_POSITION: &str = "the save holds no ids and the tables have changed since, so its rows were \
    taken by position; if any were sorted, inserted or removed, name the tables that it was made with";

/// The battle's load hook. It leaves a save of the present rules as it is.
pub(super) fn refit(world: &mut World, load: &mut Load) -> Result<(), LoadError> {
    let constants = world.shared_constant::<Rulebook>().zip(world.shared_constant::<Map>());
    let Some((book, map)) = constants else { return Ok(()) };
    let (has_ids, by_position) = (load.save().row_names().is_some(), load.is_by_position());
    let new_tables = load.has_changed::<Tables>() || !has_ids && !by_position;
    let (new_scenario, new_map) = (load.has_changed::<Scenario>(), load.has_changed::<Map>());
    if !(new_tables || new_scenario || new_map) {
        return Ok(());
    }
    for (unit, body, _) in world.query_mut::<(&Unit, &mut Body, Has<Disabled>)>().iter_mut() {
        body.team = unit.team.0;
    }
    // A partial save is only ever shown, and as it was. Its numbers must still be the right rows.
    if !load.save().is_whole() {
        if by_position {
            checks::ranges(world, &book, !has_ids)?;
            checks::kinds(world, &book, !has_ids)?;
        }
        if by_position && new_tables && !has_ids {
            load.warn(BY_POSITION);
        }
        return Ok(());
    }

    let is_chunk = load.is_chunk();
    if !is_chunk && world.time().rate() != book.scenario.tick_rate {
        return Err(LoadError::OtherScenario);
    }
    checks::ranges(world, &book, by_position)?;
    checks::kinds(world, &book, by_position)?;
    if by_position && new_tables && !is_chunk {
        checks::positions(world, &book)?;
        load.warn(BY_POSITION);
    }

    if let Some(progress) = world.resource_mut::<Progress>() {
        progress.renumber(load, &book.scenario);
    }
    // Other tables can put a unit in a wall: by what they say of terrain, or by grounding it.
    let mut may_be_stuck = new_tables && !map.terrain_kinds().is_empty();
    if new_scenario || new_tables {
        for (unit, body, _) in world.query_mut::<(&Unit, &mut Body, Has<Disabled>)>().iter_mut() {
            let (flew, crowd) = (body.flies(), book.crowd_of(unit.character));
            if new_scenario || flew || crowd == Body::AIR {
                body.crowd = crowd;
            }
            may_be_stuck |= flew != body.flies();
        }
    }
    // A chunk's positions are local, so its units are moved out of walls as they enter the world.
    let walls = (!is_chunk).then(|| map.walls());
    if new_tables {
        units(world, &book, load, walls);
        drop_spent_bullets(world, &book.tables);
        effects::refit(world, &book);
    }
    if let Some(walls) = walls {
        if new_scenario {
            gates(world, &book.scenario);
        }
        if new_map {
            let moved = leave_walls(world, walls);
            load.warn(format!(
                "the map {} is not as it was when the save was made; units and items moved out of \
                 walls: {moved}",
                map.name()
            ));
        } else if may_be_stuck {
            leave_walls(world, walls);
        }
        fog::install(world, &book, |team| load.row(TeamId::TABLE, team.into())?.try_into().ok());
    }
    Ok(())
}

/// Gives each unit the body, the slots and the components that its row calls for.
fn units(world: &mut World, book: &Rulebook, load: &Load, walls: Option<&Walls>) {
    let units = world.query::<(Entity, &Unit, Has<Avatar>, Has<Disabled>)>();
    let units: Vec<_> =
        units.iter().map(|(it, unit, is_avatar, _)| (it, *unit, is_avatar)).collect();
    let mut saved_skills = BTreeMap::new();
    for (entity, unit, is_avatar) in units {
        let (row, profile) =
            (&book.tables.characters[unit.character], book.profile(unit.character));
        resize(world, entity, (row, profile.radius), walls.filter(|_| !profile.flies));
        let Some(&health) = world.get::<Health>(entity) else { continue };
        if let Some(bar) = world.get_mut::<HealthBar>(entity) {
            bar.visible |= profile.is_boss && health.current > 0;
        }
        if let Some(inventory) = world.get_mut::<Inventory>(entity) {
            inventory.refit(&book.tables);
        }
        if let Some(caster) = world.get_mut::<Caster>(entity) {
            let saved = saved_skills.entry(unit.character);
            let saved = saved.or_insert_with(|| names::saved_skills(load, unit.character));
            reslot(caster, row, saved.as_deref(), health);
        } else if Caster::is_needed(row) {
            let caster = Caster { phase: Caster::phase_at(row, health), ..Caster::new(row.mana) };
            world.insert(entity, (caster,)).expect("the unit was just found");
        }
        let recalls = unit.kind == Kind::Hero && profile.recalls || is_avatar && book.has_recall;
        if recalls && world.get::<Past>(entity).is_none() {
            let past = Past::new(book.scenario.tick_rate);
            world.insert(entity, (past,)).expect("the unit was just found");
        }
    }
}

fn resize(
    world: &mut World,
    entity: Entity,
    (row, radius): (&CharacterRow, f32),
    walls: Option<&Walls>,
) -> Option<()> {
    let body = world.get_mut::<Body>(entity).filter(|body| body.radius != radius)?;
    body.radius = radius;
    if let Some(footprint) = world.get_mut::<Footprint>(entity) {
        let (side, before) = (building_side(row.radius), footprint.centre());
        *footprint = Footprint::around(before, side, side);
        let shift = footprint.centre() - before;
        world.get_mut::<Position>(entity)?.0 += shift;
        return Some(());
    }
    *world.get_mut::<Route>(entity)? = Route::default();
    let at = world.get_mut::<Position>(entity)?;
    at.0 = walls?.nearest_fit(at.0, radius)?;
    Some(())
}

/// Keeps each cooldown with its skill. `saved` has the skills of each phase as they were.
fn reslot(
    caster: &mut Caster,
    row: &CharacterRow,
    saved: Option<&[Vec<Option<SkillId>>]>,
    health: Health,
) {
    let before = *caster;
    let same_phases = saved.is_none_or(|saved| saved.len() == row.phases.len() + 1);
    if !same_phases || usize::from(caster.phase) > row.phases.len() {
        caster.phase = Caster::phase_at(row, health);
    }
    let Some(old) = saved.and_then(|saved| saved.get(usize::from(before.phase))) else { return };
    let skills = caster.skills(row);
    if !old.iter().copied().eq(skills.iter().copied().map(Some)) {
        caster.ready = std::array::from_fn(|slot| {
            let skill = skills.get(slot).copied();
            let kept = old.iter().zip(before.ready).find(|(it, _)| it.is_some() && **it == skill);
            kept.map_or(Ticks::ZERO, |(_, ready)| ready)
        });
    }
}

/// A bullet whose row is no longer a bullet has no speed, and would hang in the air for ever.
fn drop_spent_bullets(world: &mut World, tables: &Tables) {
    let flies = |it: &Bullet| matches!(tables.effects[it.effect()].effect, Effect::Bullet(_));
    let bullets = world.query::<(Entity, &Bullet)>();
    let spent: Vec<_> = bullets.iter().filter(|it| !flies(it.1)).map(|it| it.0).collect();
    // One may have gone already, as the child of another.
    spent.into_iter().for_each(|bullet| _ = world.despawn(bullet));
}

/// Puts each gate where its portal is, and makes those of new portals.
fn gates(world: &mut World, scenario: &Scenario) {
    let mut has_gate = vec![false; scenario.portals.len()];
    for (gate, at, _) in world.query_mut::<(&Gate, &mut Position, Has<Disabled>)>().iter_mut() {
        let portal = usize::from(gate.portal);
        (at.0, has_gate[portal]) = (scenario.portals[portal].at.into(), true);
    }
    for (portal, row) in (0..=u16::MAX).zip(&scenario.portals) {
        if !has_gate[usize::from(portal)] {
            world.spawn((Gate { portal, open: false }, Position(row.at.into())));
        }
    }
}

/// Moves units and dropped items to the nearest open ground, and counts those that it moved.
fn leave_walls(world: &mut World, walls: &Walls) -> usize {
    let mut moved = 0;
    let mut leave = |at: &mut Position, radius| {
        let open = walls.nearest_fit(at.0, radius).filter(|&open| open != at.0)?;
        (at.0, moved) = (open, moved + 1);
        Some(open)
    };
    type Columns<'a> = (&'a mut Position, &'a Body, &'a mut Route, Option<&'a mut Footprint>);
    for (at, body, route, footprint) in world.query_mut::<Columns>().iter_mut() {
        *route = Route::default();
        if body.flies() {
            continue;
        }
        if let (Some(open), Some(footprint)) = (leave(at, body.radius), footprint) {
            *footprint = Footprint::around(open, footprint.width, footprint.height);
            at.0 = footprint.centre();
        }
    }
    let mut items = world.query_filtered_mut::<&mut Position, With<Loot>>();
    for at in items.iter_mut().filter(|at| !walls.is_open_at(at.0)) {
        leave(at, 0.5);
    }
    moved
}
