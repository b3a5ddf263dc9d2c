//! Buffs over time: pulses, auras and expiry.

use retick::prelude::*;
use retick_battle_model::crowd::Position;
use retick_battle_model::data::Aura;
use retick_battle_model::{
    Allowance, BattleEvent, Battlefield, Buffs, Cause, Effects, Facing, Field, Payload,
    QueuedEffect, Source, Stats, Unit,
};

/// So many buffs fill the cap on effects if each pulses with the longest list.
const MANY: usize = 1024;

/// Queues the pulses and auras that are due, and ends the buffs whose time is up. A pulse that
/// falls on a buff's last moment still happens.
pub fn buffs(
    mut buffs: ResMut<Buffs>,
    mut effects: ResMut<Effects>,
    mut events: EventWriter<BattleEvent>,
    bearers: Query<(&Position, &Facing, &Unit, &Stats)>,
    battlefield: Battlefield,
) {
    let field @ Field { book, clock, index, .. } = battlefield.view();
    let (tables, queue) = (book.tables(), effects.queue_mut());
    let [mut pulses, mut auras] = [(); 2].map(|()| battlefield.allowance());
    let give = |cause: Cause, aura: Aura, queue: &mut dyn FnMut(QueuedEffect)| {
        let mask = field.mask(cause.source.side(), aura.filter);
        index.for_each_within(cause.from, aura.radius, mask, |found| {
            if field.may_touch(&cause.source, aura.filter, &found) {
                queue(QueuedEffect::new(Payload::Aura(aura.buff), found.entity, cause));
            }
        });
    };
    // Where pulses could reach their cap, nobody's are always the last.
    let (count, mut crowded) = (buffs.bearers().len(), Vec::new());
    let first = if count > MANY { clock.pick(0, count) } else { 0 };
    for active in buffs.iter_mut_from(first) {
        let (bearer, turn) = (active.bearer(), clock.is_turn_of(active.bearer()));
        if !turn && !active.is_due(clock) {
            continue;
        }
        let Some((at, facing, unit, stats)) = bearers.get(bearer) else {
            queue.push(QueuedEffect::refresh(bearer));
            continue;
        };
        let row = &tables.buffs[active.buff()];
        while active.take_pulse(book, clock) {
            let mut cause = Cause::new(*active.origin(), at.0, facing.0);
            (cause.stacks, cause.triggered) = (active.stacks(), true);
            pulses.spend(0, queue, |queue| cause.apply(tables, &row.pulse, bearer, queue));
        }
        if active.ends().is_some_and(|end| clock.reaches(end)) {
            queue.push(active.end());
        } else if let Some(aura) = row.aura.filter(|_| turn) {
            let cause = Cause::new(Source::new(bearer, unit, stats), at.0, facing.0);
            let bodies = index.bodies_around(at.0, aura.radius);
            if Allowance::is_crowded(bodies, 1) {
                crowded.push((bodies, cause, aura));
            } else {
                give(cause, aura, &mut |it| queue.push(it));
            }
        }
    }
    for &(bodies, cause, aura) in Allowance::in_turn(&crowded, clock) {
        auras.spend(bodies, queue, |queue| give(cause, aura, queue));
    }
    pulses.report(&mut events);
    auras.report(&mut events);
}
