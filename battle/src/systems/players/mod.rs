//! What players' inputs do.

mod inputs;
mod trade;

pub use inputs::inputs;
