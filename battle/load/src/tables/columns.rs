//! What holds for the columns of a table in all of its rows.

use super::schema::Schema;
use crate::sheet::{Cell, Evidence, Notation, Sheet};

pub(super) struct Columns {
    pub(super) schema: Schema,
    /// The names of all the columns that the table can have.
    pub(super) known: Vec<&'static str>,
    /// The places of the game's own columns on the sheet.
    pub(super) own: Vec<usize>,
    /// How numbers are written in each column of the sheet.
    pub(super) notations: Vec<Notation>,
}

impl Columns {
    /// A name, a list or a version can look like a fraction. So only the columns that are known to
    /// hold numbers decide how the battle's are read.
    pub(super) fn new(sheet: &Sheet, schema: Schema) -> Self {
        let (known, all) = (schema.columns(), 0..sheet.columns.len());
        let with_column = |so_far: Evidence, at: usize| {
            sheet.rows.iter().fold(so_far, |so_far, row| match &row.cells[at] {
                Cell::Text(text) => so_far.with(text),
                _ => so_far,
            })
        };
        let numbers = all.clone().filter(|&at| schema.is_number(&sheet.columns[at]));
        let certain = numbers.fold(Evidence::default(), with_column);
        let mut notations = vec![certain.notation(sheet.separator); all.len()];

        // Between commas, a comma in another column is more likely a list's than a decimal mark.
        let own: Vec<usize> = all.filter(|&at| !known.contains(&&*sheet.columns[at])).collect();
        let shared = own.iter().copied().filter(|_| sheet.separator != Some(b','));
        let shared = shared.fold(certain, with_column);
        for &at in &own {
            notations[at] = with_column(shared, at).notation(sheet.separator);
        }
        Self { schema, known, own, notations }
    }
}
