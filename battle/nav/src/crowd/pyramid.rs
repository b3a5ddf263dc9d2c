//! Summaries of ever larger squares of tiles, by which a far search skips most of the map.

use crate::math::{Vec2, max, min};

/// The labels of some bodies, and the box around them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Summary {
    pub(super) labels: u32,
    /// Whether any of them flies, and so is seen over every wall.
    pub(super) has_flyer: bool,
    pub(super) low: Vec2,
    pub(super) high: Vec2,
}

impl Summary {
    const EMPTY: Self = Self {
        labels: 0,
        has_flyer: false,
        low: Vec2::new(f32::MAX, f32::MAX),
        high: Vec2::new(f32::MIN, f32::MIN),
    };

    pub(super) fn of(labels: u32, centre: Vec2, radius: f32) -> Self {
        let reach = Vec2::splat(radius);
        Self { labels, has_flyer: false, low: centre - reach, high: centre + reach }
    }

    fn add(&mut self, Self { labels, has_flyer, low, high }: Self) {
        self.has_flyer |= has_flyer;
        self.labels |= labels;
        self.low = Vec2::new(min(low.x, self.low.x), min(low.y, self.low.y));
        self.high = Vec2::new(max(high.x, self.high.x), max(high.y, self.high.y));
    }

    pub(super) fn distance_squared(&self, point: Vec2) -> f32 {
        let outside = |value: f32, low: f32, high: f32| max(max(low - value, value - high), 0.0);
        let (low, high) = (self.low, self.high);
        Vec2::new(outside(point.x, low.x, high.x), outside(point.y, low.y, high.y)).length_squared()
    }
}

/// Level 0 has a summary for each tile, and each level above has one for four of the level below.
/// Each is its number of columns and its summaries, row by row.
#[derive(Debug)]
pub(super) struct Pyramid(Vec<(usize, Vec<Summary>)>);

impl Pyramid {
    /// `bodies` gives the tile of each body, and its summary.
    pub(super) fn new(
        [mut columns, mut rows]: [usize; 2],
        bodies: impl Iterator<Item = ([usize; 2], Summary)>,
    ) -> Self {
        let mut level = vec![Summary::EMPTY; columns * rows];
        bodies.for_each(|([x, y], body)| level[y * columns + x].add(body));
        let mut levels = Vec::new();
        while level.len() > 1 {
            let mut above = vec![Summary::EMPTY; columns.div_ceil(2) * rows.div_ceil(2)];
            for (y, row) in level.chunks(columns).enumerate() {
                for (x, &summary) in row.iter().enumerate() {
                    above[y / 2 * columns.div_ceil(2) + x / 2].add(summary);
                }
            }
            levels.push((columns, std::mem::replace(&mut level, above)));
            (columns, rows) = (columns.div_ceil(2), rows.div_ceil(2));
        }
        levels.push((columns, level));
        Self(levels)
    }

    /// The level that has one summary.
    pub(super) fn top(&self) -> usize {
        self.0.len() - 1
    }

    pub(super) fn get(&self, level: usize, [x, y]: [usize; 2]) -> Option<&Summary> {
        let (columns, summaries) = &self.0[level];
        summaries.get(y * columns + x).filter(|_| x < *columns)
    }
}
