//! Rows, scenarios and a hall's answers as the engine's trees, and the paths through any such tree.

use std::fmt::Display;

use retick::Value;
use serde::ser::{self, Serialize};

use crate::status::*;

/// A value as its `Serialize` describes it. A field that is left out for being at its default is
/// there, and holds nothing.
pub(crate) fn tree(value: &(impl Serialize + ?Sized)) -> Outcome<Value> {
    value.serialize(Builder)
}

pub(crate) const NOTHING: &Value = &Value::Option(None);

/// A value without the options and the one-field wrappers around it, such as that of a row's id.
pub(crate) fn unwrapped(value: &Value) -> &Value {
    match value {
        Value::Option(Some(inner)) => unwrapped(inner),
        Value::Struct(fields) if fields.len() == 1 && fields[0].0 == "0" => unwrapped(&fields[0].1),
        _ => value,
    }
}

/// The fields of a struct or a variant. A variant that wraps one struct has that struct's.
pub(crate) fn fields(value: &Value) -> &[(String, Value)] {
    match value {
        Value::Enum(_, own) => match &own[..] {
            [(name, inner)] if name == "0" && matches!(unwrapped(inner), Value::Struct(_)) => {
                fields(unwrapped(inner))
            }
            _ => own,
        },
        Value::Struct(own) => own,
        _ => &[],
    }
}

/// How many parts a path can step to.
pub(crate) fn count(value: &Value) -> usize {
    match value {
        Value::List(items) => items.len(),
        Value::Map(entries) => entries.len(),
        _ => fields(value).len(),
    }
}

/// One part of a value, with its name.
fn part(value: &Value, index: usize) -> Option<(String, &Value)> {
    match value {
        Value::List(items) => Some((index.to_string(), items.get(index)?)),
        Value::Map(entries) => entries.get(index).map(|(key, value)| match unwrapped(key) {
            Value::String(key) => (key.clone(), value),
            key => (key.to_string(), value),
        }),
        _ => fields(value).get(index).map(|(name, value)| (name.clone(), value)),
    }
}

/// What is at a path, and its name. A step is a field's name, a map's key, or any part's number.
pub(crate) fn walk<'a>(whole: &'a Value, path: &str) -> Outcome<(String, &'a Value)> {
    let (mut name, mut here) = (String::new(), unwrapped(whole));
    for step in path.split('.').filter(|_| !path.is_empty()) {
        if here == NOTHING {
            return Ok((String::new(), NOTHING));
        }
        let named = if matches!(here, Value::List(_)) { 0 } else { count(here) };
        let parts = || (0..named).filter_map(|index| part(here, index));
        let found = parts().find(|(name, _)| name == step);
        let found = found.or_else(|| part(here, step.parse().ok()?)).ok_or_else(|| {
            let (step, path, count) = (step.escape_debug(), path.escape_debug(), count(here));
            let names: Vec<_> = parts().map(|(name, _)| name).collect();
            match names.is_empty() {
                true => Failure::new(
                    RETICK_ERROR_MISSING,
                    format!("in `{path}`, there is no `{step}` among {count} parts"),
                ),
                false => Failure::new(
                    RETICK_ERROR_NAME,
                    format!("in `{path}`, `{step}` is none of {}", names.join(", ")),
                ),
            }
        })?;
        (name, here) = (found.0, unwrapped(found.1));
    }
    Ok((name, here))
}

impl ser::Error for Failure {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(RETICK_ERROR_INTERNAL, message)
    }
}

struct Builder;

/// The parts so far of a list, a map, a struct or a variant.
#[derive(Default)]
struct Parts {
    variant: Option<&'static str>,
    items: Vec<Value>,
    fields: Vec<(String, Value)>,
}

impl Parts {
    fn of(variant: &'static str) -> Outcome<Self> {
        Ok(Self { variant: Some(variant), ..Self::default() })
    }

    fn push(&mut self, name: impl ToString, value: Value) -> Outcome {
        self.fields.push((name.to_string(), value));
        Ok(())
    }

    fn finish(self) -> Outcome<Value> {
        Ok(match self.variant {
            Some(variant) => Value::Enum(variant.to_owned(), self.fields),
            None => Value::Struct(self.fields),
        })
    }
}

macro_rules! scalars {
    ($($method:ident: $ty:ty),*) => {$(
        fn $method(self, value: $ty) -> Outcome<Value> {
            Ok(value.into())
        }
    )*};
}

type Name = &'static str;

impl ser::Serializer for Builder {
    type Ok = Value;
    type Error = Failure;
    type SerializeSeq = Parts;
    type SerializeTuple = Parts;
    type SerializeTupleStruct = Parts;
    type SerializeTupleVariant = Parts;
    type SerializeMap = Parts;
    type SerializeStruct = Parts;
    type SerializeStructVariant = Parts;

    scalars!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64);
    scalars!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);
    scalars!(serialize_f32: f32, serialize_f64: f64);
    scalars!(serialize_bool: bool, serialize_char: char, serialize_str: &str);

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome<Value> {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Outcome<Value> {
        Ok(NOTHING.clone())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome<Value> {
        tree(value)
    }

    fn serialize_unit(self) -> Outcome<Value> {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: Name) -> Outcome<Value> {
        self.serialize_none()
    }

    fn serialize_unit_variant(self, _: Name, _: u32, variant: Name) -> Outcome<Value> {
        Parts::of(variant)?.finish()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, it: &T) -> Outcome<Value> {
        tree(it)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Outcome<Value> {
        Ok(Value::Enum(variant.to_owned(), vec![("0".to_owned(), tree(value)?)]))
    }

    fn serialize_seq(self, _: Option<usize>) -> Outcome<Parts> {
        Ok(Parts::default())
    }

    fn serialize_tuple(self, _: usize) -> Outcome<Parts> {
        Ok(Parts::default())
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Outcome<Parts> {
        Ok(Parts::default())
    }

    fn serialize_tuple_variant(self, _: Name, _: u32, variant: Name, _: usize) -> Outcome<Parts> {
        Parts::of(variant)
    }

    fn serialize_map(self, _: Option<usize>) -> Outcome<Parts> {
        Ok(Parts::default())
    }

    fn serialize_struct(self, _: Name, _: usize) -> Outcome<Parts> {
        Ok(Parts::default())
    }

    fn serialize_struct_variant(self, _: Name, _: u32, variant: Name, _: usize) -> Outcome<Parts> {
        Parts::of(variant)
    }
}

macro_rules! compounds {
    (lists: $($List:ident),*; tuples: $($Tuple:ident),*; structs: $($Struct:ident),*) => {
        $(impl ser::$List for Parts {
            type Ok = Value;
            type Error = Failure;

            fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Outcome {
                tree(item).map(|item| self.items.push(item))
            }

            fn end(self) -> Outcome<Value> {
                Ok(Value::List(self.items))
            }
        })*

        $(impl ser::$Tuple for Parts {
            type Ok = Value;
            type Error = Failure;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
                self.push(self.fields.len(), tree(value)?)
            }

            fn end(self) -> Outcome<Value> {
                self.finish()
            }
        })*

        $(impl ser::$Struct for Parts {
            type Ok = Value;
            type Error = Failure;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, it: &T) -> Outcome {
                self.push(name, tree(it)?)
            }

            fn skip_field(&mut self, name: Name) -> Outcome {
                self.push(name, NOTHING.clone())
            }

            fn end(self) -> Outcome<Value> {
                self.finish()
            }
        })*
    };
}

compounds! {
    lists: SerializeSeq, SerializeTuple;
    tuples: SerializeTupleStruct, SerializeTupleVariant;
    structs: SerializeStruct, SerializeStructVariant
}

/// Keys and values take turns in `items`.
impl ser::SerializeMap for Parts {
    type Ok = Value;
    type Error = Failure;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
        ser::SerializeSeq::serialize_element(self, key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        ser::SerializeSeq::serialize_element(self, value)
    }

    fn end(self) -> Outcome<Value> {
        let mut items = self.items.into_iter();
        Ok(Value::Map(std::iter::from_fn(|| items.next().zip(items.next())).collect()))
    }
}
