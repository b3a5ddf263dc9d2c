//! Buffs over time: pulses, auras and expiry.

use retick::prelude::*;

use super::{Allowance, Application, Buffs, CROWDED, Cause, Effects, Source, Work};
use crate::crowd::{Position, SpatialIndex};
use crate::data::Aura;
use crate::events::BattleEvent;
use crate::rulebook::{Rulebook, Sides};
use crate::unit::{Facing, Stats, Unit};

/// Queues the pulses and auras that are due, and ends the buffs whose time is up. A pulse that
/// falls on a buff's last moment still happens.
#[expect(clippy::too_many_arguments, reason = "a system's parameters declare its access")]
pub(crate) fn pulse(
    mut buffs: ResMut<Buffs>,
    mut effects: ResMut<Effects>,
    mut events: EventWriter<BattleEvent>,
    bearers: Query<(&Position, &Facing, &Unit, &Stats)>,
    units: Query<&Unit>,
    index: Cache<SpatialIndex>,
    book: Const<Rulebook>,
    time: Res<Time>,
) {
    let (clock, tables, queue) = (book.clock(&time), &book.tables, &mut effects.queue);
    let mut allowance = Allowance::new(index.len());
    for active in &mut buffs.list {
        let (bearer, turn) = (active.bearer, clock.is_turn_of(active.bearer));
        if !turn && !clock.reaches(active.ends.min(active.next_pulse)) {
            continue;
        }
        let Some((at, facing, unit, stats)) = bearers.get(bearer) else {
            queue.push(Application::upkeep(Work::Refresh, bearer));
            continue;
        };
        let row = &tables.buffs[active.buff];
        while active.next_pulse <= clock.end.min(active.ends) {
            let cause = Cause::new(active.source, at.0, facing.0);
            let cause = Cause { stacks: active.stacks, triggered: true, ..cause };
            cause.apply(tables, &row.pulse, bearer, |it| queue.push(it));
            active.next_pulse += book.ticks(row.period).max(Ticks::ONE);
        }
        if clock.reaches(active.ends) {
            active.stacks = 0;
            queue.push(Application::upkeep(Work::Refresh, bearer));
        } else if let Some(Aura { radius, filter, buff, .. }) = row.aura.filter(|_| turn) {
            let source = Source::new(bearer, unit, stats);
            let cause = Some(Cause::new(source, at.0, facing.0));
            let mask = book.sides.mask(source.side, filter, Sides::FIGHTERS);
            let give = |queue: &mut Vec<_>| {
                index.for_each_within(at.0, radius, mask, |found| {
                    if book.sides.admits(source.side, filter, &found, &units) {
                        queue.push(Application {
                            work: Work::Aura(buff),
                            target: found.entity,
                            cause,
                        });
                    }
                })
            };
            match index.bodies_around(at.0, radius) {
                0..=CROWDED => give(queue),
                bodies => allowance.spend(bodies, queue, give),
            }
        }
    }
    allowance.report(&mut events);
}
