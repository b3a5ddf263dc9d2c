//! A set of cells, at a bit each.

use retick::prelude::*;

use crate::math::{Vec2, floor};

/// A set of a map's cells. Nothing off the map is in it.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[retick(name = "battle::CellSet")]
pub struct CellSet {
    width: u32,
    height: u32,
    words: Vec<u64>,
}

impl CellSet {
    pub(super) fn new(width: u32, height: u32) -> Self {
        Self { width, height, words: vec![0; width.div_ceil(64) as usize * height as usize] }
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Whether a cell is in the set.
    #[inline]
    pub fn contains(&self, x: i32, y: i32) -> bool {
        (x as u32) < self.width
            && self.row(y).get(x as usize / 64).is_some_and(|word| word >> (x % 64) & 1 == 1)
    }

    /// Whether the cell under a point is in the set.
    #[inline]
    pub fn contains_point(&self, point: Vec2) -> bool {
        self.contains(floor(point.x), floor(point.y))
    }

    /// One row, in which cell `x` is bit `x % 64` of word `x / 64`. A row off the map is empty.
    #[inline]
    pub fn row(&self, y: i32) -> &[u64] {
        let first = (y as u32).min(self.height) as usize * self.stride();
        self.words.get(first..first + self.stride()).unwrap_or_default()
    }

    /// The number of cells in the set.
    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline]
    fn stride(&self) -> usize {
        self.width.div_ceil(64) as usize
    }

    pub(super) fn clear(&mut self) {
        self.words.fill(0);
    }

    /// Adds the cells of a set of the same size.
    pub(super) fn add(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
    }

    /// Adds those cells of a row, from `left` to `right` inclusive, that are on the map.
    #[inline]
    pub(super) fn add_span(&mut self, y: i32, left: i32, right: i32) {
        let (left, right) = (left.max(0), right.min(self.width as i32 - 1));
        if y as u32 >= self.height || left > right {
            return;
        }
        let row = y as usize * self.stride();
        let (first, last) = (row + left as usize / 64, row + right as usize / 64);
        let (head, tail) = (!0 << (left % 64), !0 >> (63 - right % 64));
        if first == last {
            self.words[first] |= head & tail;
        } else {
            self.words[first] |= head;
            self.words[first + 1..last].fill(!0);
            self.words[last] |= tail;
        }
    }

    /// Adds a shape whose rows are the masks, from `(left, top)` on. It must lie on the map.
    #[inline]
    pub(super) fn add_masks(&mut self, left: i32, top: i32, masks: &[u64]) {
        let (stride, word, shift) = (self.stride(), left as usize / 64, left as u32 % 64);
        let mut at = top as usize * stride + word;
        for &mask in masks {
            let shifted = u128::from(mask) << shift;
            self.words[at] |= shifted as u64;
            if shifted >> 64 != 0 {
                self.words[at + 1] |= (shifted >> 64) as u64;
            }
            at += stride;
        }
    }
}
