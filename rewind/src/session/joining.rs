//! Taking a local game into a match.

use super::error::SessionError;
use super::source::{MatchClient, Source};
use super::state::Session;
use crate::game::Game;

impl<G: Game + 'static> Session<G> {
    /// Hands the local game to the client that `connect` makes of it, and plays that match from now
    /// on. It is then as if made by [`from_match`](Self::from_match): it has no past, and watches
    /// and interpolates nothing until it is asked again.
    ///
    /// # Errors
    /// As [`check_editable`](Self::check_editable), and while recording. `connect` is then not called.
    pub fn enter_match<C: MatchClient<G>>(
        &mut self,
        connect: impl FnOnce(G) -> C,
    ) -> Result<(), SessionError> {
        self.check_editable()?;
        if self.recorder.is_some() {
            return Err(SessionError::AlreadyRecording);
        }
        self.stop_rewind()?;
        if let Source::Local(game) = std::mem::replace(&mut self.source, Source::Moving) {
            *self = Self::from_match(connect(game));
        }
        Ok(())
    }
}
