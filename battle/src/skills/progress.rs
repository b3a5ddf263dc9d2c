//! A skill over time: wind-up, strikes, recovery and combo.

use retick::prelude::*;

use super::aim::{Field, Surroundings, wind_up};
use super::strike::{Sinks, strike};
use crate::crowd::{Heading, Motion, Position};
use crate::data::{Aim, SkillId};
use crate::effects::{Allowance, Effects, Source};
use crate::events::BattleEvent;
use crate::math::Vec2;
use crate::math::partition_rows;
use crate::unit::{Action, Caster, Facing, Stats, Statuses, Step, Unit, Weapon, is_walking};

type Columns<'a> = (
    (Entity, &'a Unit, &'a Stats, &'a Position, &'a Statuses, &'a Heading),
    (&'a mut Action, &'a mut Weapon, &'a mut Facing, &'a mut Motion),
);

/// Carries every skill on, roots its caster, turns the rest the way they walk, and restores mana.
pub(crate) fn advance(
    mut units: Query<Columns>,
    mut casters: Query<(&Unit, &Statuses, &mut Caster)>,
    mut effects: ResMut<Effects>,
    mut events: EventWriter<BattleEvent>,
    surroundings: Surroundings,
) {
    let field = &surroundings.field();
    let mut crowded = Vec::new();
    let sinks = (&mut effects.queue, &mut crowded, &mut events);
    units.par_slices_with(sinks, |_, columns, (queue, crowded, events)| {
        let ((entities, units, stats, positions, statuses, headings), written) = columns;
        let ((actions, weapons, facings, motions), clock) = (written, field.clock);
        let [walking, due] = partition_rows(entities.len(), |row| {
            let (action, motion) = (&actions[row], &mut motions[row]);
            motion.rooted = action.is_busy() | statuses[row].is_pinned();
            [is_walking(motion, headings[row]), action.is_busy() & clock.reaches(action.due)]
        });
        for row in walking.iter() {
            facings[row].0 = headings[row].0.normalize_or(facings[row].0);
        }
        for row in due.iter() {
            let (source, at) =
                (Source::new(entities[row], &units[row], &stats[row]), positions[row].0);
            let (action, weapon, facing) =
                (&mut actions[row], &mut weapons[row], &mut facings[row]);
            while action.is_busy() && clock.reaches(action.due) {
                let event = step(source, at, action, weapon, facing, field, (queue, crowded));
                event.into_iter().for_each(|event| events.send(event));
                // A combo's next link starts with the next tick, as any other skill would.
                if action.step == Step::WindUp {
                    break;
                }
            }
        }
    });
    let mut allowance = Allowance::new(field.index.len());
    crowded.into_iter().for_each(|it| it.land(field, &mut allowance, &mut effects.queue));
    allowance.report(&mut events);
    let seconds = field.clock.seconds_completed();
    if seconds > 0 {
        for (unit, _, caster) in casters.iter_mut().filter(|it| it.1.is_alive()) {
            let gain = field.book.tables.characters[unit.character].mana_regen;
            caster.mana =
                caster.mana.saturating_add(gain.saturating_mul(seconds)).min(caster.max_mana);
        }
    }
}

/// Does what is due.
#[inline(never)]
fn step(
    source: Source,
    at: Vec2,
    action: &mut Action,
    weapon: &mut Weapon,
    facing: &mut Facing,
    field: &Field,
    sinks: Sinks,
) -> Option<BattleEvent> {
    let (book, caster, skill) = (field.book, source.entity(), action.skill);
    if action.step != Step::Recover {
        let origin = strike(source, at, skill, weapon, facing, field, sinks);
        action.strikes_left -= 1;
        (action.step, action.due) = match action.strikes_left {
            0 => (Step::Recover, action.due + book.plan(skill).recovery),
            _ => (Step::Channel, action.due + book.plan(skill).period),
        };
        return Some(BattleEvent::Struck { caster, skill, at: origin, facing: facing.0 });
    }
    let can_follow = |&next: &SkillId| {
        let (row, target) = (&book.tables.skills[next], weapon.target);
        let target = target.and_then(|target| field.index.get(target));
        row.aim != Aim::Unit || target.is_some_and(|it| field.admits(source.side, row, &it))
    };
    let Some(skill) = book.tables.skills[skill].combo.filter(can_follow) else {
        action.end();
        return None;
    };
    wind_up(action, weapon, skill, at, action.due, book);
    action.chained = true;
    Some(BattleEvent::Cast { caster, skill })
}
