//! Values whose type is known only by its shape.

use std::fmt;

use super::shape::{Field, Shape};
use super::state::State;
use super::wire::{DecodeError, Reader, Sink, put_len, put_tag};
use crate::entity::Entity;
use crate::nearest::{hint, nearest};

/// Any [`State`] value, as a tree that can be shown and edited without knowing its type.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the plain variants are named after their types")]
pub enum Value {
    Bool(bool),
    /// An integer of any width and sign.
    Int(i128),
    F32(f32),
    F64(f64),
    Char(char),
    String(String),
    Entity(Entity),
    Option(Option<Box<Value>>),
    /// An array or a list.
    List(Vec<Value>),
    Map(Vec<(Value, Value)>),
    /// Fields by name.
    Struct(Vec<(String, Value)>),
    /// A variant's name, and its fields by name.
    Enum(String, Vec<(String, Value)>),
    /// The postcard encoding of a foreign type.
    Opaque(Vec<u8>),
}

/// Why a path leads nowhere, or a [`Value`] does not fit a [`Shape`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are explained by their variants' messages")]
pub enum ValueError {
    /// No field, variant or item has this name.
    #[error("there is no `{name}`{}", hint(nearest))]
    Unknown { name: String, nearest: Option<String> },
    /// A struct's value lacks one of its fields.
    #[error("the field `{name}` is missing")]
    Missing { name: String },
    /// The value is of another type, or out of range.
    #[error("{found} does not fit {expected}")]
    Mismatch { found: String, expected: String },
}

fn unknown<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> ValueError {
    ValueError::Unknown { name: name.to_owned(), nearest: nearest(name, known) }
}

impl Value {
    /// The part at `path`: field names and item numbers joined by dots, such as `slots.2.count`.
    /// The empty path is the whole value, and a path leads through a `Some` without naming it.
    ///
    /// # Errors
    /// [`ValueError::Unknown`], for the first step that leads nowhere.
    pub fn at_mut(&mut self, path: &str) -> Result<&mut Self, ValueError> {
        if path.is_empty() { Ok(self) } else { path.split('.').try_fold(self, Self::child) }
    }

    fn child(&mut self, name: &str) -> Result<&mut Self, ValueError> {
        let index = name.parse().unwrap_or(usize::MAX);
        let found = match self {
            Self::Option(Some(inner)) => return inner.child(name),
            Self::Struct(fields) | Self::Enum(_, fields) => {
                return match fields.iter().position(|(field, _)| field == name) {
                    Some(position) => Ok(&mut fields[position].1),
                    None => Err(unknown(name, fields.iter().map(|(field, _)| &**field))),
                };
            }
            Self::List(items) => items.get_mut(index),
            Self::Map(entries) => {
                let is_named = |key: &Self| match key {
                    Self::String(key) => key == name,
                    key => key.to_string() == name,
                };
                entries.iter_mut().find(|(key, _)| is_named(key)).map(|(_, value)| value)
            }
            _ => None,
        };
        found.ok_or_else(|| unknown(name, std::iter::empty()))
    }

    /// Shows `visit` every entity in the value, to read or to replace.
    pub fn for_each_entity(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        match self {
            Self::Entity(entity) => visit(entity),
            Self::Option(Some(inner)) => inner.for_each_entity(visit),
            Self::List(items) => items.iter_mut().for_each(|item| item.for_each_entity(visit)),
            Self::Map(entries) => {
                let parts = entries.iter_mut().flat_map(|(key, value)| [key, value]);
                parts.for_each(|part| part.for_each_entity(visit));
            }
            Self::Struct(fields) | Self::Enum(_, fields) => {
                fields.iter_mut().for_each(|(_, value)| value.for_each_entity(visit));
            }
            _ => {}
        }
    }

    /// The path of the first NaN in the value.
    pub(crate) fn nan_path(&self) -> Option<String> {
        fn under(name: impl fmt::Display, value: &Value) -> Option<String> {
            let rest = value.nan_path()?;
            Some(if rest.is_empty() { name.to_string() } else { format!("{name}.{rest}") })
        }
        match self {
            Self::F32(float) => float.is_nan().then(String::new),
            Self::F64(float) => float.is_nan().then(String::new),
            Self::Option(inner) => inner.as_ref()?.nan_path(),
            Self::List(items) => items.iter().enumerate().find_map(|(i, item)| under(i, item)),
            Self::Map(entries) => entries.iter().find_map(|(key, value)| under(key, value)),
            Self::Struct(fields) | Self::Enum(_, fields) => {
                fields.iter().find_map(|(name, value)| under(name, value))
            }
            _ => None,
        }
    }

    /// Reads the canonical bytes of a value of `shape`.
    pub(crate) fn decode(shape: &Shape, reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        fn fields(
            fields: &[Field],
            reader: &mut Reader<'_>,
        ) -> Result<Vec<(String, Value)>, DecodeError> {
            fields.iter().map(|f| Ok((f.name.clone(), Value::decode(&f.shape, reader)?))).collect()
        }
        fn items(
            item: &Shape,
            count: usize,
            reader: &mut Reader<'_>,
        ) -> Result<Value, DecodeError> {
            (0..count)
                .map(|_| Value::decode(item, reader))
                .collect::<Result<_, _>>()
                .map(Value::List)
        }
        Ok(match shape {
            Shape::Bool => bool::decode(reader)?.into(),
            Shape::U8 => u8::decode(reader)?.into(),
            Shape::U16 => u16::decode(reader)?.into(),
            Shape::U32 => u32::decode(reader)?.into(),
            Shape::U64 => u64::decode(reader)?.into(),
            Shape::I8 => i8::decode(reader)?.into(),
            Shape::I16 => i16::decode(reader)?.into(),
            Shape::I32 => i32::decode(reader)?.into(),
            Shape::I64 => i64::decode(reader)?.into(),
            Shape::F32 | Shape::Angle => f32::decode(reader)?.into(),
            Shape::F64 => f64::decode(reader)?.into(),
            Shape::Char => char::decode(reader)?.into(),
            Shape::String => String::decode(reader)?.into(),
            Shape::Entity => Entity::decode(reader)?.into(),
            Shape::Option(inner) => Self::Option(match reader.tag(2)? {
                0 => None,
                _ => Some(Box::new(Self::decode(inner, reader)?)),
            }),
            Shape::Array(item, count) => items(item, *count as usize, reader)?,
            Shape::List(item) => items(item, reader.count()?, reader)?,
            Shape::Map(key, value) => Self::Map(
                (0..reader.count()?)
                    .map(|_| Ok((Self::decode(key, reader)?, Self::decode(value, reader)?)))
                    .collect::<Result<_, _>>()?,
            ),
            Shape::Struct(described) => Self::Struct(fields(described, reader)?),
            Shape::Enum(variants) => {
                let variant = &variants[reader.tag(variants.len())?];
                Self::Enum(variant.name.clone(), fields(&variant.fields, reader)?)
            }
            Shape::Opaque => Self::Opaque(reader.blob()?.to_vec()),
        })
    }

    /// Writes the canonical bytes of this value as a `shape`. An integer fits any integer type
    /// whose range holds it, and any number fits a float, rounded to the nearest.
    pub(crate) fn encode(&self, shape: &Shape, out: &mut Vec<u8>) -> Result<(), ValueError> {
        let mismatch = || ValueError::Mismatch { found: self.to_string(), expected: kind(shape) };
        macro_rules! int {
            ($ty:ty, $int:expr) => {
                <$ty>::encode(&<$ty>::try_from(*$int).map_err(|_| mismatch())?, out)
            };
        }
        match (shape, self) {
            (Shape::Bool, Self::Bool(value)) => bool::encode(value, out),
            (Shape::U8, Self::Int(int)) => int!(u8, int),
            (Shape::U16, Self::Int(int)) => int!(u16, int),
            (Shape::U32, Self::Int(int)) => int!(u32, int),
            (Shape::U64, Self::Int(int)) => int!(u64, int),
            (Shape::I8, Self::Int(int)) => int!(i8, int),
            (Shape::I16, Self::Int(int)) => int!(i16, int),
            (Shape::I32, Self::Int(int)) => int!(i32, int),
            (Shape::I64, Self::Int(int)) => int!(i64, int),
            (Shape::F32 | Shape::Angle, Self::F32(float)) => f32::encode(float, out),
            (Shape::F32 | Shape::Angle, Self::F64(float))
                if (*float as f32).is_finite() == float.is_finite() =>
            {
                f32::encode(&(*float as f32), out);
            }
            (Shape::F32 | Shape::Angle, Self::Int(int)) => f32::encode(&(*int as f32), out),
            (Shape::F64, Self::F32(float)) => f64::encode(&f64::from(*float), out),
            (Shape::F64, Self::F64(float)) => f64::encode(float, out),
            (Shape::F64, Self::Int(int)) => f64::encode(&(*int as f64), out),
            (Shape::Char, Self::Char(value)) => char::encode(value, out),
            (Shape::String, Self::String(text)) => String::encode(text, out),
            (Shape::Entity, Self::Entity(entity)) => Entity::encode(entity, out),
            (Shape::Option(_), Self::Option(None)) => out.put(&[0]),
            (Shape::Option(inner), value) => {
                out.put(&[1]);
                let value = if let Self::Option(Some(value)) = value { value } else { value };
                value.encode(inner, out)?;
            }
            (Shape::Array(item, count), Self::List(items)) if items.len() == *count as usize => {
                items.iter().try_for_each(|value| value.encode(item, out))?;
            }
            (Shape::List(item), Self::List(items)) => {
                put_len(out, items.len());
                items.iter().try_for_each(|value| value.encode(item, out))?;
            }
            (Shape::Map(key_shape, value_shape), Self::Map(entries)) => {
                put_len(out, entries.len());
                for (key, value) in entries {
                    key.encode(key_shape, out)?;
                    value.encode(value_shape, out)?;
                }
            }
            (Shape::Struct(described), Self::Struct(given)) => {
                encode_fields(described, given, out)?
            }
            (Shape::Enum(variants), Self::Enum(name, given)) => {
                let tag = (variants.iter().position(|variant| variant.name == *name))
                    .ok_or_else(|| unknown(name, variants.iter().map(|v| &*v.name)))?;
                put_tag(out, tag, variants.len());
                encode_fields(&variants[tag].fields, given, out)?;
            }
            (Shape::Opaque, Self::Opaque(bytes)) => {
                put_len(out, bytes.len());
                out.put(bytes);
            }
            _ => return Err(mismatch()),
        }
        Ok(())
    }
}

fn encode_fields(
    described: &[Field],
    given: &[(String, Value)],
    out: &mut Vec<u8>,
) -> Result<(), ValueError> {
    let is_described = |name: &String| described.iter().any(|field| field.name == *name);
    if let Some((stray, _)) = given.iter().find(|(name, _)| !is_described(name)) {
        return Err(unknown(stray, described.iter().map(|field| &*field.name)));
    }
    described.iter().try_for_each(|field| {
        match given.iter().find(|(name, _)| *name == field.name) {
            Some((_, value)) => value.encode(&field.shape, out),
            None => Err(ValueError::Missing { name: field.name.clone() }),
        }
    })
}

/// A few words for `shape`, for error messages.
pub(crate) fn kind(shape: &Shape) -> String {
    match shape {
        Shape::Array(_, count) => format!("an array of {count}"),
        Shape::Option(_) => "an option".to_owned(),
        Shape::List(_) => "a list".to_owned(),
        Shape::Map(..) => "a map".to_owned(),
        Shape::Struct(_) => "a struct".to_owned(),
        Shape::Enum(_) => "an enum".to_owned(),
        Shape::Opaque => "a foreign type".to_owned(),
        scalar => format!("the type {}", format!("{scalar:?}").to_lowercase()),
    }
}

macro_rules! from {
    ($($ty:ty => $variant:ident),*) => {$(
        impl From<$ty> for Value {
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

from!(bool => Bool, f32 => F32, f64 => F64, char => Char, Entity => Entity);
from!(String => String, &str => String);
from!(u8 => Int, u16 => Int, u32 => Int, u64 => Int, i8 => Int, i16 => Int, i32 => Int, i64 => Int);

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn join<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
            items.iter().map(show).collect::<Vec<_>>().join(", ")
        }
        let named =
            |fields| join(fields, |(name, value): &(String, Self)| format!("{name}: {value}"));
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Int(int) => int.fmt(f),
            Self::F32(float) => write!(f, "{float:?}"),
            Self::F64(float) => write!(f, "{float:?}"),
            Self::Char(value) => write!(f, "{value:?}"),
            Self::String(text) => write!(f, "{text:?}"),
            Self::Entity(entity) => entity.fmt(f),
            Self::Option(None) => f.write_str("None"),
            Self::Option(Some(value)) => write!(f, "Some({value})"),
            Self::List(items) => write!(f, "[{}]", join(items, Self::to_string)),
            Self::Map(entries) => write!(f, "{{{}}}", join(entries, |(k, v)| format!("{k}: {v}"))),
            Self::Struct(fields) => write!(f, "{{{}}}", named(fields)),
            Self::Enum(name, fields) if fields.is_empty() => f.write_str(name),
            Self::Enum(name, fields) => write!(f, "{name} {{{}}}", named(fields)),
            Self::Opaque(bytes) => write!(f, "<{} bytes of a foreign type>", bytes.len()),
        }
    }
}
