//! Leading groups through their queued orders, patrols and guards.

use retick::prelude::*;
use retick_battle_model::crowd::Position;
use retick_battle_model::{
    ActiveOrder, Home, Mind, Order, OrderQueue, OrderQueues, Rulebook, Statuses, Task, Unit,
    advance_queue, give_spawn_orders,
};

/// A group goes on when no more than one unit in this many has yet to finish, so that a few who are
/// stuck do not hold up the rest.
const STRAGGLERS: usize = 4;
/// The cells that guards leave between themselves and their ward.
const ESCORT_GAP: f32 = 1.0;
/// The seconds after a blow for which guards avenge it. A ward with no attack never forgets one itself.
const MEMORY: u32 = 3;

/// What [`order_queues`] reads of a unit.
pub type QueueColumns = (&'static Unit, &'static Position, &'static Statuses, &'static ActiveOrder);

/// Gives new units the orders of their spawn, has each group that is done with an order take up its
/// next, and keeps guards with their ward.
pub fn order_queues(
    queues: Option<Res<OrderQueues>>,
    units: Query<QueueColumns>,
    mut minds: Query<(&mut Mind, &mut Home)>,
    (book, time): (Const<Rulebook>, Res<Time>),
    mut commands: Commands,
) {
    let Some(queues) = queues else { return };
    if queues.has_spawn_orders() {
        commands.run(give_spawn_orders);
    }
    let (clock, memory) = (book.clock(&time), MEMORY * book.scenario().tick_rate);
    for queue in queues.all() {
        let mut members = queues.units(queue).filter_map(|entity| {
            let (unit, at, statuses, active) = units.get(entity)?;
            (statuses.is_alive() && active.order() == queue.order()).then_some((entity, unit, at.0))
        });
        let is_done = if let Order::Guard(ward) = queue.order() {
            let foe = minds.get(ward).and_then(|(mind, _)| {
                mind.grudge().filter(|_| mind.has_fought_within(memory, clock)).or(mind.target())
            });
            let mut is_guarded = false;
            if let Some((ward, centre, ..)) = units.get(ward).filter(|it| it.2.is_alive()) {
                let inner = book.profile(ward.character()).radius + ESCORT_GAP;
                let guards =
                    members.by_ref().filter(|it| !book.alliances().are_enemies(it.1, ward));
                for (guard, unit, at) in guards {
                    is_guarded = true;
                    if clock.is_quick_turn_of(guard)
                        && let Some((_, home)) = minds.get_mut(guard)
                    {
                        // Discs in a loose crowd cover about half of the ground.
                        let radius = book.profile(unit.character()).radius;
                        let outer = inner + radius * (2.0 * queue.size() as f32).sqrt();
                        home.0 = centre.0 + (at - centre.0).clamp_length(outer);
                    }
                    // This cannot wait for a turn, since a ward on the move forgets within the tick.
                    if let Some(foe) = foe
                        && let Some((mind, _)) = minds.get_mut(guard)
                        && mind.task() == Task::Idle
                    {
                        mind.set_grudge(foe);
                    }
                }
            }
            !is_guarded
        } else {
            let has_finished = |unit| minds.get(unit).is_none_or(|it| it.0.has_finished_order());
            is_finished(queue, members.map(|(unit, ..)| has_finished(unit)))
        };
        if is_done {
            let id = queue.id();
            commands.run(move |world| advance_queue(world, id));
        }
    }
}

fn is_finished(queue: &OrderQueue, members: impl Iterator<Item = bool>) -> bool {
    if queue.order().is_idle() {
        return true;
    }
    let (mut all, mut unfinished) = (0, 0);
    for has_finished in members {
        (all, unfinished) = (all + 1, unfinished + usize::from(!has_finished));
        if unfinished * STRAGGLERS > queue.size() {
            return false;
        }
    }
    unfinished * STRAGGLERS <= all
}
