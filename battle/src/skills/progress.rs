//! A skill over time: wind-up, strikes, recovery and combo.

use retick::prelude::*;

use super::aim::{Field, Surroundings, wind_up};
use super::strike::strike;
use crate::crowd::{Heading, Motion, Position};
use crate::data::Aim;
use crate::effects::{Application, Effects, Source};
use crate::events::BattleEvent;
use crate::math::Vec2;
use crate::unit::{Action, Caster, Facing, Stats, Statuses, Step, Unit};

type Columns<'a> = (
    (Entity, &'a Unit, &'a Stats, &'a Position, &'a Statuses, &'a Heading),
    (&'a mut Action, &'a mut Facing, &'a mut Motion),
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
    units.par_for_each_with((&mut effects.queue, &mut events), |row, (queue, events)| {
        let ((entity, unit, stats, at, statuses, heading), (action, facing, motion)) = row;
        motion.rooted = action.is_busy() || statuses.is_pinned();
        if !motion.rooted && !motion.is_shoved() && heading.0 != Vec2::ZERO {
            facing.0 = heading.0.normalize_or(facing.0);
        }
        while action.is_busy() && field.clock.reaches(action.due) {
            let source = Source::new(entity, unit, stats);
            if let Some(event) = step(source, at.0, action, facing, field, |it| queue.push(it)) {
                events.send(event);
            }
            // A combo's next link starts with the next tick, as any other skill would.
            if action.step == Step::WindUp {
                break;
            }
        }
    });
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
    facing: &mut Facing,
    field: &Field,
    queue: impl FnMut(Application),
) -> Option<BattleEvent> {
    let (book, caster, skill) = (field.book, source.entity(), action.skill);
    if action.step != Step::Recover {
        let origin = strike(source, at, action, facing, field, queue);
        action.strikes_left -= 1;
        (action.step, action.due) = match action.strikes_left {
            0 => (Step::Recover, action.due + book.plan(skill).recovery),
            _ => (Step::Channel, action.due + book.plan(skill).period),
        };
        return Some(BattleEvent::Struck { caster, skill, at: origin, facing: facing.0 });
    }
    let has_target = action.target.is_some_and(|target| field.index.get(target).is_some());
    let next = book.tables.skills[skill].combo;
    let Some(skill) = next.filter(|&it| has_target || book.tables.skills[it].aim != Aim::Unit)
    else {
        action.end();
        return None;
    };
    wind_up(action, skill, at, action.due, book);
    action.chained = true;
    Some(BattleEvent::Cast { caster, skill })
}
