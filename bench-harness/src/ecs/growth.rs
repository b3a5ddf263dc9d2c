//! How edits to the hierarchy and chains of hooks scale.

use std::time::Duration;

use retick::prelude::*;

use crate::race::{Report, Row, Timing, timed};

const FEW: u32 = 4_000;
const ROUNDS: usize = 15;

#[derive(Component)]
struct Next(Option<Entity>);

/// Despawns the children of one parent one at a time, in an order that is neither theirs nor its reverse.
fn despawn_children(count: u32) -> Duration {
    let mut world = World::new();
    let (parent, mut children) = (world.spawn(()), world.spawn_batch((0..count).map(|_| ())));
    children.iter().try_for_each(|&child| world.set_parent(child, parent)).expect("both are alive");
    children.sort_by_cached_key(|&child| world.random().for_entity(child, "order").next_u64());
    let time = timed(|| children.iter().try_for_each(|&child| world.despawn(child)));
    assert!(world.len() == 1 && world.get::<Children>(parent).is_none());
    time
}

fn despawn_chain(count: u32) -> Duration {
    let mut world = World::new();
    let hook = |world: &World, link, commands: &mut Commands| {
        if let Some(&Next(Some(next))) = world.get(link) {
            commands.despawn(next);
        }
    };
    world.on_remove::<Next>(hook).expect("the world is not stepping");
    let head = (0..count).fold(None, |next, _| Some(world.spawn(Next(next))));
    let time = timed(|| head.map(|head| world.despawn(head)));
    assert!(world.is_empty());
    time
}

pub(super) fn run(report: &mut Report) {
    let mut grow = |name, work: fn(u32) -> Duration| {
        if report.wants(name) {
            let (many, few) = (0..ROUNDS).map(|_| (work(10 * FEW), work(FEW))).unzip();
            let (many, few) = (Timing::of("retick", many), Timing::of("4,000", few));
            report.rows.push(Row::new(name, many, few, 1.0 / 15.0));
        }
    };
    grow("growth: despawn 40,000 children, one at a time", despawn_children);
    grow("growth: a chain of 40,000 hooks", despawn_chain);
}
