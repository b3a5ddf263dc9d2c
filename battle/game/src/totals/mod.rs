//! Damage, healing, kills and survivors by team, character and skill. They are counted from a fight's
//! events, outside its world, so `run`, `balance` and the window all show the same figures.

mod breakdown;
mod figures;
mod scorer;

pub(crate) use breakdown::{Breakdown, Part, TeamPart};
pub(crate) use figures::{Figure, Figures};
pub(crate) use scorer::{Scorer, Totals};
