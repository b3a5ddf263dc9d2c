//! `State` for types that hold a fixed number of others: options, boxes, arrays and tuples.

use std::marker::PhantomData;

use smallvec::SmallVec;

use super::shape::{Shape, field};
use super::state::{State, encode_slice, generic_name};
use super::wire::{DecodeError, Reader, Sink};

// SAFETY: an option owns nothing but its value, and is never packed.
unsafe impl<T: State> State for Option<T> {
    const PLAIN: bool = T::PLAIN;
    const PACKED: bool = false;

    fn stable_name() -> String {
        generic_name("Option", &[T::stable_name()])
    }
    fn shape() -> Shape {
        Shape::Option(Box::new(T::shape()))
    }
    #[inline]
    fn copy(value: &Self) -> Self {
        value.as_ref().map(T::copy)
    }
    #[inline]
    fn copy_from(value: &mut Self, source: &Self) {
        match (value, source) {
            (Some(value), Some(source)) => T::copy_from(value, source),
            (value, source) => *value = Self::copy(source),
        }
    }
    #[inline]
    fn blend(value: &mut Self, toward: &Self, share: f32) {
        if let (Some(value), Some(toward)) = (value, toward) {
            T::blend(value, toward, share);
        }
    }
    #[inline]
    fn encode<S: Sink>(value: &Self, sink: &mut S) {
        sink.put(&[u8::from(value.is_some())]);
        if let Some(value) = value {
            T::encode(value, sink);
        }
    }
    #[inline]
    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        (reader.tag(2)? == 1).then(|| T::decode(reader)).transpose()
    }
    #[inline]
    fn heap_bytes(value: &Self) -> usize {
        value.as_ref().map_or(0, T::heap_bytes)
    }
    #[inline]
    fn has_nan(value: &Self) -> bool {
        value.as_ref().is_some_and(T::has_nan)
    }
}

// SAFETY: `PLAIN` and `PACKED` are both false, so it promises nothing about its bytes.
unsafe impl<T: State> State for Box<T> {
    const PLAIN: bool = false;
    const PACKED: bool = false;

    fn stable_name() -> String {
        generic_name("Box", &[T::stable_name()])
    }
    fn shape() -> Shape {
        T::shape()
    }
    fn copy(value: &Self) -> Self {
        Box::new(T::copy(value))
    }
    fn copy_from(value: &mut Self, source: &Self) {
        T::copy_from(value, source);
    }
    fn blend(value: &mut Self, toward: &Self, share: f32) {
        T::blend(value, toward, share);
    }
    fn encode<S: Sink>(value: &Self, sink: &mut S) {
        T::encode(value, sink);
    }
    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        T::decode(reader).map(Box::new)
    }
    fn heap_bytes(value: &Self) -> usize {
        size_of::<T>() + T::heap_bytes(value)
    }
    fn has_nan(value: &Self) -> bool {
        T::has_nan(value)
    }
}

// SAFETY: an array is its items, in order and with nothing between them.
unsafe impl<T: State, const N: usize> State for [T; N] {
    const PLAIN: bool = T::PLAIN;
    const PACKED: bool = T::PACKED;

    fn stable_name() -> String {
        format!("[{}; {N}]", T::stable_name())
    }
    fn shape() -> Shape {
        const { assert!(N <= u32::MAX as usize) };
        Shape::Array(Box::new(T::shape()), N as u32)
    }
    #[inline]
    fn copy(value: &Self) -> Self {
        value.each_ref().map(T::copy)
    }
    #[inline]
    fn copy_from(value: &mut Self, source: &Self) {
        value.iter_mut().zip(source).for_each(|(value, source)| T::copy_from(value, source));
    }
    #[inline]
    fn blend(value: &mut Self, toward: &Self, share: f32) {
        value.iter_mut().zip(toward).for_each(|(value, toward)| T::blend(value, toward, share));
    }
    #[inline]
    fn encode<S: Sink>(value: &Self, sink: &mut S) {
        encode_slice(value, sink);
    }
    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let items: SmallVec<[T; N]> =
            (0..N).map(|_| T::decode(reader)).collect::<Result<_, _>>()?;
        items.into_inner().map_err(|_| DecodeError::Truncated)
    }
    #[inline]
    fn heap_bytes(value: &Self) -> usize {
        value.iter().map(T::heap_bytes).sum()
    }
    #[inline]
    fn has_nan(value: &Self) -> bool {
        value.iter().fold(false, |found, item| found | T::has_nan(item))
    }
}

// SAFETY: it has no bytes.
unsafe impl<T: State> State for PhantomData<T> {
    const PLAIN: bool = true;
    const PACKED: bool = true;

    fn stable_name() -> String {
        generic_name("PhantomData", &[T::stable_name()])
    }
    fn shape() -> Shape {
        Shape::Struct(Vec::new())
    }
    fn copy(_: &Self) -> Self {
        PhantomData
    }
    fn encode<S: Sink>(_: &Self, _: &mut S) {}
    fn decode(_: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(PhantomData)
    }
}

macro_rules! tuple {
    ($($T:ident $i:tt),*) => {
        // SAFETY: a tuple owns nothing but its fields. Its layout is unspecified, so it is packed
        // only if it has no bytes.
        #[allow(unused_variables, clippy::unused_unit)]
        unsafe impl<$($T: State),*> State for ($($T,)*) {
            const PLAIN: bool = true $(&& $T::PLAIN)*;
            const PACKED: bool = size_of::<Self>() == 0 $(&& $T::PACKED)*;

            fn stable_name() -> String {
                let names: &[String] = &[$($T::stable_name()),*];
                format!("({})", names.join(", "))
            }
            fn shape() -> Shape {
                Shape::Struct(vec![$(field(stringify!($i), $T::shape(), &[], None)),*])
            }
            #[inline]
            fn copy(value: &Self) -> Self {
                ($($T::copy(&value.$i),)*)
            }
            #[inline]
            fn copy_from(value: &mut Self, source: &Self) {
                $($T::copy_from(&mut value.$i, &source.$i);)*
            }
            #[inline]
            fn blend(value: &mut Self, toward: &Self, share: f32) {
                $($T::blend(&mut value.$i, &toward.$i, share);)*
            }
            #[inline]
            fn encode<S: Sink>(value: &Self, sink: &mut S) {
                $($T::encode(&value.$i, sink);)*
            }
            #[inline]
            fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                Ok(($($T::decode(reader)?,)*))
            }
            #[inline]
            fn heap_bytes(value: &Self) -> usize {
                0 $(+ $T::heap_bytes(&value.$i))*
            }
            #[inline]
            fn has_nan(value: &Self) -> bool {
                false $(| $T::has_nan(&value.$i))*
            }
        }
    };
}

for_each_tuple!(tuple);
