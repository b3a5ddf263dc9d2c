//! Finding one's way in canonical bytes, without making values of them.

use std::ops::Range;

use super::shape::{Field, Shape};
use super::state::State;
use super::value::ValueError;
use super::wire::{DecodeError, Reader};
use crate::entity::Entity;
use crate::nearest::nearest;

/// Reads past one value of `shape`, and shows `on_entity` each entity in it.
pub(crate) fn walk(
    shape: &Shape,
    reader: &mut Reader<'_>,
    on_entity: &mut impl FnMut(Entity),
) -> Result<(), DecodeError> {
    let size = match shape {
        Shape::Bool | Shape::U8 | Shape::I8 => 1,
        Shape::U16 | Shape::I16 => 2,
        Shape::U32 | Shape::I32 | Shape::F32 | Shape::Angle | Shape::Char => 4,
        Shape::U64 | Shape::I64 | Shape::F64 => 8,
        Shape::String | Shape::Opaque => return reader.blob().map(drop),
        Shape::Entity => return Entity::decode(reader).map(on_entity),
        Shape::Option(inner) => {
            return (0..reader.tag(2)?).try_for_each(|_| walk(inner, reader, on_entity));
        }
        Shape::Array(item, count) => {
            return (0..*count).try_for_each(|_| walk(item, reader, on_entity));
        }
        Shape::List(item) => {
            return (0..reader.count()?).try_for_each(|_| walk(item, reader, on_entity));
        }
        Shape::Map(key, value) => {
            return (0..reader.count()?).try_for_each(|_| {
                walk(key, reader, on_entity).and_then(|()| walk(value, reader, on_entity))
            });
        }
        Shape::Struct(fields) => return walk_fields(fields, reader, on_entity),
        Shape::Enum(variants) => {
            return walk_fields(&variants[reader.tag(variants.len())?].fields, reader, on_entity);
        }
    };
    reader.bytes(size).map(drop)
}

fn walk_fields(
    fields: &[Field],
    reader: &mut Reader<'_>,
    on_entity: &mut impl FnMut(Entity),
) -> Result<(), DecodeError> {
    fields.iter().try_for_each(|field| walk(&field.shape, reader, on_entity))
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
