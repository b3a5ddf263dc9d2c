//! Which pages of the arena are in use.

use std::ops::Range;

/// A bit for each page.
#[derive(Default)]
pub(super) struct PageMap {
    words: Vec<u64>,
}

impl PageMap {
    /// All free.
    pub(super) fn new(pages: usize) -> Self {
        Self { words: vec![0; pages.div_ceil(64)] }
    }

    #[inline]
    pub(super) fn mark(&mut self, pages: Range<usize>, used: bool) {
        let (first, last) = (pages.start / 64, (pages.end - 1) / 64);
        let (head, tail) =
            (u64::MAX << (pages.start % 64), u64::MAX >> (63 - (pages.end - 1) % 64));
        let set =
            |word: &mut u64, mask: u64| *word = if used { *word | mask } else { *word & !mask };
        if first == last {
            return set(&mut self.words[first], head & tail);
        }
        set(&mut self.words[first], head);
        self.words[first + 1..last].fill(if used { u64::MAX } else { 0 });
        set(&mut self.words[last], tail);
    }

    /// The first of `pages` that is used, or that is free; their end if there is none.
    #[inline]
    pub(super) fn first(&self, pages: Range<usize>, used: bool) -> usize {
        let mut mask = u64::MAX << (pages.start % 64);
        for index in pages.start / 64..pages.end.div_ceil(64) {
            let found = mask & if used { self.words[index] } else { !self.words[index] };
            if found != 0 {
                return pages.end.min(index * 64 + found.trailing_zeros() as usize);
            }
            mask = u64::MAX;
        }
        pages.end
    }
}
