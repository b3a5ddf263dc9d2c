//! Who decides what for whom.
//!
//! A decision reads the world as the last `survey` saw it and writes only the deciding unit's own
//! components, so all units decide in parallel and no order among them can matter.

mod agent;
mod heroes;
mod legions;
mod monsters;
mod senses;

pub(crate) use heroes::decide as heroes;
pub(crate) use legions::decide as legions;
pub(crate) use monsters::decide as monsters;
