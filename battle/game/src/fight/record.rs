//! `--record`

use std::path::PathBuf;
use std::time::Duration;

use retick_battle::Battle;
use retick_rewind::{Recording, Session};

use super::metadata;
use super::outputs::unwritable;
use super::setup::SetupArgs;
use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct RecordArgs {
    /// Write a replay as the fight goes
    #[arg(long, value_name = "FILE")]
    pub(super) record: Option<PathBuf>,
    /// Seconds between the replay's keyframes, from which it seeks; 0 for none, and no copy of the content [default: 10]
    #[arg(long, value_name = "SECONDS", requires = "record")]
    keyframes: Option<u32>,
    /// Record what is drawn instead of the inputs: far larger, but it plays under any rules
    #[arg(long, requires = "record", conflicts_with = "keyframes")]
    record_state: bool,
}

impl RecordArgs {
    pub(super) fn start(
        &self,
        session: &mut Session<Battle>,
        setup: &SetupArgs,
    ) -> Result<(), Failure> {
        let Some(path) = &self.record else { return Ok(()) };
        let recording = match self.keyframes {
            _ if self.record_state => Battle::state_recording(),
            None => Recording::inputs(),
            Some(0) => Recording::inputs().keyframes(None),
            Some(every) => Recording::inputs().keyframes(Some(Duration::from_secs(every.into()))),
        };
        let recording = recording.metadata(metadata::write(setup, path));
        session.start_recording(path, recording).map_err(|error| unwritable(path, error))
    }

    /// Whatever ended the recording early is a failure.
    pub(super) fn finish(&self, session: &mut Session<Battle>) -> Result<(), Failure> {
        let Some(path) = &self.record else { return Ok(()) };
        session.finish_recording().map_err(|error| Failure::file(path, error))
    }
}
