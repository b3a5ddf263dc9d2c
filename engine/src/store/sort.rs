//! Putting the rows of an archetype in another order.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::Store;
use super::column::{Column, both_ends};
use super::table::TableId;

impl Store {
    /// Moves the rows of an archetype, so that row `n` is the one that was `order[n]`.
    ///
    /// `share` is given the numbers of the columns and the work on one, to share between threads.
    ///
    /// # Safety
    /// `order` holds the number of each row once, and `share` does the work only on those numbers,
    /// each at most once.
    pub(crate) unsafe fn permute(
        &mut self,
        id: TableId,
        order: &[u32],
        share: impl FnOnce(Range<usize>, &(dyn Fn(usize) + Sync)),
    ) {
        let table = &mut self.tables[id.index()];
        assert_eq!(order.len(), table.len());
        // The entities go first, so that the slots are right even if `share` unwinds.
        // SAFETY: the table is borrowed exclusively, and keeps the same rows.
        unsafe {
            permute_column(&table.columns[0], order);
            table.set_len(order.len());
        }
        for (row, &entity) in table.entities().iter().enumerate() {
            self.entities.relocate(entity, id, row);
        }
        let columns = &table.columns;
        // SAFETY: the table is borrowed exclusively, and each column goes to one thread.
        share(1..columns.len(), &|index| unsafe { permute_column(&columns[index], order) });
    }
}

/// # Safety
/// `order` holds the number of each initialised row once, and nothing else uses the column.
unsafe fn permute_column(column: &Column, order: &[u32]) {
    thread_local!(static SPARE: Cell<Vec<MaybeUninit<u8>>> = const { Cell::new(Vec::new()) });
    let (data, size) = (column.data(), column.size);
    let mut spare = SPARE.try_with(Cell::take).unwrap_or_default();
    spare.reserve(order.len() * size);
    let sorted = spare.as_mut_ptr().cast::<u8>();
    let moves = order.iter().enumerate().map(|(row, &old)| {
        (data.wrapping_add(old as usize * size).cast_const(), sorted.wrapping_add(row * size))
    });
    // SAFETY: `spare` has room for the column, each value is moved once, and in each arm
    // `N <= size <= 2 * N`.
    unsafe {
        match size {
            0 => {}
            4..8 => moves.for_each(|(from, to)| both_ends::<4>(from, to, size)),
            8 => moves.for_each(|(from, to)| to.copy_from_nonoverlapping(from, 8)),
            9..=16 => moves.for_each(|(from, to)| both_ends::<8>(from, to, size)),
            17..=32 => moves.for_each(|(from, to)| both_ends::<16>(from, to, size)),
            33..=64 => moves.for_each(|(from, to)| both_ends::<32>(from, to, size)),
            _ => moves.for_each(|(from, to)| to.copy_from_nonoverlapping(from, size)),
        }
        data.copy_from_nonoverlapping(sorted, order.len() * size);
    }
    _ = SPARE.try_with(|kept| kept.set(spare));
}
