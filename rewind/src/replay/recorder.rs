//! Recording a game as it is played, and noticing what is done to it between steps.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use retick::__private::Checksummer;
use retick::prelude::*;
use retick::{Checksum, Rules, Selection, StepError};

use super::error::ReplayError;
use super::header::{ReplayHeader, ReplayKind};
use super::log::put;
use super::output::Unfinished;
use super::writer::ReplayWriter;
use crate::game::{Game, rules_of};
use crate::input::Input;

/// What a [`Recorder`] writes.
#[derive(Clone, Debug)]
pub struct Recording {
    pub(crate) kind: ReplayKind,
    pub(crate) metadata: String,
    pub(crate) keyframes: Option<Duration>,
    selection: Selection,
}

impl Recording {
    /// An input replay, with the game's [content](Game::content), a keyframe every 10 s, and one at
    /// its end.
    pub fn inputs() -> Self {
        Self {
            kind: ReplayKind::Inputs,
            metadata: String::new(),
            keyframes: Some(Duration::from_secs(10)),
            selection: Selection::new(),
        }
    }

    /// A state replay. It holds the entities and the time, and whatever is chosen with
    /// [`component`](Self::component), [`resource`](Self::resource) and [`event`](Self::event).
    pub fn state() -> Self {
        Self { kind: ReplayKind::State, ..Self::inputs() }
    }

    /// Adds text of the game's own to the header.
    #[must_use]
    pub fn metadata(mut self, metadata: impl Into<String>) -> Self {
        self.metadata = metadata.into();
        self
    }

    /// Sets the time between an input replay's keyframes, at the recorded pace. With `None` it
    /// holds only its start and no content, and grows the same at any size of world.
    #[must_use]
    pub fn keyframes(mut self, interval: Option<Duration>) -> Self {
        self.keyframes = interval;
        self
    }

    /// Chooses a component for a state replay.
    #[must_use]
    pub fn component<C: Component>(mut self) -> Self {
        self.selection = self.selection.component::<C>();
        self
    }

    /// Chooses a resource for a state replay.
    #[must_use]
    pub fn resource<R: Resource>(mut self) -> Self {
        self.selection = self.selection.resource::<R>();
        self
    }

    /// Chooses an event for a state replay.
    #[must_use]
    pub fn event<E: Event>(mut self) -> Self {
        self.selection = self.selection.event::<E>();
        self
    }

    pub(super) fn content(&self, game: &impl Game) -> Result<Vec<u8>, ReplayError> {
        Ok(if self.keyframes.is_some() { game.content()? } else { Vec::new() })
    }

    pub(super) fn save(&self, world: &World) -> Result<Vec<u8>, ReplayError> {
        Ok(match self.kind {
            ReplayKind::Inputs => world.save()?,
            ReplayKind::State => world.save_only(&self.selection)?,
        })
    }
}

/// Why a recording ended before it was finished. What was recorded until then still plays.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Stopped {
    /// The world was changed by something other than a step or a rewind to a recorded tick.
    #[error("the recording ended at tick {}, as the world was edited from outside", .0.0)]
    Edited(Tick),
    /// The rules were changed.
    #[error("the recording ended at tick {}, as the rules were edited: {}", .0.0, .1.join("; "))]
    RulesEdited(Tick, Vec<String>),
    /// The file could not be written.
    #[error("the recording ended at tick {}: {}", .0.0, .1)]
    Failed(Tick, #[source] ReplayError),
}

/// Records a game into a replay file, step by step.
///
/// The game may be rewound between steps, by any means: if it is then exactly in the state of a
/// recorded tick, the file gets a cut and goes on from there. Any other change ends the recording,
/// and the game plays on. To tell the two apart, the recorder keeps a checksum of every tick.
pub struct Recorder {
    /// `None` once the recording has stopped.
    writer: Option<ReplayWriter>,
    /// Why it stopped, while a failed step keeps that from being returned.
    untold: Option<Stopped>,
    recording: Recording,
    rules: Rules,
    start: Tick,
    /// The checksum of each tick from the start.
    checksums: Vec<Checksum>,
    checksummer: Checksummer,
    tick_rate: u64,
    keyframe_ticks: Option<u64>,
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder")
            .field("recording", &self.recording)
            .field("writer", &self.writer)
            .finish_non_exhaustive()
    }
}

impl Recorder {
    /// Creates the file, and writes the game's present state as its start.
    ///
    /// An old file at `path` is replaced only when the recording ends. Until then, and after a
    /// crash or a failed write, the recording is beside it with `.part` added to its name.
    ///
    /// # Errors
    /// If the world cannot be saved, or the file cannot be written or is a world's chunk database.
    pub fn create(
        path: impl AsRef<Path>,
        game: &impl Game,
        recording: Recording,
    ) -> Result<Self, ReplayError> {
        let (world, rules) = (game.world(), rules_of(game));
        let (start, rate, checksum) = (world.tick(), world.time().rate(), world.checksum());
        let header = ReplayHeader::new(rules.clone(), rate)
            .with_metadata(&*recording.metadata)
            .with_content(recording.content(game)?);
        let opening = (&header, start, recording.save(world)?);
        let mut writer =
            ReplayWriter::of_kind(recording.kind, path.as_ref(), Unfinished::Kept, opening)?;
        if recording.kind == ReplayKind::Inputs {
            writer.checksum(start, checksum)?;
        }
        let in_ticks = |time: Duration| (time.as_secs_f64() * f64::from(rate)).round() as u64;
        Ok(Self {
            writer: Some(writer),
            untold: None,
            keyframe_ticks: recording.keyframes.map(|interval| in_ticks(interval).max(1)),
            recording,
            rules,
            start,
            checksums: vec![checksum],
            checksummer: Checksummer::default(),
            tick_rate: rate.into(),
        })
    }

    /// Steps the game and records the step. Returns the reason, once, if the recording stopped.
    ///
    /// # Errors
    /// If the step fails. It is then not recorded.
    pub fn step<G: Game>(
        &mut self,
        game: &mut G,
        inputs: &[Input<G::Input>],
    ) -> Result<Option<Stopped>, StepError> {
        self.untold = self.untold.take().or_else(|| self.before_step(game));
        game.step(inputs)?;
        Ok(self.untold.take().or_else(|| self.after_step(game, inputs)))
    }

    /// The first half of [`step`](Self::step), for a host that steps the game by other means.
    pub fn before_step(&mut self, game: &impl Game) -> Option<Stopped> {
        let followed = self.follow(game.world());
        let (end, rules) = (self.writer.as_ref()?.end(), rules_of(game));
        let reason = match followed {
            Err(error) => Stopped::Failed(end, error),
            _ if rules != self.rules => Stopped::RulesEdited(end, self.rules.differences(&rules)),
            Ok(false) => Stopped::Edited(end),
            Ok(true) => return None,
        };
        self.stop(reason)
    }

    /// The second half of [`step`](Self::step): records the step that was just taken.
    pub fn after_step<G: Game>(&mut self, game: &G, inputs: &[Input<G::Input>]) -> Option<Stopped> {
        let end = self.writer.as_ref()?.end();
        if game.world().tick().0 != end.0 + 1 {
            return self.stop(Stopped::Edited(end));
        }
        let error = self.write_step(game, inputs).err()?;
        self.stop(Stopped::Failed(end, error))
    }

    /// Whether it still records.
    pub fn is_recording(&self) -> bool {
        self.writer.is_some()
    }

    /// Ends the file with a keyframe, and waits until it is on disk. If `game` was rewound since its
    /// last step, the replay ends at that tick. Dropping the recorder ends the file too, but adds no
    /// keyframe, sees no such rewind and reports no failure.
    ///
    /// # Errors
    /// If a write has failed that was not yet reported as [`Stopped`].
    pub fn finish(mut self, game: &impl Game) -> Result<(), ReplayError> {
        if let Some(Stopped::Failed(_, error)) = self.untold.take() {
            return Err(error);
        }
        if self.follow(game.world())? {
            self.write_last_keyframe(game.world())?;
        }
        self.close("")
    }

    /// Lets a replay that has strayed under other rules still end as its game did.
    fn write_last_keyframe(&mut self, world: &World) -> Result<(), ReplayError> {
        let recorded = world.tick().0 - self.start.0;
        let is_wanted = self.recording.kind == ReplayKind::Inputs
            && self.keyframe_ticks.is_some_and(|interval| !recorded.is_multiple_of(interval));
        match &mut self.writer {
            Some(writer) if is_wanted && !world.is_broken() => {
                writer.keyframe(world.tick(), world.save()?)
            }
            _ => Ok(()),
        }
    }

    /// Whether the world is in the state of a recorded tick. All after that tick is then cut.
    fn follow(&mut self, world: &World) -> Result<bool, ReplayError> {
        let Some(writer) = &mut self.writer else { return Ok(false) };
        let (tick, checksum) = (world.tick(), self.checksummer.checksum(world));
        let index = tick.0.checked_sub(self.start.0).and_then(|index| usize::try_from(index).ok());
        let Some(index) = index.filter(|index| self.checksums.get(*index) == Some(&checksum))
        else {
            return Ok(false);
        };
        if tick < writer.end() {
            self.checksums.truncate(index + 1);
            writer.cut(tick)?;
        }
        Ok(true)
    }

    fn write_step<G: Game>(
        &mut self,
        game: &G,
        inputs: &[Input<G::Input>],
    ) -> Result<(), ReplayError> {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        let world = game.world();
        let checksum = self.checksummer.checksum(world);
        if self.recording.kind == ReplayKind::State {
            writer.push_frame(self.recording.save(world)?)?;
            self.checksums.push(checksum);
            return Ok(());
        }
        writer.push_inputs(inputs, put)?;
        self.checksums.push(checksum);
        let recorded = world.tick().0 - self.start.0;
        if recorded.is_multiple_of(self.tick_rate) {
            writer.checksum(world.tick(), checksum)?;
        }
        if self.keyframe_ticks.is_some_and(|interval| recorded.is_multiple_of(interval)) {
            writer.keyframe(world.tick(), self.recording.save(world)?)?;
        }
        Ok(())
    }

    fn stop(&mut self, reason: Stopped) -> Option<Stopped> {
        let end = self.writer.as_ref()?.end();
        match self.close(&reason.to_string()) {
            Err(error) if !matches!(reason, Stopped::Failed(..)) => {
                Some(Stopped::Failed(end, error))
            }
            _ => Some(reason),
        }
    }

    fn close(&mut self, notice: &str) -> Result<(), ReplayError> {
        let Some(mut writer) = self.writer.take() else { return Ok(()) };
        if self.recording.kind == ReplayKind::Inputs
            && let Some(last) = self.checksums.get((writer.end().0 - self.start.0) as usize)
        {
            writer.checksum(writer.end(), *last)?;
        }
        writer.close(notice)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // There is nobody to tell of a failure; the file plays up to its last whole block.
        let _ = self.close("");
    }
}
