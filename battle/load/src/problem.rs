//! Mistakes in a designer's files, each with its place.

use std::fmt;
use std::path::Path;

use retick::Escaped;
pub(crate) use retick::nearest;
pub(crate) use retick_battle_model::data::validation::quoted;

/// The most problems that one report lists. The rest are counted.
const MAX_LISTED: usize = 1000;

/// One mistake in a table or a scenario, or one thing in it that deserves a second look.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Problem {
    pub(crate) file: Box<str>,
    pub(crate) sheet: Option<String>,
    pub(crate) row: Option<u32>,
    pub(crate) column: Option<String>,
    pub(crate) message: Box<str>,
    pub(crate) suggestion: Option<String>,
    pub(crate) warning: bool,
}

impl Problem {
    /// An error that is about a file as a whole.
    pub fn in_file(file: &Path, message: impl fmt::Display) -> Self {
        Self::new(&file.display().to_string(), message.to_string())
    }

    /// The file, as it was named to the reader.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The sheet, if the file is a workbook.
    pub fn sheet(&self) -> Option<&str> {
        self.sheet.as_deref()
    }

    /// The row of a table or the line of another file, counted from 1.
    pub fn row(&self) -> Option<u32> {
        self.row
    }

    /// The name of the column, or the key in a scenario.
    pub fn column(&self) -> Option<&str> {
        self.column.as_deref()
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The valid name nearest to the one that was written.
    pub fn suggestion(&self) -> Option<&str> {
        self.suggestion.as_deref()
    }

    /// Whether the file can be used all the same.
    pub fn is_warning(&self) -> bool {
        self.warning
    }

    pub(crate) fn new(file: &str, message: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            sheet: None,
            row: None,
            column: None,
            message: message.into().into(),
            suggestion: None,
            warning: false,
        }
    }

    pub(crate) fn in_row(self, row: u32) -> Self {
        Self { row: Some(row), ..self }
    }

    pub(crate) fn in_column(self, column: &str) -> Self {
        Self { column: Some(column.to_owned()), ..self }
    }

    /// The same, as a warning.
    #[must_use]
    pub fn into_warning(self) -> Self {
        Self { warning: true, ..self }
    }

    pub(crate) fn suggesting(self, name: Option<&str>) -> Self {
        Self { suggestion: name.map(str::to_owned), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.to_ascii_lowercase();
        let is_table =
            self.sheet.is_some() || [".csv", ".tsv", ".txt"].iter().any(|end| file.ends_with(end));
        let (row_word, column_word) = if is_table { ("row", "column") } else { ("line", "key") };
        write!(f, "{}", Escaped(&self.file))?;
        if let Some(sheet) = &self.sheet {
            write!(f, ", sheet {}", quoted(sheet))?;
        }
        if let Some(row) = self.row {
            write!(f, ", {row_word} {row}")?;
        }
        if let Some(column) = &self.column {
            write!(f, ", {column_word} {}", quoted(column))?;
        }
        write!(f, ": {}", Escaped(&self.message))?;
        if let Some(name) = &self.suggestion {
            write!(f, "; did you mean {}?", quoted(name))?;
        }
        Ok(())
    }
}

impl std::error::Error for Problem {}

/// Everything that one pass over some files found wrong.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problems {
    listed: Vec<Problem>,
    errors: usize,
    warnings: usize,
}

impl Problems {
    /// The errors and warnings, by file and row. Past 1,000 of either, the rest are only counted.
    pub fn iter(&self) -> std::slice::Iter<'_, Problem> {
        self.listed.iter()
    }

    /// How many of the problems make the files unusable.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether there is neither an error nor a warning.
    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// Adds those of another pass, but for any that is listed already: several scenarios can lead
    /// to one file, by different paths.
    pub fn merge(&mut self, mut other: Problems) {
        let place = |problem: &Problem| Path::new(&*problem.file).canonicalize().ok();
        other.listed.retain(|new| {
            let is_listed = self.listed.iter().any(|old| {
                (&old.sheet, old.row, &old.column, &old.message)
                    == (&new.sheet, new.row, &new.column, &new.message)
                    && (old.file == new.file || place(old).is_some_and(|it| Some(it) == place(new)))
            });
            let count = if new.warning { &mut other.warnings } else { &mut other.errors };
            *count -= usize::from(is_listed);
            !is_listed
        });
        self.append(other);
    }

    pub(crate) fn push(&mut self, problem: Problem) {
        let count = if problem.warning { &mut self.warnings } else { &mut self.errors };
        *count += 1;
        if *count <= MAX_LISTED {
            self.listed.push(problem);
        }
    }

    pub(crate) fn append(&mut self, mut other: Problems) {
        self.errors += other.errors;
        self.warnings += other.warnings;
        self.listed.append(&mut other.listed);
    }

    /// Whether further errors would only be counted, so that a suggestion is wasted work.
    pub(crate) fn is_full(&self) -> bool {
        self.errors >= MAX_LISTED
    }

    /// Gives `value` with the warnings, unless there is an error.
    pub(crate) fn finish<T>(mut self, value: T) -> Result<(T, Problems), Problems> {
        self.listed.sort_by(|a, b| (&a.file, &a.sheet, a.row).cmp(&(&b.file, &b.sheet, b.row)));
        if self.errors == 0 { Ok((value, self)) } else { Err(self) }
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        let mut problems = Self::default();
        problems.push(problem);
        problems
    }
}

impl<'a> IntoIterator for &'a Problems {
    type Item = &'a Problem;
    type IntoIter = std::slice::Iter<'a, Problem>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.listed.iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n" };
            let label = if problem.warning { "warning: " } else { "" };
            write!(f, "{gap}{label}{problem}")?;
        }
        match self.errors + self.warnings - self.listed.len() {
            0 => Ok(()),
            unlisted => write!(f, "\nand {unlisted} more"),
        }
    }
}

impl std::error::Error for Problems {}

/// The nearest candidate, if it is so near that `name` is most likely a slip of the finger.
pub(crate) fn misspelling_of<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    nearest(name, candidates).filter(|near| {
        let allowed = if near.len() <= 5 { 1 } else { 2 };
        strsim::osa_distance(&name.to_lowercase(), near) <= allowed
    })
}
