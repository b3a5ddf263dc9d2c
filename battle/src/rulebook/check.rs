//! The last guard on tables and scenarios, for those made in code or sent by another machine. It
//! stops at the first fault that could panic a system or put a NaN in the state.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::BattleError;
use crate::data::{Row, RowId, Table, limits};

/// What is wrong, without the place.
pub(super) type Checked = Result<(), String>;

pub(super) fn at(place: impl Display, checked: Checked) -> Result<(), BattleError> {
    checked.map_err(|problem| BattleError::Invalid { place: place.to_string(), problem })
}

pub(super) fn within<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Checked {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("{name} is {value}, and must be from {} to {}", range.start(), range.end()))
}

pub(super) fn share(name: &str, value: f32) -> Checked {
    within(name, value, 0.0..=1.0)
}

pub(super) fn length(name: &str, value: f32) -> Checked {
    within(name, value, 0.0..=limits::LENGTH)
}

pub(super) fn seconds(name: &str, value: f32) -> Checked {
    within(name, value, 0.0..=limits::SECONDS)
}

pub(super) fn amount(name: &str, value: i32) -> Checked {
    within(name, value, 0..=i32::MAX)
}

pub(super) fn index(name: &str, index: impl Into<usize>, len: usize) -> Checked {
    let index = index.into();
    if index < len { Ok(()) } else { Err(format!("{name} refers to number {index} of {len}")) }
}

pub(super) fn rows<'a, R: Row<Id: 'a>>(
    name: &str,
    table: &Table<R>,
    ids: impl IntoIterator<Item = &'a R::Id>,
) -> Checked {
    ids.into_iter().try_for_each(|id| index(name, id.index(), table.len()))
}
