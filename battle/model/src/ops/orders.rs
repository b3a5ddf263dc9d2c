//! Giving orders.

use retick::prelude::*;

use super::{living, unit_vector};
use crate::crowd::{Goal, Motion, Position};
use crate::events::{BattleEvent, Refusal};
use crate::math::max;
use crate::nav::Route;
use crate::progress::Progress;
use crate::rulebook::Rulebook;
use crate::unit::{Action, ActiveOrder, Facing, Home, Legion, Mind, Order, Statuses, Unit};

/// Gives units an order as one group, and has them take it up at once. It gives how many did: the
/// dead are passed over, and so is a unit that cannot walk if the order is to go somewhere.
///
/// # Errors
/// [`Refusal::NotFinite`], or [`Refusal::BadTarget`] for an attack on what is not a living unit.
pub fn order(world: &mut World, units: &[Entity], order: Order) -> Result<usize, Refusal> {
    let book = Rulebook::of(world).ok_or(Refusal::BadTarget)?;
    let order = match order {
        Order::Move(to) => Order::Move(book.on_map(to)?),
        Order::AttackMove(to) => Order::AttackMove(book.on_map(to)?),
        Order::Attack(target) => living(world, target).map(|_| order)?,
        other => other,
    };
    let mut ordered = world.query_mut::<(
        (&Unit, &Statuses, &Position, Option<&Legion>),
        (&mut Order, &mut ActiveOrder, &mut Home, &mut Mind, &mut Motion),
    )>();
    let takes_it = |unit: &Unit, statuses: &Statuses| {
        statuses.is_alive() && (unit.is_mobile() || order.destination().is_none())
    };
    let (mut count, mut radius) = (0, 0.0);
    for ((unit, statuses, ..), _) in units.iter().filter_map(|&unit| ordered.get(unit)) {
        if takes_it(unit, statuses) {
            (count, radius) = (count + 1, max(radius, book.profile(unit.character).radius));
        }
    }
    let mut news = Vec::with_capacity(count);
    for &id in units {
        if let Some(((unit, statuses, at, legion), written)) = ordered.get_mut(id)
            && takes_it(unit, statuses)
        {
            let (standing, active, home, mind, motion) = written;
            let is_leaderless = order == Order::Follow && legion.and_then(Legion::leader).is_none();
            *standing = if is_leaderless { Order::Stop } else { order };
            (*active, home.0) = (ActiveOrder::new(*standing, count, radius), at.0);
            mind.forget();
            (mind.steered, mind.returning, mind.finished) = (false, false, false);
            motion.goal = if unit.is_mobile() { Goal::Stand } else { Goal::Hold };
            news.push(BattleEvent::Ordered { unit: id, order: *standing });
        }
    }
    news.into_iter().for_each(|event| world.send(event));
    Ok(count)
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
