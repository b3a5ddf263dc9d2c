//! The grid in which bodies are found.
//!
//! The bodies are sorted into horizontal strips, and into bins along each strip. A body's place in
//! that order is its *slot*. Any stretch of a strip is then one run of slots, which vector code reads
//! straight through.

use std::ops::Range;
use std::sync::OnceLock;

use retick::prelude::*;

use super::VectorWidth;
use super::lanes::Instructions;
use super::pyramid::Pyramid;
use crate::math::{Vec2, clamp, max, whole};

/// The bits of a slot.
pub(super) const SLOT_BITS: u32 = 21;
/// The most bodies that can be present at once.
pub const MAX_BODIES: usize = (1 << SLOT_BITS) - 1;
/// How far apart two small bodies notice each other, which is also the height of a strip.
pub(super) const RANGE: f32 = 2.0;
/// The largest radius of a small body.
pub(super) const SMALL: f32 = 0.75;
/// A tile is `1 << TILE_SHIFT[0]` bins by `1 << TILE_SHIFT[1]` strips.
pub(super) const TILE_SHIFT: [u32; 2] = [3, 2];
/// The bin of an absent body, past that of any other.
pub(super) const ABSENT: u32 = i32::MAX as u32;
/// The bits of a label that tell teams apart. Later teams share them.
const TEAM_BITS: u8 = 24;
const TEAMS: u32 = (1 << TEAM_BITS) - 1;

/// The teams and kinds that a search looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    pub(super) teams: u32,
    pub(super) kinds: u32,
}

impl Filter {
    /// Every body.
    pub const ALL: Self = Self::new(!0, !0);

    /// The bodies whose team has its bit set in `teams` and whose kind has its bit set in `kinds`.
    pub const fn new(teams: u32, kinds: u32) -> Self {
        Self { teams, kinds }
    }

    #[inline]
    pub(super) fn passes(self, body: &Found) -> bool {
        self.teams >> (body.team % 32) & self.kinds >> (body.kind % 32) & 1 == 1
    }

    /// The bits of the index's labels that no body has if it passes. Some others lack them too.
    #[inline]
    pub(super) fn excluded_labels(self) -> u32 {
        let kinds = self.kinds | self.kinds << 16;
        !((self.teams | self.teams >> TEAM_BITS) & TEAMS | (kinds | kinds << 8) & !TEAMS)
    }

    /// Whether a body could pass among some whose labels, together, are `labels`.
    #[inline(always)]
    pub(super) fn may_pass_among(self, labels: u32) -> bool {
        let labels = labels & !self.excluded_labels();
        labels & TEAMS != 0 && labels & !TEAMS != 0
    }
}

/// A body as the index holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// Whose body it is.
    pub entity: Entity,
    /// Its centre.
    pub position: Vec2,
    /// Its radius.
    pub radius: f32,
    /// Its team.
    pub team: u8,
    /// Its kind.
    pub kind: u8,
    pub(super) crowd: u8,
    pub(super) present: bool,
}

impl Found {
    /// Whether it is a flyer.
    #[inline]
    pub fn flies(&self) -> bool {
        self.crowd == super::Body::AIR
    }

    /// One of the low 24 bits for its team, and one of the high 8 for its kind.
    #[inline(always)]
    pub(super) fn label(&self) -> u32 {
        1 << (self.team % 32 % TEAM_BITS) | 1 << TEAM_BITS << (self.kind % 8)
    }
}

/// A summary of a square of bins, by which searches skip it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tile {
    /// The labels of all the bodies here, together.
    pub(super) labels: u32,
    /// The largest radius over `SMALL` of a body whose range reaches here, or 0.
    pub(super) largest: f32,
}

/// Where the bins lie.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Grid {
    origin: Vec2,
    /// Bins to a cell along x. Strips are twice as high as bins are wide.
    scale: f32,
    /// The last column and the last strip.
    last: Vec2,
    pub(super) columns: usize,
}

impl Grid {
    /// The finest grid over a box whose bins do not far outnumber the bodies.
    pub(super) fn covering(low: Vec2, high: Vec2, bodies: usize) -> Self {
        let (extent, mut scale) = (high - low, 2.0 / RANGE);
        while (extent.x * scale + 1.0) * (extent.y * scale / 2.0 + 1.0)
            > (16 * bodies + 4096) as f32
        {
            scale /= 2.0;
        }
        let (column, strip) = ((extent.x * scale) as u32, (extent.y * scale / 2.0) as u32);
        let last = Vec2::new(column as f32, strip as f32);
        Self { origin: low, scale, last, columns: column as usize + 1 }
    }

    /// Whether it is as fine as a grid can be.
    pub(super) fn is_finest(&self) -> bool {
        self.scale == 2.0 / RANGE
    }

    /// How many bodies of one bin a search for the nearest compares. A bin holds more only in a
    /// pile, where any will do.
    #[inline]
    pub(super) fn sample(&self) -> usize {
        (32.0 / (self.scale * self.scale)) as usize
    }

    pub(super) fn strips(&self) -> usize {
        self.last.y as usize + 1
    }

    #[inline(always)]
    pub(super) fn column(&self, x: f32) -> usize {
        whole(clamp((x - self.origin.x) * self.scale, 0.0, self.last.x))
    }

    #[inline(always)]
    pub(super) fn strip(&self, y: f32) -> usize {
        whole(clamp((y - self.origin.y) * (self.scale / 2.0), 0.0, self.last.y))
    }

    /// The first and last column and strip that a box overlaps.
    #[inline(always)]
    pub(super) fn cover(&self, low: Vec2, high: Vec2) -> [usize; 4] {
        [self.column(low.x), self.strip(low.y), self.column(high.x), self.strip(high.y)]
    }

    /// Some bins, with all that are within `reach` of them.
    #[inline(always)]
    pub(super) fn grow(&self, [left, top, right, bottom]: [usize; 4], reach: f32) -> [usize; 4] {
        let across = whole(reach * self.scale + 0.99);
        let down = across.div_ceil(2);
        let (right, bottom) = ((right + across).min(self.columns - 1), bottom + down);
        [
            left.saturating_sub(across),
            top.saturating_sub(down),
            right,
            bottom.min(whole(self.last.y)),
        ]
    }

    #[inline(always)]
    pub(super) fn tile_columns(&self) -> usize {
        (self.columns >> TILE_SHIFT[0]) + 1
    }

    /// The tiles over some bins, as a range of them for each row of tiles.
    #[inline(always)]
    pub(super) fn tiles(&self, bins: [usize; 4]) -> impl Iterator<Item = Range<usize>> + use<> {
        let ([left, top, right, bottom], [across, down]) = (bins, TILE_SHIFT);
        let columns = self.tile_columns();
        (top >> down..(bottom >> down) + 1)
            .map(move |row| row * columns + (left >> across)..row * columns + (right >> across) + 1)
    }
}

/// The same as `==`, with no early exit, so that it is compiled to vector code.
#[inline(always)]
pub(super) fn are_same(a: &[Entity], b: &[Entity]) -> bool {
    a.len() == b.len()
        && a.iter().zip(b).fold(0, |odd, (a, b)| odd | a.to_bits() ^ b.to_bits()) == 0
}

/// How much farther than [`RANGE`] a body of this radius is noticed, as a factor.
#[inline(always)]
pub(super) fn growth(radius: f32) -> f32 {
    1.0 + max(radius - SMALL, 0.0) / RANGE
}

/// A cache of every present body, by place.
///
/// The `survey` system rebuilds it early in each tick. A battle also rebuilds it for any system
/// that takes it before that one, or after `separation` has moved the bodies. It is for systems:
/// between ticks it is stale or empty.
#[derive(Debug, Default)]
pub struct SpatialIndex {
    pub(crate) instructions: Instructions,
    pub(super) grid: Grid,
    /// The first slot of each bin, and the end of the last.
    pub(super) starts: Vec<u32>,
    pub(super) tiles: Vec<Tile>,
    /// The bodies, present or not, in the order of their rows.
    pub(super) bodies: Vec<Found>,
    /// The entities of those rows.
    pub(super) entities: Vec<Entity>,
    /// The row of each slot.
    pub(super) rows: Vec<u32>,
    /// Copies of the fields that vector code reads, with a vector's worth to spare at the end.
    pub(super) xs: Vec<f32>,
    pub(super) ys: Vec<f32>,
    /// The label of each slot.
    pub(super) labels: Vec<u32>,
    /// The crowd of each slot.
    pub(super) crowds: Vec<u32>,
    /// By entity index, the row that the entity has, or once had.
    pub(super) rows_by_entity: Vec<u32>,
    /// The bin of each row, or [`ABSENT`].
    pub(super) bins: Vec<u32>,
    /// The sort's working memory: the rows of each band.
    pub(super) members: Vec<u32>,
    pub(super) largest_radius: f32,
    pub(super) is_one_crowd: bool,
    /// Made by the first far search after a rebuild.
    pub(super) pyramid: OnceLock<Pyramid>,
    /// Whether it has been rebuilt since `separation` last ran.
    pub(super) is_surveyed: bool,
    /// Whether a system reads it after `separation`, which then rebuilds it.
    pub(super) is_read_after_moving: bool,
}

impl SpatialIndex {
    /// Narrows the instructions that searches and separation use, until the cache is dropped.
    #[doc(hidden)]
    pub fn set_vector_width(&mut self, width: VectorWidth) {
        self.instructions = width.into();
    }

    /// The number of bodies.
    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The radius of the widest body.
    #[inline]
    pub fn largest_radius(&self) -> f32 {
        self.largest_radius
    }

    /// The body of an entity, if it is present.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<Found> {
        self.find(entity).copied()
    }

    /// As [`get`](Self::get), without the copy.
    #[inline]
    pub fn find(&self, entity: Entity) -> Option<&Found> {
        self.row_of(entity).map(|row| &self.bodies[row])
    }

    /// The row of a body that is present.
    #[inline]
    pub(super) fn row_of(&self, entity: Entity) -> Option<usize> {
        let row = *self.rows_by_entity.get(entity.index() as usize)? as usize;
        let body = self.bodies.get(row)?;
        ((body.entity == entity) & body.present).then_some(row)
    }

    #[inline(always)]
    pub(super) fn body(&self, slot: usize) -> &Found {
        &self.bodies[self.rows[slot] as usize]
    }

    /// The slots of a strip from one column to another, inclusive.
    #[inline(always)]
    pub(super) fn run(&self, strip: usize, left: usize, right: usize) -> Range<usize> {
        let first = strip * self.grid.columns;
        self.starts[first + left] as usize..self.starts[first + right + 1] as usize
    }

    /// The slot just past a strip.
    #[inline(always)]
    pub(super) fn end_of(&self, strip: usize) -> usize {
        self.starts[(strip + 1) * self.grid.columns] as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_never_hide_a_body_that_passes_and_tell_24_teams_and_8_kinds_apart() {
        let (entity, position) = (World::new().spawn(()), Vec2::ZERO);
        for (team, kind) in (0..32).flat_map(|team| (0..32).map(move |kind| (team, kind))) {
            let body = Found { entity, position, radius: 1.0, team, kind, crowd: 0, present: true };
            let may_pass = |teams, kinds| Filter::new(teams, kinds).may_pass_among(body.label());
            assert!(may_pass(1 << team, 1 << kind));
            assert!(team >= 24 || !may_pass(TEAMS ^ 1 << team, !0));
            assert!(kind >= 8 || !may_pass(!0, 0xff ^ 1 << kind));
        }
    }
}
