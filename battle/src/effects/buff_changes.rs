//! How buffs take hold, stack and end.

use std::collections::BTreeMap;

use retick::prelude::*;

use super::allowance::cap;
use super::modifiers::Modifiers;
use super::shares::Gauge;
use super::targets::{Targets, interrupt};
use super::{ActiveBuff, Source};
use crate::data::{BuffId, Stacking, Stat, Status, Tables, Tags, limits};
use crate::events::{BattleEvent, Cap};
use crate::math::max;
use crate::unit::{Caster, Health, Inventory, Remainders, Stats, Statuses, Unit};

#[derive(Clone, Copy)]
pub(super) enum Change {
    Apply { buff: BuffId, source: Source, by_aura: bool },
    Dispel { tags: Tags, count: u32 },
    Refresh,
    Reset,
}

/// The changes of one pass over the queue. They are made together at its end, in one merge with
/// the list of buffs, so a tick's cost is linear however many there are.
#[derive(Default)]
pub(crate) struct Changes {
    /// Each with its bearer and its place in the queue.
    pending: Vec<(Entity, u32, Change)>,
    spare: Vec<ActiveBuff>,
}

impl Changes {
    pub(super) fn push(&mut self, bearer: Entity, change: Change) {
        self.pending.push((bearer, self.pending.len() as u32, change));
    }

    pub(super) fn make(&mut self, targets: &mut Targets, commands: &mut Commands) {
        if self.pending.is_empty() {
            return;
        }
        self.pending.sort_unstable_by_key(|&(bearer, order, _)| (bearer, order));
        let old = std::mem::take(&mut targets.buffs.list);
        let (mut rest, list) = (&old[..], &mut self.spare);
        list.clear();
        let (most, mut is_capped) = (cap(limits::BUFFS, targets.vitals.count()), false);
        for changes in self.pending.chunk_by(|a, b| a.0 == b.0) {
            let bearer = changes[0].0;
            let before = rest.partition_point(|buff| buff.bearer < bearer);
            let own = rest[before..].iter().take_while(|buff| buff.bearer == bearer).count();
            let start = list.len() + before;
            list.extend_from_slice(&rest[..before + own]);
            rest = &rest[before + own..];
            let end = most.saturating_sub(rest.len()).min(start + limits::BUFFS_ON_UNIT as usize);
            let (altered, lookup) = (false, None);
            let mut pile =
                Pile { bearer, list, start, end, targets, commands, altered, lookup, is_capped };
            pile.change(changes);
            is_capped = pile.is_capped;
        }
        if is_capped {
            targets.events.send(BattleEvent::Capped { cap: Cap::Buffs });
        }
        list.extend_from_slice(rest);
        targets.buffs.list = std::mem::replace(list, old);
        self.pending.clear();
    }
}

/// The buffs of one unit, which are the tail of the list being built.
struct Pile<'a, 'w, 'c> {
    bearer: Entity,
    list: &'a mut Vec<ActiveBuff>,
    start: usize,
    /// The length past which the list takes no new buff.
    end: usize,
    targets: &'a mut Targets<'w>,
    commands: &'a mut Commands<'c>,
    altered: bool,
    lookup: Option<Lookup>,
    is_capped: bool,
}

/// For this many changes to one unit, reading through its buffs is quicker than a [`Lookup`].
const FEW_CHANGES: usize = 16;

/// What a unit's buffs make it immune to, and where in the list each one is.
#[derive(Default)]
struct Lookup {
    immune: Tags,
    places: BTreeMap<Identity, usize>,
}

/// What two applications have in common if one stacks on the other.
type Identity = (u16, Option<Entity>);

fn identity(tables: &Tables, buff: BuffId, source: &Source) -> Identity {
    (buff.0, (tables.buffs[buff].stacking != Stacking::Target).then(|| source.entity()))
}

impl Lookup {
    fn add(&mut self, tables: &Tables, active: &ActiveBuff, place: usize) {
        self.immune.0 |= tables.buffs[active.buff].immune.0;
        self.places.entry(identity(tables, active.buff, &active.source)).or_insert(place);
    }
}

impl Pile<'_, '_, '_> {
    fn change(&mut self, changes: &[(Entity, u32, Change)]) {
        let alive = self.targets.is_alive(self.bearer);
        self.remove(|buff, _| !alive || !buff.is_live());
        let mut reset = false;
        for &(.., change) in changes.iter().filter(|_| alive) {
            match change {
                Change::Apply { buff, source, by_aura } => {
                    if changes.len() > FEW_CHANGES && self.lookup.is_none() {
                        self.make_lookup();
                    }
                    self.apply(buff, source, by_aura);
                }
                Change::Dispel { tags, count } => self.dispel(tags, count),
                Change::Refresh => self.altered = true,
                Change::Reset => {
                    self.reset();
                    reset = true;
                }
            }
        }
        if self.altered {
            self.refresh(reset);
        }
    }

    fn make_lookup(&mut self) {
        let lookup = self.lookup.insert(Lookup::default());
        for (place, active) in self.list.iter().enumerate().skip(self.start) {
            lookup.add(&self.targets.book.tables, active, place);
        }
    }

    fn remove(&mut self, mut doomed: impl FnMut(&ActiveBuff, &Targets) -> bool) {
        let mut kept = self.start;
        for index in self.start..self.list.len() {
            let active = self.list[index];
            if doomed(&active, self.targets) {
                let event = BattleEvent::BuffEnded { unit: self.bearer, buff: active.buff };
                self.targets.events.send(event);
                (self.altered, self.lookup) = (true, None);
            } else {
                self.list[kept] = active;
                kept += 1;
            }
        }
        self.list.truncate(kept);
    }

    fn dispel(&mut self, tags: Tags, count: u32) {
        let mut left = if count == 0 { u32::MAX } else { count };
        self.remove(|active, targets| {
            let doomed = left > 0 && targets.book.tables.buffs[active.buff].tags.meets(tags);
            left -= u32::from(doomed);
            doomed
        });
    }

    fn reset(&mut self) {
        self.remove(|_, _| true);
        self.altered = true;
        let Some(source) = self.targets.source(self.bearer) else { return };
        for index in 0..self.targets.book.tables.characters[source.character].buffs.len() {
            let buff = self.targets.book.tables.characters[source.character].buffs[index];
            self.apply(buff, source, false);
        }
    }

    fn apply(&mut self, buff: BuffId, source: Source, by_aura: bool) {
        let Targets { book, time, vitals, events, .. } = &mut *self.targets;
        let (tables, clock) = (&book.tables, book.clock(time));
        let (Some(row), Some((unit, ..))) = (tables.buffs.get(buff), vitals.get(self.bearer))
        else {
            return;
        };
        let (own, wanted) = (&self.list[self.start..], identity(tables, buff, &source));
        let is_same =
            |it: &ActiveBuff| it.buff == buff && identity(tables, buff, &it.source) == wanted;
        let (is_immune, place) = match &self.lookup {
            Some(lookup) => (lookup.immune.meets(row.tags), lookup.places.get(&wanted).copied()),
            None => (
                own.iter().any(|active| tables.buffs[active.buff].immune.meets(row.tags)),
                own.iter().position(is_same).map(|place| self.start + place),
            ),
        };
        if is_immune || tables.characters[unit.character].immune.meets(row.tags) {
            return;
        }
        let ends = match row.duration {
            _ if by_aura => clock.end + clock.turn + Ticks::from_raw(clock.turn.raw() / 2),
            Some(seconds) => clock.end + book.ticks(seconds),
            None => Ticks::MAX,
        };
        let first_pulse = || match row.period {
            0.0 => Ticks::MAX,
            period => clock.end + book.ticks(period).max(Ticks::ONE),
        };
        let is_full = self.list.len() >= self.end;
        match place.map(|place| &mut self.list[place]) {
            Some(active) if by_aura => {
                active.ends = active.ends.max(ends);
                return;
            }
            Some(active) => {
                active.stacks = active.stacks.saturating_add(1).min(row.max_stacks);
                (active.source, active.shield) = (source, row.shield);
                if row.refresh_duration {
                    active.ends = ends;
                }
                if row.refresh_period {
                    active.next_pulse = first_pulse();
                }
            }
            None if is_full => return self.is_capped = true,
            None => {
                let (bearer, next_pulse, shield) = (self.bearer, first_pulse(), row.shield);
                let active =
                    ActiveBuff { bearer, ends, next_pulse, source, shield, buff, stacks: 1 };
                if let Some(lookup) = &mut self.lookup {
                    lookup.add(tables, &active, self.list.len());
                }
                self.list.push(active);
            }
        }
        events.send(BattleEvent::BuffGained { unit: self.bearer, buff });
        self.altered = true;
    }

    /// Works out the bearer's numbers and states, and stops what those no longer allow.
    fn refresh(&mut self, refill: bool) {
        let Targets { book, vitals, doings, casters, inventories, remainders, events, .. } =
            &mut *self.targets;
        let Some((unit, health, stats, statuses)) = vitals.get_mut(self.bearer) else { return };
        let mut kept = remainders.get(self.bearer).copied().filter(|_| !refill).unwrap_or_default();
        let causes = (unit, inventories.get(self.bearer), self.list[self.start..].iter());
        let gauges = (health, casters.get_mut(self.bearer), &mut kept);
        work_out(&book.tables, causes, (stats, statuses), gauges, refill);
        match remainders.get_mut(self.bearer) {
            Some(remainders) => *remainders = kept,
            None if kept != Remainders::default() => self.commands.insert(self.bearer, (kept,)),
            None => {}
        }

        if let Some((action, motion)) = doings.get_mut(self.bearer) {
            if statuses.has(Status::Stun) || statuses.has(Status::Silence) && !action.plain {
                interrupt(self.bearer, action, events);
            }
            motion.speed = if unit.is_mobile() { book.per_tick(stats.speed) } else { 0.0 };
            motion.rooted = action.is_busy() || statuses.is_pinned();
        }
    }
}

/// Works out a unit's numbers and states from its row, its items and then its buffs.
pub(super) fn work_out<'a>(
    tables: &Tables,
    (unit, inventory, buffs): (&Unit, Option<&Inventory>, impl Iterator<Item = &'a ActiveBuff>),
    (stats, statuses): (&mut Stats, &mut Statuses),
    (health, caster, kept): (&mut Health, Option<&mut Caster>, &mut Remainders),
    refill: bool,
) {
    let (mut modifiers, mut slow) = (Modifiers::default(), 0.0);
    for item in inventory.iter().flat_map(|items| items.all_worn()) {
        modifiers.add(&tables.items[item].modifiers, 1);
    }
    *statuses = Statuses { shield: 0, flags: statuses.flags & !Statuses::FROM_BUFFS };
    for active in buffs {
        let row = &tables.buffs[active.buff];
        modifiers.add(&row.modifiers, active.stacks);
        slow = max(slow, row.slow);
        statuses.shield = statuses.shield.saturating_add(active.shield);
        row.statuses.iter().for_each(|&status| statuses.flags |= Statuses::flag(status));
        if !(row.on_hit.is_empty() && row.on_hurt.is_empty() && row.on_death.is_empty()) {
            statuses.flags |= Statuses::TRIGGERS;
        }
    }

    let row = &tables.characters[unit.character];
    *stats = Stats {
        power: modifiers.whole(Stat::Power, row.power),
        armour: modifiers.whole(Stat::Armour, row.armour),
        speed: modifiers.real(Stat::Speed, row.speed, limits::LENGTH) * (1.0 - slow),
        crit_chance: modifiers.real(Stat::CritChance, row.crit_chance, 1.0),
        resistance: modifiers.real(Stat::Resistance, row.resistance, 1.0),
    };
    let full = modifiers.whole(Stat::Health, row.health).max(1);
    if statuses.is_alive() {
        let old = Gauge { left: health.current, full: health.max, remainder: kept.health };
        let new = old.resized(full, 1);
        (health.current, kept.health) =
            if refill { (full, 0.0) } else { (new.left.max(1), new.remainder) };
    }
    health.max = full;
    if let Some(caster) = caster {
        let full = modifiers.whole(Stat::Mana, row.mana);
        if refill {
            *caster = Caster::new(full);
        }
        let old = Gauge { left: caster.mana, full: caster.max_mana, remainder: kept.mana };
        let new = old.resized(full, 0);
        (caster.mana, caster.max_mana, kept.mana) = (new.left, full, new.remainder);
    }
}
