//! A skill over time: wind-up, strikes, recovery and combo.

use std::hint::{black_box, select_unpredictable};

use retick::prelude::*;
use retick_battle_model::crowd::{Heading, Motion, Position};
use retick_battle_model::data::{Aim, SkillId};
use retick_battle_model::math::{Vec2, partition_rows};
use retick_battle_model::{
    Action, Allowance, BattleEvent, Battlefield, Caster, Effects, Facing, Field, SecondaryStats,
    Source, Stats, Statuses, Step, Unit, Weapon,
};

use super::actor::draw_in;
use super::strike::{Sinks, strike};

/// The columns that [`skills`] takes.
pub type SkillColumns<'a> = (
    (Entity, &'a Unit, &'a Stats, &'a Position, &'a Statuses, &'a Heading),
    (&'a mut Action, &'a mut Weapon, &'a mut Facing, &'a mut Motion),
);

/// Carries every skill on, roots its caster, turns the rest the way they walk, and restores mana.
pub fn skills(
    mut units: Query<SkillColumns>,
    mut casters: Query<(&Unit, &Statuses, &mut Caster)>,
    mut effects: ResMut<Effects>,
    mut events: EventWriter<BattleEvent>,
    battlefield: Battlefield,
) {
    let (field, mut crowded) = (&battlefield.view(), Vec::new());
    let sinks = (effects.queue_mut(), &mut crowded, &mut events);
    units.par_slices_with(sinks, |_, columns, (queue, crowded, events)| {
        let ((entities, units, stats, positions, statuses, headings), written) = columns;
        let ((actions, weapons, facings, motions), clock) = (written, field.clock);
        let mut are_walking = [false; 256];
        let [due] = partition_rows(entities.len(), |row| {
            let (action, motion) = (&actions[row], &mut motions[row]);
            motion.rooted = action.is_busy() | statuses[row].is_pinned();
            are_walking[row] = motion.is_walking(headings[row]);
            [action.is_due(clock)]
        });
        // In a loop this short, the waits for these seldom read columns overlap.
        black_box(
            due.iter()
                .fold(0, |sum, row| sum ^ stats[row].power ^ weapons[row].ready_at().raw() as i32),
        );
        turn(facings, headings, &are_walking);
        for row in due.iter() {
            let (source, at) =
                (Source::new(entities[row], &units[row], &stats[row]), positions[row].0);
            let (action, weapon, facing) =
                (&mut actions[row], &mut weapons[row], &mut facings[row]);
            let secondary = field.secondary_stats(entities[row], statuses[row]);
            while action.is_due(clock) {
                let (user, since) = ((source, secondary), action.due());
                let event = step(user, at, action, weapon, facing, field, (queue, crowded));
                secondary.into_iter().for_each(|stats| action.hasten(since, stats));
                event.into_iter().for_each(|event| events.send(event));
                // A combo's next link starts with the next tick, as any other skill would.
                if action.step() == Step::WindUp {
                    break;
                }
            }
        }
    });
    let mut allowance = battlefield.allowance();
    for strike in Allowance::in_turn(&crowded, field.clock) {
        strike.land(field, &mut allowance, effects.queue_mut());
    }
    allowance.report(&mut events);

    let seconds = field.clock.seconds_completed();
    if seconds > 0 {
        for (unit, _, caster) in casters.iter_mut().filter(|it| it.1.is_alive()) {
            let gain = field.book.tables().characters[unit.character()].mana_regen;
            caster.add_mana(gain.saturating_mul(seconds));
        }
    }
}

/// Turns those that walk the way they head. It has no branch, and is compiled to vector code.
#[inline(never)]
fn turn(facings: &mut [Facing], headings: &[Heading], are_walking: &[bool]) {
    for ((Facing(facing), Heading(way)), &is_walking) in
        facings.iter_mut().zip(headings).zip(are_walking)
    {
        let (old, new) = (*facing, way.normalize_or(*facing));
        *facing = Vec2::new(
            select_unpredictable(is_walking, new.x, old.x),
            select_unpredictable(is_walking, new.y, old.y),
        );
    }
}

/// Does what is due.
#[inline(never)]
fn step(
    (source, stats): (Source, Option<&SecondaryStats>),
    at: Vec2,
    action: &mut Action,
    weapon: &mut Weapon,
    facing: &mut Facing,
    field: &Field,
    sinks: Sinks,
) -> Option<BattleEvent> {
    let (rows, caster, skill) = (&field.book.tables().skills, source.entity(), action.skill()?);
    if action.step() != Step::Recover {
        let origin = strike((source.using(skill), stats), at, skill, weapon, facing, field, sinks);
        action.finish_strike(field.book);
        return Some(BattleEvent::Struck { caster, skill, at: origin, facing: facing.0 });
    }
    let can_follow = |&next: &SkillId| {
        let (row, target) = (&rows[next], weapon.target().and_then(|it| field.index.get(it)));
        row.aim != Aim::Unit
            || target.is_some_and(|it| field.may_aim(source.side(), row.filter, Some(next), &it))
    };
    let Some(skill) = rows[skill].combo.filter(can_follow) else {
        action.end();
        return None;
    };
    draw_in(weapon, at, &rows[skill], stats);
    action.chain(field.book, skill);
    Some(BattleEvent::Cast { caster, skill })
}
