//! Giving orders.

use retick::prelude::*;

use super::queue_start::restart;
use super::{living, unit_vector};
use crate::crowd::{Goal, Motion, Position};
use crate::events::{BattleEvent, Refusal};
use crate::formation::form_up;
use crate::nav::Route;
use crate::progress::Progress;
use crate::rulebook::Rulebook;
use crate::unit::{Action, ActiveOrder, Facing, Home, Legion, Mind, Order, Statuses, Unit};

/// Gives units an order as one group, and has them take it up at once, in the place of any queue. It
/// gives how many did: the dead are passed over, and so is a unit that cannot walk if the order is to
/// go somewhere.
///
/// # Errors
/// [`Refusal::NotFinite`], or [`Refusal::BadTarget`] if it names what is not a living unit.
pub fn order(world: &mut World, units: &[Entity], order: Order) -> Result<usize, Refusal> {
    let book = Rulebook::of(world).ok_or(Refusal::BadTarget)?;
    let order = order.on_map(&book)?;
    order.target().map(|target| living(world, target)).transpose()?;
    let mut ordered = world.query_mut::<(
        (&Unit, &Statuses, &Position, Option<&Legion>),
        (&mut Order, &mut ActiveOrder, &mut Home, &mut Mind, &mut Motion),
    )>();
    let takes_it = |unit: &Unit, statuses: &Statuses| {
        statuses.is_alive() && (unit.is_mobile() || order.destination().is_none())
    };
    // A unit's place must not depend on the order in which the units are named.
    let mut units = units.to_vec();
    units.sort_unstable();
    units.dedup();
    let mut members = Vec::with_capacity(units.len());
    units.retain(|&unit| {
        let member = ordered.get(unit).map(|it| it.0).filter(|it| takes_it(it.0, it.1));
        members.extend(member.map(|(unit, _, at, _)| (at.0, unit.character)));
        member.is_some()
    });
    let mut news = Vec::with_capacity(units.len());
    for (&id, taken) in units.iter().zip(form_up(&book, order, &members)) {
        if let Some(((unit, _, at, legion), written)) = ordered.get_mut(id) {
            let (standing, active, home, mind, motion) = written;
            let is_leaderless = order == Order::Follow && legion.and_then(Legion::leader).is_none();
            *active = if is_leaderless { ActiveOrder::default() } else { taken };
            (*standing, home.0) = (active.order(), at.0);
            mind.forget();
            (mind.steered, mind.returning, mind.finished) = (false, false, false);
            motion.goal = if unit.is_mobile() { Goal::Stand } else { Goal::Hold };
            news.push(BattleEvent::Ordered { unit: id, order: *standing });
        }
    }
    news.into_iter().for_each(|event| world.send(event));
    restart(world, &units, order);
    Ok(units.len())
}

/// Takes a player's hero off any order, and has it walk to this goal as soon as it is not rooted or
/// knocked back. It decides nothing for itself until its next order.
///
/// # Errors
/// [`Refusal::BadTarget`] if it is not a living unit, or [`Refusal::NotFinite`].
pub fn steer(world: &mut World, hero: Entity, goal: Goal) -> Result<(), Refusal> {
    living(world, hero)?;
    let goal = match goal {
        Goal::Direction(way) if !way.is_finite() => return Err(Refusal::NotFinite),
        Goal::Direction(way) => unit_vector(way).map_or(Goal::Stand, Goal::Direction),
        Goal::Point { to, within } | Goal::Crowd { to, within }
            if !(to.is_finite() && within.is_finite()) =>
        {
            return Err(Refusal::NotFinite);
        }
        other => other,
    };
    let is_paused = world.resource::<Progress>().is_some_and(Progress::is_paused);
    type Parts<'a> = (
        (&'a mut Order, &'a mut ActiveOrder, &'a mut Mind, &'a Action),
        (&'a mut Motion, &'a mut Route, &'a mut Facing),
    );
    let ((order, active, mind, action), (motion, route, facing)) =
        world.query_mut::<Parts>().into_item(hero).ok_or(Refusal::BadTarget)?;
    (*order, *active) = Default::default();
    (mind.steered, mind.returning, mind.finished, motion.goal) = (true, false, false, goal);
    match goal {
        // It has not arrived, even if the last point that it reached is close by.
        Goal::Point { .. } => *route = Route::default(),
        // It turns at once, so that an attack in the same tick goes the new way.
        Goal::Direction(direction) if !(is_paused || action.is_busy() || motion.is_shoved()) => {
            facing.0 = direction;
        }
        _ => {}
    }
    Ok(())
}
