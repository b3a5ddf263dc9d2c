//! Typed values from the cells of one row. A mistake is noted and reading goes on.

use serde::Serialize;

use super::columns::Columns;
use super::schema::WAS;
use crate::names::{Choice, Mistake, Names};
use crate::problem::{Problem, Problems, quoted};
use crate::sheet::{MAX_CELLS, Notation, Row, Sheet, canonical_name};
use retick_battle_model::data::{Extra, RowId, Tags, limits};

/// The most entries in a cell that holds a list.
const MAX_LIST: usize = 256;
const LIST_MARKS: &str = "|,;｜，；、";

/// A cell as it was understood, to show to the designer.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(super) enum Value {
    Whole(i64),
    Real(f64),
    Flag(bool),
    Text(String),
    List(Vec<String>),
}

pub(super) struct Cells<'a> {
    sheet: &'a Sheet,
    row: &'a Row,
    columns: &'a Columns,
    problems: &'a mut Problems,
    /// The entries in all the lists that have been read, in every table.
    entries: &'a mut usize,
    asked: Vec<bool>,
    /// The columns that have a mistake, whose values are therefore stand-ins.
    pub(super) rejected: Vec<String>,
    pub(super) values: Vec<(String, Value)>,
}

/// Marks that designers put in a cell to say that it is empty on purpose.
pub(crate) fn is_blank(text: &str) -> bool {
    matches!(text, "" | "-") || text.eq_ignore_ascii_case("null")
}

/// An id without the `.0` that some exporters add to every number.
pub(super) fn plain_id(text: &str) -> &str {
    let is_number = |digits: &&str| digits.bytes().all(|byte| byte.is_ascii_digit());
    text.strip_suffix(".0").filter(is_number).unwrap_or(text)
}

fn splits_names(c: char) -> bool {
    c.is_whitespace() || LIST_MARKS.contains(c)
}

/// The names in a list, which may be split by bars, commas, semicolons or spaces.
pub(super) fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(splits_names).filter(|name| !name.is_empty()).map(plain_id)
}

/// The entries of a list whose entries have spaces and numbers in them.
pub(super) fn entries_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(['|', ';', '\n', '｜', '；']).map(str::trim).filter(|entry| !entry.is_empty())
}

/// A cell of a column whose type is unknown, in a form that does not depend on how it was saved.
fn value_of(text: &str, notation: Notation) -> String {
    if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
        return text.to_ascii_lowercase();
    }
    // Codes such as 007 or 12e4, and long serial numbers, stay as they are.
    let fraction = text.contains(['.', ',', '%']).then(|| notation.real(text).ok());
    fraction.flatten().map_or_else(|| text.to_owned(), |number| number.to_string())
}

pub(super) fn flag_in(text: &str) -> Result<bool, Mistake> {
    match plain_id(&canonical_name(text)) {
        "true" | "yes" | "y" | "1" | "是" | "wahr" | "vrai" | "verdadero" => Ok(true),
        "false" | "no" | "n" | "0" | "否" | "falsch" | "faux" | "falso" => Ok(false),
        _ => Err(format!("{} is neither `yes` nor `no`", quoted(text)).into()),
    }
}

impl<'a> Cells<'a> {
    pub(super) fn new(
        sheet: &'a Sheet,
        row: &'a Row,
        columns: &'a Columns,
        problems: &'a mut Problems,
        entries: &'a mut usize,
    ) -> Self {
        let asked = vec![false; sheet.columns.len()];
        Self { sheet, row, columns, problems, entries, asked, rejected: vec![], values: vec![] }
    }

    pub(super) fn number(&self) -> u32 {
        self.row.number
    }

    fn problem(&self, column: &str, message: String) -> Problem {
        self.sheet.source.problem(message).in_row(self.row.number).in_column(column)
    }

    pub(super) fn reject(&mut self, column: &str, mistake: impl Into<Mistake>) {
        let Mistake { message, suggestion } = mistake.into();
        if self.rejected.last().is_none_or(|last| last != column) {
            self.rejected.push(column.to_owned());
        }
        self.problems.push(self.problem(column, message).suggesting(suggestion.as_deref()));
    }

    pub(super) fn accept<T>(&mut self, column: &str, read: Result<T, Mistake>) -> Option<T> {
        read.map_err(|mistake| self.reject(column, mistake)).ok()
    }

    fn position(&self, column: &str) -> Option<usize> {
        debug_assert!(self.columns.known.contains(&column), "`{column}` is not in the schema");
        self.sheet.position(column)
    }

    pub(super) fn is_filled(&self, column: &str) -> bool {
        self.position(column).is_some_and(|at| !self.row.cells[at].text().is_ok_and(is_blank))
    }

    /// Notes a mistake if the cell is blank. `reason` ends the sentence "it is needed …".
    pub(super) fn require(&mut self, column: &str, reason: &str) {
        if !self.is_filled(column) {
            let state = if self.position(column).is_some() { "is empty" } else { "is missing" };
            self.reject(column, format!("{state}, and is needed {reason}"));
        }
    }

    fn take(&mut self, column: &str) -> Option<(&'a str, Notation)> {
        let at = self.position(column)?;
        self.asked[at] = true;
        let cell = &self.row.cells[at];
        let text = self.accept(column, cell.text().map_err(Mistake::from))?;
        (!is_blank(text)).then(|| (text, cell.notation(self.columns.notations[at])))
    }

    fn take_number(&mut self, column: &str) -> Option<(&'a str, Notation)> {
        debug_assert!(
            self.columns.schema.is_number(column),
            "`{column}` is not listed as a number"
        );
        self.take(column)
    }

    fn note(&mut self, column: &str, value: Value) {
        self.values.push((column.to_owned(), value));
    }

    pub(super) fn id(&mut self) -> String {
        let id = self.take("id").map_or("", |(text, _)| plain_id(text));
        if id.contains(|c: char| splits_names(c) || c.is_control() || matches!(c, ':' | '：')) {
            let message = format!("{} has a space or one of `| , ; :` in it", quoted(id));
            self.reject("id", message + "; start a row with `#` if it is a comment");
        } else if id.chars().count() > 64 {
            self.reject("id", format!("{} is longer than the limit of 64 characters", quoted(id)));
        }
        self.note("id", Value::Text(id.to_owned()));
        id.to_owned()
    }

    /// The ids that the row had before. Spaces do not split them, so prose is not taken for a list.
    pub(super) fn former_ids(&self) -> Vec<String> {
        let text = self.sheet.position(WAS).map_or("", |at| self.row.cells[at].label());
        let ids = text.split(|c| c == '\n' || LIST_MARKS.contains(c)).map(|id| plain_id(id.trim()));
        ids.filter(|id| !is_blank(id) && *id != "none").take(MAX_LIST).map(str::to_owned).collect()
    }

    /// Reads a cell of a column that a game may be using for a purpose of its own. One that cannot
    /// be read gets only a warning.
    pub(super) fn shared<T>(
        &mut self,
        column: &str,
        read: impl FnOnce(&str, Notation) -> Result<T, Mistake>,
    ) -> Option<T> {
        let at = self.sheet.columns.iter().position(|name| name == column)?;
        let cell = &self.row.cells[at];
        let text = cell.text().ok().filter(|text| !is_blank(text))?;
        let value = read(text, cell.notation(self.columns.notations[at]));
        let warn = |Mistake { message, .. }| {
            let message = format!("{message}, so no built-in rule reads it");
            self.problems.push(self.problem(column, message).into_warning());
        };
        value.map_err(warn).ok()
    }

    pub(super) fn text(&mut self, column: &str) -> Option<String> {
        let (text, _) = self.take(column)?;
        self.note(column, Value::Text(text.to_owned()));
        Some(text.to_owned())
    }

    /// The cell, if it holds this word in any case; then there is nothing more to read in it.
    pub(super) fn says(&mut self, column: &str, word: &str) -> bool {
        let cell = self.position(column).and_then(|at| self.row.cells[at].text().ok());
        cell.is_some_and(|text| text.eq_ignore_ascii_case(word)) && self.text(column).is_some()
    }

    pub(super) fn real(&mut self, column: &str) -> Option<f32> {
        let (text, notation) = self.take_number(column)?;
        let number = self.accept(column, notation.real(text).map_err(Mistake::from))?;
        self.note(column, Value::Real(number));
        Some(number as f32)
    }

    pub(super) fn whole<T: TryFrom<i64>>(&mut self, column: &str) -> Option<T> {
        let (text, notation) = self.take_number(column)?;
        let number = self.accept(column, notation.whole(text).map_err(Mistake::from))? as i64;
        self.note(column, Value::Whole(number));
        let fitted = T::try_from(number).map_err(|_| {
            let why = match number {
                _ if number.unsigned_abs() > limits::AMOUNT as u64 => {
                    format!("no number may exceed {}", limits::AMOUNT)
                }
                ..0 => "it cannot be negative".to_owned(),
                _ => "it is too large for this column".to_owned(),
            };
            format!("{} is out of range; {why}", quoted(text)).into()
        });
        self.accept(column, fitted)
    }

    pub(super) fn flag(&mut self, column: &str) -> Option<bool> {
        let (text, _) = self.take(column)?;
        let flag = self.accept(column, flag_in(text))?;
        self.note(column, Value::Flag(flag));
        Some(flag)
    }

    pub(super) fn choice<T: Choice>(&mut self, column: &str) -> Option<T> {
        let (text, _) = self.take(column)?;
        self.note(column, Value::Text(canonical_name(text)));
        self.accept(column, T::choose(text))
    }

    /// Reads each entry of a list with `read`, which is given the notation of its numbers.
    pub(super) fn list<T, I: Iterator<Item = &'a str>>(
        &mut self,
        column: &str,
        split: impl FnOnce(&'a str) -> I,
        mut read: impl FnMut(&mut Self, &'a str, Notation) -> Option<T>,
    ) -> Vec<T> {
        let Some((text, notation)) = self.take(column) else { return Vec::new() };
        let entries: Vec<&str> = split(text).take(MAX_LIST + 1).collect();
        if entries.len() > MAX_LIST {
            self.reject(column, format!("has more than the limit of {MAX_LIST} entries"));
            return Vec::new();
        }
        *self.entries += entries.len();
        if *self.entries > MAX_CELLS {
            self.reject(column, format!("takes the tables past the limit of {MAX_CELLS} entries"));
            return Vec::new();
        }
        self.note(column, Value::List(entries.iter().map(|&entry| entry.to_owned()).collect()));
        entries.into_iter().filter_map(|entry| read(self, entry, notation)).collect()
    }

    pub(super) fn choices<T: Choice>(&mut self, column: &str) -> Vec<T> {
        self.list(column, names_in, |cells, name, _| cells.accept(column, T::choose(name)))
    }

    fn number_of(&mut self, column: &str, name: &str, names: &Names) -> Option<usize> {
        if name.eq_ignore_ascii_case("none") && names.get(name).is_none() {
            return None;
        }
        self.accept(column, names.find(name, !self.problems.is_full()))?
    }

    pub(super) fn resolve<T: RowId>(
        &mut self,
        column: &str,
        name: &str,
        names: &Names,
    ) -> Option<T> {
        self.number_of(column, name, names).map(|index| T::from_index(index as u16))
    }

    pub(super) fn reference<T: RowId>(&mut self, column: &str, names: &Names) -> Option<T> {
        let name = plain_id(self.take(column)?.0);
        self.note(column, Value::Text(name.to_owned()));
        self.resolve(column, name, names)
    }

    /// A reference that must be there, for which `none` will not do.
    pub(super) fn needed<T: RowId + Default>(
        &mut self,
        column: &str,
        names: &Names,
        why: &str,
    ) -> T {
        self.require(column, why);
        if names.get("none").is_none() && self.says(column, "none") {
            self.reject(column, format!("is `none`, and is needed {why}"));
        }
        self.reference(column, names).unwrap_or_default()
    }

    pub(super) fn references<T: RowId>(&mut self, column: &str, names: &Names) -> Vec<T> {
        self.list(column, names_in, |cells, name, _| cells.resolve(column, name, names))
    }

    pub(super) fn tags(&mut self, column: &str, tags: &Names) -> Tags {
        let bits = self.list(column, names_in, |cells, name, _| {
            let bit = cells.number_of(column, name, tags)?;
            let limit = limits::TAGS;
            let past = || format!("{} is past the limit of {limit} different tags", quoted(name));
            cells.accept(column, if bit < limit { Ok(1 << bit) } else { Err(past().into()) })
        });
        Tags(bits.into_iter().fold(0, |all, bit: u64| all | bit))
    }

    /// The cells under the game's own columns.
    pub(super) fn extra(&mut self) -> Extra {
        let mut extra = Extra::default();
        for &at in &self.columns.own {
            let (column, cell) = (&self.sheet.columns[at], &self.row.cells[at]);
            let text = self.accept(column, cell.text().map_err(Mistake::from));
            if let Some(text) = text.filter(|text| !text.is_empty()) {
                self.note(column, Value::Text(text.to_owned()));
                let value = value_of(text, cell.notation(self.columns.notations[at]));
                extra.insert_typed(column, text, value);
            }
        }
        extra
    }

    /// Warns of each filled cell that the row, being `what` it is, has no use for.
    pub(super) fn warn_of_unused(&mut self, what: &str) {
        for (at, column) in self.sheet.columns.iter().enumerate() {
            let filler = |text: &str| {
                is_blank(text) || ["0", "no", "false"].iter().any(|f| text.eq_ignore_ascii_case(f))
            };
            let is_known = self.columns.known.contains(&column.as_str());
            if is_known && !self.asked[at] && !self.row.cells[at].text().is_ok_and(filler) {
                let message = format!("means nothing for {what}, and was not read");
                self.problems.push(self.problem(column, message).into_warning());
            }
        }
    }
}
