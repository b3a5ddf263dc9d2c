//! Rewriting a saved value for the shape that its type has now, with fields matched by name.

use std::borrow::Cow;

use super::error::SaveError;
use super::path::Path;
use super::types::{SavedType, is_alike};
use super::walk::{Budget, Checked, Parts, split};
use crate::describe::{Field, Shape, Sink, Value, kind, put_len, put_tag};

/// The canonical bytes, as values of `shape`, of `rows` values of a saved type.
pub(crate) fn convert<'a>(
    saved: &SavedType,
    shape: &Shape,
    rows: usize,
    bytes: Cow<'a, [u8]>,
    budget: &mut Budget,
) -> Result<Cow<'a, [u8]>, SaveError> {
    if is_alike(&saved.shape, shape) {
        return Ok(bytes);
    }
    let mut out = Vec::with_capacity(bytes.len());
    for value in split(&saved.shape, rows, &bytes, budget)? {
        put_value(value, shape, Path::EMPTY.join(&saved.name), &mut out)?;
    }
    Ok(Cow::Owned(out))
}

/// Where `name` is among things that have a name and former names. A present name comes first.
fn find<T>(
    among: &[T],
    name: &str,
    names: impl Fn(&T) -> (&String, &'static [&'static str]),
) -> Option<usize> {
    (among.iter().position(|item| names(item).0 == name))
        .or_else(|| among.iter().position(|item| names(item).1.contains(&name)))
}

fn put_value(
    value: Checked<'_>,
    shape: &Shape,
    path: Path<'_>,
    out: &mut Vec<u8>,
) -> Result<(), SaveError> {
    let mismatch = || SaveError::Mismatch {
        field: path.to_string(),
        found: value.show(),
        expected: kind(shape),
    };
    match (value.parts(), shape) {
        (Parts::Option(None), Shape::Option(_)) => out.push(0),
        (parts, Shape::Option(inner)) => {
            out.push(1);
            let value = if let Parts::Option(Some(inner)) = parts { inner } else { value };
            put_value(value, inner, path, out)?;
        }
        (Parts::Items(items), Shape::List(item) | Shape::Array(item, _)) => {
            match shape {
                Shape::Array(_, count) if *count as usize != items.len() => return Err(mismatch()),
                Shape::Array(..) => {}
                _ => put_len(out, items.len()),
            }
            for (index, value) in items.enumerate() {
                put_value(value, item, path.join(&index), out)?;
            }
        }
        (Parts::Entries(entries), Shape::Map(key_shape, value_shape)) => {
            put_len(out, entries.len());
            for (index, (key, value)) in entries.into_iter().enumerate() {
                put_value(key, key_shape, path.join(&index), out)?;
                put_value(value, value_shape, path.join(&index), out)?;
            }
        }
        (Parts::Fields(None, saved), Shape::Struct(fields)) => {
            put_fields(&saved, fields, path, out)?;
        }
        (Parts::Fields(Some(name), saved), Shape::Enum(variants)) => {
            let path = path.join(&name);
            let tag = find(variants, name, |variant| (&variant.name, variant.former_names))
                .ok_or_else(|| SaveError::UnknownField { field: path.to_string() })?;
            put_tag(out, tag, variants.len());
            put_fields(&saved, &variants[tag].fields, path, out)?;
        }
        (Parts::Scalar, _) if is_alike(value.shape, shape) => out.put(value.bytes),
        // Only changes of type that lose nothing.
        (Parts::Scalar, _) => match (value.small_value(), shape) {
            (Some(Value::Int(_)), Shape::F32 | Shape::Angle | Shape::F64) => return Err(mismatch()),
            (Some(number @ (Value::Int(_) | Value::F32(_))), _) => {
                number.encode(shape, out).map_err(|_| mismatch())?;
            }
            _ => return Err(mismatch()),
        },
        _ => return Err(mismatch()),
    }
    Ok(())
}

fn put_fields(
    saved: &[(&str, Checked<'_>)],
    fields: &[Field],
    path: Path<'_>,
    out: &mut Vec<u8>,
) -> Result<(), SaveError> {
    let mut values = vec![None; fields.len()];
    for &(name, value) in saved {
        let place = find(fields, name, |field| (&field.name, field.former_names))
            .ok_or_else(|| SaveError::UnknownField { field: path.join(&name).to_string() })?;
        if values[place].replace(value).is_some() {
            return Err(SaveError::Clash { name: path.join(&fields[place].name).to_string() });
        }
    }
    for (field, value) in fields.iter().zip(values) {
        let path = path.join(&field.name);
        match (value, &field.default) {
            (Some(value), _) => put_value(value, &field.shape, path, out)?,
            (None, Some(default)) => out.put(default),
            (None, None) => return Err(SaveError::MissingField { field: path.to_string() }),
        }
    }
    Ok(())
}
