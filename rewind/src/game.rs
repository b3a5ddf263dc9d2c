//! What rollback, replays and frame sync need of a game.

use std::{fmt, io};

use retick::{Rules, State, StepError, World};
use serde::de::DeserializeOwned;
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

/// The rules that replays and matches compare: the game's [own](Game::rules), and the layout of its
/// input type.
pub fn rules_of<G: Game>(game: &G) -> Rules {
    game.rules().with_input::<G::Input>()
}

/// A world, and a step that takes the players' inputs.
///
/// The world must hold all that the future depends on, since it alone is restored.
pub trait Game {
    /// The game's own inputs.
    type Input: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static;

    /// The world.
    fn world(&self) -> &World;

    /// The world, to be restored or loaded.
    fn world_mut(&mut self) -> &mut World;

    /// Runs one tick with these inputs, in their order. An input can come from another machine, so
    /// one that makes no sense must be ignored, and not fail the step.
    ///
    /// # Errors
    /// Those of [`Schedule::step`](retick::Schedule::step).
    fn step(&mut self, inputs: &[Input<Self::Input>]) -> Result<(), StepError>;

    /// The rules that the game runs under, usually [`Schedule::rules`](retick::Schedule::rules).
    fn rules(&self) -> Rules;

    /// The form in which an input of the local player is sent. A session and a match's client call
    /// it, with the world as the player sees it. A game whose inputs name entities makes them safe
    /// here, since a predicted id can go to another entity. By default the input is sent as it is.
    fn prepare_input(&self, input: Self::Input) -> Self::Input {
        input
    }

    /// The data that the rules read and that designers edit, such as tables and a map, in a form of
    /// the game's own. A replay carries it, and so outlives those edits. By default there is none.
    ///
    /// # Errors
    /// If it cannot be packed.
    fn content(&self) -> io::Result<Vec<u8>> {
        Ok(Vec::new())
    }

    /// Takes the [`content`](Self::content) of a replay in place of its own, and says whether it
    /// did. A state is loaded next. A game that declines must be unchanged, and plays the replay as
    /// one from other rules. By default it declines.
    fn set_content(&mut self, content: &[u8]) -> bool {
        let _ = content;
        false
    }

    /// As [`step`](Self::step), calling `after_system` with each system's name and the world that
    /// it leaves. Implement it with [`Schedule::stepper`](retick::Schedule::stepper), and a desync
    /// is traced to its system. By default it just steps.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    fn step_traced(
        &mut self,
        inputs: &[Input<Self::Input>],
        after_system: &mut dyn FnMut(&str, &World),
    ) -> Result<(), StepError> {
        let _ = after_system;
        self.step(inputs)
    }
}
