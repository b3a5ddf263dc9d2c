use std::cmp::Reverse;
use std::collections::BinaryHeap;

use retick_battle::map::{Map, Walls};
use retick_battle::nav::PathFinder;

use super::yard::{Dice, at, drawn};

/// The distance to every cell, in billionths, by a plain Dijkstra search.
fn distances(walls: &Walls, size: i32, [x, y]: [u32; 2]) -> Vec<Option<u64>> {
    let open = |x: i32, y: i32| (0..size * size).all(|n| walls.is_open(x + n % size, y + n / size));
    let mut found = vec![None; (walls.width() * walls.height()) as usize];
    let mut queue = BinaryHeap::from([Reverse((0, x as i32, y as i32))]);
    while let Some(Reverse((distance, x, y))) = queue.pop() {
        let cell = (y * walls.width() as i32 + x) as usize;
        if !open(x, y) || found[cell].is_some() {
            continue;
        }
        found[cell] = Some(distance);
        for (dx, dy) in (0..9).map(|n| (n % 3 - 1, n / 3 - 1)) {
            if open(x + dx, y) && open(x, y + dy) {
                let step = if dx * dy == 0 { 1_000_000_000 } else { 1_414_213_562 };
                queue.push(Reverse((distance + step, x + dx, y + dy)));
            }
        }
    }
    found
}

#[test]
fn paths_are_as_short_as_a_plain_search_finds_for_every_size_of_body() {
    let (mut dice, mut reached, mut sealed) = (Dice(3), 0, 0);
    for (width, height, one_in, size) in [
        (70, 40, 3, 1),
        (64, 64, 6, 1),
        (300, 90, 400, 1),
        (20, 260, 30, 1),
        (130, 70, 14, 2),
        (90, 90, 40, 3),
    ] {
        let map = drawn(width as i32, height as i32, |_, _| dice.below(one_in) == 0);
        let radius = size as f32 / 2.0;
        let mut finder = PathFinder::new(map.walls(), radius);
        for _ in 0..4 {
            let start = [dice.below(width), dice.below(height)];
            let expected = distances(map.walls(), size, start);
            for _ in 0..200 {
                let goal = [dice.below(width), dice.below(height)];
                match (finder.search(start, goal), expected[(goal[1] * width + goal[0]) as usize]) {
                    (None, None) => sealed += 1,
                    (Some(length), Some(best)) if (length - best as f64 / 1e9).abs() < 1e-5 => {
                        let points: Vec<_> = finder.points().collect();
                        let legs = || points.windows(2);
                        assert!(
                            legs().all(|leg| map.walls().sweep_is_clear(leg[0], leg[1], radius))
                        );
                        let walked: f32 = legs().map(|leg| leg[0].distance(leg[1])).sum();
                        assert!((f64::from(walked) - length).abs() < 0.01);
                        reached += 1;
                    }
                    both => panic!("{start:?} to {goal:?} on {width} by {height}: {both:?}"),
                }
            }
        }
    }
    assert!(reached > 2000 && sealed > 500, "{reached} and {sealed}");
}

#[test]
fn a_path_does_not_cut_a_corner_and_none_leaves_the_map() {
    let map = Map::from_rows(&[".#", ".."]).unwrap();
    let mut finder = PathFinder::new(map.walls(), 0.5);
    assert_eq!(finder.search([0, 0], [1, 1]), Some(2.0));
    assert!(finder.points().eq([at(0.5, 0.5), at(0.5, 1.5), at(1.5, 1.5)]));
    assert_eq!(finder.search([0, 0], [0, 0]), Some(0.0));
    assert_eq!([[1, 0], [2, 0], [0, 65536]].map(|goal| finder.search([0, 0], goal)), [None; 3]);
}
