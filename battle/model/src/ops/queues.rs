//! Queueing orders, and going on from one to the next.

use retick::prelude::*;

use super::living;
use super::orders::order;
use super::queue_start::{begin, centre, is_under};
use crate::data::{GroupId, SpawnOrder, limits};
use crate::events::Refusal;
use crate::math::Vec2;
use crate::order_queues::{Briefing, OrderQueue, OrderQueues};
use crate::unit::{ActiveOrder, Mind, Order};
use crate::view::Units;

/// Gives units an order to carry out after those that they have. Units with the same orders stay one
/// group, and those with nothing to do take it up at once.
///
/// # Errors
/// As for [`order`], or [`Refusal::Full`] if one of them has [`limits::QUEUED_ORDERS`] queued.
pub fn queue_order(world: &mut World, units: &[Entity], added: Order) -> Result<(), Refusal> {
    // With no units, this only checks the order.
    order(world, &[], added)?;
    let queues = world.resource::<OrderQueues>();
    let (mut idle, mut busy) = (Vec::new(), Vec::new());
    for &unit in units.iter().filter(|&&unit| living(world, unit).is_ok()) {
        let present = world.get::<ActiveOrder>(unit).map_or(Order::Stop, ActiveOrder::order);
        let queue = queues.and_then(|all| all.of(unit)).filter(|queue| queue.order == present);
        if queue.is_some_and(|it| it.next.len() + it.passed.len() >= limits::QUEUED_ORDERS) {
            return Err(Refusal::Full);
        }
        let is_done = world.get::<Mind>(unit).is_none_or(Mind::has_finished_order);
        match queue {
            None if is_done || present.is_idle() => idle.push(unit),
            _ => busy.push((queue.map(OrderQueue::id), present, unit)),
        }
    }
    busy.sort_by_key(|&(queue, present, unit)| (queue, present.sort_key(), unit));
    busy.dedup();
    for group in busy.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (queues, (id, present, first)) = (OrderQueues::edit(world), group[0]);
        let before = id.and_then(|_| queues.of(first));
        let (mut next, passed) =
            before.map(|it| (it.next.clone(), it.passed.clone())).unwrap_or_default();
        next.push(added);
        let units = group.iter().map(|&(.., unit)| unit).collect();
        queues.add(OrderQueue { id: 0, units, order: present, next, passed });
    }
    order(world, &idle, added).map(|_| ())
}

/// Has the units of a queue take up its next order that can still be carried out. A patrol with no
/// other order after it starts its round again, and any other queue ends with its last order.
pub fn advance_queue(world: &mut World, id: u64) {
    let queue = world.resource_mut::<OrderQueues>().and_then(|queues| queues.take(id));
    let Some(mut queue) = queue else { return };
    queue.units.retain(|&unit| is_under(world, unit, queue.order));
    match queue.order {
        _ if queue.units.is_empty() => return,
        Order::Patrol(to) => {
            queue.passed.push(to);
            if queue.next.is_empty() {
                queue.next.extend(queue.passed.drain(..).map(Order::Patrol));
            }
        }
        Order::Guard(_) => {
            for &unit in &queue.units {
                world.get_mut::<Mind>(unit).into_iter().for_each(Mind::finish_order);
            }
        }
        _ => {}
    }
    while !queue.next.is_empty() {
        let next = queue.next.remove(0);
        if order(world, &queue.units, next).is_ok_and(|count| count > 0) {
            let Some(mut begun) = begin(world, &queue.units, next) else { continue };
            if matches!((queue.order, next), (Order::Patrol(_), Order::Patrol(_))) {
                begun.passed = queue.passed;
            }
            return OrderQueues::edit(world).add(OrderQueue { next: queue.next, ..begun });
        }
    }
}

/// Queues the `orders` of their spawn for the units that have entered or revived since the last call.
pub fn give_spawn_orders(world: &mut World) {
    let queues = world.resource_mut::<OrderQueues>();
    let briefings = queues.map(|queues| std::mem::take(&mut queues.briefings));
    for Briefing { units, orders } in briefings.unwrap_or_default() {
        let from = centre(world, &units);
        for given in orders {
            let given = match given {
                SpawnOrder::Move(to) => Some(Order::Move(to.into())),
                SpawnOrder::AttackMove(to) => Some(Order::AttackMove(to.into())),
                SpawnOrder::Patrol(to) => Some(Order::Patrol(to.into())),
                SpawnOrder::Guard(group) => nearest(world, group, from).map(Order::Guard),
                SpawnOrder::Attack(group) => nearest(world, group, from).map(Order::Attack),
                SpawnOrder::Hold => Some(Order::Hold),
            };
            // A spawn's check leaves nothing to refuse.
            _ = given.map(|given| queue_order(world, &units, given));
        }
    }
}

fn nearest(world: &World, group: GroupId, to: Vec2) -> Option<Entity> {
    let units = Units::new(world).in_group(group);
    units.min_by_key(|unit| (unit.position().distance(to).to_bits(), unit.id())).map(|it| it.id())
}
