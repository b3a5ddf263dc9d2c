//! A bullet in flight.

use retick::prelude::*;

use super::queue::{Cause, Source};
use crate::data::{BulletSpec, EffectId, TeamId, limits};
use crate::math::{Vec2, max, min};

const PIERCE: usize = limits::PIERCE as usize;

/// A bullet. It also has a `Position` and a `Facing`, and [`fire`](crate::fire) makes one.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Bullet")]
pub struct Bullet {
    source: Source,
    homes_on: Option<Entity>,
    /// The units that it has passed through, so that it hits none twice.
    pierced: [Option<Entity>; PIERCE],
    range_left: f32,
    effect: EffectId,
    triggered: bool,
    #[retick(default)]
    pub(crate) is_high: bool,
    /// What modifiers added to the range of its row.
    #[retick(default)]
    extra_range: f32,
    /// Whether it passes by all but the unit that it follows.
    #[retick(default)]
    pub(crate) is_locked_on: bool,
}

impl Bullet {
    pub(crate) fn new(
        effect: EffectId,
        spec: &BulletSpec,
        cause: &Cause,
        aimed: Option<Entity>,
        extra_range: f32,
    ) -> Self {
        let Cause { source, triggered, .. } = *cause;
        let homes_on = aimed.filter(|&aimed| spec.homing && aimed != source.entity());
        Self {
            source,
            homes_on,
            pierced: [None; PIERCE],
            range_left: max(spec.range + extra_range, 0.0),
            effect,
            triggered,
            is_high: false,
            extra_range,
            is_locked_on: false,
        }
    }

    /// Its row in the effects table.
    #[inline]
    pub fn effect(&self) -> EffectId {
        self.effect
    }

    /// Who fired it.
    #[inline]
    pub fn source(&self) -> Entity {
        self.source.entity()
    }

    /// The team of whoever fired it.
    #[inline]
    pub fn team(&self) -> TeamId {
        self.source.side.team
    }

    /// Who fired it, as that unit was then.
    #[inline]
    pub fn origin(&self) -> &Source {
        &self.source
    }

    /// The unit that it follows.
    #[inline]
    pub fn homes_on(&self) -> Option<Entity> {
        self.homes_on
    }

    /// Whether it passes over walls and terrain, as one does that is fired by or at a flyer.
    #[inline]
    pub fn is_high(&self) -> bool {
        self.is_high
    }

    /// Whether it passes a unit by, because it was fired at another under an attack order.
    #[inline]
    pub fn passes_by(&self, unit: Entity) -> bool {
        self.is_locked_on && self.homes_on.is_some_and(|prey| prey != unit)
    }

    /// The cells that it can still fly.
    #[inline]
    pub fn range_left(&self) -> f32 {
        self.range_left
    }

    /// The cells that it has flown. `spec` is that of its row.
    #[inline]
    pub fn flown(&self, spec: &BulletSpec) -> f32 {
        max(spec.range + self.extra_range, 0.0) - self.range_left
    }

    /// Uses up to `length` cells of its range, and gives how many it had.
    #[inline]
    pub fn spend_range(&mut self, length: f32) -> f32 {
        let length = min(length, self.range_left);
        self.range_left -= length;
        length
    }

    /// Whether it has passed through a unit already.
    #[inline]
    pub fn has_pierced(&self, unit: Entity) -> bool {
        self.pierced.contains(&Some(unit))
    }

    /// Passes through a unit if its row lets it pass one more, and tells whether it did.
    #[inline]
    pub fn pierce(&mut self, spec: &BulletSpec, unit: Entity) -> bool {
        let free = self.pierced.iter_mut().take(spec.pierce as usize).find(|it| it.is_none());
        let Some(free) = free else { return false };
        *free = Some(unit);
        self.homes_on = self.homes_on.filter(|&prey| prey != unit);
        true
    }

    /// The circumstances of its impact at a point.
    #[inline]
    pub fn cause(&self, at: Vec2, facing: Vec2) -> Cause {
        Cause { triggered: self.triggered, ..Cause::new(self.source, at, facing) }
    }
}
