//! From what a player aims at to what the skill needs.

use retick_battle_model::crowd::Found;
use retick_battle_model::data::{Aim, SkillId};
use retick_battle_model::math::{Vec2, max};
use retick_battle_model::{CastRequest, Field, Refusal, Target, Unit};

use super::actor::{Actor, Mark, range, reaches};

/// Starts the skill that a player asked for.
pub(super) fn grant(
    actor: &mut Actor,
    unit: &Unit,
    request: CastRequest,
    field: &Field,
) -> Result<SkillId, Refusal> {
    let (tables, slot) = (field.book.tables(), request.slot.map(usize::from));
    let character = &tables.characters[unit.character()];
    let in_slot = |slot| actor.caster.as_ref()?.skills(character).get(slot).copied();
    let skill = slot.map_or(character.attack, in_slot).ok_or(Refusal::NoSuchSkill)?;
    let row = &tables.skills[skill];
    actor.can_use(slot, row, field.clock)?;
    let mark = mark(actor, skill, request.target, field)?;
    actor.start(slot, skill, mark, field);
    // The way to a point a cell off is rounded, and a player's direction should be kept exactly.
    if let (Aim::Direction | Aim::Caster, Target::Direction(direction)) = (row.aim, request.target)
    {
        actor.facing.0 = direction.vector();
    }
    Ok(skill)
}

fn mark(actor: &Actor, skill: SkillId, target: Target, field: &Field) -> Result<Mark, Refusal> {
    let (at, row) = (actor.at, &field.book.tables().skills[skill]);
    let range = range(row, actor.stats);
    let along = |direction: Vec2| at + direction * max(range, 1.0);
    let point = match target {
        Target::Direction(direction) => along(direction.vector()),
        Target::Point(point) => point,
        Target::Unit(unit) => {
            let found = field.index.get(unit).filter(|it| field.is_revealed(actor.side, it));
            let found = found.ok_or(Refusal::BadTarget)?;
            return match row.aim {
                Aim::Unit if !actor.may_aim(field, skill, &found) => Err(Refusal::BadTarget),
                Aim::Unit if !reaches(field, actor, row, &found) => Err(Refusal::OutOfRange),
                _ => Ok(Mark::on(at, &found)),
            };
        }
        _ if row.aim == Aim::Point => along(actor.facing.0),
        _ => at,
    };
    if row.aim != Aim::Unit {
        return Ok(Mark { unit: None, point });
    }
    let mut nearest: Option<Found> = None;
    let distance = |found: Found| found.position.distance_squared(point);
    let (range, mask) = (range + 0.5 * field.book.widest(), field.mask(actor.side, row.filter));
    field.index.for_each_touching(at, range, mask, |found| {
        if nearest.is_none_or(|nearest| distance(found) < distance(nearest))
            && actor.may_aim(field, skill, &found)
            && reaches(field, actor, row, &found)
        {
            nearest = Some(found);
        }
    });
    nearest.map(|found| Mark::on(at, &found)).ok_or(Refusal::OutOfRange)
}
