//! From what a player aims at to what the skill needs.

use super::aim::{Actor, Field, Mark};
use crate::crowd::Found;
use crate::data::{Aim, SkillId, SkillRow};
use crate::events::Refusal;
use crate::math::{Vec2, max};
use crate::rulebook::Sides;
use crate::unit::{Target, Unit, Wish};

/// Starts the skill that a player asked for.
pub(super) fn grant(
    actor: &mut Actor,
    unit: &Unit,
    wish: Wish,
    field: &Field,
) -> Result<SkillId, Refusal> {
    let (tables, slot) = (&field.book.tables, wish.slot.map(usize::from));
    let character = &tables.characters[unit.character];
    let in_slot = |slot| actor.caster.as_ref()?.skills(character).get(slot).copied();
    let skill = slot.map_or(character.attack, in_slot).ok_or(Refusal::NoSuchSkill)?;
    let row = &tables.skills[skill];
    actor.can_use(slot, row, field.clock)?;
    let mark = mark(actor, row, wish.target, field)?;
    actor.start(slot, skill, mark, field);
    // The way to a point a cell off is rounded, and a player's direction should be kept exactly.
    if let (Aim::Direction | Aim::Caster, Target::Direction(direction)) = (row.aim, wish.target) {
        actor.facing.0 = direction.vector();
    }
    Ok(skill)
}

fn mark(actor: &Actor, row: &SkillRow, target: Target, field: &Field) -> Result<Mark, Refusal> {
    let at = actor.at;
    let along = |direction: Vec2| at + direction * max(row.range, 1.0);
    let point = match target {
        Target::Ahead if row.aim == Aim::Point => along(actor.facing.0),
        Target::Ahead => at,
        Target::Direction(direction) => along(direction.vector()),
        Target::Point(point) => point,
        Target::Unit(unit) => {
            let found = field.index.get(unit).ok_or(Refusal::BadTarget)?;
            return match row.aim {
                Aim::Unit if !field.admits(actor.side, row, &found) => Err(Refusal::BadTarget),
                Aim::Unit if !field.reaches(at, row, &found) => Err(Refusal::OutOfRange),
                _ => Ok(Mark::on(at, &found)),
            };
        }
    };
    if row.aim != Aim::Unit {
        return Ok(Mark { unit: None, point });
    }
    let mut nearest: Option<Found> = None;
    let distance = |found: Found| found.position.distance_squared(point);
    let mask = field.book.sides.mask(actor.side, row.filter, Sides::FIGHTERS);
    field.index.for_each_touching(at, row.range + 0.5 * field.book.widest, mask, |found| {
        if nearest.is_none_or(|nearest| distance(found) < distance(nearest))
            && field.admits(actor.side, row, &found)
            && field.reaches(at, row, &found)
        {
            nearest = Some(found);
        }
    });
    nearest.map(|found| Mark::on(at, &found)).ok_or(Refusal::OutOfRange)
}
