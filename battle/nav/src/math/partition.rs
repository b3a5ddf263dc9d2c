//! Sorting a block of rows by what they need, with no branch on the data.
//!
//! Neighbouring rows are in unrelated states, so a loop that asks each what it is doing spends most
//! of its time on mispredicted branches. A pass over the block first lists the rows of each case.
//! Those with nothing to do are then skipped, and the others are visited among their like.

/// The most rows in the slices of a parallel loop.
pub(crate) const BLOCK: usize = 256;

/// Some rows of a block, in order.
#[derive(Debug)]
pub struct Rows {
    rows: [u8; BLOCK],
    count: usize,
}

impl Rows {
    /// Keeps those that pass a test, with no branch on it.
    #[inline(always)]
    pub(crate) fn retain(&mut self, mut keeps: impl FnMut(usize) -> bool) {
        let count = std::mem::take(&mut self.count);
        for place in 0..count.min(BLOCK) {
            let row = self.rows[place];
            self.rows[self.count % BLOCK] = row;
            self.count += usize::from(keeps(row.into()));
        }
    }

    /// Each row.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.rows[..self.count].iter().map(|&row| usize::from(row))
    }
}

/// For each of `N` cases, the rows that `cases` puts in it. Join its tests with `&` and `|`, since
/// `&&` and `||` are branches.
///
/// # Panics
/// If `len` is over 256, the most rows in the slices of a parallel loop.
#[inline(always)]
pub fn partition_rows<const N: usize>(
    len: usize,
    mut cases: impl FnMut(usize) -> [bool; N],
) -> [Rows; N] {
    assert!(len <= BLOCK);
    let (mut rows, mut counts) = ([[0; BLOCK]; N], [0; N]);
    for row in 0..len {
        let cases = cases(row);
        for case in 0..N {
            rows[case][counts[case] % BLOCK] = row as u8;
            counts[case] += usize::from(cases[case]);
        }
    }
    std::array::from_fn(|case| Rows { rows: rows[case], count: counts[case] })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_case_lists_its_rows_in_order_even_in_a_full_block() {
        let lists = partition_rows(BLOCK, |row| [true, row % 100 == 55, false]);
        let [all, some, none] = lists.map(|rows| rows.iter().collect::<Vec<_>>());
        assert_eq!((all, some, none), ((0..BLOCK).collect(), vec![55, 155, 255], vec![]));
    }
}
