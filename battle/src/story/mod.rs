//! The scenario's own rules: waves, portals, objectives and the pace of time.

mod clock;
mod conditions;
mod objectives;
mod portals;
mod waves;

pub(crate) use clock::{keep_time, unpaused};
pub(crate) use objectives::judge;
pub use portals::Gate;
pub(crate) use portals::carry;
pub(crate) use waves::call_waves;
