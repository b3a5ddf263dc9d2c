//! A query's parallel loops.
//!
//! Rows are numbered through all the archetypes that match. Outputs are merged in that order, and a
//! reduction is grouped by fixed blocks of it, so no result depends on the threads.

use std::ops::Range;

use super::data::QueryData;
use super::filter::Filter;
use super::iter::end_of_run;
use super::plan::Plan;
use super::view::Query;
use crate::executor::{Fork, Lend, Output, Sinks};

/// The rows in a block. It decides how floats are summed, so changing it changes checksums.
const BLOCK: usize = 256;

/// Runs a loop over rows in a function of its own. Inlined, it would share its registers with the walk
/// over the archetypes, and keep its own values in memory.
#[inline(never)]
fn apart(rows: impl FnOnce()) {
    rows();
}

impl<D: QueryData, F: Filter> Plan<'_, D, F> {
    /// How many runs of `unit` rows there are, and at which of them each archetype ends.
    #[inline]
    fn extent(self, unit: usize) -> (usize, impl Iterator<Item = usize>) {
        let ends = move || {
            self.tables().scan(0, move |end, (_, table)| {
                *end += table.len();
                Some(end.div_ceil(unit))
            })
        };
        (ends().last().unwrap_or(0), ends())
    }

    /// Calls `visit` with the columns, the rows and the first row's number, for the part of each
    /// archetype that lies in `stretch`.
    #[inline]
    fn walk(
        self,
        stretch: Range<usize>,
        mut visit: impl FnMut((D::Columns, F::Columns), Range<usize>, usize),
    ) {
        let mut first = 0;
        for (_, table) in self.tables() {
            let rows = stretch.start.saturating_sub(first)..table.len().min(stretch.end - first);
            if !rows.is_empty()
                && let Some(columns) = self.open(table)
            {
                visit(columns, rows.clone(), first + rows.start);
            }
            first += table.len();
            if first >= stretch.end {
                return;
            }
        }
    }

    /// # Safety
    /// The caller holds the plan's access to these rows for `'a`.
    #[inline]
    unsafe fn items<'a>(self, stretch: Range<usize>, mut body: impl FnMut(D::Item<'a>)) {
        self.walk(stretch, |(data, filter), rows, _| {
            apart(|| {
                let (data, filter) = (data, filter);
                for row in rows {
                    // SAFETY: the row exists, is lent once, and lies in the stretch that the caller
                    // holds.
                    unsafe {
                        if F::passes(filter, row) {
                            body(D::item(data, row));
                        }
                    }
                }
            });
        });
    }
}

impl<D: QueryData, F: Filter> Query<'_, D, F> {
    /// Calls `body` on each item, on the schedule's threads.
    ///
    /// The loop stays on this thread if it is too cheap for sharing to pay.
    #[inline]
    pub fn par_for_each<'a>(&'a mut self, body: impl Fn(D::Item<'a>) + Sync) {
        self.par_for_each_with((), |item, ()| body(item));
    }

    /// As [`par_for_each`](Self::par_for_each), with outputs that end up as a serial loop's would.
    ///
    /// ```
    /// # use retick::prelude::*;
    /// # #[derive(Component)] struct Health(u32);
    /// # #[derive(Event)] struct Died(Entity);
    /// fn reap(mut units: Query<(Entity, &Health)>, mut commands: Commands, mut deaths: EventWriter<Died>) {
    ///     units.par_for_each_with((&mut commands, &mut deaths), |(unit, health), (commands, deaths)| {
    ///         if health.0 == 0 {
    ///             commands.despawn(unit);
    ///             deaths.send(Died(unit));
    ///         }
    ///     });
    /// }
    /// ```
    ///
    /// Only append to a `Vec` that is an output: what it holds meanwhile depends on the threads.
    #[inline]
    pub fn par_for_each_with<'a, S: Sinks>(
        &'a mut self,
        sinks: S,
        body: impl for<'s> Fn(D::Item<'a>, <S as Lend<'s>>::Lent) + Sync,
    ) {
        let plan = self.plan;
        self.workers.split(plan.extent(1), sinks, |stretch, mut output| {
            // SAFETY: the query is borrowed exclusively, and stretches do not overlap.
            unsafe { plan.items(stretch, |item| body(item, output.lend())) }
        });
    }

    /// Calls `body` on slices of the columns of up to 256 rows, on the schedule's threads.
    ///
    /// Its first argument is the number of the slice's first row, counted through all the
    /// archetypes that match. The slices are the same at any thread count.
    #[inline]
    pub fn par_slices<'a>(&'a mut self, body: impl Fn(usize, D::Slice<'a>) + Sync) {
        self.par_slices_with((), |first, slices, ()| body(first, slices));
    }

    /// As [`par_slices`](Self::par_slices), with the outputs of
    /// [`par_for_each_with`](Self::par_for_each_with).
    #[inline]
    pub fn par_slices_with<'a, S: Sinks>(
        &'a mut self,
        sinks: S,
        body: impl for<'s> Fn(usize, D::Slice<'a>, <S as Lend<'s>>::Lent) + Sync,
    ) {
        let plan = self.plan;
        self.workers.split(plan.extent(BLOCK), sinks, |blocks, mut output| {
            let stretch = blocks.start * BLOCK..blocks.end * BLOCK;
            plan.walk(stretch, |(data, filter), mut rows, number| {
                let offset = number - rows.start;
                while !rows.is_empty() {
                    let block_end = (rows.start + offset + 1).next_multiple_of(BLOCK) - offset;
                    // SAFETY: the rows exist, the query is borrowed exclusively, and blocks do not
                    // overlap.
                    unsafe {
                        let end = end_of_run::<F>(filter, rows.start..rows.end.min(block_end));
                        if end > rows.start {
                            let slices = D::slice(data, rows.start, end - rows.start);
                            apart(|| body(rows.start + offset, slices, output.lend()));
                        }
                        rows.start = end.max(rows.start + 1);
                    }
                }
            });
        });
    }

    /// Folds each block of 256 rows from `identity`, on the schedule's threads, and then combines
    /// the blocks' results in order. So a sum of floats has the same bits at any thread count.
    ///
    /// ```
    /// # use retick::prelude::*;
    /// # #[derive(Component)] struct Mass(f32);
    /// # let mut world = World::new();
    /// # world.spawn_batch((0..1000).map(|_| Mass(0.5)));
    /// let total = world.query::<&Mass>().par_reduce(|| 0.0, |sum, mass| sum + mass.0, |a, b| a + b);
    /// assert_eq!(total, 500.0);
    /// ```
    pub fn par_reduce<'a, T: Send>(
        &'a mut self,
        identity: impl Fn() -> T + Sync,
        fold: impl Fn(T, D::Item<'a>) -> T + Sync,
        combine: impl Fn(T, T) -> T + Sync,
    ) -> T {
        let plan = self.plan;
        let mut reduction =
            Reduction { total: Some(identity()), waiting: Vec::new(), combine: &combine };
        self.workers.split(plan.extent(BLOCK), &mut reduction, |blocks, mut output| {
            for block in blocks {
                let mut result = Some(identity());
                let add = |item| result = result.take().map(|result| fold(result, item));
                // SAFETY: the query is borrowed exclusively, and blocks do not overlap.
                unsafe { plan.items(block * BLOCK..(block + 1) * BLOCK, add) };
                output.lend().add(result.expect("the fold returned"));
            }
        });
        reduction.total.expect("the whole keeps a total")
    }
}

impl<S: Sinks> Output<'_, S> {
    #[inline]
    fn lend(&mut self) -> <S as Lend<'_>>::Lent {
        match self {
            Self::Whole(sinks) => sinks.lend(),
            Self::Part(parts) => S::lend_parts(parts),
        }
    }
}

/// Blocks' results. The whole combines each as it comes; a fork has no total, and keeps them apart.
struct Reduction<'a, T, C> {
    total: Option<T>,
    waiting: Vec<T>,
    combine: &'a C,
}

impl<T, C: Fn(T, T) -> T> Reduction<'_, T, C> {
    fn add(&mut self, result: T) {
        match self.total.take() {
            Some(total) => self.total = Some((self.combine)(total, result)),
            None => self.waiting.push(result),
        }
    }
}

impl<T: Send, C: Fn(T, T) -> T + Sync> Fork for Reduction<'_, T, C> {
    fn fork(&mut self) -> Self {
        Self { total: None, waiting: Vec::new(), combine: self.combine }
    }

    fn join(&mut self, part: Self) {
        part.waiting.into_iter().for_each(|result| self.add(result));
    }
}
