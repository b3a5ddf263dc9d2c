//! A type's description, as a save holds it: a name, a version and a shape.

use super::error::SaveError;
use super::limits::{self, Limit};
use crate::describe::{Description, Field, Reader, Shape, Sink, State, field, variant};

/// The shapes that have no parts. A shape's code is its place here, so the order is fixed for good.
const SCALARS: [Shape; 16] = [
    Shape::Bool,
    Shape::U8,
    Shape::U16,
    Shape::U32,
    Shape::U64,
    Shape::I8,
    Shape::I16,
    Shape::I32,
    Shape::I64,
    Shape::F32,
    Shape::F64,
    Shape::Angle,
    Shape::Char,
    Shape::String,
    Shape::Entity,
    Shape::Opaque,
];
const OPTION: u8 = 32;
const ARRAY: u8 = 33;
const LIST: u8 = 34;
const MAP: u8 = 35;
const STRUCT: u8 = 36;
const ENUM: u8 = 37;

/// What a type was when its values were written.
#[derive(Clone, Debug)]
pub(crate) struct SavedType {
    pub(crate) name: String,
    pub(crate) version: u32,
    pub(crate) shape: Shape,
}

impl SavedType {
    pub(crate) fn of<T: State>() -> Self {
        Self { name: T::stable_name(), version: T::VERSION, shape: T::shape() }
    }
}

pub(crate) fn put_count(out: &mut Vec<u8>, count: usize, limit: Limit) -> Result<(), SaveError> {
    limit.check(count as u64)?;
    out.put(&(count as u32).to_le_bytes());
    Ok(())
}

pub(crate) fn read_count(reader: &mut Reader<'_>, limit: Limit) -> Result<usize, SaveError> {
    let count = u32::decode(reader)?;
    limit.check(count.into()).map(|()| count as usize)
}

pub(crate) fn put_name(out: &mut Vec<u8>, name: &str) -> Result<(), SaveError> {
    put_count(out, name.len(), limits::NAME)?;
    out.put(name.as_bytes());
    Ok(())
}

pub(crate) fn read_name<'a>(reader: &mut Reader<'a>) -> Result<&'a str, SaveError> {
    let len = read_count(reader, limits::NAME)?;
    str::from_utf8(reader.bytes(len)?).map_err(|_| SaveError::corrupt("a name is not UTF-8"))
}

/// Writes or reads the types of one file, and counts their parts against the limit.
#[derive(Default)]
pub(crate) struct TypeCodec {
    parts: u64,
}

impl TypeCodec {
    fn count_part(&mut self, depth: u64) -> Result<(), SaveError> {
        self.parts += 1;
        limits::PARTS.check(self.parts).and(limits::DEPTH.check(depth))
    }

    pub(crate) fn put(&mut self, out: &mut Vec<u8>, ty: &Description) -> Result<(), SaveError> {
        put_name(out, &ty.name)?;
        u32::encode(&ty.version, out);
        self.put_shape(out, &ty.shape, 1)
    }

    fn put_shape(&mut self, out: &mut Vec<u8>, shape: &Shape, depth: u64) -> Result<(), SaveError> {
        self.count_part(depth)?;
        match shape {
            Shape::Option(item) | Shape::List(item) => {
                out.push(if matches!(shape, Shape::List(_)) { LIST } else { OPTION });
                self.put_shape(out, item, depth + 1)
            }
            Shape::Array(item, count) => {
                out.push(ARRAY);
                u32::encode(count, out);
                self.put_shape(out, item, depth + 1)
            }
            Shape::Map(key, value) => {
                out.push(MAP);
                self.put_shape(out, key, depth + 1)?;
                self.put_shape(out, value, depth + 1)
            }
            Shape::Struct(fields) => {
                out.push(STRUCT);
                self.put_fields(out, fields, depth)
            }
            Shape::Enum(variants) => {
                out.push(ENUM);
                put_count(out, variants.len(), limits::PARTS)?;
                variants.iter().try_for_each(|variant| {
                    self.count_part(depth)?;
                    put_name(out, &variant.name)?;
                    self.put_fields(out, &variant.fields, depth)
                })
            }
            scalar => {
                let code = SCALARS.iter().position(|known| known == scalar);
                out.push(code.expect("every shape has a code") as u8);
                Ok(())
            }
        }
    }

    fn put_fields(
        &mut self,
        out: &mut Vec<u8>,
        fields: &[Field],
        depth: u64,
    ) -> Result<(), SaveError> {
        put_count(out, fields.len(), limits::PARTS)?;
        fields.iter().try_for_each(|field| {
            put_name(out, &field.name)?;
            self.put_shape(out, &field.shape, depth + 1)
        })
    }

    pub(crate) fn read(&mut self, reader: &mut Reader<'_>) -> Result<SavedType, SaveError> {
        let (name, version) = (read_name(reader)?.to_owned(), u32::decode(reader)?);
        Ok(SavedType { name, version, shape: self.read_shape(reader, 1)? })
    }

    fn read_shape(&mut self, reader: &mut Reader<'_>, depth: u64) -> Result<Shape, SaveError> {
        self.count_part(depth)?;
        let mut inner = |reader: &mut Reader<'_>| self.read_shape(reader, depth + 1).map(Box::new);
        Ok(match u8::decode(reader)? {
            OPTION => Shape::Option(inner(reader)?),
            ARRAY => {
                let count = u32::decode(reader)?;
                Shape::Array(inner(reader)?, count)
            }
            LIST => Shape::List(inner(reader)?),
            MAP => Shape::Map(inner(reader)?, inner(reader)?),
            STRUCT => Shape::Struct(self.read_fields(reader, depth)?),
            ENUM => {
                let mut variants = Vec::new();
                for _ in 0..read_count(reader, limits::PARTS)? {
                    self.count_part(depth)?;
                    variants.push(variant(
                        read_name(reader)?,
                        &[],
                        self.read_fields(reader, depth)?,
                    ));
                }
                Shape::Enum(variants)
            }
            code => (SCALARS.get(usize::from(code)).cloned())
                .ok_or_else(|| SaveError::corrupt(format!("no shape has the code {code}")))?,
        })
    }

    fn read_fields(
        &mut self,
        reader: &mut Reader<'_>,
        depth: u64,
    ) -> Result<Vec<Field>, SaveError> {
        let mut fields = Vec::new();
        for _ in 0..read_count(reader, limits::PARTS)? {
            fields.push(field(read_name(reader)?, self.read_shape(reader, depth + 1)?, &[], None));
        }
        Ok(fields)
    }
}

/// Whether the same bytes mean the same in both shapes. Former names and defaults do not count.
pub(crate) fn is_alike(first: &Shape, second: &Shape) -> bool {
    fn fields(first: &[Field], second: &[Field]) -> bool {
        first.len() == second.len()
            && first
                .iter()
                .zip(second)
                .all(|(a, b)| a.name == b.name && is_alike(&a.shape, &b.shape))
    }
    match (first, second) {
        (Shape::F32 | Shape::Angle, Shape::F32 | Shape::Angle) => true,
        (Shape::Option(a), Shape::Option(b)) | (Shape::List(a), Shape::List(b)) => is_alike(a, b),
        (Shape::Array(a, m), Shape::Array(b, n)) => m == n && is_alike(a, b),
        (Shape::Map(a, x), Shape::Map(b, y)) => is_alike(a, b) && is_alike(x, y),
        (Shape::Struct(a), Shape::Struct(b)) => fields(a, b),
        (Shape::Enum(a), Shape::Enum(b)) => {
            a.len() == b.len()
                && a.iter().zip(b).all(|(a, b)| a.name == b.name && fields(&a.fields, &b.fields))
        }
        _ => first == second,
    }
}
