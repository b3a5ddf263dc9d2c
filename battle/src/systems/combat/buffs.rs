//! Buffs over time: pulses, auras and expiry.

use retick::prelude::*;
use retick_battle_model::crowd::Position;
use retick_battle_model::data::Aura;
use retick_battle_model::{
    Allowance, BattleEvent, Battlefield, Buffs, Cause, Effects, Facing, Field, Payload,
    QueuedEffect, Source, Stats, Unit,
};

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
    let mut allowance = Allowance::new(index.len());
    for active in buffs.iter_mut() {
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
            cause.apply(tables, &row.pulse, bearer, |it| queue.push(it));
        }
        if active.ends().is_some_and(|end| clock.reaches(end)) {
            queue.push(active.end());
        } else if let Some(Aura { radius, filter, buff, .. }) = row.aura.filter(|_| turn) {
            let cause = Cause::new(Source::new(bearer, unit, stats), at.0, facing.0);
            let mask = field.mask(cause.source.side(), filter);
            let give = |queue: &mut Vec<_>| {
                index.for_each_within(at.0, radius, mask, |found| {
                    if field.may_touch(&cause.source, filter, &found) {
                        queue.push(QueuedEffect::new(Payload::Aura(buff), found.entity, cause));
                    }
                });
            };
            match index.bodies_around(at.0, radius) {
                0..=Allowance::CROWDED => give(queue),
                bodies => allowance.spend(bodies, queue, give),
            }
        }
    }
    allowance.report(&mut events);
}
