//! Going through a query's rows, one by one or in runs.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::data::QueryData;
use super::filter::Filter;
use super::plan::Plan;

/// A position among the rows of the archetypes that match.
struct Cursor<'w, D: QueryData, F: Filter> {
    /// Its candidates are those not yet visited.
    plan: Plan<'w, D, F>,
    /// Initialised whenever `rows` is not empty.
    columns: MaybeUninit<(D::Columns, F::Columns)>,
    rows: Range<usize>,
}

impl<'w, D: QueryData, F: Filter> Cursor<'w, D, F> {
    #[inline]
    fn new(plan: Plan<'w, D, F>) -> Self {
        Self { plan, columns: MaybeUninit::uninit(), rows: 0..0 }
    }

    /// Moves to the next row that passes the filter, and returns the columns that it is in.
    #[inline(always)]
    fn seek(&mut self) -> Option<(D::Columns, F::Columns)> {
        loop {
            if self.rows.start == self.rows.end {
                self.next_table()?;
            }
            // SAFETY: `rows` is not empty, so the columns are set and the row exists.
            unsafe {
                let columns = self.columns.assume_init();
                if F::passes(columns.1, self.rows.start) {
                    return Some(columns);
                }
            }
            self.rows.start += 1;
        }
    }

    #[inline(always)]
    fn next_table(&mut self) -> Option<()> {
        loop {
            let id = *self.plan.candidates.split_off_first()?;
            // SAFETY: a plan's candidates are tables of its store.
            let table = unsafe { self.plan.store.table_unchecked(id) };
            let len = table.len();
            if len > 0
                && let Some(columns) = self.plan.open(table)
            {
                (self.columns, self.rows) = (MaybeUninit::new(columns), 0..len);
                return Some(());
            }
        }
    }
}

/// The items of a [`Query`](crate::Query), by archetype in the order of their components' names,
/// and then by row.
pub struct Iter<'w, D: QueryData, F: Filter>(Cursor<'w, D, F>);

impl<'w, D: QueryData, F: Filter> Iter<'w, D, F> {
    /// # Safety
    /// The caller holds the plan's access for `'w`, and gives it up to the iterator.
    #[inline]
    pub(super) unsafe fn new(plan: Plan<'w, D, F>) -> Self {
        Self(Cursor::new(plan))
    }
}

impl<'w, D: QueryData, F: Filter> Iterator for Iter<'w, D, F> {
    type Item = D::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (data, _) = self.0.seek()?;
        let row = self.0.rows.start;
        self.0.rows.start += 1;
        // SAFETY: the row exists, and each is lent once.
        Some(unsafe { D::item(data, row) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let rows =
            self.0.rows.len() + self.0.plan.tables().map(|(_, table)| table.len()).sum::<usize>();
        (if F::BY_ROW { 0 } else { rows }, Some(rows))
    }

    /// A counted loop for each archetype, which the compiler can vectorise.
    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(mut self, mut total: B, mut add: G) -> B {
        while !self.0.rows.is_empty() || self.0.next_table().is_some() {
            // SAFETY: `rows` is not empty, so the columns are set.
            let (data, filter) = unsafe { self.0.columns.assume_init() };
            for row in std::mem::take(&mut self.0.rows) {
                // SAFETY: the row exists, and each is lent once.
                unsafe {
                    if F::passes(filter, row) {
                        total = add(total, D::item(data, row));
                    }
                }
            }
        }
        total
    }
}

/// The items of a [`Query`](crate::Query) as slices of its columns, in the order of [`Iter`].
///
/// There is one for each archetype, or under `Added` or `Changed` for each run of rows that pass.
pub struct Slices<'w, D: QueryData, F: Filter>(Cursor<'w, D, F>);

impl<'w, D: QueryData, F: Filter> Slices<'w, D, F> {
    /// # Safety
    /// As for [`Iter::new`].
    #[inline]
    pub(super) unsafe fn new(plan: Plan<'w, D, F>) -> Self {
        Self(Cursor::new(plan))
    }
}

impl<'w, D: QueryData, F: Filter> Iterator for Slices<'w, D, F> {
    type Item = D::Slice<'w>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (data, filter) = self.0.seek()?;
        let first = self.0.rows.start;
        // SAFETY: the rows exist, and each is lent once.
        unsafe {
            self.0.rows.start = end_of_run::<F>(filter, self.0.rows.clone());
            Some(D::slice(data, first, self.0.rows.start - first))
        }
    }
}

/// The first of `rows` that fails the filter, or their end.
///
/// # Safety
/// As for [`Filter::passes`], for each of the rows.
#[inline]
pub(super) unsafe fn end_of_run<F: Filter>(filter: F::Columns, mut rows: Range<usize>) -> usize {
    let end = rows.end;
    // SAFETY: each of `rows` exists, and no other thread is writing its changes.
    let fails = |&row: &usize| unsafe { !F::passes(filter, row) };
    if F::BY_ROW { rows.find(fails).unwrap_or(end) } else { end }
}
