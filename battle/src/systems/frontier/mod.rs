//! The systems of a streamed land.

mod harvest;
mod streaming;

pub use harvest::harvest;
pub use streaming::streaming;
