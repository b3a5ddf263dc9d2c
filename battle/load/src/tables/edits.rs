//! Cells that the caller sets in place of those in the files.

use super::cells::plain_id;
use super::folder::{Found, table_named};
use super::schema::SCHEMAS;
use crate::problem::{Problem, nearest, quoted};
use crate::sheet::{Cell, canonical_name};

/// One cell of a table, and what to read there in place of what its file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellEdit {
    table: String,
    id: String,
    column: String,
    text: String,
}

impl CellEdit {
    /// Sets a column of the row with this id. The column need not be in the file. A number in `text`
    /// has a decimal point, whatever the sheet's own mark is.
    pub fn new(table: &str, id: &str, column: &str, text: &str) -> Self {
        let [table, id, column, text] = [table, id, column, text].map(str::to_owned);
        Self { table, id, column, text }
    }

    pub(super) fn apply(&self, found: &mut [Found; 8]) -> Result<(), Problem> {
        let Self { table, id, column, text } = self;
        let problem = |message: String| Problem::new(&format!("{table}.{id}.{column}"), message);
        let at = table_named(table).ok_or_else(|| {
            let near = nearest(table, SCHEMAS.map(|schema| schema.name));
            problem(format!("there is no table {}", quoted(table))).suggesting(near)
        })?;
        let (schema, column) = (SCHEMAS[at], canonical_name(column));
        let no_row = || problem(format!("there is no {} {}", schema.noun, quoted(id)));
        let sheet = match &mut found[at] {
            Found::Sheet(sheet) => sheet,
            Found::Absent => return Err(no_row()),
            Found::Unreadable => return Ok(()),
        };
        let key = sheet.position("id").ok_or_else(no_row)?;
        let ids = || sheet.rows.iter().map(|row| plain_id(row.cells[key].label()));
        let row = ids().position(|it| it == id);
        let row = row.ok_or_else(|| no_row().suggesting(nearest(id, ids())))?;
        if ids().filter(|it| it == id).count() > 1 {
            return Err(problem(format!("several rows have the id {}", quoted(id))));
        }
        if sheet.position(&column).is_none() {
            let known = [schema.columns(), schema.shared_columns().to_vec()].concat();
            if !known.contains(&&*column) {
                let message =
                    format!("the {} table has no column {}", schema.name, quoted(&column));
                return Err(problem(message).suggesting(nearest(&column, known)));
            }
            sheet.columns.push(column.clone());
            sheet.rows.iter_mut().for_each(|row| row.cells.push(Cell::Empty));
        }
        if let Some(place) = sheet.position(&column) {
            sheet.rows[row].cells[place] = match text.trim() {
                "" => Cell::Empty,
                text => Cell::Number(text.into()),
            };
        }
        Ok(())
    }
}
