//! Why a battle cannot be built or loaded.

use retick::SaveError;

/// Why a battle cannot be built, or units cannot be placed in it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BattleError {
    /// A value in the tables or the scenario is out of range, or refers to nothing.
    #[error("{place}: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The row, or the part of the scenario.
        place: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The map is too small.
    #[error("{map}: has room for {room} units, one to a connected open cell, not for {units}")]
    #[non_exhaustive]
    NoRoom {
        /// The map's name.
        map: String,
        /// The units that fit.
        room: usize,
        /// The units asked for.
        units: usize,
    },
    /// The world has no tables and scenario, so it is not a battle's.
    #[error("the world does not belong to a battle")]
    NotABattle,
    /// The scenario has a frontier, and this build cannot run one.
    #[error("a scenario with a frontier needs the cargo feature `frontier`")]
    FrontierLeftOut,
}

/// Why a battle refuses a save.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// It was made on another map.
    #[error("the save was made on another map; start the battle from the save's own scenario")]
    OtherMap,
    /// It was made in a scenario whose state means something else.
    #[error(
        "the save was made in another scenario: the tick rate, waves, portals, objectives, armies or \
         frontier differ, or the teams or groups of a save that holds no ids; start the battle from \
         the save's own"
    )]
    OtherScenario,
    /// It holds no ids, and does not fit the rows that are at its numbers.
    #[error(
        "the save holds no ids, and rows seem to have moved since it was made: {problem}. Name the \
         tables that it was made with"
    )]
    #[non_exhaustive]
    RowsMoved {
        /// What does not fit.
        problem: String,
    },
    /// A row that it uses has changed in a way that no unit can follow.
    #[error("the save does not fit the tables: {problem}")]
    #[non_exhaustive]
    Unfit {
        /// What does not fit.
        problem: String,
    },
    /// It is damaged, its types are not this world's, or a row that it uses is gone.
    #[error(transparent)]
    Save(#[from] SaveError),
}
