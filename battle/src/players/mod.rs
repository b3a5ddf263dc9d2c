//! What players send, and what it does.

mod command;
mod inputs;
mod orders;
mod seats;
mod trade;

pub use command::{Command, Order};
pub use inputs::Inputs;
pub(crate) use inputs::obey;
pub(crate) use seats::enter;
pub use trade::TALK_RANGE;
