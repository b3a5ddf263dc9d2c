//! Moving a unit other than by its own walk.

use retick::prelude::*;

use super::living;
use crate::crowd::{Goal, Motion, Position};
use crate::data::Status;
use crate::effects::restore_health;
use crate::events::{BattleEvent, Refusal};
use crate::math::Vec2;
use crate::rulebook::Rulebook;
use crate::spawner::Spawner;
use crate::unit::{Action, ActiveOrder, Home, Mind, Past, Statuses};

/// Cancels the skill that a unit is using, and tells whether there was one.
pub fn interrupt(world: &mut World, caster: Entity) -> bool {
    let Some(skill) = world.get::<Action>(caster).and_then(Action::skill) else { return false };
    world.get_mut::<Action>(caster).into_iter().for_each(Action::end);
    world.send(BattleEvent::Interrupted { caster, skill });
    true
}

/// Pushes a unit `distance` cells along `direction`, at `speed` cells a second. It cancels a skill
/// that can be interrupted and a player's move. The caller rolls against the unit's `resistance`.
///
/// # Errors
/// [`Refusal::BadTarget`] if it is not a living unit or is invulnerable, or [`Refusal::NotFinite`].
pub fn knock_back(
    world: &mut World,
    unit: Entity,
    direction: Vec2,
    distance: f32,
    speed: f32,
) -> Result<(), Refusal> {
    let shove = Shove::new(world, unit, direction, distance, speed)?;
    if shove.statuses.has(Status::Invulnerable) {
        return Err(Refusal::BadTarget);
    }
    let skill = world.get::<Action>(unit).and_then(Action::skill).zip(world.constant::<Rulebook>());
    if skill.is_some_and(|(skill, book)| book.tables.skills[skill].interruptible) {
        interrupt(world, unit);
    }
    if world.get::<Mind>(unit).is_some_and(Mind::is_steered) {
        world.get_mut::<Motion>(unit).ok_or(Refusal::BadTarget)?.goal = Goal::Stand;
    }
    shove.start(world, false).ok_or(Refusal::BadTarget)
}

/// Has a unit rush `distance` cells along `direction`, at `speed` cells a second.
///
/// # Errors
/// [`Refusal::BadTarget`] if it is not a living unit, [`Refusal::Busy`] if it is stunned or rooted,
/// or [`Refusal::NotFinite`].
pub fn dash(
    world: &mut World,
    unit: Entity,
    direction: Vec2,
    distance: f32,
    speed: f32,
) -> Result<(), Refusal> {
    let shove = Shove::new(world, unit, direction, distance, speed)?;
    if shove.statuses.is_pinned() {
        return Err(Refusal::Busy);
    }
    shove.start(world, true).ok_or(Refusal::BadTarget)
}

struct Shove {
    unit: Entity,
    statuses: Statuses,
    direction: Vec2,
    /// 0 for a unit that cannot move.
    distance: f32,
    cells_a_tick: f32,
}

impl Shove {
    fn new(
        world: &World,
        unit: Entity,
        direction: Vec2,
        distance: f32,
        speed: f32,
    ) -> Result<Self, Refusal> {
        if !(direction.is_finite() && distance.is_finite() && speed.is_finite()) {
            return Err(Refusal::NotFinite);
        }
        let distance = if living(world, unit)?.is_mobile() { distance } else { 0.0 };
        let parts = world.constant::<Rulebook>().zip(world.get::<Statuses>(unit));
        let (book, &statuses) = parts.ok_or(Refusal::BadTarget)?;
        Ok(Self { unit, statuses, direction, distance, cells_a_tick: book.per_tick(speed) })
    }

    fn start(self, world: &mut World, is_dash: bool) -> Option<()> {
        if self.distance > 0.0 {
            let flags = &mut world.get_mut::<Statuses>(self.unit)?.flags;
            *flags = *flags & !Statuses::DASHING | if is_dash { Statuses::DASHING } else { 0 };
            world.get_mut::<Motion>(self.unit)?.shove(
                self.direction,
                self.distance,
                self.cells_a_tick,
            );
        }
        Some(())
    }
}

/// Takes a hero back to the place and the share of health that it had some seconds ago.
///
/// # Errors
/// [`Refusal::BadTarget`], if it is not a living unit that keeps a [`Past`], or has no room there;
/// or [`Refusal::NotFinite`].
pub fn recall(world: &mut World, unit: Entity, seconds: f32) -> Result<(), Refusal> {
    let character = living(world, unit)?.character;
    if !seconds.is_finite() {
        return Err(Refusal::NotFinite);
    }
    let mut recall = || {
        let mut spawner = Spawner::new(world)?;
        let when = spawner.world.time().now().saturating_sub(spawner.book.ticks(seconds));
        let moment = *spawner.world.get::<Past>(unit)?.0.at(when)?;
        let to = spawner.place_for(character, moment.at)?;
        let parts = world.query_mut::<(&mut Position, &mut Motion, &mut Past)>();
        let (at, motion, past) = parts.into_item(unit)?;
        past.0.rewind_to(when);
        let from = std::mem::replace(&mut at.0, to);
        motion.cancel_shove();
        restore_health(world, unit, moment)?;
        world.send(BattleEvent::Recalled { unit, from, to });
        Some(())
    };
    recall().ok_or(Refusal::BadTarget)
}

/// Puts a unit at the nearest place to `to` where it fits, and gives that place. The unit drops its
/// skill, its enemy and any order to go somewhere, and makes its home there.
///
/// # Errors
/// [`Refusal::BadTarget`] if it is a building, is not a living unit or fits nowhere, or
/// [`Refusal::NotFinite`].
pub fn teleport(world: &mut World, unit: Entity, to: Vec2) -> Result<Vec2, Refusal> {
    let identity = living(world, unit)?;
    if !to.is_finite() {
        return Err(Refusal::NotFinite);
    }
    let mut teleport = || {
        let mut spawner = Spawner::new(world).filter(|_| !identity.is_building())?;
        let to = spawner.place_for(identity.character, to)?;
        type Parts<'a> = (
            &'a mut Position,
            &'a mut Home,
            &'a mut Motion,
            &'a mut Mind,
            &'a mut Action,
            &'a ActiveOrder,
        );
        let (at, home, motion, mind, action, active) =
            world.query_mut::<Parts>().into_item(unit)?;
        let from = std::mem::replace(&mut at.0, to);
        if matches!(motion.goal, Goal::Point { .. } | Goal::Crowd { .. }) {
            motion.goal = Goal::Stand;
        }
        motion.cancel_shove();
        action.end();
        mind.forget();
        (home.0, mind.returning) = (to, false);
        mind.finished |= active.order().destination().is_some();
        world.send(BattleEvent::Placed { unit, from, to });
        Some(to)
    };
    teleport().ok_or(Refusal::BadTarget)
}
