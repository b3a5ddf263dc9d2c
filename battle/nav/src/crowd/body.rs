//! The components of something that takes up room and moves.

use retick::prelude::*;

use super::stance::{MAX_SPEED, count_after, seconds_of};
use crate::math::{Vec2, clamp};

/// The seconds after which a body [is held up](Motion::is_held_up).
pub(crate) const HELD_UP: f32 = 0.25;

/// Where the centre of something is, in cells. Write it only to teleport.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[retick(name = "battle::Position")]
#[repr(C)]
pub struct Position(pub Vec2);

/// How a body last moved, in cells a tick at a time scale of 1.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[retick(name = "battle::Velocity")]
#[repr(C)]
pub struct Velocity(pub Vec2);

/// The velocity that a body would take if nobody were in its way. Navigation writes it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[retick(name = "battle::Heading")]
#[repr(C)]
pub struct Heading(pub Vec2);

/// The size of a body, and the labels by which searches find it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Body")]
#[repr(C)]
#[non_exhaustive]
pub struct Body {
    /// In cells, up to [`MAX_RADIUS`](crate::map::MAX_RADIUS).
    pub radius: f32,
    /// Its bit in a [`Filter`](super::Filter)'s teams, below 32.
    pub team: u8,
    /// Its bit in a [`Filter`](super::Filter)'s kinds, below 32.
    pub kind: u8,
    /// It keeps apart from bodies with the same number, and passes through the others. With
    /// [`AIR`](Self::AIR) it flies.
    pub crowd: u8,
    /// A body that is not present, such as a dead one, is never found and never moves.
    pub present: bool,
}

impl Body {
    /// The `crowd` of flyers, which cross walls, buildings and all terrain at their full speed.
    pub const AIR: u8 = u8::MAX;

    /// Whether it is a flyer.
    #[inline]
    pub fn flies(&self) -> bool {
        self.crowd == Self::AIR
    }

    /// A present body that keeps apart from those of its own kind.
    pub fn new(radius: f32, team: u8, kind: u8) -> Self {
        Self { radius, team, kind, crowd: kind, present: true }
    }
}

/// Where a body wants to go.
#[derive(State, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Goal {
    /// Nowhere, but it makes way for others.
    #[default]
    Stand,
    /// Nowhere, and it makes way for nobody.
    Hold,
    /// Along a unit vector, sliding on the walls that it meets.
    Direction(Vec2),
    /// To a point: straight if the way is clear, and otherwise by the shortest path. The point can
    /// change every tick.
    Point {
        /// The point. If it cannot be reached, the nearest one that can stands in for it.
        to: Vec2,
        /// How near is near enough.
        within: f32,
    },
    /// To a point that many bodies share and that seldom changes, by one flow field.
    Crowd {
        /// The point. If it cannot be reached, the nearest one that can stands in for it.
        to: Vec2,
        /// How near is near enough.
        within: f32,
    },
}

impl Goal {
    /// A shared goal with room around it for `count` bodies of this radius.
    pub fn crowd(to: Vec2, count: u32, radius: f32) -> Self {
        Self::Crowd { to, within: 1.5 * radius * (count.saturating_sub(1) as f32).sqrt() }
    }
}

/// Who makes way when bodies hold each other up.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[retick(name = "battle::RightOfWay")]
#[non_exhaustive]
pub struct RightOfWay {
    /// Only bodies of one party, which is a number below 64, push each other.
    pub party: u8,
    /// Of two that meet head on, the one with more pushes the other back. It is below 32.
    pub precedence: u8,
    /// Whether it lets walkers that do not give way push past, even while it holds or is rooted.
    pub gives_way: bool,
}

/// What a body has been told to do.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[retick(name = "battle::Motion")]
pub struct Motion {
    /// Where it wants to go. Nothing in this module or in navigation changes it.
    pub goal: Goal,
    /// Its top speed, in cells a tick.
    pub speed: f32,
    /// A rooted body keeps its goal, but neither walks nor makes way. It can still be shoved.
    pub rooted: bool,
    /// Whether a wall cut its last move short.
    pub(crate) bumped: bool,
    /// Who makes way for whom.
    #[retick(default)]
    pub right_of_way: RightOfWay,
    /// How long it has made next to no headway, in 64ths of a second up to two seconds, and then in 8ths.
    #[retick(default)]
    pub(crate) held_up: u8,
    /// The share of its speed that it does not use, in 65,536ths.
    #[retick(default)]
    slack: u16,
    /// What is left of a shove.
    shove: Vec2,
    shove_speed: f32,
}

impl Heading {
    #[inline(always)]
    pub(super) fn is_some(self) -> bool {
        (self.0.x.to_bits() | self.0.y.to_bits()) << 1 != 0
    }
}

impl Motion {
    /// A body that stands, and has this top speed in cells a tick.
    pub fn new(speed: f32) -> Self {
        Self { speed, ..Self::default() }
    }

    /// Carries the body `distance` cells along `direction` at `speed` cells a tick, whatever its
    /// goal, in place of any earlier shove. Only walls shorten it.
    pub fn shove(&mut self, direction: Vec2, distance: f32, speed: f32) {
        self.shove = direction.normalize_or_zero() * clamp(distance, 0.0, 1e6);
        self.shove_speed =
            if self.shove == Vec2::ZERO { 0.0 } else { clamp(speed, 0.0, MAX_SPEED) };
    }

    /// Whether a shove is still carrying the body.
    #[inline]
    pub fn is_shoved(&self) -> bool {
        // A test of the bits need not pass through the vector registers.
        self.shove_speed.to_bits() as i32 > 0
    }

    /// Whether the body is going somewhere on its own feet.
    #[inline]
    pub fn is_walking(&self, heading: Heading) -> bool {
        !self.rooted & !self.is_shoved() & heading.is_some()
    }

    /// Has it walk no faster than `pace` cells a tick, or at its top speed for `None`. It still
    /// dodges at its top speed. Set it again when `speed` changes.
    #[inline]
    pub fn set_pace(&mut self, pace: Option<f32>) {
        self.slack = pace.map_or(0, |pace| ((1.0 - pace / self.speed) * 65536.0) as u16);
    }

    /// The seconds, up to 17, for which it has walked with next to no headway. They wear off as it
    /// gets going again.
    #[inline]
    pub fn held_up_for(&self) -> f32 {
        seconds_of(self.held_up)
    }

    /// Whether it has been held up for long enough to look for another way.
    #[inline]
    pub fn is_held_up(&self) -> bool {
        self.held_up >= count_after(HELD_UP)
    }

    /// Ends a shove where the body now is.
    pub fn cancel_shove(&mut self) {
        (self.shove, self.shove_speed) = (Vec2::ZERO, 0.0);
    }

    /// Takes the part of the shove that falls in the next `ticks`.
    pub(super) fn take_shove(&mut self, ticks: f32) -> Vec2 {
        let reach = self.shove_speed * ticks;
        // The slack keeps rounding from leaving a sliver for one more tick.
        if self.shove.length() <= reach * 1.001 {
            let rest = self.shove;
            self.cancel_shove();
            return rest;
        }
        let step = self.shove.clamp_length(reach);
        self.shove -= step;
        step
    }

    /// `speed` on ground that multiplies it by `pace`, made finite and not negative.
    #[inline]
    pub(crate) fn top_speed(&self, pace: f32) -> f32 {
        clamp(self.speed * pace, 0.0, MAX_SPEED)
    }

    /// The speed that it walks at there.
    #[inline]
    pub(crate) fn walking_speed(&self, pace: f32) -> f32 {
        self.top_speed(pace) * (1.0 - f32::from(self.slack) / 65536.0)
    }
}
