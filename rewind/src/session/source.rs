//! Where a session's inputs come from, and so who holds its game.

use std::any::Any;
use std::error::Error;
use std::path::Path;
use std::time::Duration;

use super::error::SessionError;
use crate::game::Game;
use crate::input::PlayerId;
use crate::near::View;
use crate::observer::Observer;
use crate::replay::{Player, ReplayError};
use crate::rollback::{Advance, RollbackError};
use crate::worlds::Worlds;

/// One player's end of a match, as a [`Session`](crate::Session) drives it. `retick_net::Client` is
/// one. Build another on a [`Rollback`](crate::Rollback), which holds the game and the observer.
pub trait MatchClient<G: Game>: Any + Send {
    /// That of [`Rollback::game`](crate::Rollback::game).
    fn game(&self) -> &G;

    /// That of [`Rollback::worlds`](crate::Rollback::worlds). By default it is just the game.
    fn worlds(&self) -> Worlds<'_, G> {
        Worlds::new(self.game())
    }

    /// As [`Rollback::set_view`](crate::Rollback::set_view). By default everything is predicted.
    fn set_view(&mut self, view: Option<View>) {
        let _ = view;
    }

    /// The local player's seat, once it is known.
    fn player(&self) -> Option<PlayerId>;

    /// Sends an input of the local player.
    ///
    /// # Errors
    /// If the input will not enter the match.
    fn send(&mut self, input: G::Input) -> Result<(), Box<dyn Error + Send + Sync>>;

    /// Lets `elapsed` of the host's time pass: reads what has arrived, simulates and sends.
    ///
    /// # Errors
    /// If the game cannot be simulated.
    fn advance(&mut self, elapsed: Duration) -> Result<Advance, RollbackError>;

    /// How much of the time until the next tick has passed, from 0 to 1.
    fn fraction(&self) -> f32;

    /// That of [`Rollback::observer`](crate::Rollback::observer).
    fn observer(&self) -> &Observer;

    /// That of [`Rollback::observer_mut`](crate::Rollback::observer_mut).
    fn observer_mut(&mut self) -> &mut Observer;

    /// Starts an input replay of the confirmed ticks, with this text in its header and this time
    /// between its keyframes.
    ///
    /// # Errors
    /// If the file cannot be written.
    fn start_recording(
        &mut self,
        path: &Path,
        metadata: &str,
        keyframes: Option<Duration>,
    ) -> Result<(), ReplayError>;

    /// Whether a recording was started, and has neither failed nor been finished.
    fn is_recording(&self) -> bool;

    /// Ends the recording, and waits until it is on disk.
    ///
    /// # Errors
    /// If it could not be written, now or earlier.
    fn finish_recording(&mut self) -> Result<(), ReplayError>;
}

pub(super) enum Source<G: Game> {
    Local(G),
    Replay(Box<Player<G>>),
    Match(Box<dyn MatchClient<G>>),
    /// Holds the place while the game moves into a player or out of one, which cannot fail.
    Moving,
}

impl<G: Game + 'static> Source<G> {
    pub(super) fn game(&self) -> &G {
        match self {
            Self::Local(game) => game,
            Self::Replay(player) => player.game(),
            Self::Match(client) => client.game(),
            Self::Moving => unreachable!("the game is put back before the call returns"),
        }
    }

    /// The game, if it is local.
    pub(super) fn local(&mut self) -> Result<&mut G, SessionError> {
        match self {
            Self::Local(game) => Ok(game),
            Self::Match(_) => Err(SessionError::InMatch),
            _ => Err(SessionError::Replaying),
        }
    }

    pub(super) fn replace_with(&mut self, change: impl FnOnce(Self) -> Self) {
        *self = change(std::mem::replace(self, Self::Moving));
    }
}
