//! Finding one's way in canonical bytes, without making values of them.

use std::ops::Range;

use super::shape::{Field, Shape};
use super::state::State;
use super::value::ValueError;
use super::wire::{DecodeError, Reader};
use crate::entity::Entity;
use crate::nearest::nearest;

/// Checks one value of `shape` and reads past it. `before` is shown that value and each within it,
/// with the reader at its start, and can stop the walk.
pub(crate) fn skip<E: From<DecodeError>>(
    shape: &Shape,
    reader: &mut Reader<'_>,
    before: &mut impl FnMut(&Shape, &Reader<'_>) -> Result<(), E>,
) -> Result<(), E> {
    before(shape, reader)?;
    let mut each = |fields: &[Field], reader: &mut Reader<'_>| {
        fields.iter().try_for_each(|field| skip(&field.shape, reader, before))
    };
    match shape {
        Shape::U8 | Shape::I8 => _ = reader.bytes(1)?,
        Shape::U16 | Shape::I16 => _ = reader.bytes(2)?,
        Shape::U32 | Shape::I32 | Shape::F32 | Shape::Angle => _ = reader.bytes(4)?,
        Shape::U64 | Shape::I64 | Shape::F64 => _ = reader.bytes(8)?,
        Shape::Bool => _ = bool::decode(reader)?,
        Shape::Char => _ = char::decode(reader)?,
        Shape::Entity => _ = Entity::decode(reader)?,
        Shape::String => {
            str::from_utf8(reader.blob()?).map_err(|_| DecodeError::Invalid("string"))?;
        }
        Shape::Opaque => _ = reader.blob()?,
        Shape::Struct(fields) => each(fields, reader)?,
        Shape::Enum(variants) => each(&variants[reader.tag(variants.len())?].fields, reader)?,
        Shape::Option(item) => (0..reader.tag(2)?).try_for_each(|_| skip(item, reader, before))?,
        Shape::Array(item, count) => (0..*count).try_for_each(|_| skip(item, reader, before))?,
        Shape::List(item) => (0..reader.count()?).try_for_each(|_| skip(item, reader, before))?,
        Shape::Map(key, value) => (0..reader.count()?).try_for_each(|_| {
            skip(key, reader, before).and_then(|()| skip(value, reader, before))
        })?,
    }
    Ok(())
}

/// Reads past one value of `shape`, and shows `on_entity` each entity in it.
pub(crate) fn walk(
    shape: &Shape,
    reader: &mut Reader<'_>,
    on_entity: &mut impl FnMut(Entity),
) -> Result<(), DecodeError> {
    skip(shape, reader, &mut |shape, at| match shape {
        Shape::Entity => Entity::decode(&mut at.clone()).map(&mut *on_entity),
        _ => Ok(()),
    })
}

/// A place that every value of some shape has: the position of a struct's field or of an array's
/// item, at each level.
#[derive(Clone, Debug, Default)]
pub(crate) struct FixedPath(Vec<usize>);

fn child(shape: &Shape, position: usize) -> Option<&Shape> {
    match shape {
        Shape::Struct(fields) => fields.get(position).map(|field| &field.shape),
        Shape::Array(item, count) => (position < *count as usize).then_some(item),
        _ => None,
    }
}

impl FixedPath {
    /// Resolves field names and item numbers that are joined by dots.
    pub(crate) fn new(mut shape: &Shape, path: &str) -> Result<Self, ValueError> {
        let mut positions = Vec::new();
        for name in path.split('.') {
            let fields = if let Shape::Struct(fields) = shape { &fields[..] } else { &[] };
            let named = fields.iter().position(|field| field.name == name);
            let numbered = name.parse().ok().filter(|_| fields.is_empty());
            let position = named.or(numbered).unwrap_or(usize::MAX);
            shape = child(shape, position).ok_or_else(|| ValueError::Unknown {
                name: name.to_owned(),
                nearest: nearest(name, fields.iter().map(|field| &*field.name)),
            })?;
            positions.push(position);
        }
        Ok(Self(positions))
    }

    /// Where the place is in the bytes of a value, whose shape is the one that made this path.
    pub(crate) fn locate(&self, mut shape: &Shape, bytes: &[u8]) -> Option<Range<usize>> {
        let mut reader = Reader::trusted(bytes);
        for &position in &self.0 {
            for earlier in 0..position {
                walk(child(shape, earlier)?, &mut reader, &mut |_| {}).ok()?;
            }
            shape = child(shape, position)?;
        }
        let start = bytes.len() - reader.rest().len();
        walk(shape, &mut reader, &mut |_| {}).ok()?;
        Some(start..bytes.len() - reader.rest().len())
    }
}
