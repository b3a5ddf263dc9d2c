//! `State` for collections that own heap memory. They step in playback and never blend.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use smallvec::SmallVec;

use super::shape::Shape;
use super::state::{State, encode_slice, generic_name};
use super::wire::{DecodeError, Reader, Sink, put_len};

// SAFETY: `PLAIN` and `PACKED` are both false, so it promises nothing about its bytes.
unsafe impl State for String {
    const PLAIN: bool = false;
    const PACKED: bool = false;

    fn stable_name() -> String {
        "String".to_owned()
    }
    fn shape() -> Shape {
        Shape::String
    }
    fn copy(value: &Self) -> Self {
        value.clone()
    }
    fn copy_from(value: &mut Self, source: &Self) {
        value.clone_from(source);
    }
    fn encode<S: Sink>(value: &Self, sink: &mut S) {
        put_len(sink, value.len());
        sink.put(value.as_bytes());
    }
    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let text = str::from_utf8(reader.blob()?).map_err(|_| DecodeError::Invalid("string"))?;
        Ok(text.to_owned())
    }
    fn heap_bytes(value: &Self) -> usize {
        value.len()
    }
}

/// The parts of `State` that all collections of `T` share.
macro_rules! list {
    ($bare:literal) => {
        const PLAIN: bool = false;
        const PACKED: bool = false;

        fn stable_name() -> String {
            generic_name($bare, &[T::stable_name()])
        }
        fn shape() -> Shape {
            Shape::List(Box::new(T::shape()))
        }
        fn copy(value: &Self) -> Self {
            value.iter().map(T::copy).collect()
        }
        fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
            (0..reader.count()?).map(|_| T::decode(reader)).collect()
        }
        fn heap_bytes(value: &Self) -> usize {
            let nested = if T::PLAIN { 0 } else { value.iter().map(T::heap_bytes).sum() };
            value.len() * size_of::<T>() + nested
        }
        fn has_nan(value: &Self) -> bool {
            value.iter().any(T::has_nan)
        }
    };
}

/// `copy_from` for collections that keep their items in sequence.
macro_rules! copy_in_place {
    () => {
        fn copy_from(value: &mut Self, source: &Self) {
            value.truncate(if T::PLAIN { 0 } else { source.len() });
            value.iter_mut().zip(source).for_each(|(item, source)| T::copy_from(item, source));
            value.extend(source.iter().skip(value.len()).map(T::copy));
        }
    };
}

// SAFETY: `PLAIN` and `PACKED` are both false, so it promises nothing about its bytes.
unsafe impl<T: State> State for Vec<T> {
    list!("Vec");
    fn copy_from(value: &mut Self, source: &Self) {
        if !T::PLAIN {
            value.truncate(source.len());
            value.iter_mut().zip(source).for_each(|(item, source)| T::copy_from(item, source));
            return value.extend(source[value.len()..].iter().map(T::copy));
        }
        value.clear();
        value.reserve(source.len());
        // SAFETY: there is room, and a plain value is copied by its bytes.
        unsafe {
            value.as_mut_ptr().copy_from_nonoverlapping(source.as_ptr(), source.len());
            value.set_len(source.len());
        }
    }
    fn encode<S: Sink>(value: &Self, sink: &mut S) {
        put_len(sink, value.len());
        encode_slice(value, sink);
    }
}

// SAFETY: `PLAIN` and `PACKED` are both false, so it promises nothing about its bytes.
unsafe impl<T: State, const N: usize> State for SmallVec<[T; N]> {
    list!("SmallVec");
    copy_in_place!();
    fn encode<S: Sink>(value: &Self, sink: &mut S) {
        put_len(sink, value.len());
        encode_slice(value, sink);
    }
}

// SAFETY: `PLAIN` and `PACKED` are both false, so it promises nothing about its bytes.
unsafe impl<T: State> State for VecDeque<T> {
    list!("VecDeque");
    copy_in_place!();
    fn encode<S: Sink>(value: &Self, sink: &mut S) {
        // Item by item, so that where the buffer wraps around cannot show.
        put_len(sink, value.len());
        value.iter().for_each(|item| T::encode(item, sink));
    }
}

// SAFETY: `PLAIN` and `PACKED` are both false, so it promises nothing about its bytes.
unsafe impl<T: State + Ord> State for BTreeSet<T> {
    list!("BTreeSet");
    fn copy_from(value: &mut Self, source: &Self) {
        if !same_items(value.iter(), source.iter()) {
            *value = Self::copy(source);
        }
    }
    fn encode<S: Sink>(value: &Self, sink: &mut S) {
        put_len(sink, value.len());
        value.iter().for_each(|item| T::encode(item, sink));
    }
}

// SAFETY: `PLAIN` and `PACKED` are both false, so it promises nothing about its bytes.
unsafe impl<K: State + Ord, V: State> State for BTreeMap<K, V> {
    const PLAIN: bool = false;
    const PACKED: bool = false;

    fn stable_name() -> String {
        generic_name("BTreeMap", &[K::stable_name(), V::stable_name()])
    }
    fn shape() -> Shape {
        Shape::Map(Box::new(K::shape()), Box::new(V::shape()))
    }
    fn copy(value: &Self) -> Self {
        value.iter().map(|(key, item)| (K::copy(key), V::copy(item))).collect()
    }
    fn copy_from(value: &mut Self, source: &Self) {
        if same_items(value.keys(), source.keys()) {
            let pairs = value.values_mut().zip(source.values());
            pairs.for_each(|(item, source)| V::copy_from(item, source));
        } else {
            *value = Self::copy(source);
        }
    }
    fn encode<S: Sink>(value: &Self, sink: &mut S) {
        put_len(sink, value.len());
        for (key, item) in value {
            K::encode(key, sink);
            V::encode(item, sink);
        }
    }
    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        (0..reader.count()?).map(|_| <(K, V)>::decode(reader)).collect()
    }
    fn heap_bytes(value: &Self) -> usize {
        let entry = |(key, item)| size_of::<(K, V)>() + K::heap_bytes(key) + V::heap_bytes(item);
        value.iter().map(entry).sum()
    }
    fn has_nan(value: &Self) -> bool {
        value.iter().any(|(key, item)| K::has_nan(key) || V::has_nan(item))
    }
}

/// Whether two sequences have the same canonical bytes. A key's `Eq` may ignore some of its fields,
/// so it cannot say whether a copy is needed.
fn same_items<'a, T: State>(
    first: impl ExactSizeIterator<Item = &'a T>,
    second: impl ExactSizeIterator<Item = &'a T>,
) -> bool {
    struct Bytes(SmallVec<[u8; 64]>);
    impl Sink for Bytes {
        fn put(&mut self, bytes: &[u8]) {
            self.0.extend_from_slice(bytes);
        }
    }
    let bytes = |item: &T| {
        let mut bytes = Bytes(SmallVec::new());
        T::encode(item, &mut bytes);
        bytes.0
    };
    first.len() == second.len() && first.zip(second).all(|(a, b)| bytes(a) == bytes(b))
}
