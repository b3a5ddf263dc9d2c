//! Shortest paths on Moving AI maps, against the A* of the `pathfinding` crate.

use std::path::Path;

use retick_battle::map::{Map, PathProblem, Walls};
use retick_battle::nav::PathFinder;

use crate::race::{Report, Side, timed};

/// Gives the length of the shortest path between two cells.
type Search = Box<dyn FnMut([u32; 2], [u32; 2]) -> Option<f64>>;

/// The rows of a scenario that are searched. They are spread evenly from its shortest to its longest.
const SEARCHES: usize = 40;
/// The costs of the peer's steps. Their ratio is √2 to one part in 10⁸.
const STRAIGHT: u32 = 5741;
const DIAGONAL: u32 = 8119;
const STEPS: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];

pub(super) fn run(report: &mut Report) {
    let entries = report.maps.read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "map"));
    files.sort();
    if files.is_empty() {
        eprintln!(
            "No maps are in {:?}, so the rows of paths are left out; see --maps.",
            report.maps
        );
    }
    for file in files {
        let name =
            format!("paths: {SEARCHES} on {}", file.file_stem().unwrap_or_default().display());
        report.race((&name, 3), &[(&["pathfinding"], 10.0)], || sides(&file));
    }
}

fn sides(file: &Path) -> Vec<Side<'static>> {
    let map = Map::load(file, None).unwrap_or_else(|error| panic!("{error}"));
    let all = PathProblem::load(file.with_added_extension("scen"), &map);
    let all = all.unwrap_or_else(|error| panic!("{error}"));
    let rows = (0..SEARCHES).filter_map(|search| all.get(search * all.len() / SEARCHES));
    let rows: Vec<_> = rows.map(|row| (row.start, row.goal, row.optimal)).collect();
    let side = |name, mut search: Search| {
        let rows = rows.clone();
        Side::new(name, move || {
            let mut optimal = 0;
            let took = timed(|| {
                for &(start, goal, best) in &rows {
                    optimal +=
                        u64::from(search(start, goal).is_some_and(|it| (it - best).abs() < 0.01));
                }
            });
            assert_eq!(optimal, rows.len() as u64, "{name} misses an optimal length");
            (took, optimal)
        })
    };
    let (mut finder, graph) = (PathFinder::new(map.walls(), 0.5), Graph::new(map.walls()));
    vec![
        side("retick", Box::new(move |start, goal| finder.search(start, goal))),
        side("pathfinding", Box::new(move |start, goal| graph.search(start, goal))),
    ]
}

/// The peer's map: for each cell, a bit for each of the `STEPS` that can be taken from it.
struct Graph {
    width: usize,
    ways: Vec<u8>,
}

impl Graph {
    fn new(walls: &Walls) -> Self {
        let (width, height) = (walls.width() as i32, walls.height() as i32);
        let ways = (0..width * height).map(|cell| {
            let open = |dx, dy| walls.is_open(cell % width + dx, cell / width + dy);
            let can = STEPS.map(|[dx, dy]| open(dx, 0) && open(0, dy) && open(dx, dy));
            can.iter().rev().fold(0_u8, |ways, &can| ways << 1 | u8::from(can))
        });
        Self { width: width as usize, ways: ways.collect() }
    }

    fn search(&self, start: [u32; 2], goal: [u32; 2]) -> Option<f64> {
        let [start, goal] = [start, goal].map(|[x, y]| (x as u16, y as u16));
        let successors = |&(x, y): &(u16, u16)| {
            let ways = self.ways[usize::from(y) * self.width + usize::from(x)];
            (0..STEPS.len()).filter(move |&way| ways >> way & 1 == 1).map(move |way| {
                let [dx, dy] = STEPS[way];
                let next = (x.wrapping_add_signed(dx as i16), y.wrapping_add_signed(dy as i16));
                (next, if way < 4 { STRAIGHT } else { DIAGONAL })
            })
        };
        let octile = |&(x, y): &(u16, u16)| {
            let (across, down) = (u32::from(x.abs_diff(goal.0)), u32::from(y.abs_diff(goal.1)));
            across.max(down) * STRAIGHT + across.min(down) * (DIAGONAL - STRAIGHT)
        };
        let (_, cost) = pathfinding::prelude::astar(&start, successors, octile, |&at| at == goal)?;
        Some(f64::from(cost) / f64::from(STRAIGHT))
    }
}
