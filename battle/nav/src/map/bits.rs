//! A grid of bits, in which a set bit is a blocked cell.

use crate::math::{Vec2, clamp, whole};

/// Blocked columns kept to the left of every row, so that a read needs no edge case.
const MARGIN: i32 = 64;

/// One bit a cell, row by row. A blocked border surrounds the grid: one row above and below, and 64
/// columns or more on each side.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bits {
    width: i32,
    height: i32,
    stride: usize,
    words: Vec<u64>,
}

/// The number of a cell's bit. Finding it takes no branch and no look-up, so a loop over many points
/// is compiled to vector code. The default is on the border.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spot(u32);

impl Bits {
    /// A grid with every cell blocked.
    pub(crate) fn blocked(width: i32, height: i32) -> Self {
        let mut bits = Self::default();
        bits.reset(width, height);
        bits
    }

    /// A grid with every cell open.
    pub(crate) fn open(width: i32, height: i32) -> Self {
        let mut bits = Self::blocked(width, height);
        bits.fill(0, 0, width, height, false);
        bits
    }

    fn reset(&mut self, width: i32, height: i32) {
        (self.width, self.height) = (width, height);
        self.stride = (width as usize).div_ceil(64) + 3;
        self.words.clear();
        self.words.resize(self.stride * (height as usize + 2), !0);
    }

    /// Becomes a copy of `other`, keeping its allocation.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        (self.width, self.height, self.stride) = (other.width, other.height, other.stride);
        self.words.clone_from(&other.words);
    }

    #[inline]
    pub(crate) fn width(&self) -> i32 {
        self.width
    }

    #[inline]
    pub(crate) fn height(&self) -> i32 {
        self.height
    }

    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    fn word_of(&self, x: i32, y: i32) -> usize {
        (y + 1) as usize * self.stride + ((x + MARGIN) >> 6) as usize
    }

    #[inline]
    pub(crate) fn contains(&self, x: i32, y: i32) -> bool {
        (x as u32) < self.width as u32 && (y as u32) < self.height as u32
    }

    #[inline]
    pub(crate) fn is_open(&self, x: i32, y: i32) -> bool {
        self.contains(x, y) && self.is_open_nearby(x, y)
    }

    /// [`is_open`](Self::is_open) for a cell that is on the grid or on its border.
    #[inline]
    pub(crate) fn is_open_nearby(&self, x: i32, y: i32) -> bool {
        self.words[self.word_of(x, y)] >> (x & 63) & 1 == 0
    }

    /// The cell of a point, or a blocked one unless it `counts`. A point off the grid is taken to the
    /// first row or column, or to the far border. One within 1/512 of the next cell counts as in it.
    #[inline(always)]
    pub(crate) fn spot(&self, point: Vec2, counts: bool) -> Spot {
        let within = |value, border: i32| whole(clamp(value, 0.0, border as f32)) as u32;
        let (x, y) = (within(point.x, self.width), within(point.y, self.height));
        let bit = (y + 1) * (64 * self.stride as u32) + x + MARGIN as u32;
        Spot(bit & u32::from(counts).wrapping_neg())
    }

    #[inline(always)]
    pub(crate) fn is_open_spot(&self, Spot(bit): Spot) -> bool {
        self.words.get(bit as usize / 64).is_some_and(|word| word >> (bit % 64) & 1 == 0)
    }

    /// The 64 cells from `(x, y)` rightward, the first in the lowest bit. `x` is from -64 to the
    /// width and `y` from -1 to the height.
    #[inline]
    pub(crate) fn read(&self, x: i32, y: i32) -> u64 {
        let at = self.word_of(x, y);
        let pair = &self.words[at..at + 2];
        ((u128::from(pair[1]) << 64 | u128::from(pair[0])) >> (x & 63)) as u64
    }

    /// [`read`](Self::read) for the rows above, at and below `y`, which is on the grid.
    #[inline(always)]
    pub(crate) fn read_three(&self, x: i32, y: i32) -> [u64; 3] {
        [self.read(x, y - 1), self.read(x, y), self.read(x, y + 1)]
    }

    /// Whether every cell from `(left, top)` to `(right, bottom)` inclusive is open.
    #[inline(always)]
    pub(crate) fn rect_is_open(&self, left: i32, top: i32, right: i32, bottom: i32) -> bool {
        if left < 0 || top < 0 || right >= self.width || bottom >= self.height {
            return false;
        }
        if !(0..4).contains(&(bottom - top)) || !(0..64).contains(&(right - left)) {
            return self.large_rect_is_open(left, top, right, bottom);
        }
        // Reading a row twice is cheaper than a loop whose length cannot be predicted.
        let outer = self.read(left, top) | self.read(left, bottom);
        let inner = self.read(left, bottom.min(top + 1)) | self.read(left, top.max(bottom - 1));
        (outer | inner) << (63 - (right - left)) == 0
    }

    #[inline(never)]
    fn large_rect_is_open(&self, left: i32, top: i32, right: i32, bottom: i32) -> bool {
        let mut x = left;
        while x <= right {
            let mask = !0 >> (63 - (right - x).min(63));
            if (top..bottom + 1).fold(0, |blocked, y| blocked | self.read(x, y)) & mask != 0 {
                return false;
            }
            x += 64;
        }
        true
    }

    /// Blocks or opens the part of a rectangle that is on the grid.
    pub(crate) fn fill(&mut self, left: i32, top: i32, width: i32, height: i32, blocked: bool) {
        let end = (left + width).min(self.width);
        for y in top.max(0)..(top + height).min(self.height) {
            let mut x = left.max(0);
            while x < end {
                let count = (end - x).min(64 - (x & 63));
                let mask = !0 >> (64 - count) << (x & 63);
                let at = self.word_of(x, y);
                self.words[at] = self.words[at] & !mask | if blocked { mask } else { 0 };
                x += count;
            }
        }
    }

    pub(crate) fn count_open(&self) -> usize {
        self.words.iter().map(|word| word.count_zeros() as usize).sum()
    }

    /// Becomes the grid in which `(x, y)` is open if the square of `source` with side `size`
    /// and top left corner `(x - back, y - back)` is. `back` is 0 or 1.
    pub(crate) fn erode(&mut self, source: &Self, size: i32, back: i32) {
        self.reset(source.width, source.height);
        for y in back..=source.height - size + back {
            for x in (0..source.width).step_by(64) {
                let (mut low, mut high) = (0, 0);
                for row in y - back..y - back + size {
                    low |= source.read(x - back, row);
                    high |= source.read(x - back + 64, row);
                }
                let both = u128::from(high) << 64 | u128::from(low);
                let at = self.word_of(x, y);
                self.words[at] = (0..size).fold(0, |word, shift| word | (both >> shift) as u64);
            }
        }
    }

    /// Becomes the grid in which a cell is open unless it is within two cells of a narrow one. That is
    /// an open cell of `source` that is in no row of four open cells, or in no column of four.
    pub(crate) fn block_around_narrows(&mut self, source: &Self) {
        self.reset(source.width, source.height);
        self.fill(0, 0, source.width, source.height, false);
        // Each read holds 32 cells, and on either side the five that bear on them.
        for x in (0..source.width).step_by(32) {
            let open = |y: i32| !source.read(x - 8, y.min(source.height));
            let mut rows = [0, 0, 0, 0, open(0), open(1), open(2)];
            for y in 0..source.height {
                rows = std::array::from_fn(|n| if n < 6 { rows[n + 1] } else { open(y + 3) });
                let [a, b, c, row, d, e, f] = rows;
                let four = row & row >> 1 & row >> 2 & row >> 3;
                let is_wide = four | four << 1 | four << 2 | four << 3;
                let is_tall = b & c & (a | d) | d & e & (c | f);
                let narrow = row & !(is_wide & is_tall);
                let near = ((0..5).fold(0, |near, by| near | narrow << by) >> 10) as u32;
                if near != 0 {
                    for y in (y - 2).max(0)..(y + 3).min(source.height) {
                        let at = self.word_of(x, y);
                        self.words[at] |= u64::from(near) << (x & 63);
                    }
                }
            }
        }
    }

    /// Becomes `source` with rows and columns swapped.
    pub(crate) fn transpose(&mut self, source: &Self) {
        self.reset(source.height, source.width);
        for top in (0..source.height).step_by(64) {
            for left in (0..source.width).step_by(64) {
                let mut block = [!0; 64];
                for (word, y) in block.iter_mut().zip(top..source.height) {
                    *word = source.words[source.word_of(left, y)];
                }
                transpose_block(&mut block);
                for (word, x) in block.into_iter().zip(left..source.width) {
                    let at = self.word_of(top, x);
                    self.words[at] = word;
                }
            }
        }
    }

    /// Calls `visit` with the start and the end (exclusive) of each run of open cells in a row.
    pub(crate) fn for_each_run(&self, y: i32, mut visit: impl FnMut(i32, i32)) {
        let (mut start, mut carry) = (0, 1);
        for x in (0..=self.width).step_by(64) {
            let word = self.words[self.word_of(x, y)];
            let mut edges = word ^ (word << 1 | carry);
            carry = word >> 63;
            while edges != 0 {
                let bit = edges.trailing_zeros();
                edges &= edges - 1;
                if word >> bit & 1 == 0 {
                    start = x + bit as i32;
                } else {
                    visit(start, x + bit as i32);
                }
            }
        }
    }
}

/// Swaps the off-diagonal quarters of the block, then of each quarter, and so on down to bits.
fn transpose_block(block: &mut [u64; 64]) {
    let mut mask = u64::from(u32::MAX);
    for half in [32, 16, 8, 4, 2, 1] {
        for rows in block.chunks_exact_mut(2 * half) {
            let (upper, lower) = rows.split_at_mut(half);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> half ^ *lower) & mask;
                *upper ^= differing << half;
                *lower ^= differing;
            }
        }
        mask ^= mask << (half / 2);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn word_wide_operations_agree_with_cell_by_cell_ones() {
        for (width, height) in [(1, 1), (63, 5), (64, 64), (65, 70), (128, 9), (150, 131)] {
            let mut bits = Bits::open(width, height);
            for n in 0..width * height / 30 {
                bits.fill(n * 7919 % width, n * n % height, 1 + n % 3, 1, true);
            }
            let [mut turned, mut wide, mut roomy, mut runs] =
                [(); 4].map(|()| Bits::blocked(width, height));
            turned.transpose(&bits);
            wide.erode(&bits, 4, 0);
            roomy.erode(&bits, 3, 1);
            for y in 0..height {
                bits.for_each_run(y, |start, end| runs.fill(start, y, end - start, 1, false));
                for x in 0..width {
                    assert_eq!(turned.is_open(y, x), bits.is_open(x, y));
                    let fits = (0..16).all(|n| bits.is_open(x + n % 4, y + n / 4));
                    assert_eq!(wide.is_open(x, y), fits);
                    assert_eq!(roomy.is_open(x, y), bits.rect_is_open(x - 1, y - 1, x + 1, y + 1));
                }
            }
            assert_eq!(runs, bits);
            let is_narrow = |(x, y): (i32, i32)| {
                let is_wide = (x - 3..=x).any(|left| bits.rect_is_open(left, y, left + 3, y));
                let is_tall = (y - 3..=y).any(|top| bits.rect_is_open(x, top, x, top + 3));
                bits.is_open(x, y) && !(is_wide && is_tall)
            };
            wide.block_around_narrows(&bits);
            for (x, y) in (0..width * height).map(|n| (n % width, n / width)) {
                let mut around = (0..25).map(|n| (x + n % 5 - 2, y + n / 5 - 2));
                assert_eq!(wide.is_open(x, y), !around.any(is_narrow), "{x}, {y}");
            }
            assert_eq!(turned.count_open(), bits.count_open());
        }
    }
}
