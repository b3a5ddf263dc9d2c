//! The values of a scenario, each with the place where it was written.

use std::rc::Rc;

use toml::de::{DeTable, DeValue};

use crate::map::MapObject;
use crate::problem::{Problem, Problems};
use crate::sheet::canonical_name;

/// Room for some 20,000 spawns written one by one.
const MAX_MIB: usize = 2;

pub(super) enum Data {
    Text(String),
    Whole(i128),
    Real(f64),
    Flag(bool),
    List(Vec<Node>),
    Table(Vec<Node>),
    /// A date, or a number too large to hold. No key takes one.
    Other(&'static str),
}

pub(super) struct Node {
    file: Rc<str>,
    pub(super) line: Option<u32>,
    /// The keys that lead here, joined by dots.
    path: String,
    /// The last of those keys, in its canonical form.
    pub(super) key: String,
    pub(super) data: Data,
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

impl Node {
    /// The root of a TOML text, or `None` after reporting its syntax errors.
    pub(super) fn parse(file: &str, text: &str, problems: &mut Problems) -> Option<Self> {
        if text.len() > MAX_MIB << 20 {
            problems.push(Problem::new(file, format!("is past the limit of {MAX_MIB} MiB")));
            return None;
        }
        let ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line = |offset: usize| Some(ends.partition_point(|&end| end < offset) as u32 + 1);
        let (root, errors) = DeTable::parse_recoverable(text);
        let lines: Vec<&str> = text.split('\n').collect();
        let mut reported = Vec::new();
        for error in &errors {
            // One slip makes the parser stumble several times on its line.
            let row = error.span().and_then(|span| line(span.start));
            if reported.last() != Some(&row) {
                reported.push(row);
                let written = row.map_or("", |row| lines[row as usize - 1]);
                let message = format!("is not valid TOML: {}{}", error.message(), hint(written));
                problems.push(Problem { row, ..Problem::new(file, message) });
            }
        }
        let top = Self::root(file, String::new());
        errors.is_empty().then(|| top.holding(DeValue::Table(root.into_inner()), &line))
    }

    /// A map's object as a table of its properties, which may be written as TOML values.
    pub(super) fn of_object(file: &str, object: &MapObject, built_in: Vec<(&str, Data)>) -> Self {
        let [x, y] = object.position.to_array();
        let top = Self::root(file, format!("{} {:?} at [{x}, {y}]", object.class, object.name));
        let written = object.properties.iter().map(|(key, text)| {
            let child = top.child(key, None);
            match DeValue::parse(text) {
                Ok(value) => child.holding(value.into_inner(), &|_| None),
                Err(_) => Self { data: Data::Text(text.clone()), ..child },
            }
        });
        let mut entries: Vec<Node> = written.collect();
        let at = [x, y].map(|n| Self { data: Data::Real(n.into()), ..top.child("at", None) });
        for (key, data) in built_in.into_iter().chain([("at", Data::List(at.into()))]) {
            if entries.iter().all(|entry| entry.key != key) {
                entries.push(Self { data, ..top.child(key, None) });
            }
        }
        Self { data: Data::Table(entries), ..top }
    }

    fn root(file: &str, path: String) -> Self {
        Self { file: file.into(), line: None, path, key: String::new(), data: Data::Flag(false) }
    }

    fn child(&self, key: &str, line: Option<u32>) -> Self {
        // A very long key would otherwise be copied into everything under it.
        let key: String = key.chars().take(64).collect();
        let dot = if self.path.is_empty() { "" } else { "." };
        let (path, key) = (format!("{}{dot}{key}", self.path), canonical_name(&key));
        Self { file: self.file.clone(), line, path, key, data: Data::Flag(false) }
    }

    fn holding(self, value: DeValue<'_>, line: &dyn Fn(usize) -> Option<u32>) -> Self {
        let data = match value {
            DeValue::String(text) => Data::Text(text.into_owned()),
            DeValue::Integer(whole) => i128::from_str_radix(whole.as_str(), whole.radix())
                .map_or(Data::Other("a huge number"), Data::Whole),
            DeValue::Float(real) => {
                let number = real.as_str().parse().ok().filter(|real: &f64| real.is_finite());
                number.map_or(Data::Other("a number that is not finite"), Data::Real)
            }
            DeValue::Boolean(flag) => Data::Flag(flag),
            DeValue::Datetime(_) => Data::Other("a date"),
            DeValue::Array(items) => {
                let item = |item: toml::Spanned<DeValue<'_>>| {
                    let (file, path, key) =
                        (self.file.clone(), self.path.clone(), self.key.clone());
                    let place = line(item.span().start);
                    Self { file, line: place, path, key, data: Data::Flag(false) }
                        .holding(item.into_inner(), line)
                };
                Data::List(items.into_iter().map(item).collect())
            }
            DeValue::Table(entries) => {
                let children = entries.into_iter().map(|(key, value)| {
                    self.child(key.get_ref(), line(key.span().start))
                        .holding(value.into_inner(), line)
                });
                Data::Table(children.collect())
            }
        };
        Self { data, ..self }
    }

    pub(super) fn problem(&self, message: impl Into<String>) -> Problem {
        let column = (!self.path.is_empty()).then(|| self.path.clone());
        Problem { row: self.line, column, ..Problem::new(&self.file, message) }
    }

    /// The entries of a table. Anything else has none.
    pub(super) fn entries(&self) -> &[Node] {
        if let Data::Table(entries) = &self.data { entries } else { &[] }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    /// The items of a list. Anything else counts as a list of one.
    pub(super) fn items(&self) -> &[Node] {
        if let Data::List(items) = &self.data { items } else { std::slice::from_ref(self) }
    }

    /// The items of the list under `key`, if there is one.
    pub(super) fn each(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    /// The value as a name. Tables may have numbers for ids.
    pub(super) fn name(&self) -> Option<String> {
        match &self.data {
            Data::Text(text) => Some(text.clone()),
            Data::Whole(number) => Some(number.to_string()),
            _ => None,
        }
    }

    /// Calls `visit` on this node and on all under it.
    pub(super) fn walk(&self, visit: &mut impl FnMut(&Node)) {
        visit(self);
        if let Data::List(nodes) | Data::Table(nodes) = &self.data {
            nodes.iter().for_each(|node| node.walk(visit));
        }
    }
}
