//! Loading a save, and telling one that belongs to another fight.

use retick::{Constant, SaveInfo};

use super::Battle;
use crate::LoadError;
use crate::data::Scenario;
use crate::map::Map;

/// A hash of the parts of a scenario that the state refers to by number, or counts in. A save
/// records it as it does every constant's digest. The rest, such as the seed, may change under a save.
pub(super) struct Outline(u64);

impl Outline {
    pub(super) fn of(scenario: &Scenario) -> Self {
        let Scenario { tick_rate, teams, groups, waves, portals, objectives, .. } = scenario;
        let teams: Vec<_> = teams.iter().map(|team| &team.name).collect();
        let counts = [waves.len(), portals.len(), objectives.len()];
        let generated = [scenario.armies.is_some(), scenario.frontier.is_some()];
        let bytes = postcard::to_stdvec(&(tick_rate, teams, groups, counts, generated));
        Self(retick::digest(&bytes.expect("postcard encodes text and numbers")))
    }
}

impl Constant for Outline {
    fn name() -> String {
        "battle::ScenarioOutline".into()
    }

    fn digest(&self) -> u64 {
        self.0
    }
}

impl Battle {
    /// Replaces the state with that of a [`World::save`](retick::World::save), if it passes
    /// [`check_save`](Self::check_save).
    ///
    /// # Errors
    /// If the save is another fight's, or the world refuses it. The battle is then unchanged.
    pub fn load(&mut self, save: &[u8]) -> Result<(), LoadError> {
        self.check_save(&SaveInfo::read(save)?)?;
        Ok(self.world_mut().load(save)?)
    }

    /// Checks that a save is of this fight. Call it before anything else loads one, as a
    /// [`Streamer`](retick_streaming::Streamer) does.
    ///
    /// The seed, the spawns and the tables may differ, so that a save outlives a change of balance.
    ///
    /// # Errors
    /// If it was made on another map, or in a scenario with another tick rate, other teams or
    /// groups, or another number of waves, portals or objectives; or if only one of the two has
    /// armies or a frontier.
    pub fn check_save(&self, save: &SaveInfo) -> Result<(), LoadError> {
        match self.world().changed_constants(save) {
            changed if changed.contains(&<Map as Constant>::name()) => Err(LoadError::OtherMap),
            changed if changed.contains(&Outline::name()) => Err(LoadError::OtherScenario),
            _ => Ok(()),
        }
    }
}
