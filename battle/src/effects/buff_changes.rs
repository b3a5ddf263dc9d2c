//! How buffs take hold, stack and end.

use retick::prelude::*;

use super::modifiers::Modifiers;
use super::targets::{Targets, interrupt};
use super::{ActiveBuff, Source};
use crate::data::{BuffId, Stacking, Stat, Status, Tags, limits};
use crate::events::BattleEvent;
use crate::math::max;
use crate::unit::{Caster, Stats, Statuses};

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

    pub(super) fn make(&mut self, targets: &mut Targets) {
        if self.pending.is_empty() {
            return;
        }
        self.pending.sort_unstable_by_key(|&(bearer, order, _)| (bearer, order));
        let old = std::mem::take(&mut targets.buffs.list);
        let (mut rest, list) = (&old[..], &mut self.spare);
        list.clear();
        for changes in self.pending.chunk_by(|a, b| a.0 == b.0) {
            let bearer = changes[0].0;
            let before = rest.partition_point(|buff| buff.bearer < bearer);
            let own = rest[before..].iter().take_while(|buff| buff.bearer == bearer).count();
            let start = list.len() + before;
            list.extend_from_slice(&rest[..before + own]);
            rest = &rest[before + own..];
            Pile { bearer, list, start, targets, altered: false }.change(changes);
        }
        list.extend_from_slice(rest);
        targets.buffs.list = std::mem::replace(list, old);
        self.pending.clear();
    }
}

/// The buffs of one unit, which are the tail of the list being built.
struct Pile<'a, 'w> {
    bearer: Entity,
    list: &'a mut Vec<ActiveBuff>,
    start: usize,
    targets: &'a mut Targets<'w>,
    altered: bool,
}

impl Pile<'_, '_> {
    fn change(mut self, changes: &[(Entity, u32, Change)]) {
        let alive = self.targets.is_alive(self.bearer);
        self.remove(|buff, _| !alive || !buff.is_live());
        let mut reset = false;
        for &(.., change) in changes.iter().filter(|_| alive) {
            match change {
                Change::Apply { buff, source, by_aura } => self.apply(buff, source, by_aura),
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

    fn remove(&mut self, mut doomed: impl FnMut(&ActiveBuff, &Targets) -> bool) {
        let mut kept = self.start;
        for index in self.start..self.list.len() {
            let active = self.list[index];
            if doomed(&active, self.targets) {
                let event = BattleEvent::BuffEnded { unit: self.bearer, buff: active.buff };
                self.targets.events.send(event);
                self.altered = true;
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
        let own = &mut self.list[self.start..];
        if tables.characters[unit.character].immune.meets(row.tags)
            || own.iter().any(|active| tables.buffs[active.buff].immune.meets(row.tags))
        {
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
        let shared = row.stacking == Stacking::Target;
        let same = |active: &&mut ActiveBuff| {
            active.buff == buff && (shared || active.source.entity() == source.entity())
        };
        match own.iter_mut().find(same) {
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
            None => {
                let (bearer, next_pulse, shield) = (self.bearer, first_pulse(), row.shield);
                let active =
                    ActiveBuff { bearer, ends, next_pulse, source, shield, buff, stacks: 1 };
                self.list.push(active);
            }
        }
        events.send(BattleEvent::BuffGained { unit: self.bearer, buff });
        self.altered = true;
    }

    /// Works out the bearer's numbers and states from its row, its items and then its buffs.
    fn refresh(&mut self, refill: bool) {
        let Targets { book, vitals, doings, casters, inventories, events, .. } = &mut *self.targets;
        let Some((unit, health, stats, statuses)) = vitals.get_mut(self.bearer) else { return };
        let (tables, mut modifiers, mut slow) = (&book.tables, Modifiers::default(), 0.0);
        for item in inventories.get(self.bearer).iter().flat_map(|items| items.all_worn()) {
            modifiers.add(&tables.items[item].modifiers, 1);
        }
        *statuses = Statuses { shield: 0, flags: statuses.flags & !Statuses::FROM_BUFFS };
        for active in &self.list[self.start..] {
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
            health.current =
                if refill { full } else { same_share(health.current, health.max, full).max(1) };
        }
        health.max = full;
        if let Some(caster) = casters.get_mut(self.bearer) {
            let full = modifiers.whole(Stat::Mana, row.mana);
            (caster.mana, caster.max_mana) = (same_share(caster.mana, caster.max_mana, full), full);
            if refill {
                *caster = Caster::new(full);
            }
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

/// `value` out of `old` as the same share of `new`, rounded down, so that putting an item on and
/// off again never heals.
fn same_share(value: i32, old: i32, new: i32) -> i32 {
    (i64::from(value) * i64::from(new))
        .checked_div(i64::from(old))
        .map_or(new, |share| share as i32)
}
