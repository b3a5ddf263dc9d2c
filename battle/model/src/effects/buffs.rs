//! The buffs on every unit.

use std::ops::Range;

use retick::prelude::*;

use super::queue::{QueuedEffect, Source};
use crate::data::BuffId;
use crate::rulebook::{Clock, Rulebook};

/// One pile of stacks of a buff on a unit.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::ActiveBuff")]
pub struct ActiveBuff {
    pub(crate) bearer: Entity,
    /// `Ticks::MAX` if it is permanent.
    pub(crate) ends: Ticks,
    /// `Ticks::MAX` if it has no period.
    pub(crate) next_pulse: Ticks,
    pub(crate) source: Source,
    pub(crate) shield: i32,
    pub(crate) buff: BuffId,
    /// 0 from when it ends until the list is next rebuilt.
    pub(crate) stacks: u16,
}

impl ActiveBuff {
    /// Its row in the buffs table.
    #[inline]
    pub fn buff(&self) -> BuffId {
        self.buff
    }

    /// Its stacks.
    #[inline]
    pub fn stacks(&self) -> u16 {
        self.stacks
    }

    /// Who last applied it.
    #[inline]
    pub fn source(&self) -> Entity {
        self.source.entity()
    }

    /// The game time at which it ends, unless it is permanent.
    #[inline]
    pub fn ends(&self) -> Option<Ticks> {
        (self.ends != Ticks::MAX).then_some(self.ends)
    }

    /// Who bears it.
    #[inline]
    pub fn bearer(&self) -> Entity {
        self.bearer
    }

    /// Who last applied it, as that unit was then.
    #[inline]
    pub fn origin(&self) -> &Source {
        &self.source
    }

    /// Whether it pulses or ends by the end of this tick.
    #[inline]
    pub fn is_due(&self, clock: Clock) -> bool {
        clock.reaches(self.ends.min(self.next_pulse))
    }

    /// Tells whether a pulse is due by the end of this tick, and if so waits for the one after.
    #[inline]
    pub fn take_pulse(&mut self, book: &Rulebook, clock: Clock) -> bool {
        let is_due = self.next_pulse <= clock.end.min(self.ends);
        if is_due {
            self.next_pulse += book.ticks(book.tables.buffs[self.buff].period).max(Ticks::ONE);
        }
        is_due
    }

    /// Ends it, and gives what to queue so that its bearer's numbers follow.
    #[must_use]
    #[inline]
    pub fn end(&mut self) -> QueuedEffect {
        self.stacks = 0;
        QueuedEffect::refresh(self.bearer)
    }

    pub(crate) fn is_live(&self) -> bool {
        self.stacks > 0
    }
}

/// The buffs on every unit.
///
/// They are one flat list, in the order of their bearers and then of age, so a unit can bear
/// thousands, and one that bears none costs a snapshot nothing.
#[derive(Resource, Debug, Default)]
#[retick(name = "battle::Buffs")]
pub struct Buffs {
    pub(crate) list: Vec<ActiveBuff>,
}

impl Buffs {
    /// The buffs on a unit, oldest first.
    #[inline]
    pub fn on(&self, unit: Entity) -> impl Iterator<Item = &ActiveBuff> + use<'_> {
        self.list[run_of(&self.list, unit)].iter().filter(|buff| buff.is_live())
    }

    /// Every buff of every unit, in the order of their bearers, to pulse or to end.
    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut ActiveBuff> {
        self.list.iter_mut()
    }

    /// As [`iter_mut`](Self::iter_mut), from the buff at place `first` and round to the one before.
    #[inline]
    pub fn iter_mut_from(&mut self, first: usize) -> impl Iterator<Item = &mut ActiveBuff> {
        let first = first.min(self.list.len());
        let (before, after) = self.list.split_at_mut(first);
        after.iter_mut().chain(before)
    }

    /// The bearer of each buff, in order.
    #[inline]
    pub fn bearers(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.list.iter().map(|buff| buff.bearer)
    }

    pub(crate) fn retain_bearers(&mut self, stays: impl Fn(Entity) -> bool) {
        self.list.retain(|buff| stays(buff.bearer));
    }

    pub(crate) fn on_mut(&mut self, unit: Entity) -> impl Iterator<Item = &mut ActiveBuff> {
        let run = run_of(&self.list, unit);
        self.list[run].iter_mut().filter(|buff| buff.is_live())
    }
}

fn run_of(list: &[ActiveBuff], unit: Entity) -> Range<usize> {
    let start = list.partition_point(|buff| buff.bearer < unit);
    // Most runs are short, so the end is sought in a stretch that doubles until it holds it.
    let (rest, mut stretch) = (&list[start..], 4);
    while rest.get(stretch).is_some_and(|buff| buff.bearer == unit) {
        stretch *= 2;
    }
    start..start + rest[..stretch.min(rest.len())].partition_point(|buff| buff.bearer == unit)
}
