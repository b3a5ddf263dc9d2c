//! The buffs on every unit.

use std::ops::Range;

use retick::prelude::*;

use super::Source;
use crate::data::BuffId;

/// One pile of stacks of a buff on a unit.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::ActiveBuff")]
pub struct ActiveBuff {
    pub(super) bearer: Entity,
    /// `Ticks::MAX` if it is permanent.
    pub(super) ends: Ticks,
    /// `Ticks::MAX` if it has no period.
    pub(super) next_pulse: Ticks,
    pub(super) source: Source,
    pub(super) shield: i32,
    pub(super) buff: BuffId,
    /// 0 from when it ends until the list is next rebuilt.
    pub(super) stacks: u16,
}

impl ActiveBuff {
    /// Its row in the buffs table.
    pub fn buff(&self) -> BuffId {
        self.buff
    }

    /// Its stacks.
    pub fn stacks(&self) -> u16 {
        self.stacks
    }

    /// Who last applied it.
    pub fn source(&self) -> Entity {
        self.source.entity()
    }

    /// The game time at which it ends, unless it is permanent.
    pub fn ends(&self) -> Option<Ticks> {
        (self.ends != Ticks::MAX).then_some(self.ends)
    }

    pub(super) fn is_live(&self) -> bool {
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
    pub(super) list: Vec<ActiveBuff>,
}

impl Buffs {
    /// The buffs on a unit, oldest first.
    pub fn on(&self, unit: Entity) -> impl Iterator<Item = &ActiveBuff> + use<'_> {
        self.list[run_of(&self.list, unit)].iter().filter(|buff| buff.is_live())
    }

    pub(crate) fn bearers(&self) -> impl Iterator<Item = Entity> {
        self.list.iter().map(|buff| buff.bearer)
    }

    pub(crate) fn retain_bearers(&mut self, stays: impl Fn(Entity) -> bool) {
        self.list.retain(|buff| stays(buff.bearer));
    }

    pub(super) fn on_mut(&mut self, unit: Entity) -> impl Iterator<Item = &mut ActiveBuff> {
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
