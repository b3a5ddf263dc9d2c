//! What a host adds to each tick of a local game.

use retick::Tick;

use super::error::SessionError;
use crate::game::Game;
use crate::input::Input;

/// The tick of a local game that is about to be stepped.
#[derive(Debug)]
#[non_exhaustive]
pub struct NextTick<'a, G: Game> {
    /// The game. A change to its state is an edit from outside, which ends a recording.
    pub game: &'a mut G,
    /// The tick's inputs, which start as those that were sent since the last tick.
    pub inputs: &'a mut Vec<Input<G::Input>>,
    /// The earliest tick to which the session can still go back.
    pub horizon: Tick,
}

/// What a host adds to each tick of a local game. A replay and a match call neither method, since
/// their inputs are settled elsewhere.
pub trait Hooks<G: Game> {
    /// What the session's calls fail with when they are given these hooks.
    type Error: From<SessionError>;

    /// Adds inputs of the host's own, such as those of scripted players or streamed chunks. They
    /// are recorded with the player's.
    ///
    /// # Errors
    /// The host's own. The tick is then not stepped, and the inputs that were sent go on waiting.
    fn before_step(&mut self, next: NextTick<'_, G>) -> Result<(), Self::Error> {
        let _ = next;
        Ok(())
    }

    /// Takes the game exactly one tick on. Replace it to time the step, or to step through a
    /// [`Verifier`](crate::Verifier).
    ///
    /// # Errors
    /// If the step fails.
    fn step(&mut self, game: &mut G, inputs: &[Input<G::Input>]) -> Result<(), Self::Error> {
        Ok(game.step(inputs).map_err(SessionError::Step)?)
    }
}

/// No hooks.
impl<G: Game> Hooks<G> for () {
    type Error = SessionError;
}
