//! Who has won a fight, by team. A battle knows only "won" and "lost", and only if it has objectives.

mod referee;
mod sides;

pub(crate) use referee::{Ending, Referee, Verdict};
pub(crate) use sides::{Sides, Teams};
