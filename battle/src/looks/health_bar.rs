//! Health bars.

use retick::prelude::*;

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
    /// A new unit's bar.
    pub(crate) fn full(is_boss: bool) -> Self {
        Self { fill: 255, trail: 255, shield: 0, visible: is_boss }
    }

    /// Whether the bar shows this health and no shield, and has come to rest. Nearly all have, and
    /// it takes no division to tell.
    #[inline]
    fn rests_at(self, Health { current, max }: Health) -> bool {
        let excess = i64::from(self.fill) * i64::from(max) - i64::from(current) * 255;
        ((excess as u64) < max as u64)
            & (self.trail == self.fill)
            & (self.shield == 0)
            & (self.visible == (current < max))
    }

    #[inline(never)]
    fn update(&mut self, Health { current, max }: Health, shield: i32, is_boss: bool, fall: u8) {
        let part =
            |amount: i32| (amount.max(0) as u64 * 255).div_ceil(max.max(1) as u64).min(255) as u8;
        let (fill, shield) = (part(current), part(shield));
        let visible = fill > 0 && (current < max || shield > 0 || is_boss);
        *self = Self { fill, trail: self.trail.saturating_sub(fall).max(fill), shield, visible };
    }
}

pub(crate) fn fill_bars(
    mut units: Query<(&mut HealthBar, &Health, &Statuses, &Unit)>,
    book: Const<Rulebook>,
    time: Res<Time>,
) {
    let (clock, second) = (book.clock(&time), book.ticks(1.0).raw());
    let fallen = |time: Ticks| u128::from(time.raw()) * u128::from(TRAIL_FALL) / u128::from(second);
    let fall = (fallen(clock.end) - fallen(clock.now)).min(255) as u8;
    units.par_slices(|_, (bars, healths, statuses, units)| {
        let rows = bars.iter_mut().zip(healths).zip(statuses).zip(units);
        for (((bar, &health), statuses), unit) in rows {
            if !bar.rests_at(health) | (statuses.shield > 0) {
                bar.update(health, statuses.shield, book.profile(unit.character).is_boss, fall);
            }
        }
    });
}
