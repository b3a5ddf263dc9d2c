//! Health bars.

use retick::prelude::*;
use retick_battle_model::{Health, HealthBar, Rulebook, Statuses, Unit};

/// How much of a full bar the trail falls by in a second.
const TRAIL_FALL: u64 = 255;

/// Brings each unit's bar up to its health and shields.
pub fn health_bars(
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
            if !rests_at(*bar, health) | (statuses.shield() > 0) {
                update(bar, health, statuses.shield(), fall);
                // Few are at full health here, so the column of units is seldom read.
                bar.visible |=
                    !bar.visible && bar.fill > 0 && book.profile(unit.character()).is_boss;
            }
        }
    });
}

/// Whether the bar shows this health and no shield, and has come to rest. Nearly all have, and it
/// takes no division to tell.
#[inline]
fn rests_at(bar: HealthBar, Health { current, max, .. }: Health) -> bool {
    let excess = i64::from(bar.fill) * i64::from(max) - i64::from(current) * 255;
    ((excess as u64) < max as u64)
        & (bar.trail == bar.fill)
        & (bar.shield == 0)
        & (bar.visible == (current < max))
}

#[inline(never)]
fn update(bar: &mut HealthBar, health: Health, shield: i32, fall: u8) {
    let Health { current, max, .. } = health;
    let part =
        |amount: i32| (amount.max(0) as u64 * 255).div_ceil(max.max(1) as u64).min(255) as u8;
    (bar.fill, bar.shield) = (part(current), part(shield));
    bar.trail = bar.trail.saturating_sub(fall).max(bar.fill);
    bar.visible = bar.fill > 0 && (current < max || bar.shield > 0);
}
