//! Cells in rows and columns, before anything is known of their meaning.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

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

/// What spreadsheets write to a text file in place of a formula that failed, in their languages.
const ERRORS: &str = "#REF! #N/A #DIV/0! #VALUE! #NAME? #NUM! #NULL! #SPILL! #CALC! #FIELD! \
    #BLOCKED! #CONNECT! #BUSY! #UNKNOWN! #GETTING_DATA #ERROR! #BEZUG! #NV #WERT! #ZAHL! #ÜBERLAUF! \
    #VALEUR! #NOM? #NOMBRE! #NUL! #¡REF! #N/D #¡DIV/0! #¡VALOR! #¿NOMBRE? #¡NUM! #¡NULO! #VALOR! \
    #NOME? #NÚM! #NULO! #RIF! #VALORE! #NULLO! #VERW! #N/B #DEEL/0! #WAARDE! #NAAM? #GETAL! #LEEG! \
    #ADR! #DZIEL/0! #ARG! #NAZWA? #LICZBA! #ZERO! #ССЫЛКА! #Н/Д #ДЕЛ/0! #ЗНАЧ! #ИМЯ? #ЧИСЛО! \
    #ПУСТО! #BAŞV! #YOK #SAYI/0! #DEĞER! #AD? #SAYI! #BOŞ! #REFERENS! #SAKNAS! #DIVISION/0! \
    #VÄRDEFEL! #NAMN? #OGILTIGT!";

fn is_error(text: &str) -> bool {
    static SORTED: LazyLock<BTreeSet<&str>> = LazyLock::new(|| ERRORS.split(' ').collect());
    // LibreOffice numbers the errors that Excel has no name for.
    let is_code = |code: &str| code.parse().is_ok_and(|code: u16| (500..600).contains(&code));
    text.starts_with('#') && SORTED.contains(text) || text.strip_prefix("Err:").is_some_and(is_code)
}

pub(super) fn is_comment(text: &str) -> bool {
    text.starts_with(['#', '＃']) || text.starts_with("//")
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
            text if is_error(text) => Self::error(text),
            text => Self::Text(text.replace("\r\n", "\n").into()),
        }
    }

    pub(super) fn error(error: impl std::fmt::Display) -> Self {
        Self::Unusable(format!("the cell holds the error {error}").into())
    }

    /// The bytes that it holds.
    pub(super) fn size(&self) -> usize {
        if let Self::Unusable(why) = self { why.len() } else { self.label().len() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::Empty
    }

    /// The text that shows in the cell, if it is usable.
    pub(crate) fn text(&self) -> Result<&str, String> {
        if let Self::Unusable(why) = self { Err(why.to_string()) } else { Ok(self.label()) }
    }

    pub(crate) fn label(&self) -> &str {
        if let Self::Text(text) | Self::Number(text) = self { text } else { "" }
    }

    /// How numbers are written in this cell, on a sheet with the given notation.
    pub(crate) fn notation(&self, of_sheet: Notation) -> Notation {
        if matches!(self, Self::Number(_)) { Notation::Point } else { of_sheet }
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
        budget.spend((column + 1).saturating_sub(cells.len()), cell.size()).map_err(refuse)?;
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
