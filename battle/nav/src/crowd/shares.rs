//! Cutting a query's rows into shares for threads, each with its own part of an output.

use std::ops::Range;

use retick::Workers;
use smallvec::SmallVec;

/// Work is cut into about this many shares.
const SHARES: usize = 32;
/// The fewest rows that are worth a share.
const LEAST_ROWS: usize = 512;

/// Room for the shares, and for the remainders of as many archetypes, without an allocation.
pub(super) type Shares<T> = SmallVec<[T; 2 * SHARES]>;

/// The shares of an archetype that has `rows` of the `total`.
pub(super) fn shares_of(rows: usize, total: usize) -> impl Iterator<Item = Range<usize>> {
    let size = total.div_ceil(SHARES).max(LEAST_ROWS);
    (0..rows).step_by(size).map(move |first| first..rows.min(first + size))
}

/// Takes the first `count` items of `rest`, which has them.
pub(super) fn take<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    rest.split_off_mut(..count).expect("the output has a place for each row")
}

/// The threads for light work on so many rows. A few shares would be taken for heavy ones.
pub(crate) fn threads_for(rows: usize, workers: Workers<'_>) -> Workers<'_> {
    if rows < 8 * LEAST_ROWS { Workers::serial() } else { workers }
}
