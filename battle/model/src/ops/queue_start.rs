//! What becomes of the queues when units take an order up.

use retick::prelude::*;

use super::living;
use crate::crowd::Position;
use crate::math::Vec2;
use crate::order_queues::{OrderQueue, OrderQueues};
use crate::unit::{ActiveOrder, Order};

/// Drops what units had queued, since they have just been given this order.
pub(super) fn restart(world: &mut World, units: &[Entity], given: Order) {
    let queues = world.resource::<OrderQueues>();
    if queues.is_some_and(|queues| units.iter().any(|&unit| queues.of(unit).is_some())) {
        OrderQueues::edit(world).release(units);
    }
    // These two need a queue from their start, which turns the one round and leads the other.
    if matches!(given, Order::Patrol(_) | Order::Guard(_))
        && let Some(queue) = begin(world, units, given)
    {
        OrderQueues::edit(world).add(queue);
    }
}

/// The queue of those among `units` that have just taken an order up.
pub(super) fn begin(world: &World, units: &[Entity], given: Order) -> Option<OrderQueue> {
    let order = given.on_map(world.constant()?).ok()?;
    let units: Vec<_> = units.iter().copied().filter(|&it| is_under(world, it, order)).collect();
    let passed = matches!(order, Order::Patrol(_)).then(|| centre(world, &units));
    let (next, passed) = (Vec::new(), passed.into_iter().collect());
    (!units.is_empty()).then_some(OrderQueue { id: 0, units, order, next, passed })
}

pub(super) fn is_under(world: &World, unit: Entity, order: Order) -> bool {
    living(world, unit).is_ok()
        && world.get::<ActiveOrder>(unit).is_some_and(|it| it.order() == order)
}

pub(super) fn centre(world: &World, units: &[Entity]) -> Vec2 {
    let places = units.iter().filter_map(|&unit| world.get::<Position>(unit));
    let (sum, count) = places.fold((Vec2::ZERO, 0), |(sum, count), at| (sum + at.0, count + 1));
    sum / count.max(1) as f32
}
