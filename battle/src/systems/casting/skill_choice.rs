//! Which skill a unit starts.

use retick::prelude::*;
use retick_battle_model::crowd::{Found, Motion, Position};
use retick_battle_model::data::SkillId;
use retick_battle_model::math::partition_rows;
use retick_battle_model::{
    Action, Avatar, BattleEvent, Battlefield, Caster, Facing, Field, Health, Mind, Refusal, Side,
    Statuses, Unit, Weapon,
};

use super::actor::{Actor, Mark, range, reaches};
use super::requests::grant;

/// The columns that [`skill_choice`] takes.
pub type ChoiceColumns<'a> = (
    (Entity, &'a Unit, &'a Position, &'a Statuses, &'a Mind, &'a Motion),
    (&'a mut Facing, &'a mut Action, &'a mut Weapon),
    (Option<&'a mut Caster>, Option<&'a mut Avatar>),
);

/// Starts what each player asked for. Any other unit with a target starts the first of its skills
/// that is ready and in range, or else its attack.
pub fn skill_choice(
    mut units: Query<ChoiceColumns>,
    mut events: EventWriter<BattleEvent>,
    healths: Query<&Health>,
    battlefield: Battlefield,
) {
    let field = &battlefield.view();
    units.par_slices_with(&mut events, |_, (read, written, (mut casters, mut avatars)), events| {
        let (entities, units, positions, statuses, minds, motions) = read;
        let ((facings, actions, weapons), is_avatar) = (written, avatars.is_some());
        let has_skills = casters.is_some();
        let [may_start] = partition_rows(entities.len(), |row| {
            let mind = &minds[row];
            let has_use = mind.target().is_some() & (has_skills | !mind.is_out_of_reach());
            [is_avatar | has_use & !actions[row].is_busy()]
        });
        for row in may_start.iter() {
            let (entity, unit, mind, statuses) =
                (entities[row], &units[row], &minds[row], statuses[row]);
            let request = avatars.as_mut().and_then(|avatars| avatars[row].take_request());
            let busy = actions[row].is_busy() || motions[row].is_shoved() || statuses.is_down();
            let actor = &mut Actor {
                side: Side::of(entity, unit),
                at: positions[row].0,
                statuses,
                stats: field.secondary_stats(entity, statuses),
                facing: &mut facings[row],
                action: &mut actions[row],
                weapon: &mut weapons[row],
                caster: casters.as_mut().map(|casters| &mut casters[row]),
            };
            let started = match request {
                Some(_) if busy => Err(Refusal::Busy),
                Some(request) => grant(actor, unit, request, field).map(Some),
                None if busy || mind.is_steered() => continue,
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
    if caster.is_none() && actor.weapon.ready_at() > field.clock.now {
        return None;
    }
    let (target, tables) = (field.index.get(mind.target()?)?, book.tables());
    let skills = caster.map_or(&[][..], |it| it.skills(&tables.characters[unit.character()]));
    let skills = skills.iter().enumerate().map(|(slot, &skill)| (Some(slot), skill));
    let attack = book.profile(unit.character()).attack.map(|attack| (None, attack));
    let (slot, skill, mark) = skills.chain(attack).find_map(|(slot, skill)| {
        let row = &tables.skills[skill];
        actor.can_use(slot, row, field.clock).ok()?;
        let mark = if book.plan(skill).tends {
            neediest_ally(actor, skill, healths, field)?
        } else {
            Some(target).filter(|target| {
                reaches(field, actor, row, target)
                    && field.gets_to(Some(skill), target)
                    && field.is_revealed(actor.side, target)
                    && field.allows_aim(actor.side.entity(), Some(skill), target.entity)
            })?
        };
        Some((slot, skill, Mark::on(actor.at, &mark)))
    })?;
    actor.start(slot, skill, mark, field);
    Some(skill)
}

/// The ally in range with the least share of its health, looked for only in the caster's turn.
/// Nobody at full health needs healing. In a crowd it looks at a different sample in each turn.
fn neediest_ally(
    actor: &Actor,
    skill: SkillId,
    healths: &Query<&Health>,
    field: &Field,
) -> Option<Found> {
    if !field.clock.is_quick_turn_of(actor.side.entity()) {
        return None;
    }
    let row = &field.book.tables().skills[skill];
    let (mut neediest, mut least) = (None, if field.book.plan(skill).heals { 1.0 } else { 2.0 });
    field.index.for_some_touching(
        actor.at,
        range(row, actor.stats),
        field.mask(actor.side, row.filter),
        |choices| field.clock.pick(actor.side.entity().index(), choices),
        |found| {
            let share = healths.get(found.entity).map_or(least, |health| health.share());
            if share < least
                && actor.may_aim(field, skill, &found)
                && reaches(field, actor, row, &found)
            {
                (neediest, least) = (Some(found), share);
            }
        },
    );
    neediest
}
