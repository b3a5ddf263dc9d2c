//! What a unit has been told to do.

use retick::prelude::*;
use serde::{Deserialize, Serialize};

use crate::crowd::Goal;
use crate::events::Refusal;
use crate::math::Vec2;
use crate::rulebook::Rulebook;

/// A unit's standing order. Players' inputs, scenarios and a game's own systems all write it.
///
/// A unit takes a changed order up in the next `orders` system, together with all that got the same
/// one. [`order`](crate::order) does that at once. The order stays when it has been carried out, and
/// [`Mind::has_finished_order`](crate::Mind::has_finished_order) then says so.
// Replays store a variant by its place here, so new ones go at the end.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[retick(name = "battle::Order")]
#[non_exhaustive]
pub enum Order {
    /// Go to a point, fighting nobody, and guard it.
    Move(Vec2),
    /// Go to a point, fighting all that is seen on the way, and guard it.
    AttackMove(Vec2),
    /// Do not move, and fight what comes within reach.
    Hold,
    /// Drop the order, and guard this place.
    #[default]
    Stop,
    /// A legion goes back to following its hero. Other units stop.
    Follow,
    /// Go after this enemy and no other, at any distance, until it is dead.
    Attack(Entity),
    /// Go to a point and back, again and again, fighting all that is seen. At each end the point
    /// changes to the next one.
    Patrol(Vec2),
    /// Stay by a friend and fight for it, until it is dead.
    Guard(Entity),
}

impl Order {
    /// The point that it sends a unit to.
    #[inline]
    pub fn destination(self) -> Option<Vec2> {
        match self {
            Self::Move(to) | Self::AttackMove(to) | Self::Patrol(to) => Some(to),
            _ => None,
        }
    }

    /// The unit that it names.
    pub fn target(self) -> Option<Entity> {
        match self {
            Self::Attack(unit) | Self::Guard(unit) => Some(unit),
            _ => None,
        }
    }

    /// The same order, with its point moved onto the map.
    pub(crate) fn on_map(self, book: &Rulebook) -> Result<Self, Refusal> {
        Ok(match self {
            Self::Move(to) => Self::Move(book.on_map(to)?),
            Self::AttackMove(to) => Self::AttackMove(book.on_map(to)?),
            Self::Patrol(to) => Self::Patrol(book.on_map(to)?),
            other => other,
        })
    }

    /// Whether it gives a unit nothing to finish, so that a queued order follows it at once.
    pub fn is_idle(self) -> bool {
        matches!(self, Self::Hold | Self::Stop | Self::Follow)
    }

    /// A key by which equal orders sort together.
    pub fn sort_key(self) -> impl Ord + Copy {
        let variant = match self {
            Self::Move(_) => 0,
            Self::AttackMove(_) => 1,
            Self::Hold => 2,
            Self::Stop => 3,
            Self::Follow => 4,
            Self::Attack(_) => 5,
            Self::Patrol(_) => 6,
            Self::Guard(_) => 7,
        };
        (variant, self.destination().map(|to| to.to_array().map(f32::to_bits)), self.target())
    }
}

/// A walk to a point, by one unit or by many together.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::March")]
#[non_exhaustive]
pub struct March {
    /// The point.
    pub to: Vec2,
    /// How near to it is near enough.
    pub within: f32,
    /// Whether so many make it together that they share a flow field.
    pub crowd: bool,
}

impl March {
    const LEAST_CROWD: usize = 8;

    /// The walk of each of `count` units of this radius.
    pub fn new(to: Vec2, count: usize, radius: f32) -> Self {
        // Discs in a loose crowd cover about half of the ground.
        let within = if count == 1 { 0.1 } else { radius * (2.0 * count as f32).sqrt() };
        Self { to, within, crowd: count >= Self::LEAST_CROWD }
    }

    /// The goal to give a unit's `Motion`.
    #[inline]
    pub fn goal(self) -> Goal {
        let Self { to, within, crowd } = self;
        if crowd { Goal::Crowd { to, within } } else { Goal::Point { to, within } }
    }
}

/// The [`Order`] as a unit has taken it up. An AI reads this one, and nothing writes it in the ticks
/// between orders, so a snapshot shares its column.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[retick(name = "battle::ActiveOrder")]
pub struct ActiveOrder {
    order: Order,
    within: f32,
    crowd: bool,
    #[retick(default)]
    place: Option<Vec2>,
    /// In cells a tick, or 0 for its own speed.
    #[retick(default)]
    pace: f32,
}

impl ActiveOrder {
    pub(crate) fn with(order: Order, march: Option<March>) -> Self {
        let (within, crowd) = march.map_or((0.0, false), |march| (march.within, march.crowd));
        Self { order, within, crowd, place: None, pace: 0.0 }
    }

    pub(crate) fn placed(self, place: Vec2, pace: Option<f32>) -> Self {
        Self { place: Some(place), pace: pace.unwrap_or(0.0), ..self }
    }

    /// The order that a unit starts its life with.
    pub(crate) fn first(march: Option<March>, has_leader: bool) -> Self {
        match march {
            _ if has_leader => Self::with(Order::Follow, None),
            Some(march) => Self::with(Order::AttackMove(march.to), Some(march)),
            None => Self::default(),
        }
    }

    /// The order.
    #[inline]
    pub fn order(&self) -> Order {
        self.order
    }

    /// Its own place near the destination, if it goes there in a formation.
    #[inline]
    pub fn place(&self) -> Option<Vec2> {
        self.place
    }

    /// The speed that it keeps to for the sake of slower units in its group, in cells a tick.
    #[inline]
    pub fn pace(&self) -> Option<f32> {
        (self.pace > 0.0).then_some(self.pace)
    }

    /// The walk that it calls for, if it has a destination.
    #[inline]
    pub fn march(&self) -> Option<March> {
        self.order.destination().map(|to| March { to, within: self.within, crowd: self.crowd })
    }
}

/// The place that a unit goes back to, and from which its leash is measured.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Home")]
#[repr(C)]
pub struct Home(pub Vec2);
