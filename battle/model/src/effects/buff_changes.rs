//! How buffs take hold, stack and end.

use std::collections::BTreeMap;

use retick::prelude::*;

use super::allowance::cap;
use super::buffs::{ActiveBuff, Buffs};
use super::queue::Source;
use super::refresh::refresh;
use crate::data::{BuffId, CharacterId, Stacking, Tables, Tags, limits};
use crate::events::{BattleEvent, Cap};
use crate::rulebook::{Clock, Rulebook};
use crate::unit::{Statuses, Unit};

#[derive(Clone, Copy, Debug)]
enum Change {
    Apply { buff: BuffId, source: Source, by_aura: bool },
    Dispel { tags: Tags, count: u32 },
    Refresh,
    Reset,
}

/// Changes to the buffs of any units. They are made together at the end, in one merge with
/// the list of buffs, so a tick's cost is linear however many there are.
#[derive(Debug, Default)]
pub struct BuffChanges {
    /// Each with its bearer and its place in the queue.
    pending: Vec<(Entity, u32, Change)>,
    spare: Vec<ActiveBuff>,
}

impl BuffChanges {
    /// Applies a buff, or stacks it.
    #[inline]
    pub fn apply(&mut self, bearer: Entity, buff: BuffId, source: Source) {
        self.push(bearer, Change::Apply { buff, source, by_aura: false });
    }

    /// Applies a buff until its aura has had time to give it again, and adds no stack.
    #[inline]
    pub fn apply_aura(&mut self, bearer: Entity, buff: BuffId, source: Source) {
        self.push(bearer, Change::Apply { buff, source, by_aura: true });
    }

    /// Ends the oldest `count` buffs that have one of these tags, or all of them if it is 0.
    pub fn dispel(&mut self, bearer: Entity, tags: Tags, count: u32) {
        self.push(bearer, Change::Dispel { tags, count });
    }

    /// Works a unit's numbers out anew. The dead and the gone lose their buffs.
    pub fn refresh(&mut self, bearer: Entity) {
        self.push(bearer, Change::Refresh);
    }

    /// Gives a unit full health and mana, its first phase, and only the buffs of its row.
    pub fn reset(&mut self, bearer: Entity) {
        self.push(bearer, Change::Reset);
    }

    #[inline]
    fn push(&mut self, bearer: Entity, change: Change) {
        self.pending.push((bearer, self.pending.len() as u32, change));
    }

    /// Makes the changes, with their events, and brings each bearer's numbers up to date.
    pub fn commit(&mut self, world: &mut World) {
        if !self.pending.is_empty() {
            self.merge(world);
            self.pending.clear();
        }
    }

    fn merge(&mut self, world: &mut World) -> Option<()> {
        let book = &*Rulebook::of(world)?;
        let clock = book.clock(world.time());
        self.pending.sort_unstable_by_key(|&(bearer, order, _)| (bearer, order));
        let old = std::mem::take(&mut world.resource_mut::<Buffs>()?.list);
        let (mut rest, list) = (&old[..], &mut self.spare);
        list.clear();
        let units = world.query::<&Unit>();
        let (most, mut is_capped) = (cap(limits::BUFFS, units.count() + units.left_out()), false);
        for changes in self.pending.chunk_by(|a, b| a.0 == b.0) {
            let bearer = changes[0].0;
            let before = rest.partition_point(|buff| buff.bearer < bearer);
            let own = rest[before..].iter().take_while(|buff| buff.bearer == bearer).count();
            let start = list.len() + before;
            list.extend_from_slice(&rest[..before + own]);
            rest = &rest[before + own..];
            let end = most.saturating_sub(rest.len()).min(start + limits::BUFFS_ON_UNIT as usize);
            let (altered, index) = (false, None);
            let mut pile =
                Pile { bearer, list, start, end, world, book, clock, altered, index, is_capped };
            pile.change(changes);
            is_capped = pile.is_capped;
        }
        if is_capped {
            world.send(BattleEvent::Capped { cap: Cap::Buffs });
        }
        list.extend_from_slice(rest);
        world.resource_mut::<Buffs>()?.list = std::mem::replace(list, old);
        Some(())
    }
}

/// The buffs of one unit, which are the tail of the list being built.
struct Pile<'a> {
    bearer: Entity,
    list: &'a mut Vec<ActiveBuff>,
    start: usize,
    /// The length past which the list takes no new buff.
    end: usize,
    world: &'a mut World,
    book: &'a Rulebook,
    clock: Clock,
    altered: bool,
    index: Option<BuffIndex>,
    is_capped: bool,
}

/// For this many changes to one unit, reading through its buffs is quicker than a [`BuffIndex`].
const FEW_CHANGES: usize = 16;

/// What a unit's buffs make it immune to, and where in the list each one is.
#[derive(Default)]
struct BuffIndex {
    immune: Tags,
    places: BTreeMap<Identity, usize>,
}

/// What two applications have in common if one stacks on the other.
type Identity = (u16, Option<Entity>);

fn identity(tables: &Tables, buff: BuffId, source: &Source) -> Identity {
    (buff.0, (tables.buffs[buff].stacking != Stacking::Target).then(|| source.entity()))
}

impl BuffIndex {
    fn add(&mut self, tables: &Tables, active: &ActiveBuff, place: usize) {
        self.immune.0 |= tables.buffs[active.buff].immune.0;
        self.places.entry(identity(tables, active.buff, &active.source)).or_insert(place);
    }
}

impl Pile<'_> {
    fn change(&mut self, changes: &[(Entity, u32, Change)]) {
        let is_alive = self.world.get::<Statuses>(self.bearer).is_some_and(|it| it.is_alive());
        let character =
            self.world.get::<Unit>(self.bearer).filter(|_| is_alive).map(Unit::character);
        self.remove(|buff| !is_alive || !buff.is_live());
        let mut reset = false;
        for &(.., change) in changes {
            let Some(character) = character else { break };
            match change {
                Change::Apply { buff, source, by_aura } => {
                    if changes.len() > FEW_CHANGES && self.index.is_none() {
                        self.make_index();
                    }
                    self.apply(character, buff, source, by_aura);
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
            refresh(self.world, self.book, self.bearer, self.list[self.start..].iter(), reset);
        }
    }

    fn make_index(&mut self) {
        let index = self.index.insert(BuffIndex::default());
        for (place, active) in self.list.iter().enumerate().skip(self.start) {
            index.add(&self.book.tables, active, place);
        }
    }

    fn remove(&mut self, mut doomed: impl FnMut(&ActiveBuff) -> bool) {
        let mut kept = self.start;
        for place in self.start..self.list.len() {
            let active = self.list[place];
            if doomed(&active) {
                let event = BattleEvent::BuffEnded { unit: self.bearer, buff: active.buff };
                self.world.send(event);
                (self.altered, self.index) = (true, None);
            } else {
                self.list[kept] = active;
                kept += 1;
            }
        }
        self.list.truncate(kept);
    }

    fn dispel(&mut self, tags: Tags, count: u32) {
        let mut left = if count == 0 { u32::MAX } else { count };
        let rows = &self.book.tables.buffs;
        self.remove(|active| {
            let doomed = left > 0 && rows[active.buff].tags.meets(tags);
            left -= u32::from(doomed);
            doomed
        });
    }

    fn reset(&mut self) {
        self.remove(|_| true);
        self.altered = true;
        let Some(source) = Source::of(self.world, self.bearer) else { return };
        for &buff in &self.book.tables.characters[source.character].buffs {
            self.apply(source.character, buff, source, false);
        }
    }

    fn apply(&mut self, bearer: CharacterId, buff: BuffId, source: Source, by_aura: bool) {
        let (book, tables, clock) = (self.book, &self.book.tables, self.clock);
        let Some(row) = tables.buffs.get(buff) else { return };
        let (own, wanted) = (&self.list[self.start..], identity(tables, buff, &source));
        let is_same =
            |it: &ActiveBuff| it.buff == buff && identity(tables, buff, &it.source) == wanted;
        let (is_immune, place) = match &self.index {
            Some(index) => (index.immune.meets(row.tags), index.places.get(&wanted).copied()),
            None => (
                own.iter().any(|active| tables.buffs[active.buff].immune.meets(row.tags)),
                own.iter().position(is_same).map(|place| self.start + place),
            ),
        };
        if is_immune || tables.characters[bearer].immune.meets(row.tags) {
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
                if let Some(index) = &mut self.index {
                    index.add(tables, &active, self.list.len());
                }
                self.list.push(active);
            }
        }
        self.world.send(BattleEvent::BuffGained { unit: self.bearer, buff });
        self.altered = true;
    }
}
