//! Typed values from a scenario's nodes. A mistake is noted and reading goes on.

use std::cell::RefCell;

use super::node::{Data, Node};
use crate::data::RowId;
use crate::load::bounds::Bounds;
use crate::load::names::{Choice, Mistake, Names};
use crate::problem::{Problem, Problems, nearest, quoted};

/// The keys of one kind of TOML table, split by spaces, and how many of the first are required.
#[derive(Clone, Copy)]
pub(in crate::load) struct Keys(pub(in crate::load) &'static str, pub(super) usize);

pub(super) struct Values(pub(super) RefCell<Problems>);

impl Values {
    pub(super) fn report(&self, problem: Problem) {
        self.0.borrow_mut().push(problem);
    }

    pub(super) fn reject<T>(&self, node: &Node, mistake: impl Into<Mistake>) -> Option<T> {
        let Mistake { message, suggestion } = mistake.into();
        self.report(node.problem(message).suggesting(suggestion.as_deref()));
        None
    }

    fn accept<T>(&self, node: &Node, read: Result<T, Mistake>) -> Option<T> {
        read.map_or_else(|mistake| self.reject(node, mistake), Some)
    }

    pub(super) fn expected<T>(&self, node: &Node, what: &str) -> Option<T> {
        let found = match &node.data {
            Data::Text(text) => format!("the text {}", quoted(text)),
            Data::Whole(number) => number.to_string(),
            Data::Real(number) => format!("{number:?}"),
            Data::Flag(flag) => flag.to_string(),
            Data::List(items) => format!("a list of {}", items.len()),
            Data::Table(_) => "a table".to_owned(),
            Data::Other(what) => (*what).to_owned(),
        };
        self.reject(node, format!("must be {what}, not {found}"))
    }

    /// Checks that a node is a table with these keys and no others.
    pub(super) fn table(&self, node: &Node, Keys(keys, required): Keys) {
        let Data::Table(entries) = &node.data else {
            self.expected::<()>(node, "a table");
            return;
        };
        let (mut seen, mut meant) = (Vec::new(), Vec::new());
        for entry in entries {
            let Some(key) = keys.split_whitespace().find(|&key| key == entry.key) else {
                let near = nearest(&entry.key, keys.split_whitespace());
                meant.extend(near.filter(|near| !meant.contains(near)));
                self.report(entry.problem("is not a known key here").suggesting(near));
                continue;
            };
            if seen.contains(&key) {
                self.report(entry.problem("is given twice"));
            }
            seen.push(key);
        }
        for key in keys.split_whitespace().take(required) {
            if !seen.contains(&key) && !meant.contains(&key) {
                self.report(node.problem(format!("has no `{key}`")));
            }
        }
    }

    pub(super) fn text(&self, node: Option<&Node>) -> Option<String> {
        node?.name().or_else(|| self.expected(node?, "text in quotes"))
    }

    pub(super) fn flag(&self, node: Option<&Node>) -> Option<bool> {
        match node?.data {
            Data::Flag(flag) => Some(flag),
            _ => self.expected(node?, "true or false"),
        }
    }

    pub(super) fn real(&self, node: Option<&Node>, bounds: Bounds) -> Option<f32> {
        let number = match node?.data {
            Data::Whole(number) => number as f64,
            Data::Real(number) => number + 0.0,
            _ => return self.expected(node?, "a number"),
        };
        self.accept(node?, bounds.check(number)).map(|number| number as f32)
    }

    pub(super) fn whole<T: TryFrom<i128>>(&self, node: Option<&Node>, bounds: Bounds) -> Option<T> {
        let number = match node?.data {
            Data::Whole(number) => number,
            Data::Real(number) if number.fract() == 0.0 => number as i128,
            _ => return self.expected(node?, "a whole number"),
        };
        self.accept(node?, bounds.check(number as f64))?;
        T::try_from(number).ok().or_else(|| self.reject(node?, "is too large".to_owned()))
    }

    pub(super) fn choice<T: Choice>(&self, node: Option<&Node>) -> Option<T> {
        self.accept(node?, T::choose(&self.text(node)?))
    }

    pub(super) fn number_of(&self, node: Option<&Node>, names: &Names) -> Option<usize> {
        let suggest = !self.0.borrow().is_full();
        self.accept(node?, names.find(&self.text(node)?, suggest))?
    }

    pub(super) fn reference<T: RowId>(&self, node: Option<&Node>, names: &Names) -> Option<T> {
        self.number_of(node, names).map(|index| T::from_index(index as u16))
    }
}
