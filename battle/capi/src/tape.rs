//! The recording of a battle's inputs.

use retick_battle::{Battle, Command, Provenance};
use retick_rewind::{Input, Recorder, Recording, Stopped};

use crate::status::*;

/// The recording of a battle, if there is one.
pub(crate) struct Tape {
    /// What the battle was made from, for `retick replay`.
    provenance: Provenance,
    recorder: Option<Recorder>,
    stopped: Option<Stopped>,
}

impl Tape {
    pub(crate) fn new(provenance: Provenance) -> Self {
        Self { provenance, recorder: None, stopped: None }
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.recorder.as_ref().is_some_and(Recorder::is_recording)
    }

    pub(crate) fn step(&mut self, battle: &mut Battle, inputs: &[Input<Command>]) -> Outcome {
        // A broken battle refuses the step, and must not pass for an edited one.
        let Some(recorder) = self.recorder.as_mut().filter(|_| !battle.world().is_broken()) else {
            return Ok(battle.step(inputs)?);
        };
        self.stopped = self.stopped.take().or(recorder.before_step(battle));
        battle.step(inputs)?;
        self.stopped = self.stopped.take().or(recorder.after_step(battle, inputs));
        Ok(())
    }

    pub(crate) fn check_idle(&self) -> Outcome {
        let busy = "a recording has been started; call `retick_replay_finish`";
        self.recorder.as_ref().map_or(Ok(()), |_| Err(Failure::new(RETICK_ERROR_STATE, busy)))
    }

    pub(crate) fn start(&mut self, path: &str, battle: &Battle) -> Outcome {
        self.check_idle()?;
        let notes = serde_json::Value::from_iter(self.provenance.notes(path.as_ref()));
        let recorder =
            Recorder::create(path, battle, Recording::inputs().metadata(notes.to_string()));
        self.recorder = Some(recorder.map_err(|error| Failure::from(error).in_file(path))?);
        Ok(())
    }

    pub(crate) fn finish(&mut self, battle: &Battle) -> Outcome {
        let (recorder, stopped) = (self.recorder.take(), self.stopped.take());
        recorder
            .ok_or_else(|| Failure::new(RETICK_ERROR_STATE, "nothing is being recorded"))?
            .finish(battle)?;
        stopped.map_or(Ok(()), |cause| Err(Failure::new(RETICK_ERROR_DATA, cause)))
    }
}
