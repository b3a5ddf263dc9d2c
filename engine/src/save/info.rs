//! What can be told of a save without loading it.

use super::error::SaveError;
use super::limits;
use super::parse::{Parsed, Preamble};
use super::rows::RowNames;
use crate::describe::Constant;
use crate::tick::Tick;

/// What a save says of itself. Reading it needs none of the saved types.
#[derive(Clone, Debug)]
pub struct SaveInfo {
    pub(crate) preamble: Preamble,
    entities: usize,
}

impl SaveInfo {
    /// The size of the largest save: 2 GiB.
    pub const MAX_BYTES: u64 = limits::BYTES.most;

    /// Checks a save's hash and structure.
    ///
    /// # Errors
    /// If it is no save, or is cut short, corrupt, too large or from a newer format.
    pub fn read(save: &[u8]) -> Result<Self, SaveError> {
        Parsed::read(save).map(|save| Self::of(&save))
    }

    pub(crate) fn of(save: &Parsed<'_>) -> Self {
        let entities = save.archetypes.iter().map(|table| table.entities.len()).sum();
        Self { preamble: save.preamble.clone(), entities }
    }

    /// The digest that a constant had, if the world had it.
    pub fn digest_of<C: Constant>(&self) -> Option<u64> {
        self.preamble.constants.get(&C::name()).copied()
    }

    /// The ids of the rows, if the world had [named](crate::World::name_rows) them. A chunk and a
    /// partial save have only those that they use.
    pub fn row_names(&self) -> Option<&RowNames> {
        self.preamble.rows.as_deref()
    }

    /// The tick that the world stood at.
    pub fn tick(&self) -> Tick {
        self.preamble.tick
    }

    /// The world's seed.
    pub fn seed(&self) -> u64 {
        self.preamble.seed
    }

    /// How many entities were alive.
    pub fn entities(&self) -> usize {
        self.entities
    }

    /// Whether it holds all the state, and not only a [`Selection`](crate::Selection).
    pub fn is_whole(&self) -> bool {
        self.preamble.is_whole
    }
}
