//! The scenario's own rules: waves, portals, objectives and the pace of time.

mod clock;
mod objectives;
mod portals;
mod waves;

pub use clock::clock;
pub use objectives::objectives;
pub use portals::portals;
pub use waves::waves;
