//! What players send, and what it does.

mod command;
mod inputs;
mod keys;
mod orders;
mod seats;
mod trade;

pub use command::{Command, Deed, Order};
pub use inputs::Inputs;
pub(crate) use inputs::obey;
pub use keys::{Selection, UnitKey};
pub(crate) use seats::enter;
pub use trade::TALK_RANGE;
