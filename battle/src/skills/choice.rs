//! Which skill a unit starts.

use retick::prelude::*;

use super::aim::{Actor, Field, Mark, Surroundings};
use super::wishes;
use crate::crowd::{Found, Motion, Position};
use crate::data::SkillId;
use crate::events::{BattleEvent, Refusal};
use crate::math::partition_rows;
use crate::rulebook::{Side, Sides};
use crate::unit::{Action, Avatar, Caster, Facing, Health, Mind, Statuses, Unit, Weapon};

type Columns<'a> = (
    (Entity, &'a Unit, &'a Position, &'a Statuses, &'a Mind, &'a Motion),
    (&'a mut Facing, &'a mut Action, &'a mut Weapon),
    (Option<&'a mut Caster>, Option<&'a mut Avatar>),
);

/// Starts what each player asked for. Any other unit with a target starts the first of its skills
/// that is ready and in range, or else its attack.
pub(crate) fn choose(
    mut units: Query<Columns>,
    mut events: EventWriter<BattleEvent>,
    healths: Query<&Health>,
    surroundings: Surroundings,
) {
    let field = &surroundings.field();
    units.par_slices_with(&mut events, |_, (read, written, (mut casters, mut avatars)), events| {
        let (entities, units, positions, statuses, minds, motions) = read;
        let ((facings, actions, weapons), is_avatar) = (written, avatars.is_some());
        let has_skills = casters.is_some();
        let [may_start] = partition_rows(entities.len(), |row| {
            let mind = &minds[row];
            let has_use = mind.target.is_some() & (has_skills | !mind.out_of_reach);
            [is_avatar | has_use & !actions[row].is_busy()]
        });
        for row in may_start.iter() {
            let (entity, unit, mind, statuses) =
                (entities[row], &units[row], &minds[row], statuses[row]);
            let wish = avatars.as_mut().and_then(|avatars| avatars[row].wish.take());
            let busy = actions[row].is_busy() || motions[row].is_shoved() || statuses.is_down();
            let actor = &mut Actor {
                side: Side::of(entity, unit),
                at: positions[row].0,
                statuses,
                facing: &mut facings[row],
                action: &mut actions[row],
                weapon: &mut weapons[row],
                caster: casters.as_mut().map(|casters| &mut casters[row]),
            };
            let started = match wish {
                Some(_) if busy => Err(Refusal::Busy),
                Some(wish) => wishes::grant(actor, unit, wish, field).map(Some),
                None if busy || mind.steered => continue,
                None => Ok(by_itself(actor, unit, mind, !is_avatar, &healths, field)),
            };
            match (started, unit.owner()) {
                (Ok(Some(skill)), _) => events.send(BattleEvent::Cast { caster: entity, skill }),
                (Err(reason), Some(player)) => events.send(BattleEvent::Ignored { player, reason }),
                _ => {}
            }
        }
    });
}

#[inline]
fn by_itself(
    actor: &mut Actor,
    unit: &Unit,
    mind: &Mind,
    may_cast: bool,
    healths: &Query<&Health>,
    field: &Field,
) -> Option<SkillId> {
    let (book, caster) = (field.book, actor.caster.as_deref().filter(|_| may_cast));
    if caster.is_none() && actor.weapon.attack_ready > field.clock.now {
        return None;
    }
    let target = field.index.get(mind.target?)?;
    let skills = caster.map_or(&[][..], |it| it.skills(&book.tables.characters[unit.character]));
    let skills = skills.iter().enumerate().map(|(slot, &skill)| (Some(slot), skill));
    let attack = book.profile(unit.character).attack.map(|attack| (None, attack));
    let (slot, skill, mark) = skills.chain(attack).find_map(|(slot, skill)| {
        let row = &book.tables.skills[skill];
        actor.can_use(slot, row, field.clock).ok()?;
        let mark = if book.plan(skill).tends {
            neediest_ally(actor, skill, healths, field)?
        } else {
            Some(target).filter(|target| field.reaches(actor.at, row, target))?
        };
        Some((slot, skill, Mark::on(actor.at, &mark)))
    })?;
    actor.start(slot, skill, mark, field);
    Some(skill)
}

/// The ally in range with the least share of its health, looked for only in the caster's turn.
/// Nobody at full health needs healing.
fn neediest_ally(
    actor: &Actor,
    skill: SkillId,
    healths: &Query<&Health>,
    field: &Field,
) -> Option<Found> {
    if !field.clock.is_quick_turn_of(actor.side.entity) {
        return None;
    }
    let row = &field.book.tables.skills[skill];
    let (mut neediest, mut least) = (None, if field.book.plan(skill).heals { 1.0 } else { 2.0 });
    let mask = field.book.sides.mask(actor.side, row.filter, Sides::FIGHTERS);
    field.index.for_each_touching(actor.at, row.range, mask, |found| {
        let share = healths.get(found.entity).map_or(least, |health| health.share());
        if share < least
            && field.admits(actor.side, row, &found)
            && field.reaches(actor.at, row, &found)
        {
            (neediest, least) = (Some(found), share);
        }
    });
    neediest
}
