//! Putting the rows of an archetype in another order.

use std::mem::MaybeUninit;

use super::Store;
use super::column::copy_value;
use super::table::TableId;

impl Store {
    /// Moves the rows of an archetype, so that row `n` is the one that was `order[n]`. `spare` is
    /// working memory.
    ///
    /// # Safety
    /// `order` holds the number of each row once.
    pub(crate) unsafe fn permute(
        &mut self,
        id: TableId,
        order: impl ExactSizeIterator<Item = usize> + Clone,
        spare: &mut Vec<MaybeUninit<u8>>,
    ) {
        let table = &mut self.tables[id.index()];
        let (len, widest) = (table.len(), table.columns.iter().map(|column| column.size).max());
        assert_eq!(order.len(), len);
        spare.clear();
        spare.reserve(len * widest.unwrap_or(0));
        let spare = spare.as_mut_ptr().cast::<u8>();
        // SAFETY: `spare` has room for any column. Each value is moved once, and nothing can panic.
        unsafe {
            for column in table.columns.iter().filter(|column| column.size > 0) {
                let (data, size) = (column.data(), column.size);
                for (row, old) in order.clone().enumerate() {
                    copy_value(data.add(old * size), spare.add(row * size), size);
                }
                data.copy_from_nonoverlapping(spare, len * size);
            }
            table.set_len(len);
        }
        for (row, &entity) in table.entities().iter().enumerate() {
            self.entities.relocate(entity, id, row);
        }
    }
}
