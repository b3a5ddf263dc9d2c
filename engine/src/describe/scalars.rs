//! `State` for numbers and the other types that have no fields.

use super::shape::Shape;
use super::state::State;
use super::wire::{DecodeError, Link, Reader, Sink};
use crate::entity::Entity;

macro_rules! scalar {
    ($ty:ty, $name:expr, $shape:ident, $encode:expr, $decode:expr $(, $extra:item)*) => {
        // SAFETY: these types are `Copy` and have no padding.
        unsafe impl State for $ty {
            const PLAIN: bool = true;
            const PACKED: bool = cfg!(target_endian = "little");

            fn stable_name() -> String {
                $name.to_owned()
            }
            fn shape() -> Shape {
                Shape::$shape
            }
            #[inline]
            fn copy(value: &Self) -> Self {
                *value
            }
            #[inline]
            fn encode<S: Sink>(value: &Self, sink: &mut S) {
                sink.put(&$encode(*value));
            }
            #[inline]
            fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                $decode(reader.array()?).ok_or(DecodeError::Invalid($name))
            }
            $($extra)*
        }
    };
}

macro_rules! number {
    ($ty:ty, $shape:ident $(, $extra:item)*) => {
        scalar!(
            $ty,
            stringify!($ty),
            $shape,
            <$ty>::to_le_bytes,
            |bytes| Some(<$ty>::from_le_bytes(bytes))
            $(, $extra)*
        );
    };
}

macro_rules! float {
    ($ty:ty, $shape:ident) => {
        number!(
            $ty,
            $shape,
            #[inline]
            fn blend(value: &mut Self, toward: &Self, share: f32) {
                // A gap to or from an infinity would make a NaN, so such a value steps.
                let gap = *toward - *value;
                if gap.is_finite() && gap != 0.0 {
                    *value += gap * <$ty>::from(share);
                }
            },
            #[inline]
            fn has_nan(value: &Self) -> bool {
                value.is_nan()
            }
        );
    };
}

number!(u8, U8);
number!(u16, U16);
number!(u32, U32);
number!(u64, U64);
number!(i8, I8);
number!(i16, I16);
number!(i32, I32);
number!(i64, I64);
float!(f32, F32);
float!(f64, F64);

scalar!(bool, "bool", Bool, |value| [u8::from(value)], |[byte]: [u8; 1]| {
    (byte < 2).then_some(byte == 1)
});
scalar!(char, "char", Char, |value| u32::from(value).to_le_bytes(), |bytes| {
    char::from_u32(u32::from_le_bytes(bytes))
});

// SAFETY: it is `Copy`, and is two `u32`s with no padding, in the order in which they are encoded.
unsafe impl State for Entity {
    const PLAIN: bool = true;
    const PACKED: bool = cfg!(target_endian = "little");

    fn stable_name() -> String {
        "retick::Entity".to_owned()
    }
    fn shape() -> Shape {
        Shape::Entity
    }
    #[inline]
    fn copy(value: &Self) -> Self {
        *value
    }
    #[inline]
    fn encode<S: Sink>(value: &Self, sink: &mut S) {
        let link = sink.link(Link::Entity(*value));
        let entity = if let Link::Entity(entity) = link { entity } else { *value };
        sink.put(&entity.to_bits().to_le_bytes());
    }
    #[inline]
    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Self::from_bits(u64::decode(reader)?).ok_or(DecodeError::Invalid("retick::Entity"))
    }
}
