//! Attacks and skills, from the choice of one to its last strike.

mod actor;
mod requests;
mod skill_choice;
mod skills;
mod strike;

pub use skill_choice::{ChoiceColumns, skill_choice};
pub use skills::{SkillColumns, skills};
