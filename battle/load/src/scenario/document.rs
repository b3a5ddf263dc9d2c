//! A parsed scenario file, and places in it. A mistake is noted at its place, and reading goes on.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::keys::Keys;
use crate::names::Mistake;
use crate::problem::{Problem, Problems, nearest, quoted};
use crate::sheet::canonical_name;
use retick_battle_model::data::validation::Step;

/// Room for some 20,000 spawns written one by one.
const MAX_MIB: usize = 2;

type Value<'a> = Spanned<DeValue<'a>>;

/// An object of the map, as a table of the scenario.
pub(super) struct Object<'a> {
    pub(super) file: &'a str,
    pub(super) label: String,
    pub(super) table: Value<'a>,
}

pub(super) struct Document<'a> {
    file: &'a str,
    line_ends: Vec<usize>,
    root: Value<'a>,
    /// What the map adds to the top-level list with each key.
    pub(super) objects: BTreeMap<&'static str, Vec<Object<'a>>>,
    pub(super) problems: RefCell<Problems>,
    /// The paths of the values that could not be read. Nothing more is said of them.
    failed: RefCell<HashSet<String>>,
    /// The numbers that their types cannot hold, by path, until a rule has told their range.
    unfit: RefCell<BTreeMap<String, (i128, Problem)>>,
}

/// The likely cause of a syntax error, where it is hard to see in an editor.
fn hint(line: &str) -> &'static str {
    if line.contains(['\u{a0}', '\u{3000}']) {
        " (the line has a no-break or full-width space; type a plain one)"
    } else if line.contains(['“', '”', '＝', '，']) {
        " (the line has curly quotes or full-width punctuation; type plain ones)"
    } else if line.contains('\\') {
        " (in a path, write `/` and not a backslash)"
    } else {
        ""
    }
}

/// Keys match whatever their letter case, and with a space or `-` for `_`.
pub(super) fn canonical(key: &str) -> String {
    canonical_name(&key.chars().take(64).collect::<String>())
}

impl<'a> Document<'a> {
    pub(super) fn parse(file: &'a str, text: &'a str) -> Result<Self, Problems> {
        if text.len() > MAX_MIB << 20 {
            return Err(Problem::new(file, format!("is past the limit of {MAX_MIB} MiB")).into());
        }
        let (root, errors) = DeTable::parse_recoverable(text);
        let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        let (objects, problems, failed, unfit) = Default::default();
        let document = Self { file, line_ends, root, objects, problems, failed, unfit };
        let (lines, mut reported) = (text.split('\n').collect::<Vec<_>>(), HashSet::new());
        for error in &errors {
            // One slip makes the parser stumble several times on its line.
            let row = error.span().map(|span| document.line(span.start));
            if reported.insert(row) {
                let written = row.map_or("", |row| lines[row as usize - 1]);
                let message = format!("is not valid TOML: {}{}", error.message(), hint(written));
                document.report(Problem { row, ..Problem::new(file, message) });
            }
        }
        if errors.is_empty() { Ok(document) } else { Err(document.problems.take()) }
    }

    fn line(&self, offset: usize) -> u32 {
        self.line_ends.partition_point(|&end| end < offset) as u32 + 1
    }

    pub(super) fn report(&self, problem: Problem) {
        self.problems.borrow_mut().push(problem);
    }

    pub(super) fn finish(&self) -> Problems {
        self.unfit.take().into_values().for_each(|(_, problem)| self.report(problem));
        self.problems.take()
    }

    pub(super) fn root(&self) -> Node<'_> {
        let (offset, object, path, keys, has_failed) = Default::default();
        Node { document: self, value: Some(&self.root), offset, object, path, keys, has_failed }
    }
}

/// A place in a document, where there may be no value.
#[derive(Clone)]
pub(super) struct Node<'a> {
    pub(super) document: &'a Document<'a>,
    value: Option<&'a Value<'a>>,
    offset: Option<usize>,
    object: Option<&'a Object<'a>>,
    /// The keys and the indices that lead here.
    path: String,
    /// The keys alone, joined by dots.
    keys: String,
    /// Whether a value that holds this one could not be read.
    has_failed: bool,
}

impl<'a> Node<'a> {
    pub(super) fn value(&self) -> Option<&'a DeValue<'a>> {
        self.value.map(Spanned::get_ref)
    }

    /// The last of the keys that lead here.
    pub(super) fn key(&self) -> &str {
        self.keys.rsplit('.').next().unwrap_or_default()
    }

    fn child(&self, step: Step, value: Option<&'a Value<'a>>, offset: Option<usize>) -> Self {
        let dot = if self.keys.is_empty() { "" } else { "." };
        let (path, keys) = match step {
            Step::Key(key) => (format!("{}/{key}", self.path), format!("{}{dot}{key}", self.keys)),
            Step::Index(index) => (format!("{}#{index}", self.path), self.keys.clone()),
        };
        let has_failed = self.has_failed || self.document.failed.borrow().contains(&self.path);
        Self { value, offset: offset.or(self.offset), path, keys, has_failed, ..*self }
    }

    /// The entries of a table, with their keys as written. Anything else has none.
    pub(super) fn entries(&self) -> impl Iterator<Item = (&'a str, Self)> {
        let entries = self.value().and_then(DeValue::as_table).into_iter().flatten();
        entries.map(|(key, value): (&'a Spanned<DeString>, _)| {
            let name: &str = key.get_ref();
            (name, self.child(Step::Key(name), Some(value), Some(key.span().start)))
        })
    }

    pub(super) fn get(&self, key: &str) -> Self {
        let found = self.value().and_then(DeValue::as_table).and_then(|table| {
            let loosely = || table.iter().find(|(written, _)| canonical(written.get_ref()) == key);
            table.get_key_value(key).or_else(loosely)
        });
        self.child(Step::Key(key), found.map(|it| it.1), found.map(|it| it.0.span().start))
    }

    /// The items of a list, and those that the map adds. Anything else counts as a list of one.
    fn list(&self) -> (&'a [Value<'a>], &'a [Object<'a>]) {
        let own = match self.value() {
            Some(DeValue::Array(items)) => items,
            _ => self.value.map_or(&[][..], std::slice::from_ref),
        };
        let added = self.path.strip_prefix('/').and_then(|key| self.document.objects.get(key));
        (own, added.map_or(&[], Vec::as_slice))
    }

    pub(super) fn len(&self) -> usize {
        self.list().0.len() + self.list().1.len()
    }

    pub(super) fn items(&self) -> impl Iterator<Item = Self> {
        (0..self.len()).map(|index| self.step(Step::Index(index)))
    }

    pub(super) fn step(&self, step: Step) -> Self {
        let (index, (own, added)) = match step {
            Step::Key(key) => return self.get(key),
            Step::Index(index) => (index, self.list()),
        };
        match index.checked_sub(own.len()).and_then(|index| added.get(index)) {
            Some(object) => Self {
                object: Some(object),
                keys: object.label.clone(),
                ..self.child(step, Some(&object.table), None)
            },
            None => self.child(step, own.get(index), own.get(index).map(|it| it.span().start)),
        }
    }

    pub(super) fn problem(&self, message: impl Into<String>) -> Problem {
        let file = self.object.map_or(self.document.file, |object| object.file);
        let row = self.offset.filter(|_| self.object.is_none()).map(|at| self.document.line(at));
        let column = (!self.keys.is_empty()).then(|| self.keys.clone());
        Problem { row, column, ..Problem::new(file, message) }
    }

    /// Gives up on this value, and tells whether that is news.
    pub(super) fn fail(&self) -> bool {
        !self.has_failed && self.document.failed.borrow_mut().insert(self.path.clone())
    }

    /// Reports a value that was read, and breaks a rule.
    pub(super) fn fault(&self, problem: String) {
        if let Some((_, range)) = problem.split_once(" is out of range")
            && let Some((number, _)) = self.document.unfit.borrow_mut().remove(&self.path)
        {
            self.document.report(self.problem(format!("{number} is out of range{range}")));
        } else if !self.has_failed && !self.document.failed.borrow().contains(&self.path) {
            self.document.report(self.problem(problem));
        }
    }

    /// Reports a value that cannot be read.
    pub(super) fn reject<T>(&self, mistake: impl Into<Mistake>) -> Option<T> {
        let Mistake { message, suggestion } = mistake.into();
        if self.fail() {
            self.document.report(self.problem(message).suggesting(suggestion.as_deref()));
        }
        None
    }

    pub(super) fn expected<T>(&self, what: &str) -> Option<T> {
        let found = match self.value()? {
            DeValue::String(text) => format!("the text {}", quoted(text)),
            DeValue::Integer(number) => format!("{:.60}", number.to_string()),
            DeValue::Float(number) => format!("{:.60}", number.to_string()),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Datetime(_) => "a date".to_owned(),
            DeValue::Array(items) => format!("a list of {}", items.len()),
            DeValue::Table(_) => "a table".to_owned(),
        };
        self.reject(format!("must be {what}, not {found}"))
    }

    /// Checks that this is a table with these keys and no others.
    pub(super) fn table(&self, keys: Keys) {
        if !self.value().is_some_and(DeValue::is_table) {
            self.expected::<()>("a table");
            return;
        }
        let (mut seen, mut meant) = (HashSet::new(), HashSet::new());
        for (written, entry) in self.entries() {
            let (key, report) = (canonical(written), |problem| self.document.report(problem));
            if !keys.names().any(|known| known == key) {
                let near = nearest(&key, keys.names());
                meant.extend(near);
                report(entry.problem("is not a known key here").suggesting(near));
            } else if !seen.insert(key) {
                report(entry.problem("is given twice"));
            }
        }
        for key in keys.names().take(keys.1).filter(|&key| !seen.contains(key)) {
            if self.get(key).fail() && !meant.contains(key) {
                self.document.report(self.problem(format!("has no `{key}`")));
            }
        }
    }

    /// The value as a name, if it is one. Tables may have numbers for ids.
    pub(super) fn name(&self) -> Option<String> {
        let value = self.value()?;
        value.as_str().map(str::to_owned).or_else(|| Some(integer(value)?.to_string()))
    }

    pub(super) fn text(&self) -> Option<String> {
        self.name().or_else(|| self.expected("text in quotes"))
    }

    pub(super) fn real(&self) -> Option<f32> {
        let value = self.value()?;
        let number = integer(value).map(|whole| whole as f64).or_else(|| float(value));
        // Adding 0 turns -0 into 0.
        number.map(|number| (number + 0.0) as f32).or_else(|| self.expected("a number"))
    }

    pub(super) fn whole<T: TryFrom<i128>>(&self) -> Option<T> {
        let value = self.value()?;
        let round = || float(value).filter(|real| real.fract() == 0.0).map(|real| real as i128);
        let number = integer(value).or_else(round).or_else(|| self.expected("a whole number"))?;
        let fitted = T::try_from(number).ok();
        if fitted.is_none() && self.fail() {
            let why = if number < 0 { "must not be negative" } else { "is too large" };
            self.document.unfit.borrow_mut().insert(self.path.clone(), (number, self.problem(why)));
        }
        fitted
    }
}

fn integer(value: &DeValue) -> Option<i128> {
    value.as_integer().and_then(|whole| i128::from_str_radix(whole.as_str(), whole.radix()).ok())
}

fn float(value: &DeValue) -> Option<f64> {
    value.as_float()?.as_str().parse().ok().filter(|real: &f64| real.is_finite())
}
