//! Loading a save into a battle.

use retick::{SaveError, SaveInfo};
use retick_battle_model::LoadError;
use retick_battle_model::data::Tables;

use super::fight::Battle;

impl Battle {
    /// Replaces the state with that of a [`World::save`](retick::World::save), if it passes
    /// [`check_save`](Self::check_save). Rows, teams and groups are matched by id, and every unit
    /// gets the numbers of the present tables. [`World::load_warnings`](retick::World::load_warnings) has what to tell the user.
    ///
    /// # Errors
    /// If the save is another fight's, uses a row that is gone, or is refused by the world. The
    /// battle is then unchanged.
    pub fn load(&mut self, save: &[u8]) -> Result<(), LoadError> {
        self.prepare().map_err(SaveError::World)?;
        retick_battle_model::load_save(self.world_mut(), save)
    }

    /// Names the tables that saves of Retick 0.1 were made with. Those hold no ids, so otherwise
    /// their rows are taken by position. Only the ids in `tables` and their order matter.
    ///
    /// It holds for every later load, keyframes and chunks included. A save that has ids ignores it.
    pub fn assume_saved_with(&mut self, tables: &Tables) {
        retick_battle_model::assume_saved_with(self.world_mut(), tables);
    }

    /// Checks that a save is of this fight. Call it before anything else loads one, as a
    /// [`Streamer`](retick_streaming::Streamer) does. Whether its rows fit shows only in the load.
    ///
    /// The seed, the spawns and the tables may differ, so that a save outlives a change of balance.
    ///
    /// # Errors
    /// If it was made on another map, or in a scenario with another tick rate or another number of
    /// waves, portals or objectives; if only one of the two has armies or a frontier; or if it holds
    /// no ids, and the teams or groups differ.
    pub fn check_save(&self, save: &SaveInfo) -> Result<(), LoadError> {
        retick_battle_model::check_save(self.world(), save)
    }
}
