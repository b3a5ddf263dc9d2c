//! A plain uniform grid, rebuilt each tick by a counting sort.

use dodgy_2d::Vec2;

/// How many neighbours a unit avoids, and how far off it notices them. Both are as in Retick.
pub(crate) const NEIGHBOURS: usize = 6;
const RANGE: f32 = 2.0;

pub(crate) struct Grid<T> {
    /// The cells along a side. Each is `RANGE` wide.
    side: usize,
    starts: Vec<u32>,
    unsorted: Vec<(u32, Vec2, T)>,
    points: Vec<Vec2>,
    items: Vec<T>,
}

impl<T: Clone> Grid<T> {
    pub(crate) fn new(extent: f32) -> Self {
        let side = (extent / RANGE) as usize + 1;
        let starts = vec![0; side * side + 1];
        Self { side, starts, unsorted: Vec::new(), points: Vec::new(), items: Vec::new() }
    }

    fn line(&self, coordinate: f32) -> usize {
        ((coordinate / RANGE) as u32 as usize).min(self.side - 1)
    }

    pub(crate) fn fill(&mut self, items: impl Iterator<Item = (Vec2, T)>) {
        self.starts.fill(0);
        self.unsorted.clear();
        items.for_each(|(at, item)| {
            let cell = self.line(at.y) * self.side + self.line(at.x);
            self.starts[cell] += 1;
            self.unsorted.push((cell as u32, at, item));
        });
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        self.points.resize(self.unsorted.len(), Vec2::ZERO);
        self.items.resize_with(self.unsorted.len(), || self.unsorted[0].2.clone());
        for (cell, at, item) in self.unsorted.drain(..) {
            self.starts[cell as usize] -= 1;
            let slot = self.starts[cell as usize] as usize;
            (self.points[slot], self.items[slot]) = (at, item);
        }
    }

    /// Visits the slot and squared distance of everything in the cells that are within `range`.
    #[inline]
    fn scan(&self, at: Vec2, range: f32, mut visit: impl FnMut(usize, f32)) {
        let (left, right) = (self.line(at.x - range), self.line(at.x + range));
        for row in self.line(at.y - range)..self.line(at.y + range) + 1 {
            let first = self.starts[row * self.side + left] as usize;
            let end = self.starts[row * self.side + right + 1] as usize;
            for (slot, point) in (first..).zip(&self.points[first..end]) {
                visit(slot, point.distance_squared(at));
            }
        }
    }

    /// The nearest few that `accept` allows, nearest first.
    pub(crate) fn neighbours<F: Fn(&T) -> bool>(
        &self,
        at: Vec2,
        accept: F,
    ) -> impl Iterator<Item = &T> {
        let (mut best, mut count) = ([(RANGE * RANGE, 0); NEIGHBOURS], 0_usize);
        self.scan(at, RANGE, |slot, squared| {
            if squared < best[NEIGHBOURS - 1].0 && accept(&self.items[slot]) {
                let mut place = count.min(NEIGHBOURS - 1);
                while place > 0 && best[place - 1].0 > squared {
                    best[place] = best[place - 1];
                    place -= 1;
                }
                (best[place], count) = ((squared, slot), count + 1);
            }
        });
        best.into_iter().take(count).map(|(_, slot)| &self.items[slot])
    }

    /// The nearest within `range` that `accept` allows. It looks close by first.
    pub(crate) fn nearest(&self, at: Vec2, range: f32, accept: impl Fn(&T) -> bool) -> Option<&T> {
        [RANGE, range].into_iter().find_map(|range| {
            let (mut best, mut least) = (None, range * range);
            self.scan(at, range, |slot, squared| {
                if squared < least && accept(&self.items[slot]) {
                    (best, least) = (Some(&self.items[slot]), squared);
                }
            });
            best
        })
    }
}
