//! What rollback, replays and frame sync need of a game.

use std::io;

use retick::{Disabled, Entity, Has, Rules, StepError, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::input::Input;
use crate::near::Near;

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

    /// A second game with the same rules, in which to predict what is near a client's view. Its world
    /// is replaced, so any will do. By default there is none, and a client predicts everything.
    ///
    /// A game that is a world and a [`Schedule`](retick::Schedule) clones the schedule.
    fn fork(&self) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }

    /// Names the entities of this world that a prediction of a view needs: those in it, a margin
    /// around it, and a bounded few more. By default it names them all.
    fn near(&self, near: &mut Near<'_, Self::Input>) {
        self.world().query::<(Entity, Has<Disabled>)>().iter().for_each(|it| near.show(it.0));
    }

    /// Called on the [fork](Self::fork) each time that its world has become a partial copy of the
    /// world of `whole`. It can drop what its resources hold for the entities that were left out.
    fn trim(&mut self, whole: &Self)
    where
        Self: Sized,
    {
        let _ = whole;
    }

    /// As [`prepare_input`](Self::prepare_input), under near prediction. It is called on the confirmed
    /// game, which lacks what has been spawned in `predicted`. By default it goes by the confirmed
    /// game alone.
    fn prepare_near_input(&self, predicted: &Self, input: Self::Input) -> Self::Input
    where
        Self: Sized,
    {
        let _ = predicted;
        self.prepare_input(input)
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
