//! What a unit remembers.

use retick::prelude::*;

use crate::rulebook::Clock;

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
    /// It is after the enemy that it was ordered to attack. This is as urgent as [`Obey`](Self::Obey).
    Hunt,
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
    /// Whether it has carried out its order.
    #[retick(default)]
    pub(crate) finished: bool,
    /// The ticks by which its turns are put off. It is drawn by lot, so that neither of two armies
    /// looks first in every fight.
    #[retick(default)]
    pub(crate) phase: u8,
    /// Whether its grudge is a building that bars its way.
    #[retick(default)]
    pub(crate) breaching: bool,
}

impl Mind {
    /// Whether it is the turn of this unit, whose mind it is, to look around.
    #[inline]
    pub fn is_turn(&self, unit: Entity, clock: Clock) -> bool {
        clock.holds(clock.turn.raw(), unit.index().wrapping_add(self.phase.into()))
    }

    /// Whom it is after.
    #[inline]
    pub fn target(&self) -> Option<Entity> {
        self.target
    }

    /// Sets whom it is after. `skill_choice` uses its skills and its attack on that unit whenever
    /// they are ready and in range.
    #[inline]
    pub fn set_target(&mut self, target: Option<Entity>) {
        self.target = target;
        (self.sighted, self.out_of_reach) = (false, false);
    }

    /// The enemy that last hit it, unless it has forgotten.
    #[inline]
    pub fn grudge(&self) -> Option<Entity> {
        self.grudge
    }

    /// What it chose to do.
    #[inline]
    pub fn task(&self) -> Task {
        self.task
    }

    /// Notes what it chose to do.
    #[inline]
    pub fn set_task(&mut self, task: Task) {
        self.task = task;
    }

    /// Goes after an enemy. One that it has `sighted` for itself is remembered until its next look.
    /// `out_of_reach` promises that its plain attack cannot get there, which saves looking again.
    #[inline]
    pub fn pursue(&mut self, enemy: Entity, sighted: bool, out_of_reach: bool) {
        (self.target, self.sighted, self.out_of_reach) = (Some(enemy), sighted, out_of_reach);
    }

    /// Its target, if it sighted that for itself.
    #[inline]
    pub fn sighted(&self) -> Option<Entity> {
        self.target.filter(|_| self.sighted)
    }

    /// Whether its target is known to be too far for its plain attack.
    #[inline]
    pub fn is_out_of_reach(&self) -> bool {
        self.out_of_reach
    }

    /// Has it go after this enemy whenever it has no other in sight.
    #[inline]
    pub fn set_grudge(&mut self, enemy: Entity) {
        self.breaching &= self.grudge == Some(enemy);
        self.grudge = Some(enemy);
    }

    /// Gives it a grudge against a building that bars its way. It walks up to that even unseen.
    #[inline]
    pub fn set_breach(&mut self, building: Entity) {
        (self.grudge, self.breaching) = (Some(building), true);
    }

    /// Its grudge, if that is a building that bars its way.
    #[inline]
    pub fn breach(&self) -> Option<Entity> {
        self.grudge.filter(|_| self.breaching)
    }

    /// Forgets its grudge.
    #[inline]
    pub fn drop_grudge(&mut self) {
        (self.grudge, self.breaching) = (None, false);
    }

    /// Forgets its target and its grudge.
    #[inline]
    pub fn forget(&mut self) {
        self.set_target(None);
        self.drop_grudge();
    }

    /// Whether it dealt or took damage in this tick or the `ticks` of game time before it.
    #[inline]
    pub fn has_fought_within(&self, ticks: u32, clock: Clock) -> bool {
        self.fought > 0 && clock.stamp().wrapping_sub(self.fought) <= ticks
    }

    /// Whether its leash is pulling it home. It then takes no new grudge.
    #[inline]
    pub fn is_returning(&self) -> bool {
        self.returning
    }

    /// Sets that.
    #[inline]
    pub fn set_returning(&mut self, is_returning: bool) {
        self.returning = is_returning;
    }

    /// Whether a player [steers](crate::steer) it, so that it decides nothing.
    #[inline]
    pub fn is_steered(&self) -> bool {
        self.steered
    }

    /// Whether it has carried out its [`Order`](crate::Order): it has got there, or its prey is dead.
    #[inline]
    pub fn has_finished_order(&self) -> bool {
        self.finished
    }

    /// Notes that it has. It then guards its home until its next order.
    #[inline]
    pub fn finish_order(&mut self) {
        self.finished = true;
    }
}
