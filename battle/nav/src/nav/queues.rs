//! Tolls on the passages before which long queues stand. Those who are still on their way then take
//! another road, if one is quicker.

use std::collections::BTreeMap;

use super::costs::Toll;
use super::jams::{Jammed, SQUARE};
use super::layer::{Node, steps_between};
use super::navigator::Travellers;
use crate::map::Walls;

/// The ticks between two counts of the queues. Every count that changes a toll remakes the fields.
pub(super) const TOLL_PERIOD: u64 = 256;
/// A passage that is wider than so many cells has no toll.
const WIDEST: u32 = 8;
/// How far from its passage a queue is counted, in cells.
const QUEUE_REACH: u16 = 3 * SQUARE;
/// A passage has a toll once so many bodies wait for each cell of its width. With a quarter of a cell
/// for each of them, its square then takes about as long to cross as the queue does.
const LEAST_QUEUE: u32 = 24;

fn square_of(cell: Node) -> Node {
    cell.map(|line| line - line % SQUARE)
}

/// The tolls that follow the `former` ones. Those wear off by degrees: a queue that a toll has sent
/// away would otherwise turn back before it reached the other road.
pub(super) fn tolls(
    former: &[Toll],
    jammed: &[Jammed],
    travellers: &Travellers,
    walls: &Walls,
) -> Vec<Toll> {
    let queueing = jammed.iter().filter(|body| body.is_queueing).count();
    if former.is_empty() && queueing < LEAST_QUEUE as usize {
        return Vec::new();
    }
    let (mut queues, mut passages) = (BTreeMap::<Node, u32>::new(), BTreeMap::<Node, u32>::new());
    for body in jammed {
        *queues.entry(square_of(body.cell)).or_default() += u32::from(body.is_queueing);
        // Those at the head of a queue move too often to count as queueing, but show where it ends.
        if let Some((_, at, .., heading)) = travellers.get(body.entity)
            && !walls.is_roomy_at(at.0)
            && let Some((cell, width)) = walls.narrows_near(at.0, heading.0, WIDEST)
        {
            let least = passages.entry(square_of(cell.map(|line| line as u16))).or_insert(width);
            *least = width.min(*least);
        }
    }
    let corners = former.iter().filter(|toll| toll.cell == square_of(toll.cell));
    let mut squares: BTreeMap<_, _> =
        corners.map(|toll| (toll.cell, u32::from(toll.extra) * 7 / 8)).collect();
    for (passage, width) in passages {
        let columns =
            [passage[0].saturating_sub(QUEUE_REACH), 0]..[passage[0] + QUEUE_REACH + 1, 0];
        let near = queues.range(columns).filter(|it| steps_between(*it.0, passage) <= QUEUE_REACH);
        let toll = squares.entry(passage).or_default();
        *toll = (near.map(|it| it.1).sum::<u32>() / width).max(*toll);
    }
    let cells = |([x, y], extra): (Node, u32)| {
        let extra = extra.min(255) as u8;
        (0..SQUARE * SQUARE).map(move |n| Toll { cell: [x + n % SQUARE, y + n / SQUARE], extra })
    };
    squares.into_iter().filter(|it| it.1 >= LEAST_QUEUE).flat_map(cells).collect()
}
