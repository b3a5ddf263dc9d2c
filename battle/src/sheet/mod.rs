//! Reads CSV files and workbooks as designers save them, into named columns and numbered rows.
//!
//! Bytes become text (`text`), text or a workbook becomes a grid of cells (`delimited`,
//! `workbook`), and a grid becomes a [`Sheet`] once its header is found (`layout`).

mod delimited;
mod grid;
mod layout;
mod limits;
mod number;
#[cfg(test)]
mod tests;
mod text;
mod workbook;

use std::path::Path;

use crate::problem::{Problem, Problems};
pub(crate) use grid::{Grid, Row};
pub(crate) use layout::{Sheet, canonical_name};
pub(crate) use limits::read_file;
pub(crate) use number::{Notation, to_ascii};
pub(crate) use text::decode;

/// The grids in a file: one if it is text, and one a sheet if it is a workbook. The content
/// decides which, since files get renamed.
pub(crate) fn grids(file: &str, bytes: &[u8], problems: &mut Problems) -> Option<Vec<Grid>> {
    let read = if bytes.starts_with(b"PK\x03\x04") {
        workbook::read(file, bytes)
    } else if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        let message = "this is an old .xls workbook or one with a password; \
                       save it as .xlsx with no password, or as CSV";
        Err(Problem::new(file, message))
    } else {
        decode(file, bytes, problems).and_then(|text| delimited::read(file, &text)).map(|g| vec![g])
    };
    read.map_err(|problem| problems.push(problem)).ok()
}

/// The cells of any CSV file or sheet of a workbook, as the table reader sees them.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SheetText {
    /// The name of the sheet, if the file is a workbook.
    pub name: Option<String>,
    /// The names in the header, in lower case, without the columns of comments.
    pub columns: Vec<String>,
    /// The rows of data, each with one cell a column. Numbers are written with a decimal point.
    pub rows: Vec<Vec<String>>,
}

impl SheetText {
    /// Reads each sheet of a file that is not one of the battle's tables, such as a game's own.
    /// The warnings come with the sheets.
    ///
    /// # Errors
    ///
    /// The file cannot be read, is past a limit, or has cells that cannot be told apart.
    pub fn load(path: impl AsRef<Path>) -> Result<(Vec<SheetText>, Problems), Problems> {
        let path = path.as_ref();
        Self::from_bytes(&path.display().to_string(), &read_file(path)?)
    }

    fn from_bytes(file: &str, bytes: &[u8]) -> Result<(Vec<SheetText>, Problems), Problems> {
        let mut problems = Problems::default();
        let mut sheets = Vec::new();
        for grid in grids(file, bytes, &mut problems).unwrap_or_default() {
            if grid.rows.is_empty() && grid.source.sheet.is_some() {
                continue;
            }
            sheets.extend(Sheet::new(grid, &[], &mut problems).map(|s| s.text(&mut problems)));
        }
        problems.finish(sheets)
    }
}

impl Sheet {
    fn text(&self, problems: &mut Problems) -> SheetText {
        let mut rows = Vec::new();
        for row in &self.rows {
            let cells = self.columns.iter().zip(&row.cells).map(|(column, cell)| {
                cell.plain(self.notation).unwrap_or_else(|why| {
                    problems.push(self.source.problem(why).in_row(row.number).in_column(column));
                    String::new()
                })
            });
            rows.push(cells.collect());
        }
        SheetText { name: self.source.sheet.clone(), columns: self.columns.clone(), rows }
    }
}
