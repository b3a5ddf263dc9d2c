//! A client as the source of a [`Session`](retick_rewind::Session).

use std::{error::Error, path::Path, time::Duration};

use retick_rewind::{
    Advance, Game, MatchClient, Observer, PlayerId, ReplayError, RollbackError, View, Worlds,
};

use super::{Client, MatchRecorder};

impl<G: Game + Send + 'static> MatchClient<G> for Client<G> {
    fn game(&self) -> &G {
        self.game()
    }

    fn worlds(&self) -> Worlds<'_, G> {
        self.worlds()
    }

    fn set_view(&mut self, view: Option<View>) {
        self.set_view(view);
    }

    fn player(&self) -> Option<PlayerId> {
        self.player()
    }

    fn send(&mut self, input: G::Input) -> Result<(), Box<dyn Error + Send + Sync>> {
        Ok(self.send(&input).map(drop)?)
    }

    fn advance(&mut self, elapsed: Duration) -> Result<Advance, RollbackError> {
        self.update(self.now.saturating_add(elapsed))
    }

    fn fraction(&self) -> f32 {
        self.fraction()
    }

    fn observer(&self) -> &Observer {
        self.rollback.observer()
    }

    fn observer_mut(&mut self) -> &mut Observer {
        self.rollback.observer_mut()
    }

    fn start_recording(
        &mut self,
        path: &Path,
        metadata: &str,
        keyframes: Option<Duration>,
    ) -> Result<(), ReplayError> {
        self.record(MatchRecorder::new(path)?.metadata(metadata).keyframes(keyframes));
        if self.recording.is_err() { self.finish_recording() } else { Ok(()) }
    }

    fn is_recording(&self) -> bool {
        matches!(self.recording, Ok(Some(_)))
    }

    fn finish_recording(&mut self) -> Result<(), ReplayError> {
        self.finish_recording()
    }
}
