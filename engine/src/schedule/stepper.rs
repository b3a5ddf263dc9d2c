//! Running one tick a system at a time.

use super::Schedule;
use super::error::StepError;
use super::step::TickInProgress;
use crate::world::World;

/// A tick that runs one system at a time, on the calling thread, to the same result as
/// [`Schedule::step`]. Dropping it finishes the tick.
///
/// If it is leaked before the tick is over, as by [`mem::forget`](std::mem::forget), the world stays
/// in that tick for good. It can be read, but a step, save, load or restore is refused with
/// [`WorldError::MidStep`](crate::WorldError::MidStep). Go on with a new world and a new schedule.
///
/// ```
/// # use retick::prelude::*;
/// # let (mut world, mut schedule) = (World::new(), Schedule::new());
/// # schedule.add("idle", || {})?;
/// let mut stepper = schedule.stepper(&mut world)?;
/// while let Some(system) = stepper.next_system()? {
///     println!("after {system}: {}", stepper.world().checksum());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Stepper<'a> {
    schedule: &'a mut Schedule,
    progress: TickInProgress<'a>,
    stage: usize,
    /// Counts through the stage's systems twice: to run them, and to flush them.
    place: usize,
    stops_at_flushes: bool,
    is_over: bool,
}

impl Schedule {
    /// Starts a tick that runs one system at a time.
    ///
    /// # Errors
    /// As for [`step`](Self::step), before any system runs.
    pub fn stepper<'a>(&'a mut self, world: &'a mut World) -> Result<Stepper<'a>, StepError> {
        let progress = self.begin(world)?;
        Ok(Stepper {
            schedule: self,
            progress,
            stage: 0,
            place: 0,
            stops_at_flushes: false,
            is_over: false,
        })
    }
}

impl Stepper<'_> {
    /// Also stops at the end of a stage, after applying each system's commands and events, and gives
    /// that system's name again. Then every change to the world can be laid at one system's door.
    #[must_use]
    pub fn with_flushes(mut self) -> Self {
        self.stops_at_flushes = true;
        self
    }

    /// The world as it stands now.
    pub fn world(&self) -> &World {
        self.progress.world
    }

    /// Runs the next system that is due and returns its name, or ends the tick and returns `None`.
    /// A stage's commands and events are applied just before the next stage's first system.
    ///
    /// # Errors
    /// As for [`Schedule::step`]. The tick is then over.
    pub fn next_system(&mut self) -> Result<Option<String>, StepError> {
        if self.is_over {
            return Ok(None);
        }
        match self.advance() {
            Ok(Some(name)) => Ok(Some(name)),
            result => {
                self.is_over = true;
                self.schedule.end(&mut self.progress, result.map(drop)).map(|()| None)
            }
        }
    }

    fn advance(&mut self) -> Result<Option<String>, StepError> {
        self.progress.resume();
        while let Some(stage) = self.schedule.stages.get_mut(self.stage) {
            let count = stage.systems.len();
            if self.place == 2 * count {
                self.progress.leave_stage(count);
                (self.stage, self.place) = (self.stage + 1, 0);
                continue;
            }
            let (index, is_flush) = (self.place % count, self.place >= count);
            let entry = &mut stage.systems[index];
            self.place += 1;
            let stops = if is_flush {
                self.progress.flush(entry, count)?;
                self.stops_at_flushes && entry.access.defers
            } else {
                self.progress.run(entry, index, &self.schedule.pool)?;
                true
            };
            if stops && entry.is_due(self.progress.world.tick()) {
                return Ok(Some(entry.name.clone()));
            }
        }
        Ok(None)
    }
}

impl Drop for Stepper<'_> {
    fn drop(&mut self) {
        // A failure marks the world, so it is not lost.
        while let Ok(Some(_)) = self.next_system() {}
    }
}
