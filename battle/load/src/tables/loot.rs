//! Rows of the loot table, in which each outcome has a row of the sheet.

use super::cells::Cells;
use super::keys::Keys;
use super::schema::WAS;
use retick_battle_model::data::{LootEntry, LootRow, limits};

/// A loot table as far as it has been read.
pub(super) struct Loot {
    pub(super) table: LootRow,
    /// The row that said how many rolls there are.
    pub(super) rolls_row: Option<u32>,
    /// The row of each entry, and whether its item could be read.
    pub(super) rows: Vec<(u32, bool)>,
}

impl Loot {
    pub(super) fn new(id: &str) -> Self {
        let table = filled!(LootRow { id: id.to_owned() });
        Self { table, rolls_row: None, rows: Vec::new() }
    }

    pub(super) fn add(&mut self, cells: &mut Cells<'_>, keys: &Keys) {
        let drops_nothing = !cells.is_filled("item") || cells.says("item", "none");
        let item = if drops_nothing { None } else { cells.reference("item", &keys.items) };
        let weight = cells.whole("weight").unwrap_or(1);
        let is_read = drops_nothing || item.is_some();
        let mut earlier = self.table.entries.iter().zip(&self.rows).take(limits::LOOT_ENTRIES);
        if let Some((_, (row, _))) = earlier.find(|(e, row)| is_read && row.1 && e.item == item) {
            cells.reject("item", format!("is already in this loot table, in row {row}"));
        }
        self.table.entries.push(filled!(LootEntry { item, weight }));
        self.rows.push((cells.number(), is_read));

        if let Some(rolls) = cells.whole("rolls") {
            match self.rolls_row {
                Some(row) if rolls != self.table.rolls => {
                    let before = self.table.rolls;
                    cells.reject("rolls", format!("is {rolls}, but row {row} says {before}"));
                }
                Some(_) => {}
                None => (self.table.rolls, self.rolls_row) = (rolls, Some(cells.number())),
            }
        }
        self.table.was.extend(cells.former_ids());
        let extra = cells.extra();
        for (column, text) in extra.iter() {
            let value = extra.value(column).unwrap_or(text);
            if column != WAS && self.table.extra.value(column).is_some_and(|it| it != value) {
                cells.reject(column, "differs from an earlier row of this loot table".to_owned());
            }
            self.table.extra.insert_typed(column, text, value.to_owned());
        }
    }
}
