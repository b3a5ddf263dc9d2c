//! Orders to many units at once.

use retick::prelude::*;
use retick_rewind::PlayerId;

use super::Order;
use crate::crowd::{Goal, Motion, Position};
use crate::events::Refusal;
use crate::life::Nursery;
use crate::map::Map;
use crate::math::{Vec2, clamp, max};
use crate::unit::{Duty, Legion, March, Mind, Post, Statuses, Unit};

/// The nearest point of the map, so that no later sum can overflow.
pub(super) fn on_map(point: Vec2, map: &Map) -> Result<Vec2, Refusal> {
    let inside = |value, cells: u32| clamp(value, 0.0, (cells as f32).next_down());
    let nearest = || Vec2::new(inside(point.x, map.width()), inside(point.y, map.height()));
    point.is_finite().then(nearest).ok_or(Refusal::NotFinite)
}

pub(super) fn give(
    Nursery { world, book, map, .. }: &mut Nursery,
    player: PlayerId,
    units: &[Entity],
    order: Order,
) -> Result<(), Refusal> {
    let (mut count, mut radius) = (0, 0.0);
    let is_owned = |unit: &Unit| unit.owner() == Some(player);
    for unit in units.iter().filter_map(|&unit| world.get::<Unit>(unit)).filter(|it| is_owned(it)) {
        (count, radius) = (count + 1, max(radius, book.profile(unit.character).radius));
    }
    let march = |to| Ok(March::new(on_map(to, map)?, count, radius));
    let duty = match order {
        Order::Move(to) => Duty::Move(march(to)?),
        Order::AttackMove(to) => Duty::AttackMove(march(to)?),
        Order::Hold => Duty::Hold,
        Order::Stop => Duty::Guard,
        Order::Follow => Duty::Follow,
    };
    if count == 0 && !units.is_empty() {
        return Err(Refusal::NotOwned);
    }
    let mut ordered = world.query_mut::<(
        (&Unit, &Statuses, &Position, Option<&Legion>),
        (&mut Post, &mut Mind, &mut Motion),
    )>();
    for &unit in units {
        let Some(((unit, statuses, at, legion), (post, mind, motion))) = ordered.get_mut(unit)
        else {
            continue;
        };
        if !is_owned(unit) || !statuses.is_alive() || !unit.is_mobile() {
            continue;
        }
        let leaderless = duty == Duty::Follow && legion.and_then(Legion::leader).is_none();
        *post = Post { home: at.0, duty: if leaderless { Duty::Guard } else { duty } };
        mind.forget();
        (mind.steered, mind.returning, motion.goal) = (false, false, Goal::Stand);
    }
    Ok(())
}
