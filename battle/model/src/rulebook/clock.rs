//! The stretch of game time that one tick covers.

use retick::prelude::*;
use twox_hash::XxHash3_64;

/// The game time that one tick covers. Every deadline and every turn is measured in game time, which is how all rules obey its scale.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// The game time at which the tick starts.
    pub now: Ticks,
    /// The game time at which it ends.
    pub end: Ticks,
    /// The time between a unit's turns: the most whole ticks, as a power of two, in a third of a
    /// second.
    pub turn: Ticks,
    second: Ticks,
}

impl Clock {
    pub(super) fn new(time: &Time, rate: u32) -> Self {
        Self {
            now: time.now(),
            end: time.now() + time.delta(),
            turn: Ticks::from_raw(Ticks::ONE.raw() << (rate / 3).max(1).ilog2()),
            second: Ticks::from_raw(Ticks::ONE.raw() * u64::from(rate)),
        }
    }

    /// Whether a deadline comes by the end of this tick.
    #[inline]
    pub fn reaches(self, deadline: Ticks) -> bool {
        deadline <= self.end
    }

    /// Whether this tick holds a moment that is `phase` whole ticks past a multiple of `period`,
    /// which is a power of two.
    #[inline]
    pub(crate) fn holds(self, period: u64, phase: u32) -> bool {
        let wait = (u64::from(phase) * Ticks::ONE.raw()).wrapping_sub(self.now.raw());
        wait & (period - 1) < self.end.raw() - self.now.raw()
    }

    /// Whether it is this entity's turn for costly work. Turns are spread evenly over the ticks.
    #[inline]
    pub fn is_turn_of(self, entity: Entity) -> bool {
        self.holds(self.turn.raw(), entity.index())
    }

    /// As [`is_turn_of`](Self::is_turn_of), four times as often.
    #[inline]
    pub fn is_quick_turn_of(self, entity: Entity) -> bool {
        self.holds(self.turn.raw() / 4, entity.index())
    }

    /// A number below `count`, or 0, that varies with the game time and with `salt`. Work that can
    /// look at only a part of something starts there, and so comes to every part.
    #[inline]
    pub fn pick(self, salt: u32, count: usize) -> usize {
        let hash =
            XxHash3_64::oneshot([self.now.raw(), salt.into()].map(u64::to_le_bytes).as_flattened());
        (hash % count.max(1) as u64) as usize
    }

    /// Whether a new round of turns starts in this tick.
    pub fn starts_round(self) -> bool {
        self.holds(self.turn.raw(), 0)
    }

    /// The whole seconds of game time that are completed in this tick.
    pub fn seconds_completed(self) -> i32 {
        (self.end.raw() / self.second.raw() - self.now.raw() / self.second.raw()) as i32
    }

    /// The whole tick of game time in which this tick starts, counted from 1.
    pub fn stamp(self) -> u32 {
        (self.now.raw() / Ticks::ONE.raw() + 1) as u32
    }
}
