//! `--record`

use std::path::{Path, PathBuf};
use std::time::Duration;

use retick_battle::{Battle, Command};
use retick_rewind::{Input, Recorder, Recording, Stopped};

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

/// The recording of one fight, if one was asked for. Whatever ends it early is a failure.
pub(crate) struct Tape(Option<(PathBuf, Recorder)>);

impl RecordArgs {
    pub(crate) fn start(&self, battle: &Battle, setup: &SetupArgs) -> Result<Tape, Failure> {
        let Some(path) = &self.record else { return Ok(Tape(None)) };
        let recording = match self.keyframes {
            _ if self.record_state => Battle::state_recording(),
            None => Recording::inputs(),
            Some(0) => Recording::inputs().keyframes(None),
            Some(every) => Recording::inputs().keyframes(Some(Duration::from_secs(every.into()))),
        };
        let recorder =
            Recorder::create(path, battle, recording.metadata(metadata::write(setup, path)))
                .map_err(|error| unwritable(path, error))?;
        Ok(Tape(Some((path.clone(), recorder))))
    }
}

fn still_running(path: &Path, stopped: Option<Stopped>) -> Result<(), Failure> {
    stopped.map_or(Ok(()), |reason| Err(Failure::file(path, reason)))
}

impl Tape {
    /// Has `step` take the battle one tick on with these inputs, and records that.
    pub(crate) fn step<T>(
        &mut self,
        battle: &mut Battle,
        inputs: Vec<Input<Command>>,
        step: impl FnOnce(&mut Battle, Vec<Input<Command>>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let Some((path, recorder)) = &mut self.0 else { return step(battle, inputs) };
        still_running(path, recorder.before_step(battle))?;
        let value = step(battle, inputs.clone())?;
        still_running(path, recorder.after_step(battle, &inputs))?;
        Ok(value)
    }

    pub(crate) fn finish(self, battle: &Battle) -> Result<(), Failure> {
        let Some((path, recorder)) = self.0 else { return Ok(()) };
        recorder.finish(battle).map_err(|error| Failure::file(&path, error))
    }
}
