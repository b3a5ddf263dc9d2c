//! Writing a replay of what a session plays.

use std::path::Path;

use super::error::SessionError;
use super::source::Source;
use super::state::Session;
use crate::game::Game;
use crate::replay::{Recorder, Recording, ReplayKind, Stopped};

impl<G: Game + 'static> Session<G> {
    /// Starts to write a replay. In a local game it follows seeks and rewinds, and an edit ends it.
    /// In a match it holds the confirmed ticks.
    ///
    /// # Errors
    /// While recording, in a replay, while the world is rewinding, for a state replay of a match,
    /// and if the file cannot be written.
    pub fn start_recording(
        &mut self,
        path: impl AsRef<Path>,
        recording: Recording,
    ) -> Result<(), SessionError> {
        if self.recorder.is_some() || self.is_recording() {
            return Err(SessionError::AlreadyRecording);
        }
        if let Source::Match(client) = &mut self.source {
            if recording.kind != ReplayKind::Inputs {
                return Err(SessionError::StateReplay);
            }
            let Recording { metadata, keyframes, .. } = recording;
            return Ok(client.start_recording(path.as_ref(), &metadata, keyframes)?);
        }
        self.check_editable()?;
        self.recorder = Some(Recorder::create(path, self.game(), recording)?);
        Ok(())
    }

    /// Whether ticks are being recorded.
    pub fn is_recording(&self) -> bool {
        match &self.source {
            Source::Match(client) => client.is_recording(),
            _ => self.recorder.as_ref().is_some_and(Recorder::is_recording),
        }
    }

    /// Why the recording of a local game has ended early, until it is finished.
    pub fn recording_stopped(&self) -> Option<&Stopped> {
        self.stopped.as_ref()
    }

    /// Ends the recording, and waits until it is on disk. Dropping the session ends it too, but
    /// adds no last keyframe and reports no failure.
    ///
    /// # Errors
    /// If a local game has no recording, if the file could not be written, or if the recording had
    /// ended early. It then still plays up to there.
    pub fn finish_recording(&mut self) -> Result<(), SessionError> {
        if let Source::Match(client) = &mut self.source {
            return Ok(client.finish_recording()?);
        }
        let (recorder, stopped) = (self.recorder.take(), self.stopped.take());
        recorder.ok_or(SessionError::NotRecording)?.finish(self.game())?;
        stopped.map_or(Ok(()), |cause| Err(cause.into()))
    }
}
