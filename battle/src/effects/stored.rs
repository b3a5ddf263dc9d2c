//! Buffs and numbers that have been out of the fight: in a save, or away with a chunk.

use std::collections::BTreeSet;

use retick::prelude::*;

use super::buff_changes::work_out;
use super::{ActiveBuff, Buffs, Effects, Work};
use crate::crowd::Motion;
use crate::rulebook::Rulebook;
use crate::unit::{Caster, Health, Inventory, Remainders, Stats, Statuses, Unit};

/// The buffs of a unit that is away with its chunk.
#[derive(Component)]
#[retick(name = "battle::PackedBuffs")]
pub(crate) struct PackedBuffs(Vec<ActiveBuff>);

impl ActiveBuff {
    /// Keeps within what its row allows, and passes over the pulses that fell due before `now`.
    fn refit(&mut self, book: &Rulebook, now: Ticks) {
        let row = &book.tables.buffs[self.buff];
        (self.stacks, self.shield) = (self.stacks.min(row.max_stacks), self.shield.min(row.shield));
        if let Some(seconds) = row.duration.filter(|_| self.ends == Ticks::MAX) {
            self.ends = now + book.ticks(seconds);
        }
        let period = book.ticks(row.period).max(Ticks::ONE);
        if row.period == 0.0 {
            self.next_pulse = Ticks::MAX;
        } else if self.next_pulse == Ticks::MAX {
            self.next_pulse = now + period;
        } else if self.next_pulse < now {
            let missed = (now - self.next_pulse).raw().div_ceil(period.raw());
            self.next_pulse += Ticks::from_raw(missed * period.raw());
        }
    }
}

/// Moves the buffs of units that are about to leave into components, which leave with them.
pub(crate) fn pack_buffs(world: &mut World, leaving: &[Entity]) {
    let Some(buffs) = world.resource::<Buffs>() else { return };
    let packs = leaving.iter().map(|&unit| (unit, buffs.on(unit).copied().collect::<Vec<_>>()));
    let packs: Vec<_> = packs.filter(|(_, buffs)| !buffs.is_empty()).collect();
    let bearers: BTreeSet<_> = packs.iter().map(|&(unit, _)| unit).collect();
    for (unit, buffs) in packs {
        world.insert(unit, (PackedBuffs(buffs),)).expect("what is leaving is still there");
    }
    if !bearers.is_empty()
        && let Some(buffs) = world.resource_mut::<Buffs>()
    {
        buffs.retain_bearers(|bearer| !bearers.contains(&bearer));
    }
}

/// Gives units the buffs that they left with, but for those that have run out since.
pub(crate) fn unpack_buffs(world: &mut World, book: &Rulebook) {
    let units = world.query_filtered::<(Entity, Has<Disabled>), With<PackedBuffs>>();
    let units: Vec<_> = units.iter().map(|(unit, _)| unit).collect();
    let (now, mut returned) = (world.time().now(), Vec::new());
    for unit in units {
        let (PackedBuffs(buffs),) = world.remove(unit).expect("the unit was just found");
        returned.extend(buffs.into_iter().filter(|buff| buff.ends > now));
    }
    if !returned.is_empty()
        && let Some(buffs) = world.resource_mut::<Buffs>()
    {
        returned.iter_mut().for_each(|buff| buff.refit(book, now));
        buffs.list.append(&mut returned);
        buffs.list.sort_by_key(|buff| buff.bearer);
    }
}

/// Gives the buffs and the units of a save the numbers of the present tables. Each unit keeps its
/// share of health and of mana. A chunk has no list of buffs, so its units wait until they enter.
pub(crate) fn refit(world: &mut World, book: &Rulebook) {
    let Some(mut buffs) = world.remove_resource::<Buffs>() else { return };
    let now = world.time().now();
    buffs.list.iter_mut().for_each(|buff| buff.refit(book, now));

    // These are worked out at the start of the next tick, after whatever is queued before that.
    let queue = world.resource::<Effects>().into_iter().flat_map(|effects| &effects.queue);
    let waiting = queue.filter(|it| matches!(it.work, Work::Refresh | Work::Reset));
    let waiting: BTreeSet<_> = waiting.map(|it| it.target).collect();
    type Columns<'a> = (
        (Entity, &'a Unit, Option<&'a Inventory>, Has<Disabled>),
        (&'a mut Health, &'a mut Stats, &'a mut Statuses),
        (Option<&'a mut Caster>, Option<&'a mut Remainders>, &'a mut Motion),
    );
    for (read, (health, stats, statuses), (caster, kept, motion)) in
        world.query_mut::<Columns>().iter_mut()
    {
        let (entity, unit, inventory, _) = read;
        if !waiting.contains(&entity) {
            let causes = (unit, inventory, buffs.on(entity));
            let unkept = &mut Remainders::default();
            let gauges = (health, caster, kept.unwrap_or(unkept));
            work_out(&book.tables, causes, (stats, statuses), gauges, false);
            motion.speed = if unit.is_mobile() { book.per_tick(stats.speed) } else { 0.0 };
        }
    }
    world.insert_resource(buffs);
}
