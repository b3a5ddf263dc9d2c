//! Refusing a save that the present tables cannot stand for.

use std::collections::BTreeMap;

use retick::prelude::*;

use crate::crowd::Body;
use crate::data::{
    BuffId, CharacterId, CharacterRow, Effect, EffectId, ItemId, PORTALS, QuestId, SkillId, TeamId,
};
use crate::effects::{Buffs, Bullet};
use crate::error::LoadError;
use crate::rulebook::Rulebook;
use crate::unit::{Health, Inventory, Stats, Unit};

/// For a save without ids, the likeliest cause of any misfit.
fn moved(problem: String) -> LoadError {
    LoadError::RowsMoved { problem }
}

/// Every number is a row. A save with ids can fail this only if its world was already unsound.
pub(super) fn ranges(world: &World, book: &Rulebook, by_position: bool) -> Result<(), LoadError> {
    let (tables, scenario, used) = (&book.tables, &book.scenario, world.rows_in_use());
    let lengths = [
        (CharacterId::TABLE, tables.characters.len()),
        (SkillId::TABLE, tables.skills.len()),
        (EffectId::TABLE, tables.effects.len()),
        (BuffId::TABLE, tables.buffs.len()),
        (ItemId::TABLE, tables.items.len()),
        (QuestId::TABLE, tables.quests.len()),
        (TeamId::TABLE, scenario.teams.len()),
        (PORTALS, scenario.portals.len()),
    ];
    for (table, len) in lengths {
        // Games use the largest number for none.
        let is_row = |number: &&u32| **number != u32::from(u16::MAX);
        let highest = used.get(table).and_then(|numbers| numbers.iter().rfind(is_row));
        if let Some(&number) = highest.filter(|&&number| number as usize >= len) {
            let problem = format!("it uses row {} of `{table}`, which has {len}", number + 1);
            return Err(if by_position { moved(problem) } else { LoadError::Unfit { problem } });
        }
    }
    Ok(())
}

/// A unit's kind sets which components it has, so it cannot change under a save.
pub(super) fn kinds(world: &World, book: &Rulebook, by_position: bool) -> Result<(), LoadError> {
    for (unit, _) in world.query::<(&Unit, Has<Disabled>)>().iter() {
        let Some(row) = book.tables.characters.get(unit.character) else {
            let problem = format!("a unit's character, {}, is no row", unit.character.0);
            return Err(LoadError::Unfit { problem });
        };
        if row.kind != unit.kind {
            let [was, is] = [unit.kind, row.kind].map(|kind| format!("{kind:?}").to_lowercase());
            let id = &row.id;
            let problem = format!("it has a unit of the kind {was} as `{id}`, whose kind is {is}");
            return Err(if by_position { moved(problem) } else { LoadError::Unfit { problem } });
        }
    }
    Ok(())
}

/// What else can show that rows have moved under a save that has no ids.
pub(super) fn positions(world: &World, book: &Rulebook) -> Result<(), LoadError> {
    let tables = &book.tables;
    for bullet in world.query::<&Bullet>().iter() {
        let row = &tables.effects[bullet.effect()];
        if !matches!(row.effect, Effect::Bullet(_)) {
            return Err(moved(format!("it has a bullet of `{}`, which fires none", row.id)));
        }
    }
    for inventory in world.query::<&Inventory>().iter() {
        if let Some(item) = inventory.misworn(tables).next() {
            let id = &tables.items[item].id;
            return Err(moved(format!("a hero wears `{id}` in a slot that is not that item's")));
        }
    }

    // A change of balance gives a unit's row new numbers. A sort gives them to another row.
    let numbers = |kind, health: i32, stats: Stats, radius: f32| {
        let reals = [stats.speed, stats.crit_chance, stats.resistance, radius].map(f32::to_bits);
        (kind as u8, health, stats.power, stats.armour, reals)
    };
    let of_row = |id, row: &CharacterRow| {
        numbers(row.kind, row.health, Stats::of(row), book.profile(id).radius)
    };
    let rows: BTreeMap<_, _> =
        tables.characters.iter().map(|(id, it)| (of_row(id, it), it)).collect();
    let units = world.query::<(Entity, &Unit, &Health, &Stats, &Body, Option<&Inventory>)>();
    for (entity, unit, health, &stats, body, inventory) in units.iter() {
        let (own, saved) = (
            &tables.characters[unit.character],
            numbers(unit.kind, health.max, stats, body.radius),
        );
        let is_modified = inventory.is_some_and(|it| it.all_worn().next().is_some())
            || world.resource::<Buffs>().is_some_and(|buffs| buffs.on(entity).next().is_some());
        if let Some(other) = rows.get(&saved)
            && !is_modified
            && saved != of_row(unit.character, own)
        {
            let (own, other) = (&own.id, &other.id);
            return Err(moved(format!(
                "a unit with the numbers of `{other}` would become `{own}`"
            )));
        }
    }
    Ok(())
}
