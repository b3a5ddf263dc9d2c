//! The orders that groups of units have yet to take up.

use retick::prelude::*;

use crate::data::SpawnOrder;
use crate::math::Vec2;
use crate::unit::Order;

/// Units that carry out a list of orders together. A patrol or a guard is such a list, too.
#[derive(State, Clone, Debug, PartialEq)]
#[retick(name = "battle::OrderQueue")]
pub struct OrderQueue {
    pub(crate) id: u64,
    /// Those that it began with. Some may have died or been given another order since.
    pub(crate) units: Vec<Entity>,
    pub(crate) order: Order,
    pub(crate) next: Vec<Order>,
    /// The points of a patrol that it has passed in this round.
    pub(crate) passed: Vec<Vec2>,
}

impl OrderQueue {
    /// Its number, for [`advance_queue`](crate::advance_queue).
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The order that its units are carrying out.
    pub fn order(&self) -> Order {
        self.order
    }

    /// The orders that follow.
    pub fn next(&self) -> &[Order] {
        &self.next
    }

    /// How many units it had when it took up its present order.
    pub fn size(&self) -> usize {
        self.units.len()
    }
}

#[derive(State, Clone, Copy, Debug, Default)]
#[retick(name = "battle::QueueMember")]
struct Member {
    unit: Option<Entity>,
    queue: u64,
}

/// The `orders` of a spawn, which wait until all that is spawned with it is there.
#[derive(State, Clone, Debug)]
#[retick(name = "battle::Briefing")]
pub(crate) struct Briefing {
    pub(crate) units: Vec<Entity>,
    pub(crate) orders: Vec<SpawnOrder>,
}

/// Every [`OrderQueue`]. A fight has this resource from its first queue on.
#[derive(Resource, Debug, Default)]
#[retick(name = "battle::OrderQueues")]
pub struct OrderQueues {
    /// In the order of their ids.
    queues: Vec<OrderQueue>,
    /// By entity index.
    members: Vec<Member>,
    made: u64,
    pub(crate) briefings: Vec<Briefing>,
}

impl OrderQueues {
    /// Every queue, oldest first.
    pub fn all(&self) -> &[OrderQueue] {
        &self.queues
    }

    /// The queue that a unit is in.
    pub fn of(&self, unit: Entity) -> Option<&OrderQueue> {
        Some(&self.queues[self.place(self.id_of(unit)?)?])
    }

    /// The units of a queue, but for those that have been ordered out of it. Some may be dead.
    pub fn units<'a>(&'a self, queue: &'a OrderQueue) -> impl Iterator<Item = Entity> + 'a {
        queue.units.iter().copied().filter(|&unit| self.id_of(unit) == Some(queue.id))
    }

    /// Whether new or revived units wait for [`give_spawn_orders`](crate::give_spawn_orders).
    pub fn has_spawn_orders(&self) -> bool {
        !self.briefings.is_empty()
    }

    pub(crate) fn edit(world: &mut World) -> &mut Self {
        if world.resource::<Self>().is_none() {
            world.insert_resource(Self::default());
        }
        world.resource_mut().expect("it was just inserted")
    }

    /// Takes units out of their queues, and has them wait for these orders of their spawn.
    pub(crate) fn brief(&mut self, units: Vec<Entity>, orders: Vec<SpawnOrder>) {
        self.release(&units);
        self.briefings.push(Briefing { units, orders });
    }

    /// Adds a queue under a new id, and takes its units out of any other.
    pub(crate) fn add(&mut self, queue: OrderQueue) {
        self.made += 1;
        for &unit in &queue.units {
            let index = unit.index() as usize;
            self.members.resize(self.members.len().max(index + 1), Member::default());
            self.members[index] = Member { unit: Some(unit), queue: self.made };
        }
        self.queues.push(OrderQueue { id: self.made, ..queue });
    }

    /// Removes a queue, and gives it with the units that were still in it.
    pub(crate) fn take(&mut self, id: u64) -> Option<OrderQueue> {
        let mut queue = self.queues.remove(self.place(id)?);
        queue.units.retain(|&unit| self.id_of(unit) == Some(id));
        self.release(&queue.units);
        Some(queue)
    }

    pub(crate) fn release(&mut self, units: &[Entity]) {
        for &unit in units {
            if self.id_of(unit).is_some() {
                self.members[unit.index() as usize] = Member::default();
            }
        }
    }

    fn id_of(&self, unit: Entity) -> Option<u64> {
        let member = self.members.get(unit.index() as usize)?;
        (member.unit == Some(unit)).then_some(member.queue)
    }

    fn place(&self, id: u64) -> Option<usize> {
        self.queues.binary_search_by_key(&id, |queue| queue.id).ok()
    }
}
