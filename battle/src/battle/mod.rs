//! A fight as a whole: its handle and its pipeline.

mod fight;
mod near;
mod pipeline;
mod replays;
mod saves;
mod seams;
mod surveys;

pub use fight::Battle;
