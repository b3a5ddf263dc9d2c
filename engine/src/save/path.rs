//! Naming a place in a saved value, for people to read.

use std::fmt;

/// Field names and item numbers, which are joined by dots only if they are ever shown.
#[derive(Clone, Copy)]
pub(crate) struct Path<'a>(Option<(&'a Path<'a>, &'a dyn fmt::Display)>);

impl<'a> Path<'a> {
    pub(crate) const EMPTY: Self = Self(None);

    pub(crate) fn join(&'a self, step: &'a dyn fmt::Display) -> Self {
        Self(Some((self, step)))
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            None => Ok(()),
            Some((Path(None), step)) => step.fmt(f),
            Some((parent, step)) => write!(f, "{parent}.{step}"),
        }
    }
}
