//! Health bars.

use retick::prelude::*;

use crate::math::{floor, min};
use crate::rulebook::Rulebook;
use crate::unit::{Health, Statuses, Unit};

/// How much of a full bar the trail falls by in a second.
const TRAIL_FALL: u64 = 255;

/// A unit's health bar, in 255ths of full health.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::HealthBar")]
#[repr(C)]
#[non_exhaustive]
pub struct HealthBar {
    /// Its health, rounded up, so that only the dead show none.
    pub fill: u8,
    /// Where the fill lately was. It falls back to the fill by a whole bar a second.
    pub trail: u8,
    /// Its shields.
    pub shield: u8,
    /// Whether to draw it: the unit is alive, and is hurt, shielded or a boss.
    pub visible: bool,
}

impl HealthBar {
    pub(crate) const FULL: Self = Self { fill: 255, trail: 255, shield: 0, visible: false };
}

pub(crate) fn fill_bars(
    mut units: Query<(&mut HealthBar, &Health, &Statuses, &Unit)>,
    book: Const<Rulebook>,
    time: Res<Time>,
) {
    let (clock, second) = (book.clock(&time), book.ticks(1.0).raw());
    let fallen = |time: Ticks| u128::from(time.raw()) * u128::from(TRAIL_FALL) / u128::from(second);
    let fall = (fallen(clock.end) - fallen(clock.now)).min(255) as u8;
    let book = &*book;
    units.par_for_each(move |(bar, health, statuses, unit)| {
        let part =
            |amount: i32| -floor(-min(amount as f32 * 255.0 / health.max as f32, 255.0)) as u8;
        let fill = part(health.current);
        let shield = if statuses.shield > 0 { part(statuses.shield) } else { 0 };
        let is_boss = book.profile(unit.character).is_boss;
        let visible = (fill > 0) & ((health.current < health.max) | (shield > 0) | is_boss);
        *bar = HealthBar { fill, trail: bar.trail.saturating_sub(fall).max(fill), shield, visible };
    });
}
