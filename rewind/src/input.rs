//! Players, and what they do in a tick.

use std::fmt;

use retick::State;
use serde::{Deserialize, Serialize};

/// A player, for as long as one fight lasts.
#[derive(
    State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[retick(name = "retick::PlayerId")]
#[repr(transparent)]
pub struct PlayerId(pub u32);

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One thing that a player did in a tick.
///
/// An input is a message, such as "start moving east", and not a held state. Most ticks have none,
/// so that is what is predicted for a remote player. A game keeps held buttons in its world.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input<I> {
    /// Who did it.
    pub player: PlayerId,
    /// What they did.
    pub action: Action<I>,
}

/// What a player did: come, go, or play. A game ignores the kinds that it does not know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Action<I> {
    /// Entered the game at its start.
    Enter {
        /// The player's name.
        name: String,
        /// The game's own data about the player.
        data: Vec<u8>,
    },
    /// Joined a game that was running.
    Join {
        /// The player's name.
        name: String,
        /// The game's own data about the player.
        data: Vec<u8>,
    },
    /// Left for good.
    Leave,
    /// Made one of the game's own inputs.
    Play(I),
}
