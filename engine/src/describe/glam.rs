//! `State` for glam's types, for each supported version of glam.
//!
//! A type is described by its scalars, so that its bytes do not depend on glam's SIMD features.

use super::shape::{Shape, field};
use super::state::State;
use super::wire::{DecodeError, Reader, Sink};

/// `$packed` is for types that are `repr(C)` scalars under all of glam's features.
macro_rules! scalars {
    ($ty:ty, $name:expr, $array:ty, $packed:expr, $shape:expr, $to:ident, $from:expr, $blend:expr) => {
        // SAFETY: glam's types are `Copy`, and the size check rules out padding.
        unsafe impl State for $ty {
            const PLAIN: bool = true;
            const PACKED: bool =
                $packed && <$array>::PACKED && size_of::<$ty>() == size_of::<$array>();

            fn stable_name() -> String {
                concat!("glam::", $name).to_owned()
            }
            fn shape() -> Shape {
                $shape
            }
            #[inline]
            fn copy(value: &Self) -> Self {
                *value
            }
            #[inline]
            fn blend(value: &mut Self, toward: &Self, share: f32) {
                let mut scalars = value.$to();
                $blend(&mut scalars, &toward.$to(), share);
                *value = $from(scalars);
            }
            #[inline]
            fn encode<S: Sink>(value: &Self, sink: &mut S) {
                <$array>::encode(&value.$to(), sink);
            }
            fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
                <$array>::decode(reader).map($from)
            }
            #[inline]
            fn has_nan(value: &Self) -> bool {
                <$array>::has_nan(&value.$to())
            }
        }
    };
}

fn axes<T: State>(count: usize) -> Shape {
    let names = &["x", "y", "z", "w"][..count];
    Shape::Struct(names.iter().map(|name| field(name, T::shape(), &[], None)).collect())
}

/// Blends two rotations by the short way, and keeps the result a rotation.
fn blend_rotation(value: &mut [f32; 4], toward: &[f32; 4], share: f32) {
    let dot = |a: &[f32; 4], b: &[f32; 4]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    if value == toward {
        return;
    }
    let near = if dot(value, toward) < 0.0 { toward.map(|axis| -axis) } else { *toward };
    State::blend(value, &near, share);
    let length = dot(value, value).sqrt();
    if length > 0.0 {
        *value = value.map(|axis| axis / length);
    }
}

macro_rules! glam {
    ($glam:ident) => {
        glam!(@vectors $glam: Vec2 f32 2, Vec3 f32 3, Vec3A f32 3, Vec4 f32 4);
        glam!(@matrices $glam:
            Mat2 4 true, Mat3 9 true, Mat3A 9 false, Mat4 16 true, Affine2 6 false, Affine3A 12 false);
        scalars!($glam::Quat, "Quat", [f32; 4], true, axes::<f32>(4), to_array,
            $glam::Quat::from_array, blend_rotation);
    };
    // From 0.33 on, these exist only under features of glam's own.
    ($glam:ident, with wider scalars) => {
        glam!($glam);
        glam!(@vectors $glam: DVec2 f64 2, DVec3 f64 3, DVec4 f64 4,
            IVec2 i32 2, IVec3 i32 3, IVec4 i32 4, UVec2 u32 2, UVec3 u32 3, UVec4 u32 4);
    };
    (@vectors $glam:ident: $($ty:ident $scalar:ident $count:literal),*) => {$(
        scalars!($glam::$ty, stringify!($ty), [$scalar; $count], true, axes::<$scalar>($count),
            to_array, $glam::$ty::from_array, State::blend);
    )*};
    (@matrices $glam:ident: $($ty:ident $count:literal $packed:literal),*) => {$(
        scalars!($glam::$ty, stringify!($ty), [f32; $count], $packed, <[f32; $count]>::shape(),
            to_cols_array, |scalars| $glam::$ty::from_cols_array(&scalars), State::blend);
    )*};
}

#[cfg(feature = "glam030")]
glam!(glam030, with wider scalars);
#[cfg(feature = "glam032")]
glam!(glam032, with wider scalars);
#[cfg(feature = "glam033")]
glam!(glam033);
#[cfg(feature = "glam034")]
glam!(glam034);
