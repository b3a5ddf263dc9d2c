//! What avoidance reads of a body's [`Motion`], as plain words.
//!
//! A loop over the words of many bodies is compiled to vector code, and one over their structs is not.

use super::{Goal, Motion, RightOfWay};
use crate::math::{Vec2, clamp, max, min};

/// The highest speed, in cells a tick. It keeps every product in the avoidance finite.
pub(super) const MAX_SPEED: f32 = 1024.0;
/// The count of a body that has been held up for two seconds.
const LONG_HELD: u8 = 128;

/// The kinds of [`Goal`].
const STAND: u32 = 0;
const HOLD: u32 = 1;
const CROWD: u32 = 4;

/// The count of a body that has been held up for so many seconds.
#[inline(always)]
pub(super) fn count_after(seconds: f32) -> u8 {
    (min(seconds, 2.0) * 64.0 + max(seconds - 2.0, 0.0) * 8.0) as u8
}

/// The seconds for which a body with this count has been held up.
#[inline(always)]
pub(crate) fn seconds_of(count: u8) -> f32 {
    f32::from(count) / 64.0 + f32::from(count.saturating_sub(LONG_HELD)) * (7.0 / 64.0)
}

/// A body's kind of goal, the bits of how near to a shared goal is near enough, those of its speed,
/// whether it is rooted or shoved, and its right of way with the count of how long it is held up.
#[derive(Clone, Copy)]
pub(crate) struct Stance(pub(super) [u32; 5]);

impl Stance {
    #[inline(always)]
    pub(crate) fn of(motion: &Motion) -> Self {
        let goal = match motion.goal {
            Goal::Stand => STAND,
            Goal::Hold => HOLD,
            Goal::Direction(_) => 2,
            Goal::Point { .. } => 3,
            Goal::Crowd { .. } => CROWD,
        };
        let within =
            if let Goal::Crowd { within, .. } = motion.goal { within.to_bits() } else { 0 };
        let RightOfWay { party, precedence, gives_way } = motion.right_of_way;
        let bonds = u32::from(motion.rooted) | u32::from(motion.is_shoved()) << 1;
        let rights = u32::from_le_bytes([gives_way.into(), party, precedence, motion.held_up]);
        Self([goal, within, motion.speed.to_bits(), bonds, rights])
    }

    #[inline(always)]
    fn can_walk(self) -> bool {
        self.0[3] == 0
    }

    #[inline(always)]
    pub(super) fn is_shoved(self) -> bool {
        self.0[3] >= 2
    }

    #[inline(always)]
    pub(super) fn party(self) -> u32 {
        self.0[4] >> 8 & 0xff
    }

    #[inline(always)]
    pub(super) fn precedence(self) -> u32 {
        self.0[4] >> 16 & 0xff
    }

    #[inline(always)]
    pub(super) fn has_been_held_up_for(self, seconds: f32) -> bool {
        self.0[4] >> 24 >= count_after(seconds).into()
    }

    /// A walker that is held up pushes past those of its party that have a lower rank. A body with no
    /// speed has the highest, since it could only be walked through.
    #[inline(always)]
    pub(super) fn rank(self) -> u32 {
        let [goal, _, speed, bonds, rights] = self.0;
        let has_legs = f32::from_bits(speed) > 0.0;
        let stands = (goal == STAND) & (bonds & 1 == 0) & has_legs;
        (2 - (rights & u32::from(has_legs))) * u32::from(!stands)
    }

    /// Whether it would push past the other if that held it up.
    #[inline]
    pub(crate) fn pushes_past(self, other: Self) -> bool {
        self.party() == other.party() && self.rank() > other.rank()
    }

    /// Whether it follows a field with more than 64 others. So many get round a corner only if they
    /// press on each other: kept apart, they set solid and go by in single file.
    #[inline(always)]
    pub(super) fn is_in_throng(self, radius: f32) -> bool {
        (self.0[0] == CROWD) & (f32::from_bits(self.0[1]) > 12.0 * radius)
    }

    /// The speed at which avoidance may move it, on ground that multiplies its own by `pace`: none if
    /// it is rooted, holding or shoved.
    #[inline(always)]
    pub(crate) fn yielding_speed(self, pace: f32) -> f32 {
        let most = if self.can_walk() & (self.0[0] != HOLD) { MAX_SPEED } else { 0.0 };
        clamp(f32::from_bits(self.0[2]) * pace, 0.0, most)
    }

    /// Its count of how long it is held up, after a step that was so many 64ths of a second long, and so
    /// many 8ths. It goes by how well the step kept to the heading.
    #[inline(always)]
    pub(super) fn held_up_after(
        self,
        heading: Vec2,
        velocity: Vec2,
        [time, eighths]: [u8; 2],
    ) -> u32 {
        let (count, made, wanted) =
            (self.0[4] >> 24, velocity.dot(heading), heading.length_squared());
        let gained = if count < LONG_HELD.into() { time } else { eighths };
        let gained = u32::from(gained) * u32::from(made < 0.25 * wanted);
        let lost = 2 * u32::from(time) * u32::from(made > 0.75 * wanted);
        let walks = self.can_walk() & super::Heading(heading).is_some();
        (count + gained).min(u8::MAX.into()).saturating_sub(lost) * u32::from(walks)
    }
}
