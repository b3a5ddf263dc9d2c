//! Skills that are never used, or that do nothing.

use super::finding::{Finding, Sink, TableKind};
use crate::data::{Aim, CharacterRow, Kind, RowId, Shape, SkillId, SkillRow, Tables};

pub(super) fn check(tables: &Tables, found: Sink<'_>) {
    for (id, row) in tables.characters.iter() {
        let mut warn = |column, message| {
            found(Finding::new(TableKind::Characters, id.index(), column, message));
        };
        if let Some((why, (column, _))) = why_idle(row).zip(skills_of(row).next()) {
            warn(column, format!("is never used, since {why}"));
            continue;
        }
        for (column, skill) in skills_of(row) {
            let (SkillRow { id, cost, .. }, mana) = (&tables.skills[skill], row.mana);
            if *cost > mana {
                let has = format!("this character's full `mana` is {mana}");
                warn(column, format!("`{id}` costs {cost} mana, and {has}"));
            }
        }
    }
    for (id, row) in tables.skills.iter() {
        let misses = row.shape == Shape::Single && matches!(row.aim, Aim::Point | Aim::Direction);
        let mut effects = row.effects.iter().map(|&id| &tables.effects[id]);
        if let Some(lost) = effects.find(|effect| misses && !effect.happens_once()) {
            let why = "with no shape, a skill aimed at a point or a direction touches nobody";
            let message = format!("`{}` never happens: {why}", lost.id);
            found(Finding::new(TableKind::Skills, id.index(), "shape", message));
        }
    }
}

/// Why a character uses none of its skills, if it does not.
pub(super) fn why_idle(row: &CharacterRow) -> Option<&'static str> {
    match row.kind {
        Kind::Building | Kind::Npc => Some("a building or an NPC does not fight (a tower does)"),
        Kind::Hero => None,
        _ => row.attack.is_none().then_some("a unit with no `attack` does nothing"),
    }
}

/// Each skill of a character, with the column that names it.
pub(super) fn skills_of(row: &CharacterRow) -> impl Iterator<Item = (&'static str, SkillId)> {
    let phases = row.phases.iter().flat_map(|phase| &phase.skills);
    (row.attack.iter().map(|&skill| ("attack", skill)))
        .chain(row.skills.iter().map(|&skill| ("skills", skill)))
        .chain(phases.map(|&skill| ("phases", skill)))
}
