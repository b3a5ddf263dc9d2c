//! Agones, over its two REST interfaces: the SDK server beside a relay, and the allocator.

mod allocator;
mod sdk;

pub use allocator::Allocator;
pub(super) use sdk::Sdk;

/// The Counter of a game server that holds how many rooms it has, and how many it may.
const COUNTER: &str = "rooms";
