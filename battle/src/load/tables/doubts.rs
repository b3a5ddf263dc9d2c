//! Rows that are valid, but cannot do what their designer must have meant.

use crate::data::{Aim, CharacterRow, Kind, Shape, SkillRow, Tables};
use crate::effects::happens_once;
use crate::problem::quoted;

/// A column, and what is doubtful in it.
pub(super) type Doubt = (&'static str, String);

pub(super) fn character(row: &CharacterRow, tables: &Tables) -> Vec<Doubt> {
    let phases = row.phases.iter().flat_map(|phase| &phase.skills);
    let mut skills = (row.attack.iter().map(|skill| ("attack", skill)))
        .chain(row.skills.iter().map(|skill| ("skills", skill)))
        .chain(phases.map(|skill| ("phases", skill)));
    let unused = match row.kind {
        Kind::Building | Kind::Npc => Some("a building or an NPC does not fight (a tower does)"),
        Kind::Hero => None,
        _ => row.attack.is_none().then_some("a unit with no `attack` does nothing"),
    };
    if let Some((why, (column, _))) = unused.and_then(|why| Some((why, skills.next()?))) {
        return vec![(column, format!("is never used, since {why}"))];
    }
    let dear = skills.map(|(column, &skill)| (column, &tables.skills[skill]));
    let doubt = |(column, skill): (_, &SkillRow)| {
        let (id, cost, mana) = (quoted(&skill.id), skill.cost, row.mana);
        (column, format!("{id} costs {cost} mana, and this character's full `mana` is {mana}"))
    };
    dear.filter(|(_, skill)| skill.cost > row.mana).map(doubt).collect()
}

pub(super) fn skill(row: &SkillRow, tables: &Tables) -> Option<Doubt> {
    if row.shape != Shape::Single || !matches!(row.aim, Aim::Point | Aim::Direction) {
        return None;
    }
    let lost = row.effects.iter().map(|&id| &tables.effects[id]).find(|it| !happens_once(it))?;
    let why = "with no shape, a skill aimed at a point or a direction touches nobody";
    Some(("shape", format!("{} never happens: {why}", quoted(&lost.id))))
}
