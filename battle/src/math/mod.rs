//! Arithmetic that gives the same bits on every platform.
//!
//! Only `+ - * /`, `sqrt` and the `libm` crate are used. x points right, y points down, and angles
//! are radians from +x.

mod scalar;
mod shapes;
mod vec2;

pub(crate) use scalar::floor;
pub use scalar::{clamp, max, min};
pub(crate) use shapes::in_polygon;
#[doc(hidden)]
pub use shapes::segment_hits_circle;
pub use vec2::Vec2;
pub(crate) use vec2::{direction_from_u16, direction_to_u16};
