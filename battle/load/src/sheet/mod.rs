//! Reads CSV files and workbooks as designers save them, into named columns and numbered rows.
//!
//! Bytes become text (`text`), text or a workbook becomes a grid of cells (`delimited`,
//! `workbook`), and a grid becomes a [`Sheet`] once its header is found (`layout`).

// The grid and the limits serve both formats, so with one left out some of their parts lie idle.
#![cfg_attr(not(all(feature = "csv", feature = "workbooks")), allow(dead_code))]

#[cfg(feature = "workbooks")]
mod archive;
#[cfg(feature = "csv")]
mod delimited;
mod grid;
mod layout;
mod limits;
mod number;
#[cfg(test)]
mod tests;
mod text;
#[cfg(feature = "workbooks")]
mod workbook;

use std::borrow::Cow;
use std::path::Path;

use encoding_rs::Encoding;

use crate::problem::{Problem, Problems};
#[cfg(feature = "csv")]
use delimited::read as read_delimited;
pub(crate) use grid::{Cell, Grid, Row, Source};
pub(crate) use layout::{Sheet, canonical_name};
pub(crate) use limits::{Budget, MAX_CELLS, MAX_FOLDER_MIB};
pub(crate) use number::{Evidence, Notation, to_ascii};
use retick_battle_model::map::Files;
pub(crate) use text::decode;
#[cfg(feature = "workbooks")]
use workbook::read as read_workbook;

const WORKBOOK: &[u8] = b"PK\x03\x04";
const OLD_WORKBOOK: &[u8] = b"\xD0\xCF\x11\xE0";

/// The encoding of those of these files that are text, and not Unicode.
pub(crate) fn guess_encoding<'a>(files: impl IntoIterator<Item = &'a [u8]>) -> &'static Encoding {
    let is_text = |bytes: &&[u8]| !bytes.starts_with(WORKBOOK) && !bytes.starts_with(OLD_WORKBOOK);
    text::guess(files.into_iter().filter(is_text))
}

/// The bytes of a table's file.
pub(crate) fn read<'a>(files: &'a Files, path: &Path) -> Result<Cow<'a, [u8]>, Problem> {
    files.read(path, limits::MAX_FILE_MIB).map_err(|error| Problem::in_file(path, error))
}

/// The grids in a file: one if it is text, and one a sheet if it is a workbook. The content
/// decides which, since files get renamed.
pub(crate) fn grids(
    file: &str,
    bytes: &[u8],
    guessed: &'static Encoding,
    budget: &mut Budget,
    problems: &mut Problems,
) -> Option<Vec<Grid>> {
    let read = if bytes.starts_with(WORKBOOK) {
        read_workbook(file, bytes, budget)
    } else if bytes.starts_with(OLD_WORKBOOK) {
        let message = "this is an old .xls workbook or one with a password; \
                       save it as .xlsx with no password, or as CSV";
        Err(Problem::new(file, message))
    } else {
        let text = decode(file, bytes, guessed, problems);
        text.and_then(|text| Ok(vec![read_delimited(file, &text, budget)?]))
    };
    read.map_err(|problem| problems.push(problem)).ok()
}

#[cfg(not(feature = "csv"))]
fn read_delimited(file: &str, _: &str, _: &mut Budget) -> Result<Grid, Problem> {
    Err(Problem::new(file, "a table in text needs the cargo feature `csv`"))
}

#[cfg(not(feature = "workbooks"))]
fn read_workbook(file: &str, _: &[u8], _: &mut Budget) -> Result<Vec<Grid>, Problem> {
    Err(Problem::new(file, "a workbook needs the cargo feature `workbooks`"))
}

/// The cells of any CSV file or sheet of a workbook, as the table reader sees them.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct SheetText {
    /// The name of the sheet, if the file is a workbook.
    pub name: Option<String>,
    /// The names in the header, in lower case, without the columns of comments.
    pub columns: Vec<String>,
    /// The rows of data, each with one cell a column. A cell is the text that was typed, and a
    /// workbook's number has a decimal point.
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
        Self::from_bytes(&path.display().to_string(), &read(&Files::default(), path)?)
    }

    fn from_bytes(file: &str, bytes: &[u8]) -> Result<(Vec<SheetText>, Problems), Problems> {
        let mut problems = Problems::default();
        let (mut sheets, mut kept) = (Vec::new(), Budget::default());
        let guessed = guess_encoding([bytes]);
        let grids = grids(file, bytes, guessed, &mut Budget::default(), &mut problems);
        for grid in grids.unwrap_or_default() {
            if grid.rows.is_empty() && grid.source.sheet.is_some() {
                continue;
            }
            let sheet = Sheet::new(grid, &[], &mut kept, &mut problems);
            sheets.extend(sheet.map(|sheet| sheet.text(&mut problems)));
        }
        problems.finish(sheets)
    }
}

impl Sheet {
    fn text(&self, problems: &mut Problems) -> SheetText {
        let mut rows = Vec::new();
        for row in &self.rows {
            let cells = self.columns.iter().zip(&row.cells).map(|(column, cell)| {
                cell.text().map(str::to_owned).unwrap_or_else(|why| {
                    problems.push(self.source.problem(why).in_row(row.number).in_column(column));
                    String::new()
                })
            });
            rows.push(cells.collect());
        }
        SheetText { name: self.source.sheet.clone(), columns: self.columns.clone(), rows }
    }
}
