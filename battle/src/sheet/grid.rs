//! Cells in rows and columns, before anything is known of their meaning.

use std::ops::RangeInclusive;

use super::limits::{Budget, MAX_CELL_CHARS, MAX_COLUMNS, MAX_ROWS};
use super::number::Notation;
use crate::problem::Problem;

/// The file, and the sheet in it, that some cells came from.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) file: String,
    pub(crate) sheet: Option<String>,
}

impl Source {
    pub(crate) fn problem(&self, message: impl Into<String>) -> Problem {
        Problem { sheet: self.sheet.clone(), ..Problem::new(&self.file, message) }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Cell {
    #[default]
    Empty,
    /// Typed text, trimmed and never empty.
    Text(Box<str>),
    /// A workbook's number, written with a point whatever the designer's locale.
    Number(Box<str>),
    /// A date, a formula's error or the like: a mistake in any column that is read.
    Unusable(Box<str>),
}

impl Cell {
    pub(super) fn typed(text: &str) -> Self {
        let invisible = |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
        match text.trim_matches(invisible) {
            "" => Self::Empty,
            text => Self::Text(text.replace("\r\n", "\n").into()),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::Empty
    }

    /// The text that shows in the cell, if it is usable.
    pub(crate) fn text(&self) -> Result<&str, String> {
        match self {
            Self::Empty => Ok(""),
            Self::Text(text) | Self::Number(text) => Ok(text),
            Self::Unusable(why) => Err(why.to_string()),
        }
    }

    pub(super) fn label(&self) -> &str {
        self.text().unwrap_or("")
    }

    /// How numbers are written in this cell, on a sheet with the given notation.
    pub(crate) fn notation(&self, of_sheet: Notation) -> Notation {
        if matches!(self, Self::Number(_)) { Notation::Point } else { of_sheet }
    }

    /// The cell of a column whose type is unknown, in a form that does not depend on how the
    /// file was saved.
    pub(crate) fn plain(&self, of_sheet: Notation) -> Result<String, String> {
        let text = self.text()?;
        if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
            return Ok(text.to_ascii_lowercase());
        }
        // Codes such as 007 or 12e4, and long serial numbers, are text and stay as typed.
        let is_fraction = text.contains(['.', ',', '%']);
        match self.notation(of_sheet).real(text) {
            Ok(number) if is_fraction => Ok(number.to_string()),
            _ => Ok(text.to_owned()),
        }
    }
}

pub(crate) struct Row {
    /// Counted from 1, as an editor or a spreadsheet shows it.
    pub(crate) number: u32,
    pub(crate) cells: Vec<Cell>,
}

impl Row {
    pub(super) fn label(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", Cell::label)
    }

    pub(super) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// Cells that a workbook shows as one.
pub(super) struct Merge {
    pub(super) rows: RangeInclusive<u32>,
    pub(super) columns: RangeInclusive<usize>,
}

/// The rows of a sheet that are not blank, in order.
pub(crate) struct Grid {
    pub(crate) source: Source,
    pub(crate) rows: Vec<Row>,
    pub(super) merges: Vec<Merge>,
    /// What splits the cells of a text file.
    pub(super) separator: Option<u8>,
}

impl Grid {
    pub(super) fn new(file: &str, sheet: Option<&str>, separator: Option<u8>) -> Self {
        let source = Source { file: file.to_owned(), sheet: sheet.map(str::to_owned) };
        Self { source, rows: Vec::new(), merges: Vec::new(), separator }
    }

    /// Adds a cell to the last row, or to a new one after it.
    pub(super) fn put(
        &mut self,
        (number, column): (u32, usize),
        cell: Cell,
        budget: &mut Budget,
    ) -> Result<(), Problem> {
        if cell.is_empty() {
            return Ok(());
        }
        let refuse = |message: String| self.source.problem(message).in_row(number);
        if column >= MAX_COLUMNS {
            return Err(refuse(format!("has more than the limit of {MAX_COLUMNS} columns")));
        }
        let text = cell.label();
        if text.len() > MAX_CELL_CHARS && text.chars().count() > MAX_CELL_CHARS {
            let message =
                format!("has a cell of more than the limit of {MAX_CELL_CHARS} characters");
            return Err(refuse(message).in_column(&letters(column)));
        }
        match self.rows.last().map(|row| row.number) {
            Some(last) if last == number => {}
            Some(last) if last > number => return Err(refuse("is out of order".into())),
            _ if self.rows.len() == MAX_ROWS => {
                return Err(refuse(format!("has more than the limit of {MAX_ROWS} rows")));
            }
            _ => self.rows.push(Row { number, cells: Vec::new() }),
        }
        let last = self.rows.len() - 1;
        let cells = &mut self.rows[last].cells;
        budget.spend((column + 1).saturating_sub(cells.len()), text.len()).map_err(refuse)?;
        if cells.len() <= column {
            cells.resize(column + 1, Cell::Empty);
        }
        cells[column] = cell;
        Ok(())
    }
}

/// A column's name in a spreadsheet: A for 0, AA for 26.
pub(super) fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.to_string() } else { format!("{}{last}", letters(column / 26 - 1)) }
}
