//! Descriptions that a field takes from its attribute and not from its type.

use std::any::type_name;
use std::f32::consts::{PI, TAU};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::links::relink_foreign;
use super::shape::Shape;
use super::state::State;
use super::trace::serde_layout;
use super::wire::{DecodeError, Reader, Sink, put_len};

/// [`State`] for a `T`, implemented on its behalf.
///
/// # Safety
/// As for [`State`].
#[allow(missing_docs, clippy::missing_errors_doc, reason = "each item mirrors one of `State`")]
#[diagnostic::on_unimplemented(
    message = "this attribute does not fit a field of type `{T}`",
    note = "`angle` takes an `f32`, and `serde` a type that is `Clone + Serialize + DeserializeOwned`"
)]
pub unsafe trait Codec<T> {
    const PLAIN: bool;
    const PACKED: bool;
    fn shape() -> Shape;
    /// A hash of what its shape does not show.
    fn layout() -> u64 {
        0
    }

    fn copy(value: &T) -> T;
    fn copy_from(value: &mut T, source: &T);
    fn blend(value: &mut T, toward: &T, share: f32);
    fn encode<S: Sink>(value: &T, sink: &mut S);
    fn decode(reader: &mut Reader<'_>) -> Result<T, DecodeError>;
    fn heap_bytes(value: &T) -> usize;
    fn has_nan(value: &T) -> bool;
}

/// `#[retick(angle)]`.
#[derive(Debug)]
pub struct Angle;

// SAFETY: the constants are those of `f32`.
unsafe impl Codec<f32> for Angle {
    const PLAIN: bool = f32::PLAIN;
    const PACKED: bool = f32::PACKED;

    fn shape() -> Shape {
        Shape::Angle
    }
    #[inline]
    fn copy(value: &f32) -> f32 {
        *value
    }
    #[inline]
    fn copy_from(value: &mut f32, source: &f32) {
        *value = *source;
    }
    #[inline]
    fn blend(value: &mut f32, toward: &f32, share: f32) {
        if *toward != *value {
            let near = *value + ((*toward - *value + PI).rem_euclid(TAU) - PI);
            f32::blend(value, &near, share);
        }
    }
    #[inline]
    fn encode<S: Sink>(value: &f32, sink: &mut S) {
        f32::encode(value, sink);
    }
    #[inline]
    fn decode(reader: &mut Reader<'_>) -> Result<f32, DecodeError> {
        f32::decode(reader)
    }
    #[inline]
    fn heap_bytes(_: &f32) -> usize {
        0
    }
    #[inline]
    fn has_nan(value: &f32) -> bool {
        value.is_nan()
    }
}

/// `#[retick(serde)]`.
#[derive(Debug)]
pub struct Serde;

// SAFETY: `PLAIN` and `PACKED` are both false, so it promises nothing about its bytes.
unsafe impl<T: Clone + Serialize + DeserializeOwned + 'static> Codec<T> for Serde {
    const PLAIN: bool = false;
    const PACKED: bool = false;

    fn shape() -> Shape {
        Shape::Opaque
    }
    fn layout() -> u64 {
        serde_layout::<T>()
    }
    fn copy(value: &T) -> T {
        value.clone()
    }
    fn copy_from(value: &mut T, source: &T) {
        value.clone_from(source);
    }
    fn blend(_: &mut T, _: &T, _: f32) {}
    fn encode<S: Sink>(value: &T, sink: &mut S) {
        let serialize = || {
            postcard::to_stdvec(value).unwrap_or_else(|error| {
                panic!("`{}` cannot be encoded with postcard: {error}", type_name::<T>())
            })
        };
        let bytes = if S::SEES_LINKS { relink_foreign(serialize, sink) } else { serialize() };
        put_len(sink, bytes.len());
        sink.put(&bytes);
    }
    fn decode(reader: &mut Reader<'_>) -> Result<T, DecodeError> {
        match postcard::take_from_bytes(reader.blob()?) {
            Ok((value, [])) => Ok(value),
            _ => Err(DecodeError::Invalid(type_name::<T>())),
        }
    }
    fn heap_bytes(value: &T) -> usize {
        postcard::serialize_with_flavor(value, postcard::ser_flavors::Size::default()).unwrap_or(0)
    }
    fn has_nan(_: &T) -> bool {
        false
    }
}
