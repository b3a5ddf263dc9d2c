//! How a defined type lies in memory, and the store's operations on it.

#![allow(unsafe_code, reason = "this is the description of a defined type")]

use std::alloc::Layout;
use std::any::Any;
use std::ops::Range;
use std::slice;

use smallvec::SmallVec;

use crate::describe::{Angle, Codec, DecodeError, Field, Ops, Reader, Shape, Sink, State};
use crate::entity::Entity;

const LARGEST: usize = 1 << 16;

/// A stretch of memory that the Rust twin would encode in one go.
#[derive(Debug, PartialEq)]
enum Piece {
    /// Numbers with no padding between them, and which of their bytes are `bool`s.
    Bytes {
        at: Range<usize>,
        bools: Vec<usize>,
    },
    Entity(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Float {
    Single,
    Double,
    Angle,
}

/// Any bytes are a value of a defined type, so foreign code cannot make an invalid one.
#[derive(Debug, PartialEq)]
pub(super) struct Memory {
    pub(super) layout: Layout,
    pieces: Vec<Piece>,
    floats: Vec<(usize, Float)>,
}

fn array<const N: usize>(value: &[u8], at: usize) -> [u8; N] {
    *value[at..].first_chunk().expect("a field lies within its value")
}

impl Memory {
    fn empty() -> Self {
        Self { layout: Layout::new::<()>(), pieces: Vec::new(), floats: Vec::new() }
    }

    fn number<T>(float: Option<Float>, is_bool: bool) -> Self {
        let piece = Piece::Bytes { at: 0..size_of::<T>(), bools: vec![0; is_bool.into()] };
        let floats = float.map(|float| (0, float)).into_iter().collect();
        Self { layout: Layout::new::<T>(), pieces: vec![piece], floats }
    }

    pub(super) fn of(shape: &Shape) -> Result<Self, String> {
        Ok(match shape {
            Shape::Bool => Self::number::<u8>(None, true),
            Shape::U8 | Shape::I8 => Self::number::<u8>(None, false),
            Shape::U16 | Shape::I16 => Self::number::<u16>(None, false),
            Shape::U32 | Shape::I32 => Self::number::<u32>(None, false),
            Shape::U64 | Shape::I64 => Self::number::<u64>(None, false),
            Shape::F32 => Self::number::<f32>(Some(Float::Single), false),
            Shape::F64 => Self::number::<f64>(Some(Float::Double), false),
            Shape::Angle => Self::number::<f32>(Some(Float::Angle), false),
            Shape::Option(item) if **item == Shape::Entity => Self {
                layout: Layout::new::<u64>(),
                pieces: vec![Piece::Entity(0)],
                ..Self::empty()
            },
            Shape::Array(item, count @ 1..) => {
                let (item, mut whole) = (Self::of(item)?, Self::empty());
                (0..*count).try_for_each(|_| whole.append(&item).map(drop))?;
                whole.finish()
            }
            Shape::Struct(fields) if !fields.is_empty() => Self::of_struct(fields)?.0,
            _ => return Err("it is empty, or is not plain data".to_owned()),
        })
    }

    /// A struct, and where each of its fields starts.
    pub(super) fn of_struct(fields: &[Field]) -> Result<(Self, Vec<usize>), String> {
        let mut whole = Self::empty();
        let offsets = fields.iter().map(|Field { name, shape, .. }| {
            let offset = Self::of(shape).and_then(|part| whole.append(&part));
            offset.map_err(|cause| format!("in the field `{name}`: {cause}"))
        });
        let offsets = offsets.collect::<Result<_, _>>()?;
        Ok((whole.finish(), offsets))
    }

    fn append(&mut self, part: &Self) -> Result<usize, String> {
        let extended = self.layout.extend(part.layout).ok();
        let (layout, start) = (extended.filter(|(layout, _)| layout.size() <= LARGEST))
            .ok_or_else(|| format!("a value would take more than {LARGEST} bytes"))?;
        self.layout = layout;
        self.floats.extend(part.floats.iter().map(|&(at, float)| (start + at, float)));
        self.pieces.extend(part.pieces.iter().map(|piece| match piece {
            Piece::Entity(at) => Piece::Entity(start + at),
            Piece::Bytes { at, bools } => {
                Piece::Bytes { at: start + at.start..start + at.end, bools: bools.clone() }
            }
        }));
        Ok(start)
    }

    /// Pads the end, and joins the pieces into one if they leave no gap.
    fn finish(mut self) -> Self {
        self.layout = self.layout.pad_to_align();
        let (mut covered, mut all_bools) = (0, Vec::new());
        for piece in &self.pieces {
            if let Piece::Bytes { at, bools } = piece {
                covered += at.len();
                all_bools.extend(bools.iter().map(|index| at.start + index));
            }
        }
        if covered == self.layout.size() {
            self.pieces = vec![Piece::Bytes { at: 0..covered, bools: all_bools }];
        }
        self
    }

    /// Whether a value's memory is its canonical bytes, whatever was written to it.
    pub(super) fn is_canonical(&self) -> bool {
        self.pieces == [Piece::Bytes { at: 0..self.layout.size(), bools: Vec::new() }]
    }

    pub(super) fn encode_one(&self, value: &[u8], sink: &mut impl Sink) {
        for piece in &self.pieces {
            match piece {
                Piece::Bytes { at, bools } if bools.is_empty() => sink.put(&value[at.clone()]),
                Piece::Bytes { at, bools } => {
                    let mut bytes = SmallVec::<[u8; 64]>::from_slice(&value[at.clone()]);
                    bools.iter().for_each(|&index| bytes[index] = (bytes[index] != 0).into());
                    sink.put(&bytes);
                }
                Piece::Entity(at) => {
                    State::encode(&Entity::from_bits(u64::from_le_bytes(array(value, *at))), sink);
                }
            }
        }
    }

    fn decode_one(&self, reader: &mut Reader<'_>, value: &mut [u8]) -> Result<(), DecodeError> {
        for piece in &self.pieces {
            match piece {
                Piece::Bytes { at, bools } => {
                    let bytes = reader.bytes(at.len())?;
                    if bools.iter().any(|&index| bytes[index] > 1) {
                        return Err(DecodeError::Invalid("bool"));
                    }
                    value[at.clone()].copy_from_slice(bytes);
                }
                Piece::Entity(at) => {
                    let bits = <Option<Entity>>::decode(reader)?.map_or(0, Entity::to_bits);
                    value[*at..at + 8].copy_from_slice(&bits.to_le_bytes());
                }
            }
        }
        Ok(())
    }

    fn blend_one(&self, value: &mut [u8], toward: &[u8], share: f32) {
        macro_rules! blend {
            ($ty:ty, $blend:expr, $at:expr) => {{
                let mut number = <$ty>::from_le_bytes(array(value, $at));
                $blend(&mut number, &<$ty>::from_le_bytes(array(toward, $at)), share);
                value[$at..$at + size_of::<$ty>()].copy_from_slice(&number.to_le_bytes());
            }};
        }
        for &(at, float) in &self.floats {
            match float {
                Float::Single => blend!(f32, f32::blend, at),
                Float::Double => blend!(f64, f64::blend, at),
                Float::Angle => blend!(f32, Angle::blend, at),
            }
        }
    }

    fn has_nan(&self, value: &[u8]) -> bool {
        self.floats.iter().any(|&(at, float)| match float {
            Float::Single | Float::Angle => f32::from_le_bytes(array(value, at)).is_nan(),
            Float::Double => f64::from_le_bytes(array(value, at)).is_nan(),
        })
    }

    /// # Safety
    /// As for the methods of [`Ops`].
    unsafe fn each<'a>(&self, values: *const u8, count: usize) -> impl Iterator<Item = &'a [u8]> {
        let size = self.layout.size();
        // SAFETY: `values` points to `count` values. `decode` makes every value and zeroes its
        // padding, so all their bytes are initialised.
        unsafe { slice::from_raw_parts(values, count * size) }.chunks_exact(size.max(1))
    }
}

impl Ops for Memory {
    unsafe fn destroy(&self, _: *mut u8, _: usize) {}

    unsafe fn copy(&self, from: *const u8, to: *mut u8, count: usize) {
        // SAFETY: both are valid for `count` values and apart, and any bytes are a value.
        unsafe { from.copy_to_nonoverlapping(to, count * self.layout.size()) }
    }

    unsafe fn copy_over(&self, from: *const u8, to: *mut u8, count: usize) {
        // SAFETY: both are valid for `count` values and apart, and the old values need no drop.
        unsafe { self.copy(from, to, count) }
    }

    unsafe fn encode(&self, values: *const u8, count: usize, out: &mut Vec<u8>) {
        // SAFETY: `values` points to `count` initialised values, as `Ops` requires.
        unsafe { self.each(values, count) }.for_each(|value| self.encode_one(value, out));
    }

    unsafe fn decode(&self, reader: &mut Reader<'_>, to: *mut u8) -> Result<(), DecodeError> {
        // SAFETY: `to` has room for a value, whose bytes are zeroed before they are borrowed.
        let value = unsafe {
            to.write_bytes(0, self.layout.size());
            slice::from_raw_parts_mut(to, self.layout.size())
        };
        self.decode_one(reader, value)
    }

    unsafe fn blend(&self, values: *mut u8, toward: *const u8, count: usize, share: f32) {
        let size = self.layout.size();
        // SAFETY: both point to `count` initialised values, and they do not overlap.
        let (values, toward) =
            unsafe { (slice::from_raw_parts_mut(values, count * size), self.each(toward, count)) };
        for (value, toward) in values.chunks_exact_mut(size.max(1)).zip(toward) {
            self.blend_one(value, toward, share);
        }
    }

    unsafe fn heap_bytes(&self, _: *const u8, _: usize) -> usize {
        0
    }

    unsafe fn first_nan(&self, values: *const u8, count: usize) -> Option<usize> {
        // SAFETY: `values` points to `count` initialised values, as `Ops` requires.
        unsafe { self.each(values, count) }.position(|value| self.has_nan(value))
    }

    fn same_as(&self, other: &dyn Ops) -> bool {
        (other as &dyn Any).downcast_ref::<Self>() == Some(self)
    }
}
