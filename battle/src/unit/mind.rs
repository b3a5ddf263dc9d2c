//! What a unit remembers and has been told to do.

use retick::prelude::*;

use crate::crowd::Goal;
use crate::math::Vec2;

/// What a unit chose to do in the last tick. It takes the first of these that is open to it.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[retick(name = "battle::Task")]
#[repr(u8)]
#[non_exhaustive]
pub enum Task {
    /// It is stunned, and does nothing.
    Stunned,
    /// Its player has ordered it to move, so it fights nobody.
    Obey,
    /// It has no attack, and does nothing.
    Harmless,
    /// It strayed too far, and is going home or back to its hero.
    GoHome,
    /// It is finishing a combo.
    Combo,
    /// It is finishing an attack or a skill.
    Attack,
    /// It is after whoever taunted it.
    Taunt,
    /// It is after an enemy in sight.
    Enemy,
    /// It is after whoever hit it.
    Grudge,
    /// It is after the enemy of a mate, or of its hero.
    Help,
    /// It marches, follows, guards or stands.
    #[default]
    Idle,
}

/// A unit's memory.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[retick(name = "battle::Mind")]
pub struct Mind {
    pub(crate) target: Option<Entity>,
    pub(crate) grudge: Option<Entity>,
    /// One more than the whole tick of game time in which it last dealt or took damage; 0 if never.
    pub(crate) fought: u32,
    pub(crate) task: Task,
    /// Whether it saw the target for itself, and so remembers it until its next look.
    pub(crate) sighted: bool,
    /// Whether the decision found the target too far for its attack, which saves looking again.
    pub(crate) out_of_reach: bool,
    pub(crate) returning: bool,
    /// Whether a player steers it directly, so that it decides nothing.
    pub(crate) steered: bool,
}

impl Mind {
    /// Whom it is after.
    pub fn target(&self) -> Option<Entity> {
        self.target
    }

    /// Sets whom it is after. `skill_choice` uses its skills and its attack on that unit whenever
    /// they are ready and in range.
    pub fn set_target(&mut self, target: Option<Entity>) {
        self.target = target;
        (self.sighted, self.out_of_reach) = (false, false);
    }

    /// The enemy that last hit it, unless it has forgotten.
    pub fn grudge(&self) -> Option<Entity> {
        self.grudge
    }

    /// What it chose to do.
    pub fn task(&self) -> Task {
        self.task
    }

    pub(crate) fn forget(&mut self) {
        self.set_target(None);
        self.grudge = None;
    }
}

/// A walk to a point.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::March")]
pub(crate) struct March {
    pub(crate) to: Vec2,
    pub(crate) within: f32,
    /// Whether so many make it together that they share a flow field.
    pub(crate) crowd: bool,
}

impl March {
    const LEAST_CROWD: usize = 8;

    /// The walk of each of `count` units of this radius.
    pub(crate) fn new(to: Vec2, count: usize, radius: f32) -> Self {
        // Discs in a loose crowd cover about half of the ground.
        let within = if count == 1 { 0.1 } else { radius * (2.0 * count as f32).sqrt() };
        Self { to, within, crowd: count >= Self::LEAST_CROWD }
    }

    #[inline]
    pub(crate) fn goal(self) -> Goal {
        let Self { to, within, crowd } = self;
        if crowd { Goal::Crowd { to, within } } else { Goal::Point { to, within } }
    }
}

/// What a unit does when it has nobody to fight.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Duty")]
pub(crate) enum Duty {
    Guard,
    Hold,
    Follow,
    Move(March),
    AttackMove(March),
}

/// A unit's home and standing order.
#[derive(Component, Clone, Copy)]
#[retick(name = "battle::Post")]
pub(crate) struct Post {
    pub(crate) home: Vec2,
    pub(crate) duty: Duty,
}
