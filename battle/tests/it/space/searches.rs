use retick::prelude::*;
use retick_battle::crowd::{Body, Filter, SpatialIndex, VectorWidth};
use retick_battle::math::{Vec2, segment_hits_circle};
use retick_battle::nav;

use super::yard::{Dice, Yard};

/// Bodies that cannot move, so the index stays true after the step.
fn scattered(side: u32, count: usize, dice: &mut Dice) -> (Yard, Vec<(Entity, Vec2, Body)>) {
    let mut yard = Yard::open(side);
    let mut bodies = Vec::new();
    for _ in 0..count {
        let position = dice.point(2.0, side as f32 - 2.0);
        let mut body = Body::new(dice.between(0.2, 1.5), dice.below(3) as u8, dice.below(32) as u8);
        body.present = dice.below(10) > 0;
        bodies.push((yard.world.spawn(nav::body(position, body, 0.0)), position, body));
    }
    yard.run(1);
    (yard, bodies)
}

#[test]
fn every_search_finds_what_a_full_scan_does() {
    let (mut dice, mut total) = (Dice(4), 0);
    let widths = [VectorWidth::Bits128, VectorWidth::Bits256, VectorWidth::Bits512];
    for (side, count, reach) in [(40, 900, 6.0), (3000, 200, 600.0), (10, 0, 5.0)] {
        let (mut yard, bodies) = scattered(side, count, &mut dice);
        let index = yard.world.cache_mut::<SpatialIndex>();
        for &(entity, position, body) in &bodies {
            assert_eq!(
                index.get(entity).map(|found| found.position),
                body.present.then_some(position)
            );
        }
        for round in 0..300 {
            index.set_vector_width(widths[round % 3]);
            let (point, range) = (dice.point(-5.0, side as f32 + 5.0), dice.between(0.0, reach));
            let (teams, kinds) = (dice.below(8), dice.below(u32::MAX));
            let (filter, end) = (Filter::new(teams, kinds), point + dice.point(-reach, reach));
            let scan = |test: &dyn Fn(Vec2, f32) -> bool| -> Vec<_> {
                let passes =
                    |body: &Body| body.present && teams >> body.team & kinds >> body.kind & 1 == 1;
                bodies
                    .iter()
                    .filter(|(_, at, body)| passes(body) && test(*at, body.radius))
                    .collect()
            };
            let mut check = |mut found: Vec<Entity>, test: &dyn Fn(Vec2, f32) -> bool| {
                found.sort_by_key(|entity| entity.index());
                total += found.len();
                assert_eq!(found, scan(test).iter().map(|body| body.0).collect::<Vec<_>>());
            };
            let is_within = |at: Vec2, _| at.distance_squared(point) <= range * range;
            let [mut within, mut touching, mut along] = [const { Vec::new() }; 3];
            index.for_each_within(point, range, filter, |found| within.push(found.entity));
            index.for_each_touching(point, range, filter, |found| touching.push(found.entity));
            index.for_each_along(point, end, 0.25, filter, |found, _| along.push(found.entity));
            check(within, &is_within);
            check(touching, &|at, radius| at.distance(point) <= range + radius);
            check(along, &|at, radius| {
                segment_hits_circle(point, end, at, radius + 0.25).is_some()
            });

            let distance = |at: Vec2| at.distance_squared(point).to_bits();
            let expected = scan(&|at, radius| is_within(at, radius) && radius < 1.0);
            let nearest = index.nearest(point, range, filter, |found| found.radius < 1.0);
            let least = expected.iter().map(|body| distance(body.1)).min();
            assert_eq!(nearest.map(|found| distance(found.position)), least);
        }
        for nowhere in [f32::NAN, f32::MAX].map(Vec2::splat) {
            assert_eq!(index.nearest(nowhere, 5.0, Filter::ALL, |_| true), None);
        }
        let anywhere = index.nearest(Vec2::ZERO, f32::INFINITY, Filter::ALL, |_| true);
        assert_eq!(anywhere.is_some(), count > 0);
    }
    assert!(total > 3000);
}

#[test]
fn the_room_after_the_last_body_is_never_found() {
    let mut yard = Yard::open(10);
    yard.world.spawn(nav::body(Vec2::splat(9.5), Body::new(0.25, 0, 0), 0.0));
    yard.run(1);
    let index = yard.world.cache_mut::<SpatialIndex>();
    assert_eq!(index.nearest(Vec2::splat(f32::MAX), 5.0, Filter::ALL, |_| true), None);
}
