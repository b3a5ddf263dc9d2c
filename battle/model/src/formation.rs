//! The places that the units of a group take around the point that they are sent to.

use std::collections::BTreeSet;

use crate::data::CharacterId;
use crate::map::Walls;
use crate::math::{Vec2, max, min};
use crate::rulebook::Rulebook;
use crate::unit::{ActiveOrder, March, Order};

/// The distance between two places of a gathered group, in radii of its widest unit.
const SPACING: f32 = 2.5;

/// An order as each unit of a group takes it up, given where each stands and what it is.
///
/// A group that stands together and is sent elsewhere keeps its shape, if there is room for that at
/// the destination, and the pace of its slowest. Any other gathers around the destination.
pub(crate) fn form_up(
    book: &Rulebook,
    order: Order,
    units: &[(Vec2, CharacterId)],
) -> Vec<ActiveOrder> {
    let count = units.len();
    let radius = units.iter().map(|it| book.profile(it.1).radius).fold(0.0, max);
    let march = order.destination().map(|to| March::new(to, count, radius));
    let Some(march) = march.filter(|_| count > 1) else {
        return vec![ActiveOrder::with(order, march); count];
    };
    let all_fly = units.iter().all(|it| book.profile(it.1).flies);
    let (walls, first) = (book.map.walls_for(all_fly), units[0].0);
    let middle =
        first + units.iter().fold(Vec2::ZERO, |sum, it| sum + (it.0 - first)) / count as f32;
    let offsets: Vec<_> = units.iter().map(|it| it.0 - middle).collect();
    let spread = offsets.iter().map(|offset| offset.length()).fold(0.0, max);

    // A single rank stands together, unless it is far longer than a block of as many is wide.
    let is_together = spread <= min(4.0 + 2.0 * radius * count as f32, 12.0 + 3.0 * march.within);
    let is_piled = spread < 0.5 * march.within;
    let has_room = |&offset: &Vec2| {
        walls.fits(march.to + offset, radius) && walls.line_of_sight(march.to, march.to + offset)
    };
    let keeps_shape = is_together && !is_piled && middle.distance(march.to) > spread;
    let places = if keeps_shape && offsets.iter().all(has_room) {
        offsets.iter().map(|&offset| march.to + offset).collect()
    } else {
        gather(walls, march.to, (march.to - middle).normalize_or(Vec2::X), &offsets, radius)
    };

    let speeds = units.iter().map(|it| book.per_tick(book.tables.characters[it.1].speed));
    let slowest = speeds.clone().filter(|&speed| speed > 0.0).fold(f32::MAX, min);
    let within = places.iter().map(|place| place.distance(march.to)).fold(march.within, max);
    let shared = ActiveOrder::with(order, Some(March { within, ..march }));
    let pace = |speed: f32| (is_together && speed > slowest).then_some(slowest);
    places.into_iter().zip(speeds).map(|(place, speed)| shared.placed(place, pace(speed))).collect()
}

/// A place around `to` for each unit. The foremost go farthest and each keeps its side, so that
/// nobody has to pass through those who have arrived.
fn gather(walls: &Walls, to: Vec2, forward: Vec2, units: &[Vec2], radius: f32) -> Vec<Vec2> {
    let centre = walls.nearest_fit(to, radius).unwrap_or(to);
    let points = lattice(walls, (centre, forward), SPACING * radius, units.len());
    let fitted = points.iter().map(|&point| walls.nearest_fit(point, radius).unwrap_or(point));
    let free: Vec<_> = fitted.cycle().take(units.len()).collect();
    let in_ranks = |points: &[Vec2]| {
        let mut order: Vec<_> = (0..points.len()).collect();
        order.sort_by(|&a, &b| forward.dot(points[a]).total_cmp(&forward.dot(points[b])));
        for rank in order.chunks_mut(points.len().isqrt()) {
            rank.sort_by(|&a, &b| forward.cross(points[a]).total_cmp(&forward.cross(points[b])));
        }
        order
    };
    let mut places = vec![to; units.len()];
    for (unit, place) in in_ranks(units).into_iter().zip(in_ranks(&free)) {
        places[unit] = free[place];
    }
    places
}

/// Up to `count` points of a square lattice, nearest to `centre` first, that can be walked to from
/// it: a camp never spills through a wall into the next room.
///
/// Of points that are equally near, those to the rear come first, whichever way `forward` is. Two
/// groups that face each other then have the same shape, and neither has more in its front rank.
pub(crate) fn lattice(
    walls: &Walls,
    (centre, forward): (Vec2, Vec2),
    spacing: f32,
    count: usize,
) -> Vec<Vec2> {
    let axis = if forward.x.abs() >= forward.y.abs() { Vec2::X } else { Vec2::Y };
    let axis = if axis.dot(forward) < 0.0 { -axis } else { axis };
    let point = |x: i32, y: i32| centre + Vec2::new(x as f32, y as f32).rotate(axis) * spacing;
    let (mut places, mut seen) = (Vec::new(), BTreeSet::from([(0, 0)]));
    let mut frontier = BTreeSet::from([(0_i64, 0, 0)]);
    while let Some((_, x, y)) = frontier.pop_first().filter(|_| places.len() < count) {
        places.push(point(x, y));
        for (next_x, next_y) in [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)] {
            if walls.line_of_sight(point(x, y), point(next_x, next_y))
                && seen.insert((next_x, next_y))
            {
                let distance = i64::from(next_x).pow(2) + i64::from(next_y).pow(2);
                frontier.insert((distance, next_x, next_y));
            }
        }
    }
    places
}
