//! Attacks and skills, from the choice of one to its last strike.

mod aim;
mod choice;
mod progress;
mod strike;
mod wishes;

pub(crate) use choice::choose;
pub(crate) use progress::advance;
