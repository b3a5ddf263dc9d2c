//! Adding, replacing, removing and switching systems and stages, by name.

use super::entry::Entry;
use super::error::ScheduleError;
use super::{Schedule, Stage};
use crate::nearest::nearest;
use crate::system::{IntoSystem, System};

/// Every system and stage has a position within a tick, which must fit 16 bits.
const LIMIT: usize = 4096;
const DEFAULT_STAGE: &str = "update";

impl Schedule {
    /// Adds a stage after all the others.
    ///
    /// # Errors
    /// If the name is taken or not allowed, or the schedule is full.
    pub fn add_stage(&mut self, name: &str) -> Result<(), ScheduleError> {
        self.insert_stage(self.stages.len(), name)
    }

    /// Adds a stage just before the stage `anchor`.
    ///
    /// # Errors
    /// [`ScheduleError::UnknownStage`], and as for [`add_stage`](Self::add_stage).
    pub fn add_stage_before(&mut self, anchor: &str, name: &str) -> Result<(), ScheduleError> {
        self.insert_stage(self.find_stage(anchor)?, name)
    }

    /// Adds a stage just after the stage `anchor`.
    ///
    /// # Errors
    /// [`ScheduleError::UnknownStage`], and as for [`add_stage`](Self::add_stage).
    pub fn add_stage_after(&mut self, anchor: &str, name: &str) -> Result<(), ScheduleError> {
        self.insert_stage(self.find_stage(anchor)? + 1, name)
    }

    /// Adds a system at the end of the last stage. A schedule with no stage gets one, named `update`.
    ///
    /// # Errors
    /// If the name is taken or not allowed, the system's parameters conflict with each other, its
    /// settings are invalid, or the schedule is full.
    pub fn add<M>(&mut self, name: &str, system: impl IntoSystem<M>) -> Result<(), ScheduleError> {
        let entry = self.new_entry(name, system.into_system())?;
        if self.stages.is_empty() {
            self.add_stage(DEFAULT_STAGE)?;
        }
        self.stage_mut(self.stages.len() - 1).push(entry);
        Ok(())
    }

    /// Adds a system at the end of the named stage.
    ///
    /// # Errors
    /// [`ScheduleError::UnknownStage`], and as for [`add`](Self::add).
    pub fn add_to<M>(
        &mut self,
        stage: &str,
        name: &str,
        system: impl IntoSystem<M>,
    ) -> Result<(), ScheduleError> {
        let (stage, entry) = (self.find_stage(stage)?, self.new_entry(name, system.into_system())?);
        self.stage_mut(stage).push(entry);
        Ok(())
    }

    /// Adds a system just before the system `anchor`, in its stage.
    ///
    /// # Errors
    /// [`ScheduleError::UnknownSystem`], and as for [`add`](Self::add).
    pub fn add_before<M>(
        &mut self,
        anchor: &str,
        name: &str,
        system: impl IntoSystem<M>,
    ) -> Result<(), ScheduleError> {
        let ((stage, index), entry) =
            (self.find(anchor)?, self.new_entry(name, system.into_system())?);
        self.stage_mut(stage).insert(index, entry);
        Ok(())
    }

    /// Adds a system just after the system `anchor`, in its stage.
    ///
    /// # Errors
    /// [`ScheduleError::UnknownSystem`], and as for [`add`](Self::add).
    pub fn add_after<M>(
        &mut self,
        anchor: &str,
        name: &str,
        system: impl IntoSystem<M>,
    ) -> Result<(), ScheduleError> {
        let ((stage, index), entry) =
            (self.find(anchor)?, self.new_entry(name, system.into_system())?);
        self.stage_mut(stage).insert(index + 1, entry);
        Ok(())
    }

    /// Puts another system in the place of the named one. It may have other parameters.
    ///
    /// It keeps its forerunner's switch, its place in the stream of events and changes, and each
    /// [`Local`](crate::Local) of a type that both take. It keeps the conditions too, before
    /// any of its own, the interval unless it sets one, and [`confirmed_only`](IntoSystem::confirmed_only);
    /// [`without_inherited_conditions`](IntoSystem::without_inherited_conditions) leaves those behind.
    ///
    /// Unless it declares a higher version, it gets the one after its forerunner's, so that the
    /// [`Rules`](crate::Rules) show the change.
    ///
    /// # Errors
    /// [`ScheduleError::UnknownSystem`], or if the system's parameters or settings are invalid.
    pub fn replace<M>(
        &mut self,
        name: &str,
        system: impl IntoSystem<M>,
    ) -> Result<(), ScheduleError> {
        let (stage, index) = self.find(name)?;
        self.stage_mut(stage)[index].replace(system.into_system())?;
        self.retired.insert(name.to_owned());
        Ok(())
    }

    /// Removes the named system. The next step drops its locals, but for those that a new system of
    /// the same name takes.
    ///
    /// # Errors
    /// [`ScheduleError::UnknownSystem`].
    pub fn remove(&mut self, name: &str) -> Result<(), ScheduleError> {
        let (stage, index) = self.find(name)?;
        self.stage_mut(stage).remove(index);
        self.retired.insert(name.to_owned());
        Ok(())
    }

    /// Switches the named system on.
    ///
    /// # Errors
    /// [`ScheduleError::UnknownSystem`].
    pub fn enable(&mut self, name: &str) -> Result<(), ScheduleError> {
        self.switch(name, true)
    }

    /// Switches the named system off. It keeps its place and its locals.
    ///
    /// # Errors
    /// [`ScheduleError::UnknownSystem`].
    pub fn disable(&mut self, name: &str) -> Result<(), ScheduleError> {
        self.switch(name, false)
    }

    fn switch(&mut self, name: &str, enabled: bool) -> Result<(), ScheduleError> {
        let (stage, index) = self.find(name)?;
        self.stage_mut(stage)[index].enabled = enabled;
        Ok(())
    }

    /// A stage's systems, for an edit.
    fn stage_mut(&mut self, stage: usize) -> &mut Vec<Entry> {
        self.plan = None;
        self.layouts.take();
        &mut self.stages[stage].systems
    }

    fn insert_stage(&mut self, index: usize, name: &str) -> Result<(), ScheduleError> {
        self.check_new(name, self.stages.iter().any(|stage| stage.name == name))?;
        self.plan = None;
        self.stages.insert(index, Stage { name: name.to_owned(), systems: Vec::new() });
        Ok(())
    }

    fn new_entry(&self, name: &str, system: System) -> Result<Entry, ScheduleError> {
        self.check_new(name, self.systems().any(|system| system.name() == name))?;
        Entry::new(name, system)
    }

    fn check_new(&self, name: &str, is_taken: bool) -> Result<(), ScheduleError> {
        if name.is_empty() || name.contains('#') {
            Err(ScheduleError::BadName { name: name.to_owned() })
        } else if is_taken {
            Err(ScheduleError::NameTaken { name: name.to_owned() })
        } else if self.stages.iter().map(|stage| 1 + stage.systems.len()).sum::<usize>() >= LIMIT {
            Err(ScheduleError::Full { limit: LIMIT })
        } else {
            Ok(())
        }
    }

    fn find_stage(&self, name: &str) -> Result<usize, ScheduleError> {
        let names = || self.stages.iter().map(|stage| &*stage.name);
        names().position(|stage| stage == name).ok_or_else(|| ScheduleError::UnknownStage {
            name: name.to_owned(),
            nearest: nearest(name, names()),
        })
    }

    /// The stage of the named system, and its index there.
    fn find(&self, name: &str) -> Result<(usize, usize), ScheduleError> {
        let in_stage = |(stage, Stage { systems, .. }): (usize, &Stage)| {
            Some((stage, systems.iter().position(|entry| entry.name == name)?))
        };
        self.stages.iter().enumerate().find_map(in_stage).ok_or_else(|| {
            ScheduleError::UnknownSystem {
                name: name.to_owned(),
                nearest: nearest(name, self.systems().map(|system| system.name())),
            }
        })
    }
}
