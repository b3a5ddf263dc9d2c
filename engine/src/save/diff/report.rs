//! Collecting differences, down to the smallest parts of two values that differ.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use super::difference::{Difference, DifferenceKind};
use crate::entity::Entity;
use crate::save::path::Path;
use crate::save::walk::{Checked, Parts};

/// Breaks when the report is full.
pub(super) type Flow = ControlFlow<()>;

/// What a value belongs to.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a>(
    pub(super) DifferenceKind,
    pub(super) Option<Entity>,
    pub(super) &'a str,
);

pub(super) struct Report {
    pub(super) found: Vec<Difference>,
    pub(super) limit: usize,
}

/// Pairs the items that have the same key, in the order in which keys first come.
pub(super) fn pair_up<K: Ord + Copy, V>(
    sides: [impl IntoIterator<Item = (K, V)>; 2],
) -> Vec<(K, [Option<V>; 2])> {
    let (mut places, mut pairs) = (BTreeMap::new(), Vec::new());
    for (side, items) in sides.into_iter().enumerate() {
        for (key, value) in items {
            let place = *places.entry(key).or_insert_with(|| {
                pairs.push((key, [None, None]));
                pairs.len() - 1
            });
            pairs[place].1[side] = Some(value);
        }
    }
    pairs
}

/// Pairs the items that have the same position, until both sides end.
pub(super) fn side_by_side<I: Iterator>(
    mut sides: [I; 2],
) -> impl Iterator<Item = [Option<I::Item>; 2]> {
    std::iter::from_fn(move || {
        Some(sides.each_mut().map(Iterator::next)).filter(|pair| pair.iter().any(Option::is_some))
    })
}

impl Report {
    /// Notes two values, unless they read the same.
    pub(super) fn texts(
        &mut self,
        Subject(kind, entity, name): Subject<'_>,
        path: Path<'_>,
        [first, second]: [Option<String>; 2],
    ) -> Flow {
        if first != second && self.found.len() < self.limit {
            let (name, path) = (name.to_owned(), path.to_string());
            self.found.push(Difference { kind, entity, name, path, first, second });
        }
        if self.found.len() < self.limit { Flow::Continue(()) } else { Flow::Break(()) }
    }

    /// Compares two values by their fields' names, so their shapes may differ. Where the caller
    /// knows that the shapes are `alike`, equal bytes need no closer look.
    pub(super) fn values(
        &mut self,
        subject: Subject<'_>,
        path: Path<'_>,
        pair: [Option<Checked<'_>>; 2],
        alike: bool,
    ) -> Flow {
        let shown = || pair.map(|value| value.map(Checked::show));
        let [Some(first), Some(second)] = pair else { return self.texts(subject, path, shown()) };
        if alike && first.bytes == second.bytes {
            return Flow::Continue(());
        }
        match (first.parts(), second.parts()) {
            (Parts::Option(Some(a)), Parts::Option(Some(b))) => {
                self.values(subject, path, [Some(a), Some(b)], alike)
            }
            (Parts::Items(a), Parts::Items(b)) => (side_by_side([a, b]).enumerate())
                .try_for_each(|(index, pair)| self.values(subject, path.join(&index), pair, alike)),
            (Parts::Entries(a), Parts::Entries(b)) => {
                let keyed =
                    [a, b].map(|entries| entries.into_iter().map(|entry| (entry.0.bytes, entry)));
                pair_up(keyed).into_iter().try_for_each(|(_, entries)| {
                    let key =
                        entries[0].or(entries[1]).map(|(key, _)| key.show()).unwrap_or_default();
                    self.values(
                        subject,
                        path.join(&key),
                        entries.map(|entry| Some(entry?.1)),
                        alike,
                    )
                })
            }
            (Parts::Fields(variant, a), Parts::Fields(other, b)) if variant == other => {
                (pair_up([a, b]).into_iter()).try_for_each(|(name, pair)| {
                    self.values(subject, path.join(&name), pair, alike)
                })
            }
            _ => self.texts(subject, path, shown()),
        }
    }
}
