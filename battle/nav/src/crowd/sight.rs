//! The nearest body in sight, at a cost that does not grow with the crowd.
//!
//! The search goes down the pyramid, nearest square first. A line of sight that fails shows a
//! stretch of wall, and all that lies in that wall's shadow is skipped.

use std::ops::Range;

use smallvec::SmallVec;

use super::index::TILE_SHIFT;
use super::lanes::LANES;
use super::pyramid::{Pyramid, Summary};
use super::{Filter, Found, SpatialIndex};
use crate::map::Walls;
use crate::math::{Vec2, floor, min};

/// The lines of sight that may fail in one search. Only ragged walls, whose shadows are narrow,
/// take so many.
const PATIENCE: u32 = 32;
/// The shadows that are kept, of which the latest are the likeliest to be of use.
const SHADOWS: usize = 8;
/// How far a wall is followed each way, in cells.
const LONGEST_WALL: f32 = 512.0;

/// Who is looking, and for what.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    /// From where.
    pub eye: Vec2,
    /// How far.
    pub range: f32,
    /// The teams and kinds that it looks for.
    pub filter: Filter,
    /// What hides them.
    pub walls: &'a Walls,
    /// Whether a body will do.
    pub wants: &'a dyn Fn(&Found) -> bool,
    /// Whether no wall hides a body.
    pub sees: &'a dyn Fn(&Found) -> bool,
}

impl std::fmt::Debug for Watch<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Watch").field("eye", &self.eye).finish_non_exhaustive()
    }
}

/// The middle line of a straight wall, which lies at `line` on `axis` and spans the other axis.
#[derive(Clone, Copy)]
struct Shadow {
    axis: usize,
    line: f32,
    span: [f32; 2],
}

impl Shadow {
    /// The wall through a blocked cell.
    fn new(walls: &Walls, cell: [i32; 2], axis: usize, reach: i32) -> Self {
        let is_wall = |offset: i32| {
            let mut cell = cell;
            cell[1 - axis] += offset;
            !walls.is_open(cell[0], cell[1])
        };
        let extent = |way: i32| (1..=reach).take_while(|&step| is_wall(way * step)).count() as f32;
        let first = cell[1 - axis] as f32;
        let span = [first - extent(-1) + 0.01, first + extent(1) + 0.99];
        Self { axis, line: cell[axis] as f32 + 0.5, span }
    }

    /// A shadow is convex, so it hides a box if it hides the corners.
    fn hides(&self, eye: Vec2, &Summary { low, high, .. }: &Summary) -> bool {
        let (eye, along, aside) = (eye.to_array(), self.axis, 1 - self.axis);
        let wall = self.line - eye[along];
        [[low.x, low.y], [high.x, high.y], [low.x, high.y], [high.x, low.y]].iter().all(|corner| {
            let far = corner[along] - eye[along];
            wall * far > wall * wall && {
                let crossing = eye[aside] + (corner[aside] - eye[aside]) * (wall / far);
                self.span[0] < crossing && crossing < self.span[1]
            }
        })
    }
}

fn summary_of(body: &Found) -> Summary {
    Summary { has_flyer: body.flies(), ..Summary::of(body.label(), body.position, body.radius) }
}

struct Search<'a> {
    index: &'a SpatialIndex,
    pyramid: &'a Pyramid,
    watch: Watch<'a>,
    /// The squares nearest to this point are searched first.
    focus: Vec2,
    best: Option<Found>,
    /// The squared distance that a body must beat.
    least: f32,
    shadows: SmallVec<[Shadow; SHADOWS]>,
    patience: u32,
}

impl SpatialIndex {
    /// Whether so many stand on one spot that comparing them all would be costly.
    #[inline]
    pub fn is_pile_at(&self, point: Vec2) -> bool {
        let (strip, column) = (self.grid.strip(point.y), self.grid.column(point.x));
        !self.is_empty() && self.run(strip, column, column).len() > 32
    }

    /// The nearest body that is wanted and seen, or in a pile one that is about as near.
    ///
    /// If ragged walls hide too many of the nearest, it looks around `glance` instead. A caller
    /// that varies that point comes to notice anyone in sight.
    pub fn nearest_seen(&self, watch: Watch, glance: impl FnOnce() -> Vec2) -> Option<Found> {
        let pyramid = self.pyramid.get_or_init(|| {
            let (grid, [across, down]) = (&self.grid, TILE_SHIFT);
            let tile = |at: Vec2| [grid.column(at.x) >> across, grid.strip(at.y) >> down];
            let bodies = self.bodies.iter().filter(|body| body.present);
            let size = [grid.tile_columns(), grid.strips().div_ceil(1 << down)];
            Pyramid::new(size, bodies.map(|body| (tile(body.position), summary_of(body))))
        });
        let mut search = Search {
            index: self,
            pyramid,
            watch,
            focus: watch.eye,
            best: None,
            least: min(watch.range * watch.range, f32::MAX).next_up(),
            shadows: SmallVec::new(),
            patience: PATIENCE,
        };
        search.square(pyramid.top(), [0, 0]);
        if search.patience == 0 && search.best.is_none() {
            (search.focus, search.patience) = (glance(), PATIENCE / 2);
            search.square(pyramid.top(), [0, 0]);
        }
        search.best
    }
}

impl Search<'_> {
    fn is_hidden(&self, summary: &Summary) -> bool {
        !summary.has_flyer
            && self.shadows.iter().rev().any(|shadow| shadow.hides(self.watch.eye, summary))
    }

    fn square(&mut self, level: usize, [x, y]: [usize; 2]) {
        let Some(summary) = self.pyramid.get(level, [x, y]) else { return };
        if self.patience == 0
            || !self.watch.filter.may_pass_among(summary.labels)
            || summary.distance_squared(self.watch.eye) >= self.least
            || self.is_hidden(summary)
        {
            return;
        }
        let Some(below) = level.checked_sub(1) else { return self.tile([x, y]) };
        let mut quarters = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[right, down]| {
            let place = [2 * x + right, 2 * y + down];
            let distance = self.pyramid.get(below, place).map(|it| it.distance_squared(self.focus));
            (distance.map(f32::to_bits), place)
        });
        quarters.sort_unstable();
        quarters.into_iter().for_each(|(_, place)| self.square(below, place));
    }

    fn tile(&mut self, [x, y]: [usize; 2]) {
        let (index, [across, down]) = (self.index, TILE_SHIFT);
        // Each is a slot, after the bits of its squared distance from the focus.
        let mut candidates = SmallVec::<[(u32, u32); 128]>::new();
        for strip in y << down..((y + 1) << down).min(index.grid.strips()) {
            for column in x << across..((x + 1) << across).min(index.grid.columns) {
                self.sample(index.run(strip, column, column), &mut candidates);
            }
        }
        while self.patience > 0
            && let Some(nearest) = (0..candidates.len()).min_by_key(|&place| candidates[place])
        {
            let body = index.body(candidates.swap_remove(nearest).1 as usize);
            if (self.watch.sees)(body) {
                self.best = Some(*body);
                self.least = body.position.distance_squared(self.watch.eye);
                return;
            }
            self.patience -= 1;
            self.note_wall_before(body);
            candidates.retain(|it| !self.is_hidden(&summary_of(index.body(it.1 as usize))));
        }
    }

    /// Adds the bodies of a bin that are worth a line of sight.
    fn sample(&self, bin: Range<usize>, candidates: &mut SmallVec<[(u32, u32); 128]>) {
        let Watch { eye, filter, wants, .. } = self.watch;
        let (excluded, mut room) = (filter.excluded_labels(), self.index.grid.sample());
        for (labels, first) in self.index.labels[bin.clone()].chunks(LANES).zip(bin.step_by(LANES))
        {
            if !labels.iter().fold(false, |any, label| any | (label & excluded == 0)) {
                continue;
            }
            for slot in first..first + labels.len() {
                let body = self.index.body(slot);
                if !filter.passes(body) || !wants(body) {
                    continue;
                }
                if body.position.distance_squared(eye) < self.least
                    && !self.is_hidden(&summary_of(body))
                {
                    candidates
                        .push((body.position.distance_squared(self.focus).to_bits(), slot as u32));
                }
                room -= 1;
                if room == 0 {
                    return;
                }
            }
        }
    }

    fn note_wall_before(&mut self, body: &Found) {
        let Watch { eye, walls, range, .. } = self.watch;
        let Some(fraction) = walls.cast(eye, body.position) else { return };
        let inside =
            eye.lerp(body.position, fraction) + (body.position - eye).normalize_or_zero() / 64.0;
        if walls.is_open_at(inside) {
            return;
        }
        let (cell, reach) = ([floor(inside.x), floor(inside.y)], min(range, LONGEST_WALL) as i32);
        for axis in 0..2 {
            if self.shadows.len() == SHADOWS {
                self.shadows.remove(0);
            }
            self.shadows.push(Shadow::new(walls, cell, axis, reach));
        }
    }
}
