//! Arithmetic that gives the same bits on every platform.
//!
//! Only `+ - * /`, `sqrt` and the `libm` crate are used. x points right, y points down, and angles
//! are radians from +x.

mod partition;
mod scalar;
mod shapes;
mod vec2;

pub(crate) use partition::BLOCK;
pub use partition::{Rows, partition_rows};
pub(crate) use scalar::whole;
pub use scalar::{clamp, floor, max, min};
pub use shapes::{in_polygon, segment_hits_circle};
pub use vec2::{Vec2, direction_from_u16, direction_to_u16};
