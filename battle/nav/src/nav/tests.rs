//! The searches that count costs, against a plain Dijkstra.

use std::collections::BTreeSet;
use std::f64::consts::SQRT_2;

use proptest::prelude::*;

use super::PathFinder;
use super::costs::TollGrid;
use super::flood::Window;
use super::layer::{Layers, STEPS};
use super::weighted_flood::WeightedFlood;
use crate::map::{Legend, Map, Terrain};

const SIDE: i32 = 14;
const SPEEDS: [(&str, f32); 4] = [("b", 0.05), ("f", 0.6), ("m", 0.35), ("r", 4.0)];

fn maps() -> impl Strategy<Value = Map> {
    prop::collection::vec("([.]|[.]|[.fmr]|[bfmr]|[.#fr]){14}", SIDE as usize).prop_map(|rows| {
        let mut map =
            Map::from_rows_with(&rows, &Legend::new(SPEEDS.map(|it| (it.0, it.0)))).unwrap();
        map.define_terrain(|kind| {
            kind.speed = SPEEDS.iter().find(|it| it.0 == kind.name).unwrap().1
        });
        map
    })
}

/// The time of one step of a body that is `size` cells wide, if it can take it.
fn step(map: &Map, size: i32, [x, y]: [i32; 2], [dx, dy]: [i32; 2]) -> Option<f64> {
    let fits = |[x, y]: [i32; 2]| {
        (0..size * size).all(|n| map.walls().is_open(x + n % size, y + n / size))
    };
    let time = |x: i32, y: i32| {
        0.5 / map.terrain_at(x + size / 2, y + size / 2).map_or(1.0, |it| f64::from(it.speed))
    };
    let length = if dx * dy == 0 { 1.0 } else { SQRT_2 };
    let is_open = [[x, y], [x + dx, y], [x, y + dy], [x + dx, y + dy]].into_iter().all(fits);
    is_open.then(|| length * (time(x, y) + time(x + dx, y + dy)))
}

/// The least time from each cell to the goal, row by row.
fn dijkstra(map: &Map, size: i32, goal: [i32; 2]) -> Vec<Option<f64>> {
    let (mut times, mut open) = (vec![None; (SIDE * SIDE) as usize], BTreeSet::new());
    open.extend(step(map, size, goal, [0, 0]).map(|_| (0, goal)));
    while let Some((bits, [x, y])) = open.pop_first() {
        let (time, known) = (f64::from_bits(bits), &mut times[(y * SIDE + x) as usize]);
        if known.is_none() {
            *known = Some(time);
            open.extend(STEPS.into_iter().filter_map(|[dx, dy]| {
                Some(((time + step(map, size, [x, y], [dx, dy])?).to_bits(), [x + dx, y + dy]))
            }));
        }
    }
    times
}

fn agree(found: Option<f64>, least: Option<f64>) -> bool {
    found.zip(least).map_or(found == least, |(found, least)| (found - least).abs() < 1e-4)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..Default::default() })]

    #[test]
    fn paths_over_terrain_are_the_quickest(map in maps(), size in 1..3, goal in [0..SIDE, 0..SIDE]) {
        let mut finder = PathFinder::over_terrain(&map, size as f32 / 2.0);
        for (at, least) in (0..).zip(dijkstra(&map, size, goal)).step_by(5) {
            let found = finder.search([at % SIDE as u32, at / SIDE as u32], goal.map(|n| n as u32));
            prop_assert!(agree(found, least), "{found:?} for {least:?}");
        }
    }

    #[test]
    fn fields_over_terrain_lead_the_quickest_way(map in maps(), size in 1..3, goal in [0..SIDE, 0..SIDE]) {
        let (mut terrain, mut layers, tolls) = <(Terrain, Layers, TollGrid)>::default();
        terrain.refresh(&map, std::iter::empty);
        let costs = tolls.costs(&terrain);
        let (mut flood, node) = (WeightedFlood::default(), goal.map(|n| n as u16));
        flood.start(&costs, Window::around(node, 0, SIDE as u32, SIDE as u32), node, size as u8);
        let layer = layers.get(&terrain, size as u8);
        (0..).step_by(50).find(|&limit| flood.resume(layer, &costs, limit));
        for (at, least) in (0..).zip(dijkstra(&map, size, goal)) {
            let found = flood.field.trail::<100>([at % SIDE as u16, at / SIDE as u16]).map(|trail| {
                let trail = trail.map(|node| node.map(i32::from));
                let moves = trail.windows(2).filter(|pair| pair[0] != pair[1]);
                moves.map(|it| step(&map, size, it[0], [0, 1].map(|n| it[1][n] - it[0][n])).unwrap()).sum()
            });
            prop_assert!(agree(found, least), "{found:?} for {least:?}");
        }
    }
}
