//! Orders, their queues and control groups.

#![allow(missing_docs, reason = "constants that come in a family are named for what they are")]

use retick::{Entity, World};
use retick_battle::data::limits;
use retick_battle::{ControlGroups, Order, OrderQueues};
use retick_rewind::PlayerId;

use crate::arguments::{List, entity, items, null, unused};
use crate::components::{RetickEntity, RetickVec2};
use crate::handles::{RetickWorld, in_world};
use crate::operations::{Checker, NO_RESULT, operate};
use crate::status::*;
use crate::units::unit_view;

/// What a unit is ordered to do.
pub const RETICK_ORDER_MOVE: u32 = 1;
pub const RETICK_ORDER_ATTACK_MOVE: u32 = 2;
pub const RETICK_ORDER_HOLD: u32 = 3;
pub const RETICK_ORDER_STOP: u32 = 4;
pub const RETICK_ORDER_FOLLOW: u32 = 5;
pub const RETICK_ORDER_ATTACK: u32 = 6;
pub const RETICK_ORDER_PATROL: u32 = 7;
pub const RETICK_ORDER_GUARD: u32 = 8;

/// An order. This struct never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RetickOrder {
    /// Whom to attack or to guard.
    pub target: RetickEntity,
    /// Where to move, attack-move or patrol to.
    pub point: RetickVec2,
    /// A `RETICK_ORDER_`.
    pub kind: u32,
    /// Must be 0.
    pub reserved: u32,
}

impl From<Order> for RetickOrder {
    fn from(order: Order) -> Self {
        let kind = match order {
            Order::Move(_) => RETICK_ORDER_MOVE,
            Order::AttackMove(_) => RETICK_ORDER_ATTACK_MOVE,
            Order::Hold => RETICK_ORDER_HOLD,
            Order::Stop => RETICK_ORDER_STOP,
            Order::Follow => RETICK_ORDER_FOLLOW,
            Order::Attack(_) => RETICK_ORDER_ATTACK,
            Order::Patrol(_) => RETICK_ORDER_PATROL,
            Order::Guard(_) => RETICK_ORDER_GUARD,
            _ => 0,
        };
        let (target, point) = (order.target(), order.destination().unwrap_or_default());
        Self { target: target.map_or(0, Entity::to_bits), point: point.into(), kind, reserved: 0 }
    }
}

impl RetickOrder {
    fn checked(&self, check: &mut Checker<'_, '_, '_>) -> Outcome<Order> {
        unused(self.reserved, "reserved")?;
        let point = || self.point.checked("point");
        Ok(match self.kind {
            RETICK_ORDER_MOVE => Order::Move(point()?),
            RETICK_ORDER_ATTACK_MOVE => Order::AttackMove(point()?),
            RETICK_ORDER_HOLD => Order::Hold,
            RETICK_ORDER_STOP => Order::Stop,
            RETICK_ORDER_FOLLOW => Order::Follow,
            RETICK_ORDER_ATTACK => Order::Attack(check.unit(self.target)?),
            RETICK_ORDER_PATROL => Order::Patrol(point()?),
            RETICK_ORDER_GUARD => Order::Guard(check.unit(self.target)?),
            kind => return Err(Failure::unknown(kind, "RETICK_ORDER_")),
        })
    }
}

pub(crate) fn control_group(number: u32) -> Outcome<u8> {
    let last = limits::CONTROL_GROUPS - 1;
    (u8::try_from(number).ok().filter(|&number| number <= last)).ok_or_else(|| {
        Failure::argument(format!("control groups go from 0 to {last}, not to {number}"))
    })
}

/// An operation that gives units an order as one group, whoever owns them. If it `is_queued`, it
/// comes after those that they have. Units that are dead or gone are passed over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_order(
    world: *mut RetickWorld,
    units: *const RetickEntity,
    unit_count: usize,
    order: *const RetickOrder,
    is_queued: bool,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `order` is readable,
    // and `units` holds `unit_count` entities.
    unsafe {
        operate(world, NO_RESULT, |check| {
            let order = order.as_ref().ok_or_else(|| null("order"))?.checked(check)?;
            let units = items(units, unit_count, "units")?.iter().map(|&unit| entity(unit));
            let units = units.collect::<Outcome<Vec<_>>>()?;
            Ok(move |world: &mut World| match is_queued {
                true => retick_battle::queue_order(world, &units, order),
                false => retick_battle::order(world, &units, order).map(drop),
            })
        })
    }
}

/// Lists a unit's standing order, and then those that are queued.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_orders(
    world: *mut RetickWorld,
    unit: RetickEntity,
    orders: *mut RetickOrder,
    capacity: usize,
    count: *mut usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `orders` has room for
    // `capacity` items, and `count` is writable.
    let (world, list) = unsafe { (world.as_ref(), List::new((orders, capacity, count), "orders")) };
    in_world(world, |caller, _| {
        let (unit, world) = unit_view(caller, unit)?;
        let queue = world.resource::<OrderQueues>().and_then(|queues| queues.of(unit.id()));
        let queued = queue.into_iter().flat_map(|queue| queue.next()).copied();
        list?.fill([unit.order()].into_iter().chain(queued).map(RetickOrder::from));
        Ok(())
    })
}

/// Lists the units of one of a player's control groups.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_control_group(
    world: *mut RetickWorld,
    player: u32,
    group: u32,
    units: *mut RetickEntity,
    capacity: usize,
    count: *mut usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `units` has room for
    // `capacity` items, and `count` is writable.
    let (world, list) = unsafe { (world.as_ref(), List::new((units, capacity, count), "units")) };
    in_world(world, |caller, _| {
        let units = ControlGroups::units(caller.world()?, PlayerId(player), control_group(group)?);
        list?.fill(units.into_iter().flatten().map(Entity::to_bits));
        Ok(())
    })
}
