//! What a player asks of its own hero.

use retick::prelude::*;
use serde::{Deserialize, Serialize};

use crate::math::{Vec2, direction_from_u16, direction_to_u16};
use crate::refusal::Refusal;

/// A direction, in 65,536ths of a turn from +x towards +y. It is the same on every machine.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[retick(name = "battle::Direction")]
pub struct Direction(pub u16);

impl Direction {
    /// The nearest direction to that of a vector.
    pub fn from_vector(vector: Vec2) -> Self {
        Self(direction_to_u16(vector.normalize_or(Vec2::X)))
    }

    /// The nearest direction to an angle in radians.
    pub fn from_angle(radians: f32) -> Self {
        Self::from_vector(Vec2::from_angle(radians))
    }

    /// Its unit vector.
    pub fn vector(self) -> Vec2 {
        direction_from_u16(self.0)
    }
}

/// What a player aims an attack or a skill at. Any target serves for any skill.
#[derive(State, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[retick(name = "battle::Target")]
#[non_exhaustive]
pub enum Target {
    /// The way that the hero faces, or the nearest unit in range if the skill needs a unit.
    Ahead,
    /// A direction, or the unit in range that is nearest to the end of the skill's range that way.
    Direction(Direction),
    /// A point, drawn in to the skill's range, or the unit in range that is nearest to it.
    Point(Vec2),
    /// A unit, or where it stands.
    Unit(Entity),
}

/// A skill or an attack that a player has asked for.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Wish")]
pub struct CastRequest {
    /// The skill's slot. `None` is the plain attack.
    pub slot: Option<u8>,
    /// What it is aimed at.
    pub target: Target,
}

/// A player's own hero.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[retick(name = "battle::Avatar")]
pub struct Avatar {
    wish: Option<CastRequest>,
}

impl Avatar {
    /// Asks the next `skill_choice` to start a skill.
    ///
    /// # Errors
    /// [`Refusal::Busy`] if one is asked for already, or [`Refusal::NotFinite`].
    pub fn request(&mut self, request: CastRequest) -> Result<(), Refusal> {
        match request.target {
            _ if self.wish.is_some() => return Err(Refusal::Busy),
            Target::Point(point) if !point.is_finite() => return Err(Refusal::NotFinite),
            _ => self.wish = Some(request),
        }
        Ok(())
    }

    /// Takes what has been asked for.
    #[inline]
    pub fn take_request(&mut self) -> Option<CastRequest> {
        self.wish.take()
    }
}
