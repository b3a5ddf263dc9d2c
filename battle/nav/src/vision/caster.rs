//! Working out what the eyes of a round see.

use std::collections::BTreeMap;

use super::cells::CellSet;
use super::eye::{Disc, Eye, parts};
use super::shadows::Beams;
use super::teams::{Layers, Vision};
use crate::map::{COVER_DEPTH, Map, Screen};

/// The side of the square of cells in which each remembers the last eye that looked from it.
const REMEMBERED: usize = 64;
/// The most sizes of disc that are kept.
const DISCS: usize = 256;

/// A cache of what the eyes of the present round see, as far as that has been worked out.
#[derive(Debug, Default)]
pub struct VisionCaster {
    /// The digest of the round that it holds, and the stamp of the map.
    key: Option<[u64; 2]>,
    /// How many of the round's eyes have looked.
    done: usize,
    /// What each team's own eyes see.
    own: Vec<Layers>,
    recent: Vec<Option<Eye>>,
    discs: BTreeMap<u16, Disc>,
    beams: Beams,
}

impl VisionCaster {
    /// Works ahead until this share of the round's eyes have looked. It changes no result, and only
    /// spares [`finish_round`](Self::finish_round) the work.
    pub fn work_ahead(&mut self, vision: &Vision, map: &Map, share: f32) {
        let key = Some([vision.digest(), map.stamp]);
        if self.key != key {
            (self.key, self.done) = (key, 0);
            self.own.resize_with(vision.teams.len(), Layers::default);
            self.own.iter_mut().for_each(|layers| layers.reset(map.width(), map.height()));
            self.recent.clear();
            self.recent.resize(REMEMBERED * REMEMBERED, None);
        }
        let count = vision.eyes.len();
        let until = ((count as f64 * f64::from(share)) as usize).clamp(self.done, count);
        for &eye in &vision.eyes[self.done..until] {
            self.look(eye, map.sight());
        }
        self.done = until;
    }

    /// Shows what the eyes of this round saw, and starts the next round with `eyes`.
    pub fn finish_round(
        &mut self,
        vision: &mut Vision,
        map: &Map,
        eyes: impl IntoIterator<Item = Eye>,
    ) {
        self.work_ahead(vision, map, 1.0);
        vision.show(&self.own);
        vision.start_round(eyes);
    }

    /// Shows what `eyes` see at once, and starts a round with them.
    pub fn look_now(
        &mut self,
        vision: &mut Vision,
        map: &Map,
        eyes: impl IntoIterator<Item = Eye>,
    ) {
        vision.start_round(eyes);
        self.work_ahead(vision, map, 1.0);
        vision.show(&self.own);
    }

    fn look(&mut self, eye: Eye, screen: Screen) {
        let (x, y, walls) = (i32::from(eye.x), i32::from(eye.y), screen.cells().bits());
        let slot = usize::from(eye.y) % REMEMBERED * REMEMBERED + usize::from(eye.x) % REMEMBERED;
        let Some(layers) = self.own.get_mut(usize::from(eye.team)) else { return };
        if !walls.contains(x, y) || self.recent[slot].replace(eye) == Some(eye) {
            return;
        }
        if self.discs.len() > DISCS {
            self.discs.clear();
        }
        if eye.detection > 0 {
            let disc = self.discs.entry(eye.detection).or_insert_with(|| Disc::new(eye.detection));
            add_disc(&mut layers.detected, [x, y], disc);
        }
        let disc = self.discs.entry(eye.sight).or_insert_with(|| Disc::new(eye.sight));
        let radius = disc.radius();
        let (right, bottom) =
            ((x + radius).min(walls.width() - 1), (y + radius).min(walls.height() - 1));
        let (left, top) = ((x - radius).max(0), (y - radius).max(0));
        if eye.aloft != 0 || walls.rect_is_open(left, top, right, bottom) {
            return add_disc(&mut layers.ground, [x, y], disc);
        }
        add_disc(&mut layers.air, [x, y], disc);
        self.beams.cast(walls, [x, y], disc, &mut layers.ground);
        // Cover hides nothing this near, as with a line of sight.
        let (solid, near) = (screen.solid().bits(), eye.sight.min(parts(2.0 * COVER_DEPTH)));
        let disc = self.discs.entry(near).or_insert_with(|| Disc::new(near));
        let radius = disc.radius();
        let differs = |row| {
            (walls.read(x - radius, row) ^ solid.read(x - radius, row)) << (63 - 2 * radius) != 0
        };
        if ((y - radius).max(0)..=bottom.min(y + radius)).any(differs) {
            if solid.rect_is_open(x - radius, y - radius, x + radius, y + radius) {
                add_disc(&mut layers.ground, [x, y], disc);
            } else {
                self.beams.cast(solid, [x, y], disc, &mut layers.ground);
            }
        }
    }
}

#[inline]
fn add_disc(cells: &mut CellSet, [x, y]: [i32; 2], disc: &Disc) {
    let radius = disc.radius();
    let fits = |middle: i32, side: u32| middle >= radius && middle + radius < side as i32;
    if !disc.masks.is_empty() && fits(x, cells.width()) && fits(y, cells.height()) {
        return cells.add_masks(x - radius, y - radius, &disc.masks);
    }
    for row in (y - radius).max(0)..=(y + radius).min(cells.height() as i32 - 1) {
        let half = disc.halves[row.abs_diff(y) as usize];
        cells.add_span(row, x - half, x + half);
    }
}
