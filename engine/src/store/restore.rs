//! Filling every column from a snapshot.

use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::slice_from_raw_parts_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::capture::{ColumnCopy, ColumnKey, ColumnVersion};
use super::column::Column;
use super::table::{Table, TableId};
use super::{Catalog, Store};
use crate::error::WorldError;

/// What a snapshot noted of one [`ColumnView`](super::ColumnView).
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the fields are those of `ColumnView`")]
pub struct SavedColumn {
    pub key: ColumnKey,
    pub version: ColumnVersion,
    pub rows: usize,
}

/// The values of a snapshot's columns, by their position in the capture.
pub trait Contents {
    /// Fills `memory` with the bytes of a plain column, now or in [`finish`](Self::finish).
    ///
    /// # Safety
    /// `memory` is valid for writes, and nothing else uses it, until then.
    unsafe fn fill(&self, position: usize, memory: *mut [MaybeUninit<u8>]);

    /// Makes the copies that were put off.
    fn finish(&self);

    /// The copy of a column that is not plain.
    fn copy(&self, position: usize) -> &ColumnCopy;
}

/// A snapshot's columns from `first` on that belong to one table.
#[derive(Clone, Copy)]
struct Run<'a> {
    first: usize,
    columns: &'a [SavedColumn],
}

impl Run<'_> {
    fn table(&self) -> usize {
        self.columns[0].key.table()
    }
}

fn runs(columns: &[SavedColumn]) -> impl Iterator<Item = Run<'_>> {
    let by_table = columns.chunk_by(|a, b| a.key.table() == b.key.table());
    by_table.scan(0, |next, columns| {
        Some(Run { first: std::mem::replace(next, *next + columns.len()), columns })
    })
}

impl Store {
    /// For a snapshot from a world that numbers its tables otherwise, our id for each of its ids.
    fn translate(
        &mut self,
        catalog: &Catalog,
        columns: &[SavedColumn],
    ) -> Result<Option<Vec<TableId>>, WorldError> {
        let is_ours = |id| self.catalog.get(id).is_some_and(|key| Arc::ptr_eq(key, &catalog[id]));
        if Arc::ptr_eq(catalog, &self.catalog) || runs(columns).all(|run| is_ours(run.table())) {
            return Ok(None);
        }
        let mut ids = vec![TableId::NONE; catalog.len()];
        for run in runs(columns) {
            ids[run.table()] = self.table_for(&catalog[run.table()])?;
        }
        Ok(Some(ids))
    }

    /// Makes the store what it was at a capture, skipping the columns that already match.
    /// If a value's code panics, the store is left empty.
    ///
    /// # Safety
    /// The arguments are the catalog, all the columns and their contents, from one capture.
    pub(crate) unsafe fn restore(
        &mut self,
        catalog: &Catalog,
        columns: &[SavedColumn],
        contents: &dyn Contents,
    ) -> Result<(), WorldError> {
        let (tables, lists) = columns.split_at(columns.len() - 2);
        let ids = self.translate(catalog, tables)?;
        self.left_out = None;
        self.emptied_on_panic(|store| {
            // SAFETY: the runs and the contents are of one capture, and each run goes to the table
            // with its key.
            unsafe {
                match &ids {
                    None => store.fill_tables(runs(tables).map(|run| (run.table(), run)), contents),
                    Some(ids) => {
                        let mut runs: Vec<_> =
                            runs(tables).map(|run| (ids[run.table()].index(), run)).collect();
                        runs.sort_by_key(|&(table, _)| table);
                        store.fill_tables(runs.into_iter(), contents);
                    }
                }
                store.fill_entities(
                    Run { first: tables.len(), columns: lists },
                    ids.as_deref(),
                    contents,
                );
            }
        });
        Ok(())
    }

    /// Calls `fill`, during which the slots and the rows may disagree.
    pub(super) fn emptied_on_panic(&mut self, fill: impl FnOnce(&mut Self)) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| fill(self))) {
            self.entities.clear();
            for table in &mut self.tables {
                // The first panic is the one to report.
                drop(catch_unwind(AssertUnwindSafe(|| table.clear())));
            }
            resume_unwind(panic);
        }
    }

    /// Fills the tables that have a run, which come in rising order, and empties the others.
    unsafe fn fill_tables<'a>(
        &mut self,
        runs: impl Iterator<Item = (usize, Run<'a>)>,
        contents: &dyn Contents,
    ) {
        let mut runs = runs.peekable();
        for (index, table) in self.tables.iter_mut().enumerate() {
            match runs.next_if(|&(table, _)| table == index) {
                // SAFETY: the run was captured from a table with this one's key, so with its column
                // types.
                Some((_, run)) => unsafe { fill_table(table, run, contents) },
                None => table.clear(),
            }
        }
    }

    /// Fills the slots and the free list, and has the contents finish.
    unsafe fn fill_entities(
        &mut self,
        run: Run<'_>,
        ids: Option<&[TableId]>,
        contents: &dyn Contents,
    ) {
        unsafe fn fill<T: Copy>(
            list: &mut Vec<T>,
            rows: usize,
            position: usize,
            contents: &dyn Contents,
        ) {
            list.clear();
            list.reserve(rows);
            // SAFETY: there is room, and the bytes are those of `rows` values of this list's type.
            // Nothing reads them before the contents have finished.
            unsafe {
                let (memory, size) = (list.as_mut_ptr().cast(), rows * size_of::<T>());
                contents.fill(position, slice_from_raw_parts_mut(memory, size));
                list.set_len(rows);
            }
        }

        let (entities, version) = (&mut self.entities, run.columns[0].version.0);
        if ids.is_none() && *entities.version.get_mut() == version {
            return contents.finish();
        }
        // SAFETY: a capture ends with the slots and the free list.
        unsafe {
            fill(&mut entities.slots, run.columns[0].rows, run.first, contents);
            fill(&mut entities.free, run.columns[1].rows, run.first + 1, contents);
        }
        contents.finish();
        *entities.version.get_mut() = if ids.is_none() { version } else { 0 };
        if let Some(ids) = ids {
            for slot in entities.slots.iter_mut().filter(|slot| slot.generation != 0) {
                slot.table = ids[slot.table.index()];
            }
        }
    }
}

unsafe fn fill_table(table: &mut Table, run: Run<'_>, contents: &dyn Contents) {
    let (len, rows) = (table.len(), run.columns[0].rows);
    table.settle();
    table.reserve(rows.saturating_sub(len));
    if len != rows {
        // A snapshot has no version for these, and yet their canonical bytes can grow with the rows.
        table.columns.iter().filter(|column| column.is_void()).for_each(Column::touch);
    }
    // SAFETY: the table counts no rows until all are filled, so a panic only leaks. The run has a
    // column of the same type for each of the table's that is not void, and there is room. Nothing reads
    // or drops a plain value before the contents have finished.
    unsafe {
        table.set_len(0);
        for ((column, saved), position) in table
            .columns
            .iter_mut()
            .filter(|column| !column.is_void())
            .zip(run.columns)
            .zip(run.first..)
        {
            if len == rows && column.version.load(Ordering::Relaxed) == saved.version.0 {
                continue;
            }
            if column.ty.plain {
                let memory = slice_from_raw_parts_mut(column.data().cast(), rows * column.size);
                contents.fill(position, memory);
            } else {
                let copy = contents.copy(position).column.as_ref().expect("the copy was filled");
                column.assign(len, copy.data(), rows);
            }
            *column.version.get_mut() = saved.version.0;
        }
        table.set_len(rows);
    }
    *table.reshaped.get_mut() = false;
}
