//! The operations, as commands for the end of the stage.

use retick::prelude::*;

use super::{death, items, moves, orders, outcome, queues};
use crate::data::{ItemId, Outcome};
use crate::math::Vec2;
use crate::unit::Order;

/// Lets any system ask its [`Commands`] for an operation on the fight. One that is refused by the
/// end of the stage, as for a unit that has died, is skipped.
pub trait BattleCommands {
    /// As [`kill`](crate::kill).
    fn kill(&mut self, unit: Entity);
    /// As [`give_or_drop`](crate::give_or_drop).
    fn give(&mut self, unit: Entity, item: ItemId, count: u16);
    /// As [`pay`](crate::pay).
    fn pay(&mut self, unit: Entity, gold: i32);
    /// As [`order`](crate::order).
    fn order(&mut self, units: impl IntoIterator<Item = Entity>, order: Order);
    /// As [`queue_order`](crate::queue_order).
    fn queue_order(&mut self, units: impl IntoIterator<Item = Entity>, order: Order);
    /// As [`teleport`](crate::teleport).
    fn teleport(&mut self, unit: Entity, to: Vec2);
    /// As [`set_outcome`](crate::set_outcome).
    fn set_outcome(&mut self, outcome: Outcome);
}

impl BattleCommands for Commands<'_> {
    fn kill(&mut self, unit: Entity) {
        self.run(move |world| _ = death::kill(world, unit));
    }

    fn give(&mut self, unit: Entity, item: ItemId, count: u16) {
        self.run(move |world| _ = items::give_or_drop(world, unit, item, count));
    }

    fn pay(&mut self, unit: Entity, gold: i32) {
        self.run(move |world| _ = items::pay(world, unit, gold));
    }

    fn order(&mut self, units: impl IntoIterator<Item = Entity>, order: Order) {
        let units: Vec<_> = units.into_iter().collect();
        self.run(move |world| _ = orders::order(world, &units, order));
    }

    fn queue_order(&mut self, units: impl IntoIterator<Item = Entity>, order: Order) {
        let units: Vec<_> = units.into_iter().collect();
        self.run(move |world| _ = queues::queue_order(world, &units, order));
    }

    fn teleport(&mut self, unit: Entity, to: Vec2) {
        self.run(move |world| _ = moves::teleport(world, unit, to));
    }

    fn set_outcome(&mut self, outcome: Outcome) {
        self.run(move |world| _ = outcome::set_outcome(world, outcome));
    }
}
