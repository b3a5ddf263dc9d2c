//! Migrations from several components of an entity to several others.

use std::borrow::Cow;

use super::convert::convert;
use super::error::SaveError;
use super::types::SavedType;
use super::walk::Budget;
use crate::describe::{Component, DecodeError, Reader};

/// A component that a migration takes or gives, as the save format knows it.
pub struct Part {
    ty: SavedType,
    former_names: &'static [&'static str],
    is_optional: bool,
}

/// A component that [`World::register_regrouping`](crate::World::register_regrouping) takes, or an
/// `Option` of one that an entity may lack.
pub trait OldComponent: Sized + 'static {
    #[doc(hidden)]
    fn part() -> Part;
    #[doc(hidden)]
    fn read(column: Option<&mut Reader<'_>>) -> Result<Self, DecodeError>;
}

impl<C: Component> OldComponent for C {
    fn part() -> Part {
        Part { ty: SavedType::of::<C>(), former_names: C::FORMER_NAMES, is_optional: false }
    }

    fn read(column: Option<&mut Reader<'_>>) -> Result<Self, DecodeError> {
        C::decode(column.ok_or(DecodeError::Truncated)?)
    }
}

impl<C: Component> OldComponent for Option<C> {
    fn part() -> Part {
        Part { is_optional: true, ..C::part() }
    }

    fn read(column: Option<&mut Reader<'_>>) -> Result<Self, DecodeError> {
        column.map(C::decode).transpose()
    }
}

/// A tuple of [`OldComponent`]s.
pub trait OldComponents: Sized + 'static {
    #[doc(hidden)]
    fn parts() -> Vec<Part>;
    #[doc(hidden)]
    fn read(columns: &mut [Option<Reader<'_>>]) -> Result<Self, DecodeError>;
}

/// A tuple of components, as [`World::register_regrouping`](crate::World::register_regrouping) gives.
pub trait NewComponents: 'static {
    #[doc(hidden)]
    fn parts() -> Vec<Part>;
    #[doc(hidden)]
    fn write(&self, columns: &mut [Vec<u8>]);
}

macro_rules! tuple {
    ($($T:ident $i:tt),*) => {
        #[allow(unused_variables, reason = "the empty tuple has no columns")]
        impl<$($T: OldComponent),*> OldComponents for ($($T,)*) {
            fn parts() -> Vec<Part> {
                vec![$($T::part()),*]
            }
            fn read(columns: &mut [Option<Reader<'_>>]) -> Result<Self, DecodeError> {
                Ok(($($T::read(columns[$i].as_mut())?,)*))
            }
        }

        #[allow(unused_variables, reason = "the empty tuple has no columns")]
        impl<$($T: Component),*> NewComponents for ($($T,)*) {
            fn parts() -> Vec<Part> {
                vec![$($T::part()),*]
            }
            fn write(&self, columns: &mut [Vec<u8>]) {
                $($T::encode(&self.$i, &mut columns[$i]);)*
            }
        }
    };
}

for_each_tuple!(tuple);

/// A column of a saved archetype, or one that a regrouping has made.
pub(super) struct Column<'a> {
    pub(super) ty: &'a SavedType,
    pub(super) values: Cow<'a, [u8]>,
    pub(super) changes: Option<&'a [u8]>,
}

type Rewrite =
    dyn Fn(&mut [Option<Reader<'_>>], &mut [Vec<u8>]) -> Result<(), DecodeError> + Send + Sync;

/// A user's function, over one row of canonical bytes.
pub(crate) struct Regrouping {
    from: Vec<Part>,
    to: Vec<Part>,
    rewrite: Box<Rewrite>,
}

impl Regrouping {
    pub(crate) fn new<Old: OldComponents, New: NewComponents>(
        migrate: impl Fn(Old) -> New + Send + Sync + 'static,
    ) -> Self {
        let rewrite: Box<Rewrite> =
            Box::new(move |old, new| Old::read(old).map(|old| migrate(old).write(new)));
        Self { from: Old::parts(), to: New::parts(), rewrite }
    }

    /// Replaces the columns that it takes by those that it gives, if all that it needs are there and
    /// one of them is out of date.
    pub(super) fn apply<'a>(
        &'a self,
        (columns, rows): (&mut Vec<Column<'a>>, usize),
        is_current: &dyn Fn(&SavedType) -> bool,
        budget: &mut Budget,
    ) -> Result<(), SaveError> {
        let is = |part: &Part, ty: &SavedType| {
            ty.version == part.ty.version
                && (ty.name == part.ty.name || part.former_names.contains(&&*ty.name))
        };
        let is_there = |part: &Part| columns.iter().any(|column| is(part, column.ty));
        let is_taken = |column: &&Column<'_>| self.from.iter().any(|part| is(part, column.ty));
        if !self.from.iter().all(|part| part.is_optional || is_there(part))
            || columns.iter().filter(is_taken).all(|column| is_current(column.ty))
        {
            return Ok(());
        }

        let (mut old, mut stamps) = (Vec::new(), Vec::new());
        for part in &self.from {
            let column = columns.iter().position(|it| is(part, it.ty)).map(|it| columns.remove(it));
            stamps.extend(column.as_ref().map(|column| (&column.ty.name, column.changes)));
            let values = column.map(|it| convert(it.ty, &part.ty.shape, rows, it.values, budget));
            old.push(values.transpose()?);
        }
        let mut readers: Vec<_> = old.iter().map(|it| it.as_deref().map(Reader::new)).collect();
        let mut new = vec![Vec::new(); self.to.len()];
        (0..rows).try_for_each(|_| (self.rewrite)(&mut readers, &mut new))?;
        if readers.iter().flatten().any(|reader| !reader.rest().is_empty()) {
            return Err(SaveError::corrupt("a column is longer than its values"));
        }
        columns.extend(self.to.iter().zip(new).map(|(Part { ty, .. }, values)| {
            let changes = stamps.iter().find(|it| *it.0 == ty.name).and_then(|it| it.1);
            Column { ty, values: Cow::Owned(values), changes }
        }));
        Ok(())
    }
}
