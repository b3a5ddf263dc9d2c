//! Lending every column to a snapshot.

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError};

use super::Store;
use super::column::Column;
use super::registry::ComponentId;

/// Names the contents of a column: two columns with the same version hold the same values.
///
/// A write only clears a column's version, and the next capture draws a new one from a counter that
/// all worlds share. Versions are not state. A restore adopts the frame's, and a copy keeps them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColumnVersion(pub(super) u64);

impl Column {
    /// Its version. It means something only after [`Store::assign_versions`], until the next write.
    pub(crate) fn version(&self) -> ColumnVersion {
        ColumnVersion(self.version.load(Ordering::Relaxed))
    }
}

/// A column's place in its world. Captures list columns in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ColumnKey(u64);

impl ColumnKey {
    const SLOTS: Self = Self::new(u32::MAX, 0);
    const FREE_LIST: Self = Self::new(u32::MAX, 1);

    #[inline]
    const fn new(table: u32, column: u32) -> Self {
        Self((table as u64) << 32 | column as u64)
    }

    #[inline]
    pub(super) fn table(self) -> usize {
        (self.0 >> 32) as usize
    }
}

/// One column of a world, borrowed for a snapshot.
#[derive(Clone, Copy)]
pub struct ColumnView<'w> {
    /// Which column it is.
    pub key: ColumnKey,
    /// Its contents' name.
    pub version: ColumnVersion,
    /// Invariant: `memory`, and `deep` if it is set, hold this many initialised values.
    rows: usize,
    memory: &'w [MaybeUninit<u8>],
    /// The column, if memcpy cannot copy it.
    deep: Option<&'w Column>,
}

impl<'w> ColumnView<'w> {
    /// How many values it holds.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The column's memory, if copying that is all that it takes to copy the column.
    #[inline]
    pub fn plain_bytes(&self) -> Option<&'w [MaybeUninit<u8>]> {
        self.deep.is_none().then_some(self.memory)
    }

    /// About how many bytes a copy takes, with what its values hold on the heap.
    pub fn size(&self) -> usize {
        // SAFETY: `rows` values are initialised.
        let heap = |column: &Column| unsafe { column.ty.ops.heap_bytes(column.data(), self.rows) };
        self.memory.len() + self.deep.map_or(0, heap)
    }

    /// Copies a column that is not plain, reusing what `copy` holds if it is of the same type.
    pub fn copy_into(&self, copy: &mut ColumnCopy) {
        let source = self.deep.expect("a plain column is copied by its bytes");
        if !copy.column.as_ref().is_some_and(|column| column.ty.same_type(&source.ty)) {
            *copy = ColumnCopy::default();
        }
        let column = (copy.column)
            .get_or_insert_with(|| Column::new(Arc::clone(&source.ty), ComponentId::ABSENT));
        column.grow(self.rows.next_power_of_two(), copy.rows);
        // SAFETY: the types are the same and there is room. `rows` stays 0 if this panics.
        unsafe { column.assign(std::mem::take(&mut copy.rows), source.data(), self.rows) };
        copy.rows = self.rows;
    }
}

/// The values of a column that is not plain, owned by a snapshot.
#[derive(Default)]
pub struct ColumnCopy {
    pub(super) column: Option<Column>,
    pub(super) rows: usize,
}

impl Drop for ColumnCopy {
    fn drop(&mut self) {
        if let Some(column) = &self.column {
            // SAFETY: `rows` values are initialised, and owned.
            unsafe { column.ty.ops.destroy(column.data(), self.rows) }
        }
    }
}

fn memory_of<T: Copy>(values: &[T]) -> &[MaybeUninit<u8>] {
    // SAFETY: any memory can be read as possibly uninitialised bytes.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

impl Store {
    /// Gives a fresh version to each column that has rows and was written since it last got one.
    pub(crate) fn assign_versions(&self) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        // The lock orders these relaxed writes before the reads of whoever captures next.
        let _versioning = self.versioning.lock().unwrap_or_else(PoisonError::into_inner);
        let tables = self.tables.iter().inspect(|table| table.settle()).filter(|t| t.len() > 0);
        let versions = tables.flat_map(|table| &table.columns).map(|column| &column.version);
        let mut fresh = 0..0;
        for version in versions.chain([&self.entities.version]) {
            if version.load(Ordering::Relaxed) == 0 {
                if fresh.is_empty() {
                    let first = NEXT.fetch_add(64, Ordering::Relaxed);
                    fresh = first..first + 64;
                }
                version.store(fresh.start, Ordering::Relaxed);
                fresh.start += 1;
            }
        }
    }

    /// Every column of every table with rows, but the markers', and then the slots and the free list.
    #[inline]
    pub(crate) fn capture(&self) -> impl Iterator<Item = ColumnView<'_>> + Clone {
        self.assign_versions();
        let tables = (0..).zip(&self.tables).filter(|(_, table)| table.len() > 0);
        let columns = tables.flat_map(|(id, table)| {
            (0..).zip(&table.columns).filter(|(_, column)| !column.is_void()).map(
                move |(index, column)| ColumnView {
                    key: ColumnKey::new(id, index),
                    version: column.version(),
                    rows: table.len(),
                    memory: table.memory(index as usize),
                    deep: (!column.ty.plain).then_some(column),
                },
            )
        });
        let (slots, free) = (&self.entities.slots, &self.entities.free);
        let version = ColumnVersion(self.entities.version.load(Ordering::Relaxed));
        let list = |key, rows, memory| ColumnView { key, version, rows, memory, deep: None };
        columns.chain([
            list(ColumnKey::SLOTS, slots.len(), memory_of(slots)),
            list(ColumnKey::FREE_LIST, free.len(), memory_of(free)),
        ])
    }
}
