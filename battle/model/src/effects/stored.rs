//! Buffs and numbers that have been out of the fight: in a save, or away with a chunk.

use std::collections::BTreeSet;

use retick::prelude::*;

use super::buffs::{ActiveBuff, Buffs};
use super::queue::{Effects, Payload, Source};
use super::refresh::refresh;
use crate::crowd::{Body, Position};
use crate::nav::Route;
use crate::progress::Progress;
use crate::rulebook::Rulebook;
use crate::unit::{Stats, Unit};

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

/// Readies units that are about to leave with their chunk: their buffs go with them.
pub fn send_away(world: &mut World, leaving: &[Entity]) {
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

/// Sees to the units after chunks have left and come back. Those that `returned` get the buffs that
/// they left with, the numbers of the present tables, and open ground.
pub fn welcome_back(world: &mut World, returned: &[Entity]) {
    let Some(book) = Rulebook::of(world) else { return };
    drop_absent_buffs(world);
    unpack_buffs(world, &book);
    returned.iter().for_each(|&unit| _ = welcome(world, &book, unit));
}

/// A unit that has left has taken its buffs along. Their list is kept in the order of its bearers' handles.
fn drop_absent_buffs(world: &mut World) {
    if world.resource::<Buffs>().is_some_and(|buffs| buffs.bearers().any(|it| !world.contains(it)))
        && let Some(mut buffs) = world.resource_mut::<Buffs>().map(std::mem::take)
    {
        buffs.retain_bearers(|bearer| world.contains(bearer));
        world.insert_resource(buffs);
    }
}

/// Has a unit that has returned plan its way anew, and gives it what the present tables and map call
/// for: its numbers, any buff of its row that it lacks, and open ground.
fn welcome(world: &mut World, book: &Rulebook, entity: Entity) -> Option<()> {
    let (unit, stats) = (*world.get::<Unit>(entity)?, *world.get::<Stats>(entity)?);
    *world.get_mut::<Route>(entity)? = Route::default();
    let body = world.get::<Body>(entity)?;
    let (radius, walls) = (body.radius, book.map.walls_for(body.flies()));
    let at = world.get_mut::<Position>(entity)?;
    if unit.is_mobile() && !walls.fits(at.0, radius) {
        at.0 = walls.nearest_fit(at.0, radius).unwrap_or(at.0);
    }
    world.resource_mut::<Progress>()?.count_in(&unit);

    let borne: Vec<_> = world.resource::<Buffs>()?.on(entity).map(|it| it.buff()).collect();
    let effects = world.resource_mut::<Effects>()?;
    effects.refresh(entity);
    let own = &book.tables.characters.get(unit.character)?.buffs;
    for &buff in own.iter().filter(|buff| !borne.contains(buff)) {
        effects.buff(Source::new(entity, &unit, &stats), entity, buff);
    }
    Some(())
}

/// Gives units the buffs that they left with, but for those that have run out since.
fn unpack_buffs(world: &mut World, book: &Rulebook) {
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
    let waiting = queue.filter(|it| matches!(it.payload, Payload::Refresh | Payload::Reset));
    let waiting: BTreeSet<_> = waiting.map(|it| it.target).collect();
    let units = world.query::<(Entity, &Unit, Has<Disabled>)>();
    let units: Vec<_> = units.iter().map(|it| it.0).filter(|it| !waiting.contains(it)).collect();
    units.into_iter().for_each(|unit| _ = refresh(world, book, unit, buffs.on(unit), false));
    world.insert_resource(buffs);
}
