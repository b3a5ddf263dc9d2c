//! Rows of the items, loot and quests tables.

use super::buffs::modifiers;
use super::cells::Cells;
use super::keys::Keys;
use crate::data::{ItemRow, LootEntry, LootRow, QuestGoal, QuestRow, limits};
use crate::load::bounds::{AMOUNT, Bounds, COUNT};

pub(super) fn item(id: String, cells: &mut Cells<'_>, keys: &Keys) -> ItemRow {
    let is_worn = cells.is_filled("slot") && !cells.says("slot", "none");
    let mut row = ItemRow {
        name: cells.text("name").unwrap_or_else(|| id.clone()),
        id,
        price: cells.whole("price", AMOUNT).unwrap_or(0),
        ..ItemRow::default()
    };
    if is_worn {
        row.slot = cells.choice("slot");
        row.modifiers = modifiers(cells);
    } else {
        row.effects = cells.references("effects", &keys.effects);
    }
    row.extra = cells.extra();
    cells.warn_of_unused(if is_worn { "an item that is worn" } else { "an item with no `slot`" });
    row
}

/// A loot table as far as it has been read. It has a row for each outcome.
pub(super) struct Loot {
    pub(super) table: LootRow,
    /// The row that said how many rolls there are.
    rolls_row: Option<u32>,
    /// The row of each entry, or 0 for an entry whose item could not be read.
    rows: Vec<u32>,
}

impl Loot {
    pub(super) fn new(id: &str) -> Self {
        let table = LootRow { id: id.to_owned(), ..LootRow::default() };
        Self { table, rolls_row: None, rows: Vec::new() }
    }

    pub(super) fn add(&mut self, cells: &mut Cells<'_>, keys: &Keys) {
        const MAX_ENTRIES: usize = 1000;
        let drops_nothing = !cells.is_filled("item") || cells.says("item", "none");
        let item = if drops_nothing { None } else { cells.reference("item", &keys.items) };
        let weight = cells.whole("weight", Bounds(0.0, 1_000_000.0)).unwrap_or(1);
        let is_read = drops_nothing || item.is_some();
        if self.rows.len() == MAX_ENTRIES {
            return cells.reject("id", format!("has more than the limit of {MAX_ENTRIES} rows"));
        }
        let mut earlier = self.table.entries.iter().zip(&self.rows);
        if let Some((_, row)) = earlier.find(|(e, row)| is_read && **row > 0 && e.item == item) {
            cells.reject("item", format!("is already in this loot table, in row {row}"));
        }
        self.table.entries.push(LootEntry { item, weight });
        self.rows.push(if is_read { cells.number() } else { 0 });

        if let Some(rolls) = cells.whole("rolls", Bounds(1.0, limits::ROLLS.into())) {
            match self.rolls_row {
                Some(row) if rolls != self.table.rolls => {
                    let before = self.table.rolls;
                    cells.reject("rolls", format!("is {rolls}, but row {row} says {before}"));
                }
                Some(_) => {}
                None => (self.table.rolls, self.rolls_row) = (rolls, Some(cells.number())),
            }
        }
        for (column, text) in cells.extra().iter() {
            if self.table.extra.text(column).is_some_and(|before| before != text) {
                cells.reject(column, "differs from an earlier row of this loot table".to_owned());
            }
            self.table.extra.insert(column, text);
        }
    }
}

pub(super) fn quest(id: String, cells: &mut Cells<'_>, keys: &Keys) -> QuestRow {
    let count = cells.whole("count", COUNT).unwrap_or(1);
    let goal = if cells.is_filled("collect") {
        if cells.is_filled("kill") {
            cells.reject("kill", "is filled, and so is `collect`; a quest has one goal".to_owned());
        }
        QuestGoal::Collect { item: cells.needed("collect", &keys.items, "as the goal"), count }
    } else {
        let character = cells.needed("kill", &keys.characters, "unless `collect` is given");
        QuestGoal::Kill { character, count }
    };
    QuestRow {
        name: cells.text("name").unwrap_or_else(|| id.clone()),
        id,
        was: Vec::new(),
        goal,
        after: cells.reference("after", &keys.quests),
        gold: cells.whole("gold", AMOUNT).unwrap_or(0),
        items: cells.references("items", &keys.items),
        extra: cells.extra(),
    }
}
