//! A peer's replay of the ticks that it has settled.

use std::path::{Path, PathBuf};
use std::time::Duration;

use retick::{Checksum, Tick, World};
use serde::Serialize;

use crate::game::{Game, rules_of};
use crate::input::{Action, Input};
use crate::replay::{ReplayError, ReplayHeader, ReplayWriter};
use crate::rollback::Settled;

pub(super) struct Recording {
    path: PathBuf,
    header: ReplayHeader,
    keyframe_ticks: Option<u64>,
    /// With the tick of its last state. It is opened on the first state that is final.
    file: Option<(ReplayWriter, Tick)>,
}

impl Recording {
    pub(super) fn new(
        path: &Path,
        game: &impl Game,
        metadata: &str,
        keyframes: Option<Duration>,
    ) -> Result<Self, ReplayError> {
        retick::check_writable(path)?;
        let rate = game.world().time().rate();
        let content = if keyframes.is_some() { game.content()? } else { Vec::new() };
        let header = ReplayHeader::new(rules_of(game), rate).with_metadata(metadata);
        Ok(Self {
            path: path.to_owned(),
            header: header.with_content(content),
            keyframe_ticks: keyframes.map(|time| (time.as_secs_f64() * f64::from(rate)) as u64),
            file: None,
        })
    }

    pub(super) fn open(&mut self, world: &World) -> Result<(), ReplayError> {
        let writer = ReplayWriter::create(&self.path, &self.header, world.tick(), world.save()?)?;
        self.file = Some((writer, world.tick()));
        Ok(())
    }

    /// Writes a tick's inputs, and if it has a `checksum`, that and any keyframe that is due.
    pub(super) fn settle<I: Serialize>(
        &mut self,
        settled: &mut Settled<'_, I>,
        checksum: Option<Checksum>,
    ) -> Result<(), ReplayError> {
        let Some((writer, last_state)) = &mut self.file else { return self.open(settled.world()?) };
        let inputs = settled.inputs().iter().map(encoded).collect::<Result<Vec<_>, _>>()?;
        let tick = settled.tick();
        writer.inputs(Tick(tick.0 - 1), &inputs)?;
        if let Some(checksum) = checksum {
            writer.checksum(tick, checksum)?;
            if self.keyframe_ticks.is_some_and(|ticks| tick.0 - last_state.0 >= ticks) {
                *last_state = tick;
                writer.keyframe(tick, settled.world()?.save()?)?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<(), ReplayError> {
        self.file.map_or(Ok(()), |(writer, _)| writer.finish())
    }
}

fn encoded<I: Serialize>(input: &Input<I>) -> Result<Input<Vec<u8>>, ReplayError> {
    let action = match &input.action {
        Action::Enter { name, data } => Action::Enter { name: name.clone(), data: data.clone() },
        Action::Join { name, data } => Action::Join { name: name.clone(), data: data.clone() },
        Action::Leave => Action::Leave,
        Action::Play(play) => Action::Play(
            postcard::to_stdvec(play).map_err(|error| ReplayError::Input(error.to_string()))?,
        ),
    };
    Ok(Input { player: input.player, action })
}
