//! Checking canonical bytes against a saved shape, and finding where each value in them ends.

use super::error::SaveError;
use super::limits;
use crate::describe::{self, Field, Reader, Shape, Value};

/// How many more values may be visited. A value can take no bytes, so without this a short file
/// could describe an endless one.
pub(crate) struct Budget(u64);

impl Budget {
    /// For all the values in a file of this size.
    pub(crate) fn for_bytes(len: usize) -> Self {
        Self((len as u64).saturating_mul(limits::VALUES_PER_BYTE.most).saturating_add(1 << 20))
    }

    fn spend(&mut self) -> Result<(), SaveError> {
        self.0 = self.0.checked_sub(1).ok_or_else(|| limits::VALUES_PER_BYTE.exceeded())?;
        Ok(())
    }
}

/// Checks one value, and moves past it.
fn skip(shape: &Shape, reader: &mut Reader<'_>, budget: &mut Budget) -> Result<(), SaveError> {
    describe::skip(shape, reader, &mut |_, _| budget.spend())
}

/// The bytes of one value, which are known to have its shape.
#[derive(Clone, Copy)]
pub(crate) struct Checked<'a> {
    pub(crate) shape: &'a Shape,
    pub(crate) bytes: &'a [u8],
}

/// The values that follow each other in a column or a list.
#[derive(Clone)]
pub(crate) struct Items<'a> {
    shape: &'a Shape,
    left: usize,
    rest: &'a [u8],
}

/// What a value is made of, one level down.
pub(crate) enum Parts<'a> {
    Scalar,
    Option(Option<Checked<'a>>),
    /// Of an array or a list.
    Items(Items<'a>),
    /// Keys and values.
    Entries(Vec<(Checked<'a>, Checked<'a>)>),
    /// The name of the variant, if it is an enum, and the fields by name.
    Fields(Option<&'a str>, Vec<(&'a str, Checked<'a>)>),
}

const WAS_CHECKED: &str = "the value was checked against its shape";

/// Checks that `bytes` are exactly `rows` values of `shape`.
pub(crate) fn split<'a>(
    shape: &'a Shape,
    rows: usize,
    bytes: &'a [u8],
    budget: &mut Budget,
) -> Result<Items<'a>, SaveError> {
    let mut reader = Reader::trusted(bytes);
    (0..rows).try_for_each(|_| skip(shape, &mut reader, budget))?;
    if !reader.rest().is_empty() {
        return Err(SaveError::corrupt("a column is longer than its values"));
    }
    Ok(Items { shape, left: rows, rest: bytes })
}

fn take<'a>(shape: &'a Shape, rest: &mut &'a [u8]) -> Checked<'a> {
    let mut reader = Reader::trusted(rest);
    skip(shape, &mut reader, &mut Budget(u64::MAX)).expect(WAS_CHECKED);
    let (bytes, after) = rest.split_at(rest.len() - reader.rest().len());
    *rest = after;
    Checked { shape, bytes }
}

impl<'a> Iterator for Items<'a> {
    type Item = Checked<'a>;

    fn next(&mut self) -> Option<Checked<'a>> {
        self.left = self.left.checked_sub(1)?;
        Some(take(self.shape, &mut self.rest))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Items<'_> {}

impl<'a> Checked<'a> {
    pub(crate) fn parts(self) -> Parts<'a> {
        let mut reader = Reader::trusted(self.bytes);
        let named = |fields: &'a [Field], mut rest: &'a [u8]| {
            fields.iter().map(|field| (&*field.name, take(&field.shape, &mut rest))).collect()
        };
        match self.shape {
            Shape::Option(shape) => Parts::Option(
                (self.bytes[0] == 1).then(|| Checked { shape, bytes: &self.bytes[1..] }),
            ),
            Shape::Array(shape, count) => {
                Parts::Items(Items { shape, left: *count as usize, rest: self.bytes })
            }
            Shape::List(shape) => {
                let left = reader.count().expect(WAS_CHECKED);
                Parts::Items(Items { shape, left, rest: reader.rest() })
            }
            Shape::Map(key, value) => {
                let (count, mut rest) = (reader.count().expect(WAS_CHECKED), reader.rest());
                // Keys differ, so at most one of them takes no bytes.
                let count = count.min(rest.len() + 1);
                let entry = |_| (take(key, &mut rest), take(value, &mut rest));
                Parts::Entries((0..count).map(entry).collect())
            }
            Shape::Struct(fields) => Parts::Fields(None, named(fields, self.bytes)),
            Shape::Enum(variants) => {
                let variant = &variants[reader.tag(variants.len()).expect(WAS_CHECKED)];
                Parts::Fields(Some(&variant.name), named(&variant.fields, reader.rest()))
            }
            _ => Parts::Scalar,
        }
    }

    /// The value as a tree, unless it is too large to show.
    pub(crate) fn small_value(self) -> Option<Value> {
        let mut reader = Reader::trusted(self.bytes);
        let is_small = self.bytes.len() <= 1024
            && skip(self.shape, &mut reader.clone(), &mut Budget(128)).is_ok();
        is_small.then(|| Value::decode(self.shape, &mut reader).expect(WAS_CHECKED))
    }

    /// The value as text of a bounded length, which differs wherever the bytes do.
    pub(crate) fn show(self) -> String {
        match self.small_value() {
            Some(Value::F32(float)) if float.is_nan() => format!("NaN({:#x})", float.to_bits()),
            Some(Value::F64(float)) if float.is_nan() => format!("NaN({:#x})", float.to_bits()),
            Some(Value::Opaque(_)) | None => {
                let (len, hash) = (self.bytes.len(), crate::hash::digest(self.bytes));
                format!("<{len} bytes with the hash {hash:016x}>")
            }
            Some(value) => value.to_string(),
        }
    }
}
